"""Reads through gzip, xz, bzip2 and Zstandard, and refuses what expands without end."""

import importlib
import io
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ffts_construct.errors import InputError

ALWAYS_ALLOWED = 1 << 30
MAX_EXPANSION = 500
"""A file may expand to `ALWAYS_ALLOWED` bytes, or to this many times its size. Logs reach 50."""
MAX_FROM_STREAM = 64 << 30

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_MODULES = {
    rb"\x1f\x8b\x08": "gzip",
    rb"\xfd7zXZ\x00": "lzma",
    rb"BZh[1-9]1AY&SY": "bz2",
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": _ZSTD,
}


class DamagedError(Exception):
    """The data breaks off. What came before it is good."""


class TooLargeError(InputError):
    """An input is past a limit, and is refused whole."""


@dataclass
class Budget:
    """How far one file may expand, with all that is nested in it."""

    size: int | None
    spent: int = 0

    @property
    def limit(self) -> int:
        if self.size is None:
            return MAX_FROM_STREAM
        return max(ALWAYS_ALLOWED, MAX_EXPANSION * self.size)

    def afford(self, size: int) -> None:
        if self.spent + size > self.limit:
            raise TooLargeError(
                f"it expands to more than the limit of {self.limit >> 20} MiB; "
                "if that is expected, unpack it first"
            )

    def spend(self, size: int) -> None:
        self.afford(size)
        self.spent += size


class ChunkReader(io.RawIOBase):
    """Chunks as a file, for the libraries that want one."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(filter(None, self._chunks), b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def expanded(file: "io.BufferedReader[Any]", size: int, budget: Budget) -> Iterator[bytes]:
    """A file's chunks of at most `size` bytes, decompressed if its first bytes ask for that."""
    head = file.peek(16)
    name = next((name for magic, name in _MODULES.items() if re.match(magic, head)), None)
    if name is None:
        while chunk := file.read1(size):
            yield chunk
        return
    module = importlib.import_module(name)
    its_own = getattr(module, "LZMAError", None) or getattr(module, "ZstdError", zlib.error)
    try:
        with module.open(file) as stream:
            while chunk := stream.read1(size):
                budget.spend(len(chunk))
                yield chunk
    except (EOFError, OSError, its_own) as error:
        if getattr(error, "errno", None):
            raise
        kind = {"lzma": "xz", _ZSTD: "zstd"}.get(name, name)
        raise DamagedError(f"the {kind} data breaks off ({error})") from None
