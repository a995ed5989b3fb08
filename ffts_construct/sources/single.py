"""Reads a file of any form but a log."""

from collections.abc import Iterator
from pathlib import Path

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES, decode_as, refuse_oversize
from ffts_construct.codec.records import Sqe
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import FFTS_PLUS
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.sources.capture import read_capture
from ffts_construct.sources.files import Source
from ffts_construct.sources.hexdump import ByteOrder, read_hex
from ffts_construct.sources.jsonl import read_jsonl
from ffts_construct.sources.sniff import Format
from ffts_construct.task.model import Origin, Task
from ffts_construct.task.phrasing import plural

REPRODUCER_FILES = ("workload.txt", "sqe.bin", "stderr.txt", "failure.json")
"""What `ffts fuzz` saves beside `buffer.bin`."""


def read_file(source: Source, format: Format, byte_order: ByteOrder | None) -> Iterator[Task]:
    if format == "capture":
        yield from read_capture(source)
    elif format == "jsonl":
        yield from read_jsonl(source.lines(), source.name)
    elif format == "asm":
        from ffts_construct.authoring.assemble import assemble  # it is slow to load

        yield assemble(source.lines(), source=source.name)
    elif format == "hex":
        yield _task(source, *read_hex(source.lines(), byte_order))
    else:
        refuse_oversize(source.size or 0)
        chunks = source.ahead(MAX_BUFFER_BYTES + 1)
        refuse_oversize(sum(map(len, chunks)))
        yield _task(source, b"".join(chunks), [])


def is_in_reproducer(path: str) -> bool:
    return all(Path(path).with_name(name).is_file() for name in ("failure.json", "workload.txt"))


def _sqe_of(source: Source, data: bytes) -> tuple[bytes, Sqe | None]:
    """The contexts, and the SQE that stands behind them or beside them."""
    count, rest = divmod(len(data), CONTEXT_BYTES)
    if count and rest == SQE_BYTES:
        sqe = decode_as(Sqe, data[-SQE_BYTES:])
        # Half a context has neither: a buffer that was cut there stays one that was cut.
        if sqe.ffts_type == FFTS_PLUS or sqe.total_context_num == count & 0xFFFF:
            return data[:-SQE_BYTES], sqe
    if Path(source.path).name == "buffer.bin" and is_in_reproducer(source.path):
        beside = Path(source.path).with_name("sqe.bin")
        if beside.is_file() and beside.stat().st_size == SQE_BYTES:
            return data, decode_as(Sqe, beside.read_bytes())
    return data, None


def _task(source: Source, data: bytes, warnings: list[str]) -> Task:
    data, sqe = _sqe_of(source, data)
    task = Task(data, sqe=sqe, origin=Origin(source=source.name))
    if task.stray_bytes:
        warnings.append(
            f"{len(data)} bytes is not a multiple of {CONTEXT_BYTES}: the last {task.stray_bytes} "
            f"follow {plural(task.total, 'whole context')}, and are left out"
        )
    task.warnings = [f"{source.name}: {warning}" for warning in warnings]
    return task
