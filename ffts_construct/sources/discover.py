"""From paths to batches of work: what each input is, and which files belong together."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES
from ffts_construct.errors import FftsError, InputError
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import TYPE_NAMES
from ffts_construct.sources.files import STDIN, Source, StrPath, decode_text
from ffts_construct.sources.hexdump import dialect_of
from ffts_construct.sources.logs.prefix import PLOG_HEAD, ROTATED_FILE, host_directory
from ffts_construct.sources.logs.scan import has_log_lines

Format = Literal["raw", "hex", "log", "jsonl", "asm"]
FORMATS: tuple[Format, ...] = ("raw", "hex", "log", "jsonl", "asm")

_CONTROL = bytes({*range(32), 127} - {*b"\t\n\r\f\x1b"})
_LOG_NAME = re.compile(r"\.log(\.\d+)?(\.gz)?$")
_CONTEXT_OBJECT = r'(?i)\s*(\[\s*)?\{\s*(?=")(.*,\s*)?"(task|id|type|context_?type)"\s*:'
_VERSION_FIRST = r"(?i)(?:[ \t]*(?:#.*)?\n)*[ \t]*ffts[ \t]+\d+\s"
_TYPES = "|".join(TYPE_NAMES.values())
_TEXT_FORM = rf"(?im)^[ \t]*(ffts[ \t]+\d+\s*(#|$)|[\w.]+:[ \t]*({_TYPES})\s+(\w+ ?=|->))"


@dataclass
class Batch:
    """What one worker reads in one go: one file, or all the logs of one process."""

    format: Format
    sources: list[Source]

    @property
    def name(self) -> str:
        return ", ".join(source.name for source in self.sources)

    @property
    def size(self) -> int:
        return sum(source.size or 0 for source in self.sources)


@dataclass
class _Found:
    source: Source
    format: Format | None
    """None for text with no sign of any form. It may still be a log."""
    pid: str | None


def discover(
    paths: Iterable[StrPath], format: Format | None, problems: list[FftsError]
) -> list[Batch]:
    found: list[_Found] = []
    for path in [os.fspath(each) for each in paths]:
        if path != STDIN and not os.path.exists(path):
            raise InputError("no such file or directory", source=path)
        if os.path.isdir(path):
            found += _in_directory(path, format, problems)
        else:
            found += _identify([path], format, problems, thorough=True)
    batches: dict[object, Batch] = {}
    for index, each in enumerate(found):
        kind = each.format or "log"
        is_shared = kind == "log" and each.pid is not None
        key = (host_directory(PurePath(each.source.path).parent), each.pid) if is_shared else index
        sources = batches.setdefault(key, Batch(kind, [])).sources
        sources += [each.source] * (each.source not in sources)
    for batch in batches.values():
        batch.sources.sort(key=_rotation)
    return list(batches.values())


def _rotation(source: Source) -> str:
    named = ROTATED_FILE.match(os.path.basename(source.path))
    return named[2] if named else ""


def _in_directory(top: str, format: Format | None, problems: list[FftsError]) -> list[_Found]:
    """A tree's logs. Only a tree without any gives its buffers: a log tree has other binaries."""
    paths: list[str] = []
    for directory, subdirectories, names in os.walk(
        top,
        onerror=lambda error: problems.append(
            InputError(error.strerror or "", source=error.filename)
        ),
    ):
        subdirectories.sort()
        paths += filter(os.path.isfile, (os.path.join(directory, name) for name in sorted(names)))
    found = list(_identify(paths, format, problems, thorough=False))
    if format:
        return found
    if any(each.format == "log" for each in found):
        return [each for each in found if each.format in ("log", None)]
    return [each for each in found if _is_plainly_ours(each)]


def _is_plainly_ours(found: _Found) -> bool:
    name, size = found.source.name, found.source.size or 0
    if found.format == "raw":
        return name.endswith(".bin") and 0 < size <= MAX_BUFFER_BYTES and size % CONTEXT_BYTES == 0
    return found.format != "jsonl" or b'"type"' in found.source.peek()


def _identify(
    paths: list[str], format: Format | None, problems: list[FftsError], thorough: bool
) -> Iterator[_Found]:
    for path in paths:
        try:
            source = Source.at(path)
            head = source.peek()
            text = "".join(decode_text([head])).replace("\r", "\n")
            kind = format or _sniff(source.name, head, text)
            if kind == "raw" and not format and head and _hides_a_log(source, head, thorough):
                kind = "log"
        except InputError as error:
            problems.append(error)
            continue
        named = ROTATED_FILE.match(os.path.basename(path))
        pids = (pid.decode() for pid, _ in PLOG_HEAD.findall(text[:8192].encode()) if pid != b"-1")
        yield _Found(source, kind, named[1] if named else next(pids, None))


def _sniff(name: str, head: bytes, text: str) -> Format | None:
    utf8 = text.encode()
    if re.match(_VERSION_FIRST, text):  # its comments may quote a log
        return "asm"
    if PLOG_HEAD.search(utf8) or has_log_lines(utf8):
        return "log"
    if _is_binary(head, utf8):
        return "raw"
    # Training jobs print JSON too, so a brace alone says nothing.
    if re.match(_CONTEXT_OBJECT, text) or re.search(r"\.jsonl?$", name):
        return "jsonl"
    if re.search(_TEXT_FORM, text):
        return "asm"
    return "hex" if dialect_of(text.splitlines()) else None


def _is_binary(head: bytes, utf8: bytes) -> bool:
    """A context all but always has a control character; else it is no text of a single line."""
    controls = len(utf8) - len(utf8.translate(None, _CONTROL))
    if controls * CONTEXT_BYTES >= len(head):
        return True
    looks_marked = head[:2] in (b"\xff\xfe", b"\xfe\xff") and not utf8.isascii()
    return b"\n" not in utf8 and (looks_marked or "\ufffd".encode() in utf8)


def _hides_a_log(source: Source, head: bytes, thorough: bool) -> bool:
    """A log that was truncated while open begins with a long run of NUL bytes."""
    if not thorough or (source.size or 0) > MAX_BUFFER_BYTES:
        return bool(_LOG_NAME.search(source.name))
    is_mostly_nul = 2 * head.count(0) > len(head)
    return is_mostly_nul and any(map(has_log_lines, source.ahead(MAX_BUFFER_BYTES)))
