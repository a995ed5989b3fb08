import pytest

from ffts_construct import Core
from ffts_construct.triage import cores

BUS, CUBE, FIXP = 1 << 23, 1 << 9, 1 << 36


@pytest.mark.parametrize(
    ("errcode", "facts", "pc"),
    [
        ((BUS,), {"registers": {"mte": 1}, "start_pc": 4}, 4),
        ((BUS,), {"registers": {"mte": 1 << 24}}, 0),
        ((BUS,), {"registers": {"mte": 1}, "current_pc": None}, None),
        ((BUS,), {"dumper_pc": 0x100}, 0x100),
        ((0,), {"dumper_pc": 0x100}, None),
        ((0,), {"dumper_pc": 0x80}, 0x80),
        ((0, FIXP), {"registers": {"fixp_error0": 1, "fixp_error1": 2}}, 0x804),
        ((0, FIXP), {"registers": {"fixp_error0": 1}}, None),
        ((0, FIXP), {"registers": {"fixp_error1": 1}}, None),
        # The lower word goes first, then its lower half, and then the order of the units.
        ((1 << 62, 1 << 31), {"registers": {"vec": 1, "ccu": 2}}, 4),
        ((BUS | 1 << 62,), {"registers": {"mte": 1, "vec": 2}}, 4),
        ((BUS | CUBE,), {"registers": {"mte": 1, "cube": 2}}, 8),
    ],
)
def test_the_corrected_pc(errcode, facts, pc):
    assert cores.corrected_pc(Core(**{"errcode": errcode, "current_pc": 0x100} | facts)) == pc


def test_a_fetch_has_the_kinds_of_a_bus_error():
    [fetch] = [bit for bit in cores.tables.error_bits() if bit.unit == "ifu"][:1]
    errcode = tuple(fetch.mask if word == fetch.word else 0 for word in range(3))
    [found] = cores.set_bits(Core(errcode=errcode, registers={"ifu": 3 << 48}))
    assert found == (fetch, cores.tables.transfer_errors()[23, 3])
