import msgspec
import numpy as np
import pytest
from support import buffer, mixed

import ffts_construct as ffts
from ffts_construct import InputError, Sdma, decode, decode_as, encode
from ffts_construct.layout import Context


def test_any_type_code_dispatches_as_the_declaration_does():
    data = mixed(300)
    decoded = decode(data)
    assert encode(decoded) == data
    assert list(ffts.iter_decode(memoryview(data))) == decoded
    for record, parsed in zip(decoded, Context[300].parse(data), strict=True):
        assert msgspec.structs.asdict(record) == dict(parsed)
    assert {r.type_name for r in decoded if isinstance(r, ffts.Com)} == {"UNKNOWN"}


def test_a_label_reads_as_the_copy_it_was():
    assert (
        decode_as(Sdma, decode(buffer("hccl-two-streams"))[0]).source_address_base == 0x12C080000000
    )


def test_lengths():
    assert decode(b"") == []
    with pytest.raises(InputError, match="130 bytes"):
        decode(bytes(130))
    with pytest.raises(InputError, match="256 MiB"):
        decode(np.zeros((256 << 20) + 128, np.uint8))
