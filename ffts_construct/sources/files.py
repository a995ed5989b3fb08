"""Opens inputs: files, compressed files, pipes and standard input alike."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from webencodings import iter_decode

from ffts_construct.errors import InputError
from ffts_construct.sources.compression import Budget, ChunkReader, DamagedError, expanded

StrPath = str | os.PathLike[str]
Progress = Callable[[int], object]

STDIN = "-"
MAX_LINE = 32 << 20
"""Characters in a line of anything but a log: a full task as one line of hex, twice over."""

_CHUNK = 96 << 10  # stays in the cache, and below the size at which malloc maps fresh pages
_HEAD = 1 << 16


@dataclass
class Source:
    """An input. A file can be read again, in any process; a stream once, and only here."""

    name: str
    path: str
    size: int | None
    """None for a stream."""
    warnings: list[str] = field(default_factory=list)
    is_named: bool = False
    """Whether the user named it, rather than a directory that holds it."""
    is_damaged: bool = False
    budget: Budget | None = None
    """Shared with what is nested in it, if it is an archive."""
    _unread: Iterator[bytes] | None = None

    @classmethod
    def at(cls, path: StrPath) -> "Source":
        name = os.fspath(path)
        if name == STDIN:
            return cls("<stdin>", STDIN, None)
        size = os.path.getsize(name) if os.path.isfile(name) else None
        # Bytes of a name that are not UTF-8 could go into neither JSON nor a page.
        return cls(name.encode(errors="replace").decode(), os.path.abspath(name), size)

    @classmethod
    def of_chunks(cls, name: str, chunks: Iterator[bytes], budget: Budget) -> "Source":
        """A member of an archive."""
        source = cls(name.encode(errors="replace").decode(), "", None, budget=budget)
        source._unread = source._expanded(io.BufferedReader(ChunkReader(chunks)), _CHUNK)
        return source

    def note_damage(self, what: str) -> None:
        if not self.is_damaged:  # a tar archive breaks off where its compression does
            self.warnings.append(f"{self.name}: read up to where {what}")
        self.is_damaged = True

    def ahead(self, size: int) -> list[bytes]:
        """The first chunks, up to the one that makes `size` bytes. `chunks` still gives them."""
        chunks, taken = self.chunks(first=size), []
        for chunk in chunks:
            taken.append(chunk)
            if (size := size - len(chunk)) <= 0:
                break
        if self.size is None:
            self._unread = chain(taken, chunks)
        return taken

    def peek(self, size: int = _HEAD) -> bytes:
        return b"".join(self.ahead(size))[:size]

    def chunks(self, progress: Progress | None = None, first: int = _CHUNK) -> Iterator[bytes]:
        return self._unread or self._read(progress, min(first, _CHUNK))

    def _read(self, progress: Progress | None, size: int) -> Iterator[bytes]:
        is_stdin = self.path == STDIN
        if is_stdin and sys.stdin is None:
            raise InputError("cannot be read: standard input is closed", source=self.name)
        try:
            target = sys.stdin.fileno() if is_stdin else self.path
            with open(target, "rb", closefd=not is_stdin) as file:
                done = 0
                for chunk in self._expanded(file, size):
                    if progress and self.size:
                        progress(file.tell() - done)
                        done = file.tell()
                    yield chunk
        except OSError as error:
            raise InputError(
                f"cannot be read: {error.strerror or error}", source=self.name
            ) from None

    def _expanded(self, file: "io.BufferedReader[Any]", size: int) -> Iterator[bytes]:
        try:
            yield from expanded(file, size, self.budget or Budget(self.size))
        except DamagedError as error:
            self.note_damage(str(error))
        except InputError as error:
            error.source = error.source or self.name
            raise

    def whole_text(self, limit: int) -> str:
        if len(data := self.peek(limit + 1)) > limit:
            raise InputError(f"it is over the limit of {limit >> 10} KiB", source=self.name)
        return "".join(decode_text([data]))

    def lines(self) -> Iterator[str]:
        pending: list[str] = []
        length, number, after_return = 0, 1, False
        for piece in decode_text(self.chunks()):
            text = piece.removeprefix("\n") if after_return else piece
            after_return = piece.endswith("\r")
            *whole, rest = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            if whole:
                whole[0], pending, length = "".join(pending) + whole[0], [], 0
                number += len(whole)
                yield from whole
            pending.append(rest)
            if (length := length + len(rest)) > MAX_LINE:
                message = f"the line is over the limit of {MAX_LINE >> 20} MiB"
                raise InputError(message, source=self.name, line=number)
        yield "".join(pending)


def decode_text(chunks: Iterable[bytes]) -> Iterator[str]:
    """UTF-8, or what a byte-order mark says."""
    pieces: Iterator[str] = iter_decode(chunks, "utf-8")[0]
    return pieces


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def is_archive(name: str, head: bytes, by_content: bool) -> bool:
    """Checkpoints and wheels are zip files too, so one that nobody named needs the ending."""
    is_tar = head[257:262] == b"ustar"
    return is_tar or (is_zip(head) and (by_content or bool(re.search(r"(?i)\.zip$", name))))
