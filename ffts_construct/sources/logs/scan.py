"""Finds the few lines of a log that matter, in one pass and in constant memory."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from ffts_construct.codec.partial import WORDS
from ffts_construct.sources.logs import words
from ffts_construct.sources.logs.forms import BY_MARKER, WORD
from ffts_construct.sources.logs.pattern import Form
from ffts_construct.sources.logs.prefix import TIME, Speakers
from ffts_construct.sources.logs.session import Session

_LOOK_BEHIND = 512  # bytes that a line's wrappers and prefix may take
_LOOK_AHEAD = 24 << 10  # enough for the 32 lines of a context

_TRACEBACK = b"[PID: "  # no payload follows it, but the lines below take their pid from it
_MARKERS = [*sorted(BY_MARKER, key=len, reverse=True), _TRACEBACK]
_FORMS = [BY_MARKER.get(marker, []) for marker in _MARKERS]
_FINDER = BytesAhoCorasick(_MARKERS, matchkind=MatchKind.LeftmostFirst)
_TRACEBACK_HEAD = re.compile(rb"\[PID: \d+\](?: %s)?" % TIME)
_BARE_ROW = re.compile(
    rb"(?:(?<![\w.-])(?<!\d:)|(?<=\\n))((?:[0-9a-f]{2} ){3}[0-9a-f]{2})(?![\w:.-])|-{20,40}"
)


def has_log_lines(data: bytes) -> bool:
    return any(
        form.regex.match(data, start)
        for marker, start, _ in _FINDER.find_matches_as_indexes(data)
        for form in _FORMS[marker]
    )


def scan(session: Session, name: str, chunks: Iterable[bytes]) -> None:
    """Feeds one file, in UTF-8, to a session. A line may be of any length."""
    scanner = _Scanner(session, name)
    for chunk in chunks:
        scanner.feed(chunk, final=False)
    scanner.feed(b"", final=True)


class _Scanner:
    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.speakers = Speakers(session, name)
        self.window = b""
        self.done = 0  # where the search goes on
        self.payload_end = -1  # of the last line that was handled
        self.at = 0
        self.counted, self.lines = 0, 1
        session.source, session.line = name, self.line

    def line(self) -> int:
        passed = self.window[self.counted : self.at]
        # replace() finds bytes with memchr, several times faster than count() does.
        self.lines += len(passed) - len(passed.replace(b"\n", b""))
        self.counted = max(self.counted, self.at)
        return self.lines

    def feed(self, chunk: bytes, final: bool) -> None:
        window = self.window = self.window + chunk
        limit = len(window) if final else len(window) - _LOOK_AHEAD
        if limit <= self.done:
            return
        hits = _FINDER.find_matches_as_indexes(window)
        index = 0
        while (index := bisect_left(hits, self.done, index, key=_start)) < len(hits):
            marker, start, end = hits[index]
            if start >= limit:
                break
            if self.session.awaiting_rows:
                self.read_bare_rows(start)
            self.done = end
            self.read_payload(_FORMS[marker], start)
        self.read_bare_rows(limit)
        self.done = self.at = max(self.done, limit)
        self.line()
        cut = max(self.done - _LOOK_BEHIND, 0)
        self.window = window[cut:]
        self.done, self.counted, self.payload_end = (
            self.done - cut,
            self.counted - cut,
            self.payload_end - cut,
        )

    def head(self, start: int) -> tuple[bytes, bool]:
        """What stands before a payload on its line, and whether another payload does."""
        floor = max(start - _LOOK_BEHIND, self.payload_end, 0)
        newline = self.window.rfind(b"\n", max(floor - 1, 0), start)
        self.at = start
        return self.window[
            max(floor, newline + 1) : start
        ], newline < 0 and floor == self.payload_end

    def read_payload(self, forms: list[Form], start: int) -> None:
        window = self.window
        if not forms and (match := _TRACEBACK_HEAD.match(window, start)):
            self.speakers.thread(self.head(start)[0] + match[0], same_line=False)
        for form in forms:
            if match := form.regex.match(window, start, start + _LOOK_AHEAD):
                head, same_line = self.head(start)
                facts, end = form.facts(match, head), match.end()
                if facts.get("index") == 0 and len(facts.get("words", b"")) == 10:
                    whole = _whole_context().match(window, start - len(head), start + _LOOK_AHEAD)
                    if whole and whole.end(3) == end:
                        facts["words"], end = b" ".join(whole.groups()[2:]), whole.end()
                form.handler(self.speakers.thread(head, same_line), form.name, facts)
                self.done = self.payload_end = end
                return

    def read_bare_rows(self, limit: int) -> None:
        """H2's rows have no marker, so they are looked for only while a thread awaits them."""
        while self.session.awaiting_rows:
            row = _BARE_ROW.search(self.window, self.done, limit + 64)
            if row is None or row.start() >= limit:
                return
            words.bare_row(self.speakers.thread(*self.head(row.start())), row[1])
            self.done = self.payload_end = row.end()


def _start(hit: tuple[int, int, int]) -> int:
    return hit[1]


@cache
def _whole_context() -> re.Pattern[bytes]:
    """32 lines in a row that differ only in time, index and word: most of a dense log.

    Taking them in one match is several times faster than taking them one by one.
    """
    word = b"(%s)" % WORD.encode()
    # The lookahead makes the split at the time final, so that a failure is not retried.
    first = rb"(?=([^\n]{0,400}?\) ?:(?=\d)|))\1(?:[-:.\d]{27})?([^\n]{0,600}?buf\[)0\]=%s" % word
    rest = (rb"\.\r?\n\1(?:[-:.\d]{27})?(?:\2)%d\]=%s" % (j, word) for j in range(1, WORDS))
    return re.compile(first + b"".join(rest))
