"""The field table: what one walk over the declarations tells the rest of the package."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from ffts_construct.errors import FieldError, did_you_mean, quoted
from ffts_construct.layout import contexts
from ffts_construct.layout.declare import RESERVED, Descriptor
from ffts_construct.layout.enums import TYPE_NAMES, UNKNOWN
from ffts_construct.layout.meanings import meaning, named_values
from ffts_construct.layout.sqe import FftsPlusSqe


@dataclass(frozen=True)
class Field:
    """A stored field. `offset` and `bits` are in bits; an array has `count` elements of `bits`."""

    layout: str
    name: str
    offset: int
    bits: int
    count: int = 1
    default: int = 0
    enum: type[IntEnum] | None = None

    @property
    def reserved(self) -> bool:
        return self.name.startswith(RESERVED)

    @property
    def c_name(self) -> str | None:
        """The C header's spelling. Reserved fields have none: they are named by position."""
        if (self.layout, self.name) == ("AiCpu", "successor_list"):
            return "successorContextID"
        return None if self.reserved else _camel_case(self.name)

    @property
    def end(self) -> int:
        return self.offset + self.bits * self.count

    @cached_property
    def maximum(self) -> int:
        return (1 << self.bits) - 1

    @property
    def meaning(self) -> str:
        return meaning(self.layout, self.name)

    @cached_property
    def values(self) -> dict[int, str]:
        """The values that have names."""
        return named_values(self.layout, self.name, self.enum)


@dataclass(frozen=True)
class View(Field):
    """A value that is not stored under its own name.

    It is either a split address, with `low` and `high` halves, or the bits of `low` that start
    at `offset`.
    """

    low: Field = None  # type: ignore[assignment]
    high: Field | None = None


class SuccessorList(NamedTuple):
    """An array of context ids, and the field that says how many are used."""

    slots: Field
    used: Field


_LISTS = {
    "successor_list": "successor_num",
    "true_successor_list": "true_successor_num",
    "false_successor_list": "false_successor_num",
    "succ_at_start_slot": "at_start_slot_number",
    "succ_out_label_slot": "out_label_slot_number",
}
_HALVES = {"_l": "_h", "_low": "_high"}


class Layout:
    """The fields of one declaration."""

    def __init__(self, name: str, declaration: Descriptor) -> None:
        self.name = name
        self.declaration = declaration
        self.size = declaration.sizeof()
        self.fields = {slot.name: Field(name, *slot) for slot in declaration.slots}
        self.views = {view.name: view for view in self._views()}
        self.lists = tuple(
            SuccessorList(self.fields[slots], self.fields[used])
            for slots, used in _LISTS.items()
            if slots in self.fields
        )
        self.types = tuple(code for code, d in contexts.BY_TYPE.items() if d is declaration)

    def __repr__(self) -> str:
        return f"<Layout {self.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        return find_layout, (self.name,)

    def find(self, name: str) -> Field:
        """The field or view of this name, in either spelling."""
        try:
            return self._spellings[name]
        except KeyError:
            hint = did_you_mean(name, [*self.fields, *self.views])
            raise FieldError(f"{self.name} has no field {quoted(name)}{hint}", field=name) from None

    def at(self, byte: int) -> list[Field]:
        """The fields that have bits in this byte."""
        return [f for f in self.fields.values() if f.offset // 8 <= byte <= (f.end - 1) // 8]

    @cached_property
    def whole_fields(self) -> list[Field]:
        """The fields in order, with each split address as one."""
        joined = {v.low.name: v for v in self.views.values() if v.high}
        halves = {v.high.name for v in joined.values() if v.high}
        return [joined.get(name, f) for name, f in self.fields.items() if name not in halves]

    @cached_property
    def _spellings(self) -> dict[str, Field]:
        named = [*self.fields.values(), *self.views.values()]
        return {
            spelling: field
            for field in named
            for spelling in (field.name, _camel_case(field.name), field.c_name)
            if spelling
        }

    def _views(self) -> Iterator[View]:
        for name, low in self.fields.items():
            stem, _, suffix = name.rpartition("_")
            if high := self.fields.get(stem + _HALVES.get(f"_{suffix}", "?")):
                yield View(self.name, stem, low.offset, low.bits + high.bits, low=low, high=high)
            elif name in ("cnt_init", "cnt"):  # data contexts count as all others do
                yield View(self.name, f"pred_{name}", low.offset, low.bits, low=low)
            elif name == "sdma_sqe_header":
                for part in contexts.SdmaHeaderWord.slots[:2]:
                    yield View(self.name, part.name, low.offset + part.offset, part.bits, low=low)


def _camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


CONTEXT_LAYOUTS = {
    name.removesuffix("Ctx"): Layout(name.removesuffix("Ctx"), declaration)
    for name, declaration in vars(contexts).items()
    if name.endswith("Ctx")
}
COMMON = CONTEXT_LAYOUTS["Com"]
MAX_SUCCESSORS = COMMON.fields["successor_list"].count
MAX_PREDECESSORS = COMMON.fields["pred_cnt_init"].maximum
SQE = Layout("Sqe", FftsPlusSqe)
SDMA_HEADER = Layout("SdmaHeader", contexts.SdmaHeaderWord)
LAYOUTS = {**CONTEXT_LAYOUTS, SQE.name: SQE, SDMA_HEADER.name: SDMA_HEADER}
BY_TYPE = {code: layout for layout in CONTEXT_LAYOUTS.values() for code in layout.types}

_CODES = {name: code for code, name in TYPE_NAMES.items()}
_BY_NAME = {
    **{name: BY_TYPE[code] for name, code in _CODES.items()},
    **{name.upper(): layout for name, layout in LAYOUTS.items()},
    UNKNOWN: COMMON,
}


def layout_of(code: int) -> Layout:
    """The layout that a type code decodes with."""
    return BY_TYPE.get(code, COMMON)


def find_layout(name: str) -> Layout:
    """The layout of this name (`Data`), or of this type (`FLUSH_DATA`), in any letter case."""
    if layout := _BY_NAME.get(name.upper()):
        return layout
    hint = did_you_mean(name, [*LAYOUTS, *_CODES])
    raise FieldError(f"unknown type or layout {quoted(name)}{hint}", value=name)


def find_type(name: str) -> int:
    """The code of a type's name, in any letter case and with or without its C prefix."""
    code = _CODES.get(name.upper().removeprefix("RT_CTX_TYPE_"))
    if code is None:
        raise FieldError(
            f"unknown context type {quoted(name)}{did_you_mean(name, _CODES)}", value=name
        )
    return code
