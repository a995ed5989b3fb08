"""Undoes what a terminal, a browser or a log collector does to a log.

Lines keep their numbers: one that is joined or dropped leaves an empty line, and a line end that
was escaped becomes a carriage return, which ends a line without counting as one.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

MAX_REVERSED = 64 << 20
"""Characters of a log that stands newest first. It must be held whole to be turned round."""

_BLOCK = 64 << 10
_NARROWEST = 40
_USUAL_WIDTHS = (80, 100, 120, 132, 160, 200)

_COLOUR = re.compile(r"\x1b\[[\d;]{0,24}[mK]")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_NO_WIDTH = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.){0,20000}"')
_HOST_KEYS = ("pod_name", "pod", "hostname", "host", "node")
_PLOG_LINE = re.compile(r"\[[A-Z]+\] ?\w+\((\d+),[^()\n]{0,80}\) ?: ?(\d{4}-[\d:.-]{14,22})")
_WHOLE_LINE = r"(\[[A-Z]+\] ?\w+\(-?\d+,[^()\n]*\) ?: ?\d\d\d\d-.*\n)"
_PLOG_LINES = re.compile(f"{_WHOLE_LINE * 3}(?:{_WHOLE_LINE}|$){{3}}")
_LINE_START = re.compile(
    r"\[(?:DEBUG|INFO|WARNING|ERROR|EVENT|TRACE|PID: |rank\d)"
    r"|\(\w+ pid=|E[0-9A-Z]\d{4}[:\[ ]|```|\{\""
)


def begins_plainly(text: str, at: int = 0) -> bool:
    """Whether the next lines are whole plog lines, each once, as in a file that nobody touched."""
    lines = _PLOG_LINES.match(text, text.find("\n", at) + 1)
    return lines is not None and lines[1] != lines[2] != lines[3]


def _is_plain_plog(text: str) -> bool:
    """A block that is plain at both ends needs no closer look."""
    return begins_plainly(text) and begins_plainly(text, max(len(text) - 2048, 0))


class Paste:
    """One file's text, as it was before it was handed over."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.is_plain_plog = False
        """Whether the last block was untouched plog."""
        self._width: int | None = None
        self._last_line = ""
        self._reversed: range | None = None

    def original_line(self, line: int) -> int:
        """The number that a line has in the file."""
        turned = self._reversed
        return turned.start + turned.stop - 1 - line if turned and line in turned else line

    def blocks(self, pieces: Iterable[str]) -> Iterator[str]:
        blocks = map(self._mended, _whole_lines(pieces))
        line = 1
        for block in blocks:  # the first with plog's times shows which way they run
            if _is_newest_first(block):
                yield from self._turned(block, blocks, line)
                return
            yield block
            if _PLOG_LINE.search(block, 0, 2 * _BLOCK):
                break
            line += block.count("\n")
        yield from blocks

    def _turned(self, first: str, rest: Iterator[str], line: int) -> Iterator[str]:
        held, size = [first], len(first)
        for block in rest:
            self.is_plain_plog = False
            held.append(block)
            if (size := size + len(block)) > MAX_REVERSED:
                self.warnings.append(
                    f"its lines are in reverse order, and it is over the {MAX_REVERSED >> 20} MiB "
                    "that can be turned round: results may be wrong until you reverse it with tac"
                )
                yield from held
                yield from rest
                return
        lines = "".join(held).removesuffix("\n").split("\n")
        self._reversed = range(line, line + len(lines))
        yield from _whole_lines(f"{each}\n" for each in reversed(lines))

    def _mended(self, text: str) -> str:
        if "\x1b" in text:  # grep --color puts its codes in the middle of a payload
            text = _COLOUR.sub("", text)
        if "\r" in text:
            text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
        if "\\" in text or text.startswith("{"):
            text = "\n".join(map(_unescaped, text.split("\n")))
        if "&" in text and re.search("&(?:nbsp|#160|#xa0|#61|#x3[dD]);", text):
            text = html.unescape(text)
        if not text.isascii():
            text = _NO_WIDTH.sub("", _ODD_SPACE.sub(" ", text))
        self.is_plain_plog = _is_plain_plog(text)
        if self.is_plain_plog:
            return text
        return "\n".join(self._once(_rejoined(self._unwrapped(text.split("\n")))))

    def _unwrapped(self, lines: list[str]) -> list[str]:
        self._width = _wrap_width(lines) or self._width
        if self._width is None or any(_is_wider(line, self._width) for line in lines):
            return lines
        width = self._width
        breaks = [i for i in range(len(lines) - 1) if _may_be_wrapped(lines, i, width)]
        at_words = 5 * sum(len(lines[i]) < width - 1 for i in breaks) > len(breaks)
        joints = {}
        for i in breaks:
            is_full = len(lines[i]) == width
            if lines[i].endswith(" ") or (is_full and not at_words):
                joints[i] = ""
            elif at_words or len(lines[i]) == width - 1:  # the space at the break was dropped
                joints[i] = " "
        return _joined(lines, joints)

    def _once(self, lines: list[str]) -> list[str]:
        """Drops repeats only if every line stands twice: two rows of zeros may well be equal."""
        full = [line for line in lines if line]
        if len(full) < 2 or not any(
            full[i:-1:2] == full[i + 1 :: 2] and (i == 0 or full[0] == self._last_line)
            for i in (0, 1)
        ):
            return lines
        kept, is_second = [], full[0] != full[1]
        for line in lines:
            kept.append("" if is_second else line)
            is_second ^= bool(line)
        self._last_line = full[-1]
        return kept


def _whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Blocks that end where a message does, unless a line is longer than a block."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        if (size := size + len(piece)) >= _BLOCK:
            text = "".join(held)
            cut = _last_start(text)
            yield text[:cut]
            held, size = [text[cut:]], len(text) - cut
    if size:
        yield "".join(held)


def _last_start(text: str) -> int:
    floor = len(text) - _BLOCK // 4
    at = last = text.rfind("\n", floor)
    for _ in range(40):
        if at < 0 or _LINE_START.match(text, at + 1):
            break
        at = text.rfind("\n", floor, at)
    if at < 0 or not _LINE_START.match(text, at + 1):
        at = last
    return at + 1 or len(text)


def _unescaped(line: str) -> str:
    """A collector's record gives its strings, behind the host that it names. Any other line may
    still quote a message as JSON or as Python's repr."""
    if line.startswith("{") and ("\\" in line or "(" in line):
        with suppress(msgspec.DecodeError, RecursionError, UnicodeError):
            strings = list(_strings("", msgspec.json.decode(line.rstrip(", "))))
            names = dict(strings)
            host = next((f"host={names[key]} " for key in _HOST_KEYS if key in names), "")
            parts = (part for _, text in strings for part in text.splitlines())
            return "".join(f"{host}{part}\r" for part in parts)
    if "\\" not in line:
        return line
    return _JSON_STRING.sub(_decoded, line).replace("\\n", "\r")


def _strings(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _strings(key if key in _HOST_KEYS and name == "name" else name, item)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(key, item)


def _decoded(literal: re.Match[str]) -> str:
    if "\\" in literal[0]:
        with suppress(msgspec.DecodeError, UnicodeError):
            return "\r" + msgspec.json.decode(literal[0], type=str).replace("\n", "\r") + "\r"
    return literal[0]


def _is_wider(line: str, width: int) -> bool:
    """Whether a line is too long for the width. Prose around a paste may be; log lines may not."""
    return len(line) > width and bool(_LINE_START.match(line))


def _may_be_wrapped(lines: list[str], i: int, width: int) -> bool:
    """Whether the next line's first word had no room on this one."""
    line, following = lines[i], lines[i + 1]
    if not following or _LINE_START.match(following) or line[:8] == following[:8]:
        return False
    return len(line) <= width <= len(line) + len(following.partition(" ")[0])


def _wrap_width(lines: list[str]) -> int | None:
    """The width of the terminal, if unlike messages break off there in mid-sentence."""
    lengths = Counter(map(len, lines))
    starts = [len(line) for line in lines if _LINE_START.match(line)]
    width = max(starts or lengths)
    if width < _NARROWEST:
        return None
    cut = [
        lines[i]
        for i in range(len(lines) - 1)
        if 2 * len(lines[i]) > width
        and _may_be_wrapped(lines, i, width)
        and not lines[i].endswith((".", "]", "!"))
        and not lines[i + 1].startswith("  ")
    ]
    shapes = {re.sub(r"\d+", "", line[-40:]) for line in cut[:200]}
    full = [line for line in cut if len(line) == width]
    is_usual = width in _USUAL_WIDTHS and full
    return width if is_usual or len(shapes) >= (2 if len(full) > 1 else 4) else None


def _rejoined(lines: list[str]) -> list[str]:
    """A person breaks a long message after a comma."""
    joints = {
        i: " "
        for i, line in enumerate(lines[:-1])
        if line.endswith((",", ", ")) and re.match(r" *[a-z][\w ]{0,24}[:=]\S", lines[i + 1])
    }
    return _joined(lines, joints)


def _joined(lines: list[str], joints: dict[int, str]) -> list[str]:
    """Each line in `joints` takes in the next, with that between them."""
    if not joints:
        return lines
    result: list[str] = []
    parts: list[str] = []
    for i, line in enumerate(lines):
        parts.append(line + joints.get(i, ""))
        if i not in joints:
            result += ["".join(parts), *[""] * (len(parts) - 1)]
            parts = []
    return result


def _is_newest_first(text: str) -> bool:
    latest: dict[str, str] = {}
    backward = forward = 0
    for head in _PLOG_LINE.finditer(text, 0, 2 * _BLOCK):
        pid, time = head.groups()
        if time < latest.get(pid, time):
            backward += 1
        elif time > latest.get(pid, time):
            forward += 1
        if forward > 20 + backward:
            return False
        latest[pid] = time
    return backward >= 2 and backward > 4 * forward
