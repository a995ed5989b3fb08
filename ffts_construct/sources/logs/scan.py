"""Finds the few lines of a log that matter, in one pass and in constant memory.

Most lines of a dense log carry one word, and differ from the line before on their thread only in
time, index and word. Those skip the table of forms: they join a `_Run`, which its form's handler
gets as if it were one line.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from ffts_construct.codec.partial import WORDS
from ffts_construct.sources.logs import words
from ffts_construct.sources.logs.forms import BY_MARKER
from ffts_construct.sources.logs.incident import Facts
from ffts_construct.sources.logs.pattern import Form
from ffts_construct.sources.logs.prefix import TIME, Speakers
from ffts_construct.sources.logs.session import Session, Thread

_LOOK_BEHIND = 512  # bytes that a line's wrappers and prefix may take
_LOOK_AHEAD = 6000  # and its payload

_TRACEBACK = b"[PID: "  # no payload follows it, but the lines below take their pid from it
_MARKERS = [*sorted(BY_MARKER, key=len, reverse=True), _TRACEBACK]
_FORMS = [BY_MARKER.get(marker, []) for marker in _MARKERS]
_FINDER = BytesAhoCorasick(_MARKERS, matchkind=MatchKind.LeftmostFirst)

_COLOUR = re.compile(rb"\x1b\[[\d;]{0,24}[mK]")
_TRACEBACK_HEAD = re.compile(rb"\[PID: \d+\](?: %s)?" % TIME)
_BARE_ROW = re.compile(
    rb"(?:(?<![\w.-])(?<!\d:)|(?<=\\n))((?:[0-9a-f]{2} ){3}[0-9a-f]{2})(?![\w:.-])|-{20,40}"
)
_WORD_END = rb"\]=0[x0]([0-9a-f]{8})\.\r?\n"
# What stands before the time, what stands between it and the index, the index, and the word.
_WORD_LINE = re.compile(rb"([^)]{0,200}\):)(?s:.{27})([^=]{0,300}\[)(\d\d?)" + _WORD_END)
_INDEXES = [b"%d" % j for j in range(WORDS)] + [None]


class _Run(NamedTuple):
    """A context's words so far. The handler has had the first; `facts` are of that line."""

    stem: tuple[bytes, ...]
    form: Form
    facts: Facts
    words: list[bytes]


def has_log_lines(data: bytes) -> bool:
    return any(
        form.regex.match(data, start)
        for marker, start, _ in _FINDER.find_matches_as_indexes(data)
        for form in _FORMS[marker]
    )


def scan(session: Session, name: str, chunks: Iterable[bytes]) -> None:
    """Feeds one file, in UTF-8, to a session. A line may be of any length."""
    scanner = _Scanner(session, name)
    try:
        for chunk in chunks:
            scanner.feed(chunk, final=False)
    finally:
        scanner.feed(b"", final=True)
        for thread in list(scanner.runs):
            scanner.end_run(thread)


class _Scanner:
    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.speakers = Speakers(session, name)
        self.window = b""
        self.done = 0  # where the search goes on
        self.payload_end = -1  # of the last line that was handled
        self.at = 0
        self.counted, self.lines = 0, 1
        self.runs: dict[Thread, _Run] = {}
        self.words_by_stem: dict[tuple[bytes, ...], list[bytes]] = {}
        session.source, session.line = name, self.line

    def line(self) -> int:
        passed = self.window[self.counted : self.at]
        # replace() finds bytes with memchr, several times faster than count() does.
        self.lines += len(passed) - len(passed.replace(b"\n", b""))
        self.counted = max(self.counted, self.at)
        return self.lines

    def feed(self, chunk: bytes, final: bool) -> None:
        window = self.window + chunk
        # grep --color puts its codes in the middle of a payload.
        window = self.window = _COLOUR.sub(b"", window) if b"\x1b" in window else window
        limit = len(window) if final else len(window) - _LOOK_AHEAD
        if limit <= self.done:
            return
        for marker, start, end in _FINDER.find_matches_as_indexes(window):
            if self.done <= start < limit:
                if self.session.awaiting_rows:
                    self.read_bare_rows(start)
                head, same_line = self.head(start)
                if not self.extend_runs(start - len(head)):
                    self.done = end
                    self.read_payload(_FORMS[marker], start, head, same_line)
        self.read_bare_rows(limit)
        self.done = self.at = max(self.done, limit)
        self.line()
        cut = max(self.done - _LOOK_BEHIND, 0)
        self.window = window[cut:]
        self.done -= cut
        self.counted -= cut
        self.payload_end -= cut

    def head(self, start: int) -> tuple[bytes, bool]:
        """What stands before a payload on its line, and whether another payload does."""
        floor = max(start - _LOOK_BEHIND, self.payload_end, 0)
        newline = self.window.rfind(b"\n", floor and floor - 1, start)
        self.at = start
        if newline < 0:
            return self.window[floor:start], floor == self.payload_end
        return self.window[newline + 1 : start], False

    def extend_runs(self, at: int) -> bool:
        """Takes the lines from here on, for as long as each is the next word of some run."""
        window, match, words_of, first = self.window, _WORD_LINE.match, self.words_by_stem.get, at
        while line := match(window, at):
            before, after, index, word = line.groups()
            run = words_of((before, after))
            if run is None or index != _INDEXES[len(run)]:
                break
            run.append(word)
            at = line.end()
        if at > first:
            self.done = self.payload_end = at
        return at > first

    def end_run(self, thread: Thread) -> None:
        stem, form, facts, found = self.runs.pop(thread)
        self.words_by_stem.pop(stem, None)
        if rest := found[facts["index"] + 1 :]:
            facts |= {"index": facts["index"] + 1, "words": b"".join(rest)}
            form.handler(thread, form.name, facts)

    def speaker(self, head: bytes, same_line: bool) -> Thread:
        thread = self.speakers.thread(head, same_line)
        if thread in self.runs:
            self.end_run(thread)
        return thread

    def read_payload(self, forms: list[Form], start: int, head: bytes, same_line: bool) -> None:
        window = self.window
        if not forms and (match := _TRACEBACK_HEAD.match(window, start)):
            self.speakers.thread(head + match[0], same_line=False)
        for form in forms:
            if match := form.regex.match(window, start, start + _LOOK_AHEAD):
                facts, thread = form.facts(match, head), self.speaker(head, same_line)
                self.done = self.payload_end = match.end()
                if "words" in facts and facts.get("index", WORDS) < WORDS:
                    self.begin_run(thread, form, facts, start - len(head))
                form.handler(thread, form.name, facts)
                return

    def begin_run(self, thread: Thread, form: Form, facts: Facts, at: int) -> None:
        line = _WORD_LINE.match(self.window, at)
        if not line or line.end(4) != self.payload_end:
            return
        window, stem = self.window, line.group(1, 2)
        # Most often no other thread comes between, and one match takes the whole context.
        whole = _whole_context(line.start(3) - at).match(window, at)
        if whole and all(window.count(part, at, whole.end()) == WORDS for part in stem):
            facts["words"] = b"".join(whole.groups())
            self.done = self.payload_end = whole.end()
        else:
            run = _Run(stem, form, facts, [b""] * (facts["index"] + 1))
            self.runs[thread], self.words_by_stem[stem] = run, run.words

    def read_bare_rows(self, limit: int) -> None:
        """H2's rows have no marker, so they are looked for only while a thread awaits them."""
        while self.session.awaiting_rows:
            row = _BARE_ROW.search(self.window, self.done, limit + 64)
            if row is None or row.start() >= limit:
                return
            words.bare_row(self.speaker(*self.head(row.start())), row[1])
            self.done = self.payload_end = row.end()


@cache
def _whole_context(width: int) -> re.Pattern[bytes]:
    """32 lines whose indexes stand in one column."""
    return re.compile(b"".join(rb"(?s:.{%d})%d%s" % (width, j, _WORD_END) for j in range(WORDS)))
