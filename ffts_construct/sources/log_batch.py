"""Scans the logs of one process, or those in an archive."""

from itertools import chain
from pathlib import PurePosixPath

from ffts_construct.errors import InputError
from ffts_construct.sources.compression import TooLargeError
from ffts_construct.sources.discover import (
    Found,
    identify,
    in_reading_order,
    is_plainly_ours,
)
from ffts_construct.sources.files import Progress, Source
from ffts_construct.sources.logs.join import harvest
from ffts_construct.sources.logs.scan import scan
from ffts_construct.sources.logs.session import Session
from ffts_construct.sources.request import INPUT_FAULTS, Request, Result, take
from ffts_construct.sources.single import read_file
from ffts_construct.task.model import Task


def read_logs(
    sources: list[Source], request: Request, result: Result, progress: Progress | None
) -> None:
    session = Session(request.wants_words)
    for source in sources:
        _scan(session, source, result, progress)
    _harvest(session, [source.name for source in sources], request, result)


def _scan(session: Session, source: Source, result: Result, progress: Progress | None) -> None:
    try:
        result.warnings += scan(session, source.name, source.chunks(progress))
    except InputError as error:
        if isinstance(error, TooLargeError) and source.budget:
            raise
        result.note(error, source)


def _harvest(session: Session, names: list[str], request: Request, result: Result) -> None:
    scanned = [name for name in dict.fromkeys(names) if name in session.serials]
    found = harvest(session, request.selection, scanned)
    result.task_count, result.processes, result.tasks, result.coverage = found


def read_archive(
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
        except INPUT_FAULTS as error:
            if isinstance(error, TooLargeError):
                raise
            result.note(error, member)
    if buffers and not any(each.kind == "log" for each in logs):
        take(chain.from_iterable(buffers[name] for name in sorted(buffers)), request, result)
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
