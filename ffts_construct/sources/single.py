"""Reads a file of any form but a log."""

from collections.abc import Iterator

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES, refuse_oversize
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.sources.files import Source
from ffts_construct.sources.hexdump import ByteOrder, read_hex
from ffts_construct.sources.jsonl import read_jsonl
from ffts_construct.sources.sniff import Format
from ffts_construct.task.model import Origin, Task
from ffts_construct.task.words import plural


def read_file(source: Source, format: Format, byte_order: ByteOrder | None) -> Iterator[Task]:
    if format == "jsonl":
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


def _task(source: Source, data: bytes, warnings: list[str]) -> Task:
    task = Task(data, origin=Origin(source=source.name))
    if task.stray_bytes:
        warnings.append(
            f"{len(data)} bytes is not a multiple of {CONTEXT_BYTES}: the last {task.stray_bytes} "
            f"follow {plural(task.total, 'whole context')}, and are left out"
        )
    task.warnings = [f"{source.name}: {warning}" for warning in warnings]
    return task
