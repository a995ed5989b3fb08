import struct
import sys

import pytest
from support import EXAMPLES, LOGS, ffts, write

from ffts_construct import InputError
from ffts_construct.triage.description import Description, load_description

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


def test_nested_structs_arrays_and_a_bare_type():
    definitions = (
        "struct In { uint8_t X; }; struct T { In a[2]; uint8_t b[2]; char c[2]; float f; };"
    )
    described = Description(definitions=definitions)
    assert described.parse("T", bytes([1, 2, 3, 4, 5, 6, 0, 0]) + struct.pack("<f", 0.5)) == {
        "a[0].X": 1,
        "a[1].X": 2,
        "b": [3, 4],
        "c": [5, 6],
        "f": 0.5,
    }
    assert described.parse("uint16_t", b"\1\1") == {"value": 257}
    assert described.parse("wchar", b"a\0") == {"value": "a"}


@pytest.mark.parametrize(
    ("definitions", "message"),
    [
        ("struct U { char a; };", "the definitions have no struct 'T' of a fixed size"),
        ("struct T { char a[32768]; char b[32768]; };", "T takes 65536 bytes, and the log has 2 of tiling"),
        ("struct T { char a[32768]; char b[32768]; char c; };", "T is over the limit of 65536 members"),
        ("struct In { char a[3]; }; struct T { In a[21000]; In b[1000]; };", "T is over the limit of 65536 members"),
        ("struct T { wchar a; };", "T cannot be read: \"'utf-16-le' codec can't decode"),
    ],
)  # fmt: skip
def test_a_struct_that_cannot_be_used(definitions, message):
    with pytest.raises(InputError) as caught:
        Description(definitions=definitions).parse("T", b"\0\xd8")
    assert str(caught.value).startswith(message)
