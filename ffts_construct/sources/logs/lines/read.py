"""Finds the rows that a line matches, and gives their events."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from ffts_construct.sources.logs.events import AclCode, ConsoleCode, Event
from ffts_construct.sources.logs.lines import dumper, hccl, runtime
from ffts_construct.sources.logs.lines.row import Row

ROWS = [*runtime.ROWS, *dumper.ROWS, *hccl.ROWS]

_BY_MARKER: dict[bytes, list[Row]] = {}
for _row in ROWS:
    _BY_MARKER.setdefault(_row.marker.encode(), []).append(_row)
_ROWS_OF_MATCH = list(_BY_MARKER.values())
_MARKERS = BytesAhoCorasick(list(_BY_MARKER), matchkind=MatchKind.LeftmostLongest)

# A paste may have lost its line ends. A console message ends with its place in the source, and a
# record begins with its device.
_MESSAGE_BORDER = re.compile(rb"\[line ?: ?\d+\]|(?=the error from device|an error occurs on the)")
_QUIET_LEVEL = re.compile(rb"\[(?:debug|info|warning|event|trace)\] ?\w+\(\d")
_PLOG_LEVEL = re.compile(rb"\[[A-Z]+\] ?\w+\(-?\d")
_CONSOLE_CODE = re.compile(rb"\b(E[0-9A-Z]\d{4})(?:\)? ?:|(?=\[PID)| (?=[A-Za-z]))")
_CONSOLE_HEAD = re.compile(rb"(?: ?\[PID: ?\d+\])?(?: ?\d{4}-[\d:.-]+)?(?: ?\w*\(E\w{5}\):)?")
_ACL_CODE = re.compile(
    rb"(?:code|result|ret|error|status|failed)\b[ :=\[(]{0,4}(?:is[ :]{1,2})?([125]07\d{3})\b"
)
_MAY_BE_ACL_CODE = re.compile(rb"07\d{3}")
_MOST_MESSAGE_BYTES = 600


class Found(NamedTuple):
    start: int
    """Where its marker stands in the line."""
    event: Event
    continues: bool = False


def single_spaced(line: bytes) -> bytes:
    return re.sub(rb"\s+", b" ", line) if b"  " in line or b"\t" in line else line


def events_in(line: bytes) -> list[Found]:
    """The events of a line with single spaces, in order. They do not yet say where they stand."""
    lowered = line.lower()
    if not _MARKERS.find_matches_as_indexes(lowered):
        return [*_console_code(line), *_acl_code(lowered)]
    borders = [0, *(match.end() for match in _MESSAGE_BORDER.finditer(lowered)), len(line)]
    found = [
        each._replace(start=start + each.start)
        for start, end in pairwise(borders)
        for each in reversed(list(_in_message(line[start:end], lowered[start:end])))
    ]
    return [*_console_code(line), *found, *_acl_code(lowered)]


def _in_message(text: bytes, lowered: bytes) -> Iterator[Found]:
    """From the last marker to the first, since each one's keys end where the next event begins."""
    end = len(text)
    for marker, start, _ in reversed(_MARKERS.find_matches_as_indexes(lowered)):
        for row in _ROWS_OF_MATCH[marker]:
            if event := row.read(text, lowered, start, end):
                yield Found(start, event, row.continues)
                end = start
                break


def _console_code(line: bytes) -> Iterator[Found]:
    """Plog mentions these codes too, but only the console's heads report an error."""
    match = None if _PLOG_LEVEL.match(line) else _CONSOLE_CODE.search(line)
    if match and not _PLOG_LEVEL.search(line, 0, match.start()):
        head = _CONSOLE_HEAD.match(line, match.end())
        assert head
        message = line[head.end() :].partition(b"[FUNC:")[0].strip()[:_MOST_MESSAGE_BYTES]
        event = ConsoleCode(
            wording="console code",
            console_code=match[1].decode(),
            message=message.decode(errors="replace") or None,
        )
        yield Found(head.end(), event)


def _acl_code(lowered: bytes) -> Iterator[Found]:
    if _MAY_BE_ACL_CODE.search(lowered) and not _QUIET_LEVEL.search(lowered):
        for match in _ACL_CODE.finditer(lowered):
            yield Found(match.start(), AclCode(wording="acl code", acl_code=int(match[1])))
