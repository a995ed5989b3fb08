import pytest
from support import mixed

import ffts_construct as ffts
from ffts_construct import FieldError, Sdma, decode, encode


def test_columns():
    data = mixed(500)
    tables, decoded = ffts.decode_columns(data), decode(data)
    assert ffts.encode_columns(tables) == data
    assert sum(len(columns["id"]) for columns in tables.values()) == 500
    for columns in tables.values():
        for name in columns.keys() - {"id"}:
            assert columns[name].tolist() == [getattr(decoded[id], name) for id in columns["id"]]
    assert ffts.encode_columns({"Sdma": {"id": [0]}}) == encode([Sdma()])
    assert ffts.decode_columns(b"") == {}
    with pytest.raises(FieldError, match=r"context 1: aten is 2, outside 0\.\.1"):
        ffts.encode_columns({"Sdma": {"id": [0, 1], "aten": [1, 2]}})
    with pytest.raises(FieldError, match="each once"):
        ffts.encode_columns({"Sdma": {"id": [0, 0]}})
