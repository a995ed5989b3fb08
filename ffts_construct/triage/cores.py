"""Decodes a core's registers: its error bits, what their unit adds, and the PC at fault."""

from collections.abc import Iterator
from typing import NamedTuple

from ffts_construct import tables
from ffts_construct.tables import Code, ErrorBit
from ffts_construct.task.failure import Core

_UNIT_ORDER = ("cube", "ccu", "mte", "vec", "fixp")
_PC_FIELD = 0xFFFF << 2  # the bits of a PC that a unit's register holds
_BUS_ERROR = 23
_ADDRESSES = {
    "mte": (32, "on-chip address"),
    "vec": (32, "UB address"),
    "cube": (512, "L0 address"),
    "ccu": (8, "on-chip address"),
    "ifu": (4, "address of the fetch"),
    "biu": (1, "L2 address"),
}
"""What each unit's address field counts in, and what it is."""


class Bit(NamedTuple):
    bit: ErrorBit
    detail: Code | None
    """The kind of error within it, from the unit's register."""

    @property
    def cause(self) -> str:
        return (self.detail or self.bit.code).cause


def set_bits(core: Core) -> list[Bit]:
    words = (*core.errcode, 0, 0, 0)
    found = [bit for bit in tables.error_bits() if words[bit.word] & bit.mask] if any(words) else []
    return [Bit(bit, _detail(core, bit)) for bit in found]


def unknown_bits(core: Core) -> list[str]:
    """The set bits that no table has. With no number, they are named by word and position."""
    unknown = []
    for word, value in enumerate(core.errcode[:3]):
        if value:
            value &= ~sum(bit.mask for bit in tables.error_bits() if bit.word == word)
        places = (place for place in range(64) if value >> place & 1)
        unknown += [f"bit {place} of errcode's word {word}" for place in places]
    return unknown


def _field(core: Core, register: str, name: str) -> int | None:
    field, value = tables.register_fields().get((register, name)), core.registers.get(register)
    return None if field is None or value is None else field.of(value)


def _detail(core: Core, bit: ErrorBit) -> Code | None:
    kind = _field(core, bit.unit, "error_type")
    if kind is None or not core.registers[bit.unit]:  # an empty register says nothing
        return None
    return tables.transfer_errors().get((_BUS_ERROR if bit.unit == "ifu" else bit.number, kind))


def unit_facts(core: Core) -> Iterator[str]:
    """The on-chip addresses of the units that have a bit set. Other registers hold leftovers."""
    for unit in dict.fromkeys(each.bit.unit for each in set_bits(core)):
        address = _field(core, unit, "address")
        if address is not None and core.registers[unit]:
            scale, what = _ADDRESSES[unit]
            yield f"{what} {address * scale:#x}"
            if repeat := _field(core, unit, "repeat"):
                yield f"repeat {repeat}"


def corrected_pc(core: Core) -> int | None:
    """`current` is where the core stopped, past the fault. The unit's register has 16 bits of the
    right PC. This is the exception dumper's method, and its own result is taken if it is there."""
    unit = _correcting_unit(core)
    if core.dumper_pc is not None and (unit or core.dumper_pc != core.current_pc):
        pc = core.dumper_pc
    elif unit and core.current_pc is not None:
        registers = ("fixp_error0", "fixp_error1") if unit == "fixp" else (unit, unit)
        low, high = _field(core, registers[0], "pc_low"), _field(core, registers[1], "pc_high")
        if low is None or high is None or not any(core.registers[each] for each in registers):
            return None
        pc = core.current_pc & ~_PC_FIELD | high << 10 | low << 2
    else:
        return None
    return pc if pc >= (core.start_pc or 0) else None  # past `current` is fine, as in a loop


def _correcting_unit(core: Core) -> str | None:
    """The unit that corrects the PC: of the lowest 32 bits with one, the dumper's first choice."""
    bits = [each.bit for each in set_bits(core) if each.bit.pc_unit]
    first = min(
        bits,
        key=lambda bit: (bit.word, bit.mask >> 32 > 0, _UNIT_ORDER.index(bit.pc_unit)),
        default=None,
    )
    return first.pc_unit if first else None
