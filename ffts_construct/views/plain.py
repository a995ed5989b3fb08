"""Helpers for plain text."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from ffts_construct.layout.table import Field

WIDTH = 100
"""The line width for a file or a pipe, and the most that is used of a terminal."""
_NARROWEST = 40
_BREAK = re.compile(r"(?<! \+) (?!\+ )")  # not within "start + 0x6b4"

line_width: ContextVar[int] = ContextVar("line_width", default=WIDTH)


def printable(text: str) -> str:
    """Text from an input, with whatever a terminal would act on spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def table(rows: Sequence[Sequence[object]], indent: str = "") -> Iterator[str]:
    """Left-aligned columns. One that is empty throughout takes no room."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield (indent + "  ".join(padded)).rstrip()


def wrapped(label: str, text: str, indent: int = 2, column: int = 13) -> Iterator[str]:
    """A label, and a paragraph beside it. No word is broken, so that each can be copied."""
    line = (" " * indent + label).ljust(column - 1)
    width = max(line_width.get(), _NARROWEST)
    for word in _BREAK.split(text):
        if len(line) + len(word) >= width and len(line) >= column:
            yield line
            line = " " * (column - 1)
        line += f" {word}"
    yield line


def paragraph(text: str, indent: int = 0, hang: int = 0) -> list[str]:
    width, margin = max(line_width.get(), _NARROWEST), " " * indent
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=margin,
        subsequent_indent=margin + " " * hang,
        break_long_words=False,
        break_on_hyphens=False,
    )


def labelled(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A label that repeats is shown once."""
    previous = None
    for label, text in rows:
        yield from wrapped("" if label == previous else label, printable(text))
        previous = label


def places(evidence: Iterable[str]) -> Iterator[str]:
    """`file:1, 3, 4` for each file."""
    lines: dict[str, list[int]] = {}
    for where in dict.fromkeys(evidence):
        source, _, line = where.rpartition(":")
        lines.setdefault(source, []).append(int(line))
    for source, numbers in lines.items():
        yield f"{source}:{', '.join(map(str, sorted(numbers)))}"


def value_text(field: Field, value: Any) -> str:
    """A field's value as a person wants it: addresses in hex, codes by name, `?` if unknown."""
    if isinstance(value, list):
        last = max((i for i, item in enumerate(value) if item != 0), default=0)
        items = [value_text(field, item) for item in value[: last + 1]]
        if last + 1 < len(value):
            items.append("0...")
        return f"[{', '.join(items)}]"
    if value is None:
        return "?"
    if name := field.values.get(value):
        return f"{value:d} ({name})"
    is_hex = (
        field.bits > 32 or field.reserved or field.name.endswith(("header", "_l", "_h", "sub_type"))
    )
    return hex(value) if is_hex and value > 9 else f"{value:d}"
