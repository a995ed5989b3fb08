"""Which device's notify an address is. From the runtime's source; no capture confirms a row."""

from typing import NamedTuple

_TABLES, _NOTIFIES_A_TABLE, _TABLE_BYTES = 16, 512, 0x10000


class _Path(NamedTuple):
    base: int
    parts: dict[str, tuple[int, int]]
    """The lowest bit and the width of each number that is added to the base."""
    flat: bool | None = None
    """What the runtime's `isAddrFlat` must be."""


_PATHS = [
    _Path(0x6A0100000, {"chip": (43, 3), "die": (40, 1)}, flat=False),
    _Path(0x2006A0100000, {"chip": (41, 3), "die": (40, 1)}, flat=True),
    _Path(0x300001100000, {"server": (40, 6), "chip": (37, 3), "die": (36, 1)}),
    _Path(0x400004108000, {"own": (36, 4), "device": (32, 4)}),
]


class Target(NamedTuple):
    notify_id: int
    chip: int | None = None
    die: int = 0
    server: int | None = None
    """Within a super-pod."""
    device: int | None = None
    """The physical id, over PCIe."""
    flat: bool | None = None

    @property
    def place(self) -> str:
        if self.device is not None:
            return f"device {self.device} (over PCIe)"
        server = "" if self.server is None else f"server {self.server}, "
        return f"{server}chip {self.chip}" + (f", die {self.die}" if self.die else "")


def notify_at_offset(offset: int) -> int | None:
    table, within = divmod(offset, _TABLE_BYTES)
    if not 0 <= table < _TABLES or within % 4 or within // 4 >= _NOTIFIES_A_TABLE:
        return None
    return table * _NOTIFIES_A_TABLE + within // 4


def targets(address: int, flat: bool | None = None) -> list[Target]:
    """Each reading that fits exactly. There are two where flat and other addresses overlap."""
    found = []
    for path in _PATHS:
        rest, numbers = address - path.base, {}
        if rest < 0 or (None not in (flat, path.flat) and flat != path.flat):
            continue
        for name, (low, width) in path.parts.items():
            numbers[name] = rest >> low & (1 << width) - 1
            rest -= numbers[name] << low
        numbers.pop("own", None)
        if (notify := notify_at_offset(rest)) is not None:
            found.append(Target(notify, flat=path.flat, **numbers))
    return found


def in_words(address: int, flat: bool | None = None) -> str | None:
    """`notify 601 on chip 2`; None if the address is not a notify's."""
    found = targets(address, flat)
    if not found:
        return None
    others = (f"or on {each.place} if addresses are flat" for each in found[1:])
    return ", ".join([f"notify {found[0].notify_id} on {found[0].place}", *others])


DOORBELLS = frozenset(
    base + (chip << chip_bit) + (die << 40)
    for base, chip_bit in ((0x20_0000_0230, 43), (0x2020_0000_0230, 41))
    for chip in range(8)
    for die in range(2)
)
"""The addresses of the RDMA doorbells: those of the 910B, and those of the 910_93."""
