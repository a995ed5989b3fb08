"""Writes each layout's decoder and encoder: one `struct` call, and shifts for the bit-fields.

Interpreted `construct` is too slow for a full task, and its compiler loses data silently, so
the fast codec is generated from the same declarations. `source(layout)` shows it.
"""

import linecache
import struct
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from ffts_construct.codec import records
from ffts_construct.codec.record import unchecked
from ffts_construct.layout.table import Field, Layout

_CODES = {8: "B", 16: "H", 32: "I"}


class Codec(NamedTuple):
    decode: Callable[[Any, int], Any]
    """The record at an offset of a buffer."""
    encode: Callable[[Any], bytes]
    """A record's bytes. On a bad value it raises, but does not say which."""


class Unit(NamedTuple):
    """One integer or array in memory, and the fields that share it."""

    offset: int
    bits: int
    fields: list[Field]


def units(layout: Layout) -> Iterator[Unit]:
    fields: list[Field] = []
    for field in layout.fields.values():
        fields.append(field)
        bits = sum(each.bits for each in fields)
        if bits in _CODES:
            yield Unit(fields[0].offset, bits, fields)
            fields = []


def source(layout: Layout) -> str:
    unpacked, decoded, packed, overflows, arrays = [], [], [], [], []
    for unit in units(layout):
        first = unit.fields[0]
        if first.count > 1:
            items = ", ".join(f"{first.name}_{index}" for index in range(first.count))
            unpacked.append(items)
            decoded.append(f"[{items}]")
            arrays.append(f"{items} = record.{first.name}")
            packed.append(items)
        elif len(unit.fields) == 1:
            unpacked.append(first.name)
            named = f"{first.name}_members.get({first.name}, {first.name})"
            decoded.append(named if first.enum else first.name)
            packed.append(f"record.{first.name}")
        else:
            word = f"bits_{unit.offset // 8}"
            unpacked.append(word)
            decoded += [_extract(word, field, unit) for field in unit.fields]
            shifted = (f"record.{f.name} << {f.offset - unit.offset}" for f in unit.fields)
            packed.append(" | ".join(shifted).replace(" << 0", ""))
            overflows += [f"record.{field.name} >> {field.bits}" for field in unit.fields]
    newline = "\n        "
    return f"""\
def decode(buffer, offset):
    (
        {f",{newline}".join(unpacked)},
    ) = unpack_from(buffer, offset)
    return new(
        {f",{newline}".join(decoded)},
    )


def encode(record):
    {f"{newline[:-4]}".join(arrays)}
    overflow = (
        {f"{newline}| ".join(overflows)}
    )
    if overflow or type(overflow) is not int:  # NumPy's small integers lose bits when shifted
        raise ValueError
    return pack(
        {f",{newline}".join(packed)},
    )
"""


def _extract(word: str, field: Field, unit: Unit) -> str:
    shift = f" >> {field.offset - unit.offset}" if field.offset > unit.offset else ""
    mask = f" & {field.maximum:#x}" if field is not unit.fields[-1] else ""
    return word + shift + mask


@cache
def codec(layout: Layout) -> Codec:
    codes = (f"{unit.fields[0].count}{_CODES[unit.bits]}" for unit in units(layout))
    packer = struct.Struct("<" + "".join(codes))
    scope: dict[str, Any] = {
        "new": unchecked(getattr(records, layout.name)),
        "pack": packer.pack,
        "unpack_from": packer.unpack_from,
    }
    for field in layout.fields.values():
        if field.enum:
            scope[f"{field.name}_members"] = {int(member): member for member in field.enum}
    text, filename = source(layout), f"<generated {layout.name} codec>"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    exec(compile(text, filename, "exec"), scope)
    return Codec(scope["decode"], scope["encode"])
