"""Drops the stretches of a plog that say nothing of ranks or errors, before they are decoded.

Most of a long `run/` log is such. A stretch is dropped only from the middle of a chunk that begins
as untouched plog, so what is left still reads as a log.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from ffts_construct.sources.logs.paste import begins_plainly

# So few are found ten times faster than all the scanner's clues.
# fmt: off
SIGNS_OF_RANKS = [
    b"[ERROR]", b"[ASSERT]", b"CommInit", b"eartbeat", b"[HCCL_TRACE]", b"Info]", b"commm",
    b"destroy", b"_TIMEOUT", b"ExecTimeOut", b"HcomCreateGroup", b"Watchdog", b"Traceback",
]
# fmt: on
_FINDER = BytesAhoCorasick(SIGNS_OF_RANKS, MatchKind.LeftmostFirst)
_COLOUR = b"\x1b"  # which may stand within a sign
_KEPT = 1024  # bytes at each end of a chunk


def line_ends(data: bytes) -> int:
    # replace() finds bytes with memchr, several times faster than count() does.
    return len(data) - len(data.replace(b"\n", b""))


class Skim:
    def __init__(self) -> None:
        self._gaps: list[int] = []  # the last line before each gap, as the lines are left
        self._dropped = [0]  # how many lines are gone, before the first gap and after each

    @property
    def dropped(self) -> int:
        return self._dropped[-1]

    def original_line(self, line: int) -> int:
        return line + self._dropped[bisect_left(self._gaps, line)]

    def chunks(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        lines = 0
        for chunk in chunks:
            head = chunk[: chunk.find(b"\n", _KEPT) + 1]
            tail = chunk[chunk.rfind(b"\n", 0, -_KEPT) + 1 :]
            ends = head + tail
            if head and len(ends) < len(chunk) and _says_nothing(chunk, ends):
                self._gaps.append(lines + line_ends(head))
                self._dropped.append(self.dropped + line_ends(chunk) - line_ends(ends))
                chunk = ends
            lines += line_ends(chunk)
            yield chunk


def _says_nothing(chunk: bytes, ends: bytes) -> bool:
    if _COLOUR in chunk or _FINDER.find_matches_as_indexes(chunk):
        return False
    return begins_plainly(ends.decode(errors="replace"))
