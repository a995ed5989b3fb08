"""Opens inputs: files, gzip files, pipes and standard input alike."""

import gzip
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

from webencodings import iter_decode

from ffts_construct.errors import InputError

StrPath = str | os.PathLike[str]
Progress = Callable[[int], object]

STDIN = "-"
MAX_LINE = 32 << 20
"""Characters in a line of anything but a log: a full task as one line of hex, twice over."""

_CHUNK = 96 << 10  # stays in the cache, and below the size at which malloc maps fresh pages
_HEAD = 1 << 16
_GZIP = b"\x1f\x8b\x08"


@dataclass
class Source:
    """An input. A file can be read again, in any process; a stream once, and only here."""

    name: str
    path: str
    size: int | None
    """None for a stream."""
    warnings: list[str] = field(default_factory=list)
    _unread: Iterator[bytes] | None = None

    @classmethod
    def at(cls, path: StrPath) -> "Source":
        name = os.fspath(path)
        if name == STDIN:
            return cls("<stdin>", STDIN, None)
        size = os.path.getsize(name) if os.path.isfile(name) else None
        # Bytes of a name that are no UTF-8 could go into neither JSON nor a page.
        return cls(name.encode(errors="replace").decode(), os.path.abspath(name), size)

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
        try:
            is_stdin = self.path == STDIN
            with open(
                sys.stdin.fileno() if is_stdin else self.path, "rb", closefd=not is_stdin
            ) as file:
                stream = gzip.GzipFile(fileobj=file) if file.peek(3).startswith(_GZIP) else file
                done = 0
                for chunk in iter(partial(stream.read1, size), b""):
                    if progress and self.size:
                        progress(file.tell() - done)
                        done = file.tell()
                    yield chunk
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            self.warnings = [f"{self.name}: read up to where the gzip data breaks off ({error})"]
        except OSError as error:
            raise InputError(
                f"cannot be read: {error.strerror or error}", source=self.name
            ) from None

    def text(self, progress: Progress | None = None) -> Iterator[str]:
        return decode_text(self.chunks(progress))

    def whole_text(self, limit: int) -> str:
        if len(data := self.peek(limit + 1)) > limit:
            raise InputError(f"it is over the limit of {limit >> 10} KiB", source=self.name)
        return "".join(decode_text([data]))

    def lines(self) -> Iterator[str]:
        pending: list[str] = []
        length, number, after_return = 0, 1, False
        for piece in self.text():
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
