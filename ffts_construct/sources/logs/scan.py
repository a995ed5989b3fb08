"""Finds the few lines of a log that matter, in one pass and in constant memory.

One search finds the markers of the word forms, the clues of the error lines, and every `[ERROR]`.
A line with a clue goes to the table of lines. An `[ERROR]` line that gives nothing is a stray.

Most lines of a dense log carry one word, and differ from the line before on their thread only in
time, index and word. Those skip the table of forms: they join a `_Run`, which its form's handler
gets as if it were one line.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import msgspec
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from ffts_construct.codec.partial import WORDS
from ffts_construct.errors import InputError, place
from ffts_construct.sources.files import decode_text
from ffts_construct.sources.logs.dumps import handlers
from ffts_construct.sources.logs.dumps.forms import BY_MARKER
from ffts_construct.sources.logs.dumps.pattern import Facts, Form
from ffts_construct.sources.logs.events import AclCode, Completion, OfTask
from ffts_construct.sources.logs.lines.read import Found, events_in, single_spaced
from ffts_construct.sources.logs.paste import Paste
from ffts_construct.sources.logs.plog import PLOG_HEAD
from ffts_construct.sources.logs.prefix import Speakers
from ffts_construct.sources.logs.session import Session, Thread
from ffts_construct.sources.logs.skim import Skim, line_ends

_LOOK_BEHIND = 1024  # bytes of a line that may stand before its marker or clue
_LOOK_AHEAD = 6000  # and behind it
_MOST_QUOTED = 1200

# Every line of the table has one of these. They are few, since past 64 the search loses its
# vector instructions and is five times slower; of four bytes or more, which doubles its speed; and
# single words, whose spacing cannot change.
# fmt: off
_CLUES = [
    b"failed", b"serial", b"errcode:", b"stuck", b"retCode", b"rrorCode", b"ErrCode", b"register",
    b"dfx,", b"[AIC_INFO]", b"tilingKey", b"[Dump][Exc", b"[ASSERT]", b"ECC,", b"eartbeat",
    b"ccurred", b"[CQE", b"rtCode", b"[TaskExc", b"[TaskExec", b"CommInit", b"HcomCreateGroup",
    b"[HCCL_TRACE]", b"Info]", b"commm", b"destroy", b"establish", b"fail.", b"Userrank",
    b"LinkInfo", b"opIndex", b"RankID", b"Watchdog", b"isAddrFlat", b"_TIMEOUT", b"ExecTimeOut",
    b"event_name", b"Real", b"ModelExecuteTask", b"busy", b"type_name", b"rtsq_id", b"[PID:",
]
# Only the console has these, so a block of plain plog is spared the search for them.
_CONSOLE_CLUES = [
    b"5070", b"5079", b"1070", b"2070", b"TraceBack", b"Notify", b"information", b"srcRank",
    b"inconsistent", b"Getting", b"para base", b"pc start", b"Fault RAS",
]
# fmt: on
_CONSOLE_CODE = re.compile(rb"E[0-9A-Z]\d{4}\b")

_ERROR = b"[ERROR]"
_WORD_MARKERS = sorted(BY_MARKER, key=len, reverse=True)
MARKERS = [*_WORD_MARKERS, _ERROR, *_CLUES]
_ERROR_INDEX = len(_WORD_MARKERS)
_FORMS = [BY_MARKER[marker] for marker in _WORD_MARKERS]
_FINDER = BytesAhoCorasick(MARKERS, MatchKind.LeftmostFirst, Implementation.DFA)
_CONSOLE_FINDER = BytesAhoCorasick(_CONSOLE_CLUES, MatchKind.LeftmostFirst)

_TRACEBACK_FINDER = BytesAhoCorasick([b"Traceback (most recent call last)"])
_BARE_ROW = re.compile(rb"(?<![\w.-])(?<!\d:)((?:[0-9a-f]{2} ){3}[0-9a-f]{2})(?![\w:.-])|-{20,40}")
_WORD_END = rb"\]=0[x0]([0-9a-f]{8})\.\n"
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
    """Whether a scan of it would find a context word or an event."""
    read_until = 0
    for marker, start, _ in _matches(data, is_plog=False):
        if marker < _ERROR_INDEX:
            if any(form.regex.match(data, start) for form in _FORMS[marker]):
                return True
        elif start >= read_until:
            read_until = _line_end(data, start)
            if events_in(single_spaced(data[_line_start(data, start, 0) : read_until])):
                return True
    return False


def scan(session: Session, name: str, chunks: Iterable[bytes]) -> list[str]:
    """Feeds one file to a session, and gives its warnings. A line may be of any length."""
    paste, skim = Paste(), Skim()
    text = decode_text(chunks if session.wants_words else skim.chunks(chunks))
    scanner = _Scanner(session, name, paste, skim)
    first_serial, block = len(session.spool), ""
    try:
        for block in paste.blocks(text):
            scanner.feed(block, final=False)
    except InputError:  # what was read so far stands
        scanner.finish(first_serial, block)
        raise
    scanner.finish(first_serial, block)
    return [f"{name}: {warning}" for warning in paste.warnings]


def _matches(data: bytes, is_plog: bool) -> list[tuple[int, int, int]]:
    found = _FINDER.find_matches_as_indexes(data)
    if is_plog:
        return found
    starts = [start for _, start, _ in _CONSOLE_FINDER.find_matches_as_indexes(data)]
    starts += [code.start() for code in _CONSOLE_CODE.finditer(data)]
    found += [(len(MARKERS), start, start) for start in starts]
    return sorted(found, key=lambda match: match[1]) if starts else found


def _line_start(data: bytes, at: int, floor: int) -> int:
    floor = max(at - _LOOK_BEHIND, floor, 0)
    floor = data.rfind(b"\n", floor, at) + 1 or floor
    return data.rfind(b"\r", floor, at) + 1 or floor


def _line_end(data: bytes, at: int) -> int:
    end = data.find(b"\n", at, at + _LOOK_AHEAD)
    end = min(at + _LOOK_AHEAD, len(data)) if end < 0 else end
    return end if (soft := data.find(b"\r", at, end)) < 0 else soft


class _Scanner:
    def __init__(self, session: Session, name: str, paste: Paste, skim: Skim) -> None:
        self.session = session
        self.paste = paste
        self.skim = skim
        self.speakers = Speakers(session, name)
        self.window = b""
        self.was_plog = True
        self.done = 0  # where the search goes on
        self.payload_end = -1  # of the last word form that was handled
        self.read_until = 0  # the end of the last line that went to the table of lines
        self.error_at: int | None = None  # an [ERROR] whose line has given nothing yet
        self.at = 0
        self.counted, self.lines = 0, 1
        self.runs: dict[Thread, _Run] = {}
        self.words_by_stem: dict[tuple[bytes, ...], list[bytes]] = {}
        self.codes_seen: set[object] = set()
        session.source, session.line = name, self.line
        session.place = lambda: skim.original_line(paste.original_line(self.line()))

    def line(self) -> int:
        self.lines += line_ends(self.window[self.counted : self.at])
        self.counted = max(self.counted, self.at)
        return self.lines

    def feed(self, block: str, final: bool) -> None:
        window = self.window = self.window + block.encode(errors="replace")
        is_plog = final or self.paste.is_plain_plog
        if _TRACEBACK_FINDER.find_matches_as_indexes(window):
            self.session.coverage.has_traceback, is_plog = True, False
        is_plog, self.was_plog = is_plog and self.was_plog, is_plog
        limit = len(window) if final or block.endswith("\n") else len(window) - _LOOK_AHEAD
        if limit <= self.done:
            return
        for marker, start, _ in _matches(window, is_plog):
            if not self.done <= start < limit:
                continue
            if self.session.awaiting_rows:
                self.read_bare_rows(start)
            if marker < _ERROR_INDEX:
                self.read_words(_FORMS[marker], start)
            elif marker == _ERROR_INDEX:
                if start >= self.read_until or self.error_at is None:
                    self.count_stray()
                    self.error_at = start
            elif start >= self.read_until:
                self.read_line(start)
        self.read_bare_rows(limit)
        self.count_stray()
        self.done = self.at = max(self.done, limit)
        self.line()
        cut = max(self.done - _LOOK_BEHIND, 0)
        self.window = window[cut:]
        self.done -= cut
        self.counted -= cut
        self.payload_end -= cut
        self.read_until -= cut

    def finish(self, first_serial: int, last_block: str) -> None:
        session, name = self.session, self.session.source
        self.feed("", final=True)
        for thread in list(self.runs):
            self.end_run(thread)
        session.serials[name] = range(first_serial, len(session.spool))
        session.coverage.files += 1
        ends_within_a_line = last_block and not last_block.endswith("\n")
        session.coverage.lines += self.lines if ends_within_a_line else self.lines - 1
        session.coverage.lines += self.skim.dropped
        for *_, time in PLOG_HEAD.findall(last_block[-2048:].encode(errors="replace"))[-1:]:
            session.last_times[name] = time.decode()
            session.coverage.has_plog = True

    def speaker(self, head: bytes, same_line: bool, continues: bool = False) -> Thread:
        thread = self.speakers.thread(head, same_line, continues)
        if thread in self.runs:
            self.end_run(thread)
        return thread

    # Error lines that give nothing.

    def understood(self, start: int) -> None:
        """A payload stands here, which accounts for an [ERROR] before it on its line."""
        if self.error_at is not None and self.window.find(b"\n", self.error_at, start) >= 0:
            self.count_stray()
        self.error_at = None

    def count_stray(self) -> None:
        if (start := self.error_at) is None:
            return
        self.error_at = None
        line = self.window[start : _line_end(self.window, start)]
        if not self.session.strays.is_known(line):
            at, self.at = self.at, start
            self.session.strays.add(line, place(self.session.source, self.session.place()))
            self.at = at

    # Lines of the table.

    def read_line(self, clue: int) -> None:
        window = self.window
        floor = max(self.payload_end, self.read_until)
        start, end = _line_start(window, clue, floor), _line_end(window, clue)
        if window.find(b"):2", clue, end) >= 0 and (other := PLOG_HEAD.search(window, clue, end)):
            # The line end was lost, and another line follows with its level and module.
            end = max(window.rfind(b" ", clue, window.rfind(b"[", clue, other.start()) + 1), 0)
            end = end or other.start()
        self.read_until = end
        text = single_spaced(window[start:end])
        found = events_in(text)
        if not found and b"TraceBack" not in text and b"PID:" not in text:
            return
        if found:
            self.understood(clue)
        else:
            self.count_stray()
        self.at = clue
        same_line = start > 0 and window[start - 1] not in b"\r\n"
        first = next((each for each in found if each.event.wording != "acl code"), None)
        head = text[: first.start] if first else text
        thread = self.speaker(head, same_line, continues=bool(first and first.continues))
        self.speakers.passed(self.line())
        for each in found:
            self.report(thread, each, head, text)

    def report(self, thread: Thread, found: Found, head: bytes, text: bytes) -> None:
        event = found.event
        if isinstance(event, Completion) and event.owner_pid is not None:
            self.speakers.firmware_pid = event.owner_pid
            thread = self.speaker(head, same_line=False)
        if isinstance(event, AclCode):  # a program that polls may print one for days
            seen = (thread, event.acl_code, (thread.time or b"")[:13])
            if seen in self.codes_seen:
                return
            self.codes_seen.add(seen)
        if isinstance(event, OfTask) and event.stream_id is not None and event.task_id is not None:
            thread.close_piece()
            thread.report_launch((event.stream_id, event.task_id))
        quote = text[:_MOST_QUOTED].decode(errors="replace").strip()
        where = thread.where(quote, is_repeat=b"GetError" in text)
        self.session.events.append(msgspec.structs.replace(event, where=where))

    # Context words.

    def head(self, start: int) -> tuple[bytes, bool]:
        """What stands before a payload on its line, and whether another payload does."""
        floor = max(start - _LOOK_BEHIND, self.payload_end, 0)
        newline = self.window.rfind(b"\n", floor and floor - 1, start)
        newline = max(newline, self.window.rfind(b"\r", max(newline, floor), start))
        self.at = start
        if newline < 0:
            return self.window[floor:start], floor == self.payload_end
        return self.window[newline + 1 : start], False

    def read_words(self, forms: list[Form], start: int) -> None:
        if self.error_at is not None and self.window.find(b"\n", self.error_at, start) >= 0:
            self.count_stray()
        head, same_line = self.head(start)
        if self.extend_runs(start - len(head)):
            self.error_at = None
            return
        for form in forms:
            if match := form.regex.match(self.window, start, start + _LOOK_AHEAD):
                self.error_at = None
                facts, thread = form.facts(match, head), self.speaker(head, same_line)
                if not PLOG_HEAD.search(head):
                    self.speakers.passed(self.line())
                self.done = self.payload_end = match.end()
                if "words" in facts and facts.get("index", WORDS) < WORDS:
                    self.begin_run(thread, form, facts, start - len(head))
                form.handler(thread, form.name, facts)
                return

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

    def end_run(self, thread: Thread) -> None:
        stem, form, facts, found = self.runs.pop(thread)
        self.words_by_stem.pop(stem, None)
        if rest := found[facts["index"] + 1 :]:
            facts |= {"index": facts["index"] + 1, "words": b"".join(rest)}
            form.handler(thread, form.name, facts)

    def read_bare_rows(self, limit: int) -> None:
        """H2's rows have no marker, so they are looked for only while a thread awaits them."""
        while self.session.awaiting_rows:
            row = _BARE_ROW.search(self.window, self.done, limit + 64)
            if row is None or row.start() >= limit:
                return
            self.understood(row.start())
            handlers.bare_row(self.speaker(*self.head(row.start()), continues=True), row[1])
            self.done = self.payload_end = row.end()


@cache
def _whole_context(width: int) -> re.Pattern[bytes]:
    """32 lines whose indexes stand in one column."""
    return re.compile(b"".join(rb"(?s:.{%d})%d%s" % (width, j, _WORD_END) for j in range(WORDS)))
