"""What every record can do, and how a layout becomes a record class."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import msgspec
from msgspec.structs import astuple

from ffts_construct.codec.values import checked
from ffts_construct.errors import FieldError
from ffts_construct.layout.enums import TYPE_NAMES, UNKNOWN
from ffts_construct.layout.table import SDMA_HEADER, Field, Layout, View

R = TypeVar("R", bound="Fields")

CLASSES: dict[Layout, type[Any]] = {}
"""The record class of each layout. Importing `records` fills it."""


class _CheckedConstructor(msgspec.StructMeta):
    """Gives records a keyword constructor that takes both spellings and checks each value."""

    if not TYPE_CHECKING:  # the stub declares each class's keywords

        def __call__(cls, **fields: Any) -> Any:
            record = super().__call__()
            for name, value in fields.items():
                assign(record, name, value)
            return record


class Fields(msgspec.Struct, metaclass=_CheckedConstructor, gc=False):
    """The fields of one layout. The base of context records and of the SQE's."""

    layout: ClassVar[Layout]

    def __copy__(self: R) -> R:
        return deepcopy(self)  # a copy that shared its lists would be a trap

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), astuple(self))

    def __repr__(self) -> str:
        shown = (
            f"{field.name}={_literal(field, value)}"
            for field in self.layout.whole_fields
            if (value := getattr(self, field.name)) != initial(field)
            or field.name == "context_type"
        )
        return f"{type(self).__name__}({', '.join(shown)})"


class Record(Fields):
    """One context, with every field decoded."""

    if TYPE_CHECKING:  # every layout has these
        context_type: int
        aten: int
        pred_cnt_init: int
        pred_cnt: int

    @property
    def type_name(self) -> str:
        return TYPE_NAMES.get(self.context_type, UNKNOWN)

    @property
    def successors(self) -> list[int]:
        """The used slots of the successor list, or of both lists where there are two.

        Setting it sets the list and its count.
        """
        ids: list[int] = []
        for slots, used in self.layout.lists:
            ids += getattr(self, slots.name)[: getattr(self, used.name)]
        return ids

    @successors.setter
    def successors(self, ids: Sequence[int]) -> None:
        (slots, used), *others = self.layout.lists
        if others:
            names = " and ".join(each.slots.name for each in self.layout.lists)
            raise FieldError(f"{self.layout.name} has two lists: set {names}", field="successors")
        setattr(self, slots.name, checked(slots, ids))
        setattr(self, used.name, len(ids))


def assign(record: Fields, name: str, value: Any) -> None:
    """Set a field, an address or the successors, and refuse what does not fit."""
    if name == "successors" and isinstance(record, Record):
        record.successors = value
    else:
        field = record.layout.find(name)
        setattr(record, field.name, checked(field, value))


def initial(field: Field) -> Any:
    """What a field holds when it is omitted."""
    return field.default if field.count == 1 else [0] * field.count


def unchecked(cls: type[R]) -> Callable[..., R]:
    """msgspec's own constructor of a record class: fast, positional, and trusting."""
    constructor: Callable[..., R] = msgspec.StructMeta.__call__.__get__(cls)
    return constructor


def record_class(layout: Layout) -> type[Any]:
    namespace = {
        "__module__": "ffts_construct.codec.records",
        "__doc__": f"The fields of the {layout.name} layout.",
        "__annotations__": dict.fromkeys(layout.fields, Any),
        "layout": layout,
        **{name: _default(field) for name, field in layout.fields.items()},
        **{name: _view(view) for name, view in layout.views.items()},
    }
    if "sdma_sqe_header" in layout.fields:
        namespace["header"] = property(_sdma_header)
    base = Record if "context_type" in layout.fields else Fields
    CLASSES[layout] = _CheckedConstructor(layout.name, (base,), namespace)
    return CLASSES[layout]


def _default(field: Field) -> Any:
    return field.default if field.count == 1 else msgspec.field(default_factory=initial(field).copy)


def _view(view: View) -> property:
    low = attrgetter(view.low.name)
    if view.high:
        high = attrgetter(view.high.name)
        return property(lambda record: low(record) | high(record) << 32, partial(_split, view))
    shift, mask = view.offset - view.low.offset, view.maximum

    def insert(record: Fields, value: int) -> None:
        setattr(
            record, view.low.name, low(record) & ~(mask << shift) | checked(view, value) << shift
        )

    return property(lambda record: low(record) >> shift & mask, insert)


def _split(view: Any, record: Fields, value: int) -> None:
    value = checked(view, value)
    setattr(record, view.low.name, value & 0xFFFFFFFF)
    setattr(record, view.high.name, value >> 32)


def _sdma_header(record: Any) -> Any:
    parts = SDMA_HEADER.fields.values()
    word = record.sdma_sqe_header
    return _restore(CLASSES[SDMA_HEADER], [word >> part.offset & part.maximum for part in parts])


def _restore(cls: type[R], values: Sequence[Any]) -> R:
    return unchecked(cls)(*values)


def _literal(field: Field, value: Any) -> str:
    if not isinstance(value, int):
        return repr(value)
    if field.enum and value in field.values:
        return repr(field.values[value])
    return hex(value) if value > 0xFFFF else str(value)
