"""The field table as text."""

from collections.abc import Iterable, Iterator

from ffts_construct.layout.enums import TYPE_NAMES
from ffts_construct.layout.table import COMMON, LAYOUTS, Field, Layout
from ffts_construct.views.plain import table

HEADER = ("byte", "bits", "name", "C name", "default", "meaning")
_OTHER_USES = {
    COMMON.name: "any unknown type code",
    "CaseDef": "a CASE_SWITCH that is a case default",
    "Sqe": "the launch record",
    "SdmaHeader": "the inside of sdma_sqe_header",
}


def uses(layout: Layout) -> str:
    return (
        ", ".join(f"{TYPE_NAMES[code]} ({code:#06x})" for code in layout.types)
        or _OTHER_USES[layout.name]
    )


def overview() -> Iterator[str]:
    return table(
        [
            ("layout", "bytes", "for"),
            *((name, each.size, uses(each)) for name, each in LAYOUTS.items()),
        ]
    )


def row(field: Field) -> tuple[str, ...]:
    byte, bit = divmod(field.offset, 8)
    position = f"{byte}.{bit}" if bit or field.bits % 8 else str(byte)
    width = f"{field.bits} x {field.count}" if field.count > 1 else str(field.bits)
    names = ", ".join(f"{value} {name}" for value, name in field.values.items())
    meaning = (
        f"{field.meaning}: {names}" if names and field.name != "context_type" else field.meaning
    )
    default = hex(field.default) if field.default > 9 else f"{field.default:d}"
    return position, width, field.name, field.c_name or "", default, meaning


def field_table(layout: Layout, fields: Iterable[Field]) -> Iterator[str]:
    yield f"{layout.name}: {uses(layout)}"
    yield from table([HEADER, *map(row, fields)], "  ")


def field_object(field: Field) -> dict[str, object]:
    names = (
        "layout",
        "name",
        "c_name",
        "offset",
        "bits",
        "count",
        "default",
        "reserved",
        "meaning",
        "values",
    )
    return {name: getattr(field, name) for name in names}
