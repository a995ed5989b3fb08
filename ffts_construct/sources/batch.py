"""Reads one batch, here or in a worker."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath

from ffts_construct.errors import BuildError, FftsError, FieldError, InputError, TextFormError
from ffts_construct.sources.capture import read_capture
from ffts_construct.sources.compression import TooLargeError
from ffts_construct.sources.discover import (
    Batch,
    Found,
    Reader,
    identify,
    in_reading_order,
    is_plainly_ours,
)
from ffts_construct.sources.files import Progress, Source
from ffts_construct.sources.hexdump import ByteOrder
from ffts_construct.sources.logs.join import harvest
from ffts_construct.sources.logs.process import Process
from ffts_construct.sources.logs.scan import scan
from ffts_construct.sources.logs.session import Session
from ffts_construct.sources.selection import Selection
from ffts_construct.sources.single import read_file
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.model import Origin, Task

_OF_THE_INPUT = (InputError, FieldError, BuildError)


@dataclass(frozen=True)
class Request:
    reader: Reader
    selection: Selection
    byte_order: ByteOrder | None
    wants_words: bool = True


@dataclass
class Result:
    """Its tasks are numbered from 0. A capture's count and warnings grow as it is read."""

    task_count: int = 0
    tasks: Iterator[Task] | list[Task] = field(default_factory=list)
    processes: list[Process] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    warnings: list[str] = field(default_factory=list)
    problems: list[FftsError] = field(default_factory=list)
    unread: list[FftsError] = field(default_factory=list)
    """The problems that kept a file that the user named from being read."""

    def note(self, error: FftsError, source: Source) -> None:
        if not isinstance(error, TextFormError):  # each of whose errors has its own
            error.source = source.name
        self.problems.append(error)
        if source.is_named:
            self.unread.append(error)


def read_batch(batch: Batch, request: Request, progress: Progress | None = None) -> Result:
    result, first = Result(), batch.sources[0]
    if batch.kind == "log":
        session = Session(request.wants_words)
        for source in batch.sources:
            _scan(session, source, result, progress)
        _harvest(session, [source.name for source in batch.sources], request, result)
    else:
        try:
            if batch.kind == "archive":
                _read_archive(first, request, result, progress)
            elif batch.kind == "capture":
                result.tasks = _selected(read_capture(first), request, result)
                result.warnings = first.warnings  # which grow as it is read
                return result
            else:
                _take(read_file(first, batch.kind, request.byte_order), request, result)
        except _OF_THE_INPUT as error:
            result = Result()
            result.note(error, first)
            return result
    for source in batch.sources:
        if source.is_damaged and len(batch.sources) == 1 and _is_empty(result):
            why = source.warnings.pop().partition(": read up to where ")[2]
            result.note(InputError(f"cannot be read: {why}"), source)
        result.warnings += source.warnings
    return result


def read_batch_whole(batch: Batch, request: Request) -> Result:
    """Like `read_batch`, with the tasks in a list, so that a worker can send them back."""
    result = read_batch(batch, request)
    result.tasks = list(result.tasks)
    return result


def _is_empty(result: Result) -> bool:
    """Whether a damaged file gave nothing at all."""
    if isinstance(result.tasks, list) and result.tasks and not result.tasks[0].ids:
        result.task_count, result.tasks = 0, []
    return not (result.task_count or result.processes or result.coverage.lines > 1)


def _scan(session: Session, source: Source, result: Result, progress: Progress | None) -> None:
    try:
        result.warnings += scan(session, source.name, source.text(progress))
    except InputError as error:
        if isinstance(error, TooLargeError) and source.budget:
            raise
        result.note(error, source)


def _harvest(session: Session, names: list[str], request: Request, result: Result) -> None:
    scanned = [name for name in dict.fromkeys(names) if name in session.serials]
    found = harvest(session, request.selection, scanned)
    result.task_count, result.processes, result.tasks, result.coverage = found


def _take(tasks: Iterator[Task], request: Request, result: Result) -> None:
    result.tasks = list(_selected(tasks, request, result))


def _selected(tasks: Iterator[Task], request: Request, result: Result) -> Iterator[Task]:
    for task in tasks:
        task.number = result.task_count
        result.task_count += 1
        if _is_selected(task, request.selection):
            yield task


def _is_selected(task: Task, selection: Selection) -> bool:
    """A bare buffer has no ids to select by: given with one, they say which task it is."""
    is_bare = task.origin == Origin(source=task.origin.source)
    has_ids = is_bare or selection.wants_ids(task.origin)
    return has_ids and selection.wants_number(task.number) and not selection.failed


def _read_archive(
    archive: Source, request: Request, result: Result, progress: Progress | None
) -> None:
    """Reads an archive, with the same result as for the directory that it was made from."""
    from ffts_construct.sources.archives import members  # few runs need tarfile

    session = Session(request.wants_words)
    logs: list[Found] = []
    buffers: dict[str, list[Task]] = {}
    for member in members(archive, progress):
        try:
            found = identify(member, request.reader)
            if found and found.kind in ("log", None):
                _scan(session, member, result, None)
                logs.append(Found(Source(member.name, "", None), found.kind, found.pid))
            elif (
                found
                and found.kind != "archive"
                and found.kind
                and is_plainly_ours(found)
                and not any(each.kind == "log" for each in logs[-64:])
            ):
                buffers[member.name] = list(read_file(member, found.kind, request.byte_order))
        except _OF_THE_INPUT as error:
            if isinstance(error, TooLargeError):
                raise
            result.note(error, member)
    if buffers and not any(each.kind == "log" for each in logs):
        _take(chain.from_iterable(buffers[name] for name in sorted(buffers)), request, result)
        return
    as_walked = sorted(logs, key=lambda each: _walk_order(each.source.name))
    groups = [[each.source.name for each in group] for group in in_reading_order(as_walked)]
    if archive.size is not None and any(_splits_a_dump(session, group) for group in groups):
        session = _scan_in_order(archive, groups)
    _harvest(session, list(chain.from_iterable(groups)), request, result)


def _splits_a_dump(session: Session, names: list[str]) -> bool:
    """Whether a process's rotated files came out of order, with a dump that may span two."""
    serials = [session.serials[name] for name in names if session.serials[name]]
    return serials != sorted(serials, key=lambda each: each.start)


def _scan_in_order(archive: Source, groups: list[list[str]]) -> Session:
    """A stream cannot go back, so each pass takes the files that are next in their groups."""
    from ffts_construct.sources.archives import members

    session, warnings = Session(), list(archive.warnings)
    waiting = {group[0]: group[1:] for group in groups}
    for _ in range(max(map(len, groups))):
        if not waiting:
            break
        for member in members(archive):
            if (rest := waiting.pop(member.name, None)) is not None:
                _scan(session, member, Result(), None)
                if rest:
                    waiting[rest[0]] = rest[1:]
    archive.warnings = warnings
    return session


def _walk_order(name: str) -> tuple[tuple[str, ...], str]:
    path = PurePosixPath(name)
    return path.parent.parts, path.name
