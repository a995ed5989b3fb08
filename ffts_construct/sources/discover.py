"""From paths to batches of work: which files there are, and which belong together."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES
from ffts_construct.errors import FftsError, InputError
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.sources.files import STDIN, Source, StrPath, decode_text, is_archive
from ffts_construct.sources.logs.plog import PLOG_HEAD, ROTATED_FILE, log_root
from ffts_construct.sources.single import REPRODUCER_FILES, is_in_reproducer
from ffts_construct.sources.sniff import (
    Format,
    form_of_head,
    hides_a_log,
    is_our_report,
    may_be_text,
)

Kind = Format | Literal["archive"]


@dataclass(frozen=True)
class Reader:
    """How to take the files."""

    format: Format | None = None
    only_logs: bool = False
    """Whether all that may be text is scanned as a log, whatever it begins with."""


@dataclass
class Batch:
    """What one worker reads in one go: one file or archive, or all the logs of one process."""

    kind: Kind
    sources: list[Source]

    @property
    def name(self) -> str:
        return ", ".join(source.name for source in self.sources)

    @property
    def size(self) -> int:
        return sum(source.size or 0 for source in self.sources)


@dataclass
class Found:
    source: Source
    kind: Kind | None
    """The form, or None for text with no sign of one, which may still be a log."""
    pid: str | None = None

    @property
    def group(self) -> object:
        """A key that the logs of one process share."""
        is_shared = self.kind in ("log", None) and self.pid is not None
        return (log_root(self.source.name), self.pid) if is_shared else self.source.name


@dataclass
class Discovery:
    batches: list[Batch] = field(default_factory=list)
    problems: list[FftsError] = field(default_factory=list)
    unread: list[FftsError] = field(default_factory=list)
    """The problems with paths that the user named."""


def discover(paths: Iterable[StrPath], reader: Reader) -> Discovery:
    result = Discovery()
    names = [os.fspath(path) for path in paths]
    missing = [name for name in names if name != STDIN and not os.path.exists(name)]
    result.unread += [InputError("no such file or directory", source=name) for name in missing]
    if names and missing == names:
        raise result.unread[0]
    found: list[Found] = []
    seen: set[str] = set()
    for name in names:
        if os.path.isdir(name):
            found += _in_directory(name, reader, result, seen)
        elif name not in missing and _is_new(name, seen):
            found += _identified([name], reader, result.unread, is_named=True)
    result.problems += result.unread
    for group in in_reading_order(found):
        result.batches.append(Batch(group[0].kind or "log", [each.source for each in group]))
    return result


def in_reading_order(found: Iterable[Found]) -> list[list[Found]]:
    """Each process's files together, by the times in their names."""
    groups: dict[object, list[Found]] = {}
    for each in found:
        groups.setdefault(each.group, []).append(each)
    return [sorted(group, key=_rotation) for group in groups.values()]


def _rotation(found: Found) -> str:
    named = ROTATED_FILE.match(os.path.basename(found.source.name))
    return named[2] if named else ""


def files_in(top: str, problems: list[FftsError], seen: set[str]) -> Iterator[str]:
    """Links are followed, and what two paths lead to is given once."""

    def note(error: OSError) -> None:
        problems.append(InputError(f"cannot be read: {error.strerror}", source=error.filename))

    if not _is_new(top, seen):
        return
    for directory, subdirectories, names in os.walk(top, onerror=note, followlinks=True):
        real = os.path.realpath(directory)
        subdirectories[:] = [
            name
            for name in sorted(subdirectories)
            if not _leads_up(os.path.join(real, name)) and _is_new(os.path.join(real, name), seen)
        ]
        for name in sorted(names):
            path = os.path.join(directory, name)
            if os.path.isfile(path):
                if _is_new(os.path.join(real, name), seen, is_real=not os.path.islink(path)):
                    yield path
            elif not os.path.exists(path):
                problems.append(InputError("the link leads nowhere", source=path))


def _leads_up(path: str) -> bool:
    """Whether a link leads above the tree, and so would bring in all that lies beside it."""
    return os.path.islink(path) and path.startswith(os.path.join(os.path.realpath(path), ""))


def _is_new(path: str, seen: set[str], is_real: bool = False) -> bool:
    real = path if is_real or path == STDIN else os.path.realpath(path)
    is_new = real not in seen
    seen.add(real)
    return is_new


def _in_directory(top: str, reader: Reader, result: Discovery, seen: set[str]) -> list[Found]:
    """A tree's logs. Only a tree without any gives its buffers: a log tree has other binaries."""
    problems: list[FftsError] = []
    paths = (
        path for path in files_in(top, problems, seen) if not _is_beside_a_buffer(path, reader)
    )
    found = list(_identified(paths, reader, problems, is_named=False))
    (result.problems if found else result.unread).extend(problems)
    if reader.format or reader.only_logs:
        return found
    if any(each.kind == "log" for each in found):
        return [each for each in found if each.kind in ("log", "archive", None)]
    return [each for each in found if is_plainly_ours(each)]


def _is_beside_a_buffer(path: str, reader: Reader) -> bool:
    """Of a reproducer, only the buffer is read. A producer's standard error may look like a log."""
    name = os.path.basename(path)
    return name in REPRODUCER_FILES and not reader.only_logs and is_in_reproducer(path)


def is_plainly_ours(found: Found) -> bool:
    name, size = found.source.name, found.source.size
    if found.kind == "raw":
        is_sized = CONTEXT_BYTES <= (size or 0) <= MAX_BUFFER_BYTES and not (size or 0) % SQE_BYTES
        fits = size is None or is_sized
        return name.endswith(".bin") and fits
    return found.kind != "jsonl" or b'"type"' in found.source.peek()


def _identified(
    paths: Iterable[str], reader: Reader, problems: list[FftsError], is_named: bool
) -> Iterator[Found]:
    for path in paths:
        try:
            source = Source.at(path)
            source.is_named = is_named
            if found := identify(source, reader):
                yield found
        except InputError as error:
            problems.append(error)


def identify(source: Source, reader: Reader) -> Found | None:
    """The file and its form, or None if it was only found in a directory and is of no use."""
    name = source.name
    if (named := ROTATED_FILE.match(os.path.basename(name))) and name.endswith(".log"):
        return Found(source, reader.format or "log", named[1])
    head = source.peek()
    if not head and source.is_damaged:
        raise InputError(source.warnings.pop().replace("read up to where", "cannot be read:", 1))
    if reader.format != "raw" and is_archive(name, head, by_content=source.is_named):
        return Found(source, "archive")
    if not source.is_named and is_our_report(head):
        return None
    kind = reader.format or form_of_head(name, head)
    if kind == "capture" and reader.only_logs and not source.is_named:
        return None
    if not reader.format and kind not in ("log", "capture", None):
        assert kind
        is_text = source.is_named or may_be_text(name, head, kind)
        if reader.only_logs and not is_text:
            return None
        if reader.only_logs or (is_text and hides_a_log(source, head, kind)):
            kind = "log"
    text = "".join(decode_text([head[:8192]])).encode()
    pids = (pid.decode() for pid, _, _ in PLOG_HEAD.findall(text) if pid != b"-1")
    return Found(source, kind, named[1] if named else next(pids, None))
