"""Reads one batch, here or in a worker."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES, refuse_oversize
from ffts_construct.errors import FftsError, InputError, TextFormError
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.sources.discover import Batch, Format
from ffts_construct.sources.files import Progress, Source
from ffts_construct.sources.hexdump import ByteOrder, read_hex
from ffts_construct.sources.jsonl import read_jsonl
from ffts_construct.sources.logs.join import harvest
from ffts_construct.sources.logs.scan import scan
from ffts_construct.sources.logs.session import Session
from ffts_construct.sources.selection import Selection
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Origin, Task
from ffts_construct.task.words import plural


@dataclass
class Result:
    """Its tasks are numbered from 0."""

    task_count: int = 0
    tasks: Iterator[Task] | list[Task] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[FftsError] = field(default_factory=list)


def read_batch(
    batch: Batch,
    selection: Selection,
    byte_order: ByteOrder | None,
    progress: Progress | None = None,
) -> Result:
    result = Result()
    if batch.format == "log":
        session = Session()
        for source in batch.sources:
            try:
                scan(session, source.name, map(str.encode, source.text(progress)))
            except InputError as error:
                result.problems.append(error)
        result.task_count, result.failures, result.tasks = harvest(session, selection)
    else:
        try:
            tasks = _read_file(batch.sources[0], batch.format, byte_order)
        except FftsError as error:
            if not isinstance(error, TextFormError):  # each of whose errors has its own
                error.source = batch.name
            return Result(problems=[error])
        for number, task in enumerate(tasks):
            task.number = number
        result.task_count = len(tasks)
        result.tasks = [task for task in tasks if _is_selected(task, selection)]
    result.warnings = [warning for source in batch.sources for warning in source.warnings]
    return result


def read_batch_whole(batch: Batch, selection: Selection, byte_order: ByteOrder | None) -> Result:
    """For a worker, whose result must travel."""
    result = read_batch(batch, selection, byte_order)
    result.tasks = list(result.tasks)
    return result


def _is_selected(task: Task, selection: Selection) -> bool:
    """A bare buffer has no ids to select by: given with one, they say which task it is."""
    is_bare = task.origin == Origin(source=task.origin.source)
    has_ids = is_bare or selection.wants_ids(task.origin)
    return has_ids and selection.wants_number(task.number) and not selection.failed


def _read_file(source: Source, format: Format, byte_order: ByteOrder | None) -> list[Task]:
    if format == "jsonl":
        return list(read_jsonl(source.lines(), source.name))
    if format == "asm":
        from ffts_construct.authoring.assemble import (
            assemble,  # few runs need it, and it is slow to load
        )

        return [assemble(source.lines(), source=source.name)]
    if format == "hex":
        data, warnings = read_hex(source.lines(), byte_order)
    else:
        refuse_oversize(source.size or 0)
        chunks = source.ahead(MAX_BUFFER_BYTES + 1)
        refuse_oversize(sum(map(len, chunks)))
        data, warnings = b"".join(chunks), []
    task = Task(data, origin=Origin(source=source.name))
    if task.stray_bytes:
        warnings.append(
            f"{len(data)} bytes is not a multiple of {CONTEXT_BYTES}: the last {task.stray_bytes} "
            f"follow {plural(task.total, 'whole context')}, and are left out"
        )
    task.warnings = [f"{source.name}: {warning}" for warning in warnings]
    return [task]
