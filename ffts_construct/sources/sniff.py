"""Tells an input's form by its content."""

import re
from collections.abc import Iterable
from typing import Literal

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES
from ffts_construct.layout.capture import MAGIC
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import TYPE_NAMES
from ffts_construct.sources.files import Source, decode_text
from ffts_construct.sources.hexdump import dialect_of
from ffts_construct.sources.logs.plog import PLOG_HEAD

Format = Literal["raw", "hex", "log", "jsonl", "asm", "capture"]
FORMATS: tuple[Format, ...] = ("raw", "hex", "log", "jsonl", "asm", "capture")

LOG_NAME = re.compile(r"(?i)\.(log|out|err|txt)(\.\d+)?(\.(gz|xz|bz2|zst))?$")

_LOOK_AHEAD_IN_STREAM = 16 << 20
_CONTROL = bytes({*range(32), 127} - {*b"\t\n\r\f\x1b"})
_CONTEXT_OBJECT = r'(?i)\s*(\[\s*)?\{\s*(?=")(.*,\s*)?"(task|id|type|context_?type)"\s*:'
_VERSION_FIRST = r"(?i)(?:[ \t]*(?:#.*)?\n)*[ \t]*ffts[ \t]+\d+\s"
_TYPES = "|".join(TYPE_NAMES.values())
_TEXT_FORM = rf"(?im)^[ \t]*(ffts[ \t]+\d+\s*(#|$)|[\w.]+:[ \t]*({_TYPES})\s+(\w+ ?=|->))"
_OUR_REPORT = re.compile(
    rb'\{"(?:kind|cause)":|\{"task":\d+,"(?:rule|waves)"'
    rb"|task \d+: \d|\d+ (?:failed )?tasks? (?:checked|of)"
    rb"|A (?:\w+ ){1,3}(?:failed|hung|timed out)|An error|No (?:failure|finding)|Verdict\b"
    rb'|(?i:<!doctype html>)(?s:.{0,400})content="ffts"'
)


def is_our_report(head: bytes) -> bool:
    """A report quotes its logs, so one that lies among them must not be read as one more."""
    return bool(_OUR_REPORT.match(head))


def form_of_head(name: str, head: bytes) -> Format | None:
    """The form, or None for text with no sign of one, which may still be a log."""
    if head.startswith(MAGIC):
        return "capture"
    text = "".join(decode_text([head])).replace("\r", "\n")
    utf8 = text.encode()
    if re.match(_VERSION_FIRST, text):  # its comments may quote a log
        return "asm"
    if _is_log(utf8):
        return "log"
    if _is_binary(head, utf8):
        return "raw"
    # Training jobs print JSON too, so a brace alone says nothing.
    if re.match(_CONTEXT_OBJECT, text) or re.search(r"\.jsonl?$", name):
        return "jsonl"
    if re.search(_TEXT_FORM, text):
        return "asm"
    return "hex" if dialect_of(text.splitlines()) else None


def may_be_text(name: str, head: bytes, form: Format | None) -> bool:
    """A progress bar is all control characters, and a log that was truncated while open begins
    with NUL bytes. Tensors and programs are neither."""
    if form != "raw" or LOG_NAME.search(name):
        return True
    return b"\0" not in head.lstrip(b"\0") and b"\0" not in head[-1:]


def hides_a_log(source: Source, head: bytes, form: Format) -> bool:
    """A console capture may open with anything: metrics, a progress bar, columns of hex."""
    if form in ("asm", "capture") or not head:
        return False
    if form == "raw" and (source.size or 0) > MAX_BUFFER_BYTES:
        return bool(LOG_NAME.search(source.name))
    if form == "raw" and b"\0" in head and 2 * head.count(0) <= len(head):
        return False
    if source.size is None:
        return _has_log(source.ahead(_LOOK_AHEAD_IN_STREAM), _LOOK_AHEAD_IN_STREAM)
    return _has_log(source.chunks(), MAX_BUFFER_BYTES)


def _has_log(chunks: Iterable[bytes], limit: int) -> bool:
    before = ""
    for text in decode_text(chunks):
        if _is_log((before + text).encode()):
            return True
        if (limit := limit - len(text)) <= 0:
            break
        before = text[-1024:]
    return False


def _is_log(utf8: bytes) -> bool:
    if not re.search(rb"[ -~]{6}", utf8):  # as in most buffers, which need not load the scanner
        return False
    from ffts_construct.sources.logs.scan import has_log_lines

    return bool(b"):" in utf8 and PLOG_HEAD.search(utf8)) or has_log_lines(utf8)


def _is_binary(head: bytes, utf8: bytes) -> bool:
    """A context all but always has a control character; else it is not text of a single line."""
    controls = len(utf8) - len(utf8.translate(None, _CONTROL))
    if controls * CONTEXT_BYTES >= len(head):
        return True
    looks_marked = head[:2] in (b"\xff\xfe", b"\xfe\xff") and not utf8.isascii()
    return b"\n" not in utf8 and (looks_marked or "\ufffd".encode() in utf8)
