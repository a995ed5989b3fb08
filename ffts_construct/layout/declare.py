"""What `construct` lacks for packed C structs: GCC's bit order, and flat bit-fields."""

from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple

import construct
from construct import Array, BitsInteger, BitStruct, ByteSwapped, Container, Default, Renamed

from ffts_construct.errors import FieldError, did_you_mean

if TYPE_CHECKING:  # construct's classes are generic in its stubs alone
    Construct = construct.Construct[Any, Any]
    Adapter = construct.Adapter[Any, Any, Any, Any]
    Subconstruct = construct.Subconstruct[Any, Any, Any, Any]
else:
    from construct import Adapter, Construct, Subconstruct

Fragment = tuple[Construct, ...]

RESERVED = "reserved"
"""The name to declare unused bits under. A `Descriptor` adds their position to it."""


class Named(Adapter):
    """An integer that parses to a member of an `IntEnum` where it is one."""

    def __init__(self, subcon: Construct, enum: type[IntEnum]) -> None:
        super().__init__(subcon)
        self.enum = enum
        self.members = {int(member): member for member in enum}

    def _decode(self, obj: int, context: Any, path: str) -> int:
        return self.members.get(obj, obj)

    def _encode(self, obj: int, context: Any, path: str) -> int:
        return obj


class Bits(Subconstruct):
    """A group of bit-fields in the order of a C header: least significant first."""

    def __init__(self, *fields: Construct) -> None:
        width = sum(field.sizeof() for field in fields)
        if width not in (8, 16, 32):
            raise ValueError(f"a group of bit-fields fills 8, 16 or 32 bits, not {width}")
        # Of the ways to turn a BitStruct round, this is the only one that matches GCC.
        super().__init__(ByteSwapped(BitStruct(*reversed(fields))))
        self.fields = fields


class Slot(NamedTuple):
    """Where a declared field lies, in bits."""

    name: str
    offset: int
    bits: int
    length: int
    default: int
    enum: type[IntEnum] | None


class Descriptor(construct.Struct):
    """A `Struct` of a fixed size whose bit-fields parse and build as its own fields.

    Building fills omitted fields with their defaults and refuses unknown ones.
    """

    def __init__(self, *members: Construct, size: int = 128) -> None:
        super().__init__(*_name_reserved(members, offset=0, unit=8))
        self.slots = tuple(_slots(self.subcons, offset=0, unit=8))
        self.defaults = {
            slot.name: slot.default if slot.length == 1 else [0] * slot.length
            for slot in self.slots
        }
        if len(self.defaults) != len(self.slots):
            raise ValueError("two fields have one name")
        if self.sizeof() != size:
            raise ValueError(f"the fields fill {self.sizeof()} bytes, not {size}")

    def _parse(self, stream: Any, context: Any, path: str) -> "Container[Any]":
        flat: Container[Any] = Container()
        for member in self.subcons:
            value = member._parsereport(stream, context, path)
            if isinstance(member, Bits):
                flat.update({str(field.name): value[field.name] for field in member.fields})
            else:
                flat[str(member.name)] = value
        return flat

    def _build(self, obj: Mapping[str, Any] | None, stream: Any, context: Any, path: str) -> Any:
        flat = {**self.defaults, **(obj or {})}
        for name in flat.keys() - self.defaults.keys():
            if not name.startswith("_"):
                raise FieldError(
                    f"unknown field {name}{did_you_mean(name, self.defaults)}", field=name
                )
        for member in self.subcons:
            value = flat if isinstance(member, Bits) else flat[str(member.name)]
            member._build(value, stream, context, path)
        return obj

    def _emitparse(self, code: Any) -> str:
        raise NotImplementedError  # tells .compile() to call the methods above

    _emitbuild = _emitparse


def _name_reserved(members: Any, offset: int, unit: int) -> Iterator[Construct]:
    """Name reserved fields after their byte and, for a part of one, their first bit."""
    for member in members:
        if isinstance(member, Bits):
            yield Bits(*_name_reserved(member.fields, offset, unit=1))
        elif member.name == RESERVED:
            byte, bit = divmod(offset, 8)
            yield Renamed(member.subcon, f"{RESERVED}_{byte}" + (f"_{bit}" if unit == 1 else ""))
        else:
            yield member
        offset += member.sizeof() * unit


def _slots(members: Any, offset: int, unit: int) -> Iterator[Slot]:
    for member in members:
        width = member.sizeof() * unit
        if isinstance(member, Bits):
            yield from _slots(member.fields, offset, unit=1)
        else:
            layers: dict[type, Any] = {type(layer): layer for layer in _wrappers(member)}
            length = layers[Array].count if Array in layers else 1
            default = layers[Default].value if Default in layers else 0
            enum = layers[Named].enum if Named in layers else None
            yield Slot(member.name, offset, width // length, length, default, enum)
        offset += width


def _wrappers(member: Any) -> Iterator[Any]:
    while isinstance(member, construct.Subconstruct):
        yield member
        member = member.subcon


def bits(width: int) -> Construct:
    """One bit-field of a `Bits` group."""
    return BitsInteger(width)
