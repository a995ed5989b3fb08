import struct
import sys

import pytest
from support import EXAMPLES, LOGS, ffts, write

from ffts_construct.triage.description import load_description

AS_STRIDED = EXAMPLES / "as_strided.toml"


SIZES = {1: 408, 2: 408, 4: 408, 8: 408, 101: 408, 102: 408, 104: 408, 108: 408, 200: 408}


SIZES |= {300: 32, 400: 152, 500: 232, 1000: 4}


def test_as_strided_sizes_and_offsets():
    description = load_description(AS_STRIDED)
    keys = [key for variant in description.variants for key in variant.keys]
    assert {key: description.size_of(description.variant(key).struct) for key in keys} == SIZES
    offsets = struct.pack("<102I", *range(0, 408, 4))
    plain = description.parse("AsStridedTilingData", offsets)
    assert (plain["en32BAligned"], plain["nddmaDstStride"][0], plain["gmInStride"][0]) == (
        60,
        264,
        364,
    )
    gather = description.parse("AsStridedWithGatherTilingData", offsets)
    assert (gather["tailBlockUbParam.innerAxisFactor"], gather["idxStrideArr"][0]) == (88, 192)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "[1001]",
            '[7, "18446744073709551615"]',
            "no tiling key 1001; it has 7, 18446744073709551615",
        ),
        ("tileLength;", "tileLength[5];", "takes 28 bytes, and the log has 24"),
        ("tileLength;", "tileLength[9999][9999];", "limit of 64 KiB"),
        ("uint32_t blockNum;", "uint32_t @", "do not parse"),
        ("tileLength;", "tileLength[1 << 99999999999];", "do not parse"),
        ("tileLength;", "tileLength[blockNum];", "of a fixed size"),
        ('struct = "Mat', 'struct = "Nat', "no struct"),
        ("keys =", "key =", "not a kernel description"),
        ("[[variant]]", "[[variant", "not a kernel description"),
        ('"MatmulAdd"', '"Other"', "none of the kernel descriptions is for"),
    ],
)
def test_a_bad_description_leaves_the_rest_of_the_report(old, new, message, here):
    write("k.toml", (EXAMPLES / "matmul_add.toml").read_text().replace(old, new))
    result = ffts("explain", LOGS["mix-crash"], "--kernel", "k.toml")
    assert result.status == 0 and "start + 0x6f4" in result.out
    assert message in result.prose + result.err


def test_a_description_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "dissect.cstruct", None)
    result = ffts("explain", LOGS["mix-crash"], "--kernel", EXAMPLES / "matmul_add.toml")
    assert result.status == 2 and "ffts_construct[kernel]" in result.err
