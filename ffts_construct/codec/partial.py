"""A context of which a dump holds only some words."""

from copy import copy
from typing import Any, TypeAlias

from ffts_construct.codec.buffers import encode
from ffts_construct.codec.generate import codec
from ffts_construct.errors import NotDumpedError
from ffts_construct.layout.table import COMMON, Field, Layout, View, layout_of

WORDS = 32
ALL_WORDS = (1 << WORDS) - 1

AnyContext: TypeAlias = Any
"""A `Record` or a `PartialContext`. Which attributes it has depends on its type code."""


class PartialContext:
    """Reads like a record, but a field whose bits are missing raises `NotDumpedError`.

    Bit j of `missing` is set when word j is unknown. Without word 0 the type is unknown, and
    the context is read with `assumed`, the layout that the log's wording implies.
    """

    def __init__(self, data: bytes, missing: int, assumed: Layout = COMMON) -> None:
        self.missing = missing
        self.layout = assumed if missing & 1 else layout_of(int.from_bytes(data[:2], "little"))
        self._data = data
        self._record = codec(self.layout).decode(data, 0)

    def __repr__(self) -> str:
        return f"<PartialContext {self.layout.name}, {self.missing.bit_count()} words missing>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PartialContext) and self.words == other.words

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "layout":
            raise AttributeError(name)
        if name not in self.layout.fields and name not in self.layout.views:
            raise AttributeError(f"{self.layout.name} has no field {name!r}")
        return _present(name, self.get(name))

    def get(self, name: str) -> Any:
        """A field's value, with None for each integer that the dump lacks."""
        field = self.layout.find(name)
        value = getattr(self._record, field.name)
        if field.count == 1:
            return None if self.missing & words_of(field) else value
        return [
            None if self.missing >> (field.offset + index * field.bits) // 32 & 1 else item
            for index, item in enumerate(value)
        ]

    @property
    def words(self) -> list[int | None]:
        return [
            None if self.missing >> j & 1 else int.from_bytes(self._data[4 * j :][:4], "little")
            for j in range(WORDS)
        ]

    @property
    def header(self) -> Any:
        """The parts of an SDMA context's header word."""
        _present("sdma_sqe_header", self.get("sdma_sqe_header"))
        return self._record.header

    @property
    def type_name(self) -> str | None:
        return None if self.missing & 1 else self._record.type_name

    @property
    def successors(self) -> list[int]:
        return [id for slots, used in self.layout.lists for id in used_slots(self, slots, used)]


def under(layout: Layout, context: AnyContext) -> AnyContext:
    """A whole or partial context, read with another layout."""
    if not isinstance(context, PartialContext):
        return codec(layout).decode(encode([context]), 0)
    other = copy(context)
    other.layout, other._record = layout, codec(layout).decode(context._data, 0)
    return other


def words_of(field: Field) -> int:
    """The words that hold a field, as a bit mask."""
    if isinstance(field, View):
        return words_of(field.low) | (words_of(field.high) if field.high else 0)
    return (2 << (field.end - 1) // 32) - (1 << field.offset // 32)


def known(context: AnyContext, name: str) -> Any:
    """A field of a whole or partial context; None where the dump lacks it."""
    return context.get(name) if isinstance(context, PartialContext) else getattr(context, name)


def used_slots(context: AnyContext, slots: Field, used: Field) -> list[int]:
    """The ids in one successor list. Its unused slots need not be known."""
    ids: list[int] = _present(slots.name, known(context, slots.name)[: getattr(context, used.name)])
    return ids


def _present(name: str, value: Any) -> Any:
    if value is None or (isinstance(value, list) and None in value):
        raise NotDumpedError(f"the dump lacks {name}", field=name)
    return value
