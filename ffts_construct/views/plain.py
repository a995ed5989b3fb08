"""Helpers for plain text."""

from collections.abc import Iterator, Sequence
from typing import Any

from ffts_construct.layout.table import Field

WIDTH = 100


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
    for word in text.split(" "):
        if len(line) + len(word) >= WIDTH and len(line) >= column:
            yield line
            line = " " * (column - 1)
        line += f" {word}"
    yield line


def value_text(field: Field, value: Any) -> str:
    """A field's value as a person wants it: addresses in hex, codes by name, `?` if unknown."""
    if isinstance(value, list):
        last = max((i for i, item in enumerate(value) if item != 0), default=0)
        items = [value_text(field, item) for item in value[: last + 1]]
        return f"[{', '.join(items)}{', 0...' * (last + 1 < len(value))}]"
    if value is None:
        return "?"
    if name := field.values.get(value):
        return f"{value:d} ({name})"
    is_hex = (
        field.bits > 32 or field.reserved or field.name.endswith(("header", "_l", "_h", "sub_type"))
    )
    return hex(value) if is_hex and value > 9 else f"{value:d}"
