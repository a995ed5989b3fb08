import numpy as np
import pytest
from support import every_layout, with_value

import ffts_construct as ffts
from ffts_construct import FieldError, Sdma, decode, encode
from ffts_construct.codec import records


@every_layout
def test_what_does_not_fit_is_refused_by_name(name):
    base = getattr(records, name)()
    for field in base.layout.fields.values():
        for value in (-1, field.maximum + 1, 1.0, "1", None):
            with pytest.raises(FieldError) as caught:
                encode([base, with_value(base, field, -1, value)])
            assert (caught.value.context, caught.value.field) == (1, field.name)
            assert f"0..{field.maximum}" in str(caught.value) and str(value) in str(caught.value)


def test_a_list_is_never_truncated():
    record = ffts.CondSwitch()
    record.true_successor_list.append(record.false_successor_list.pop())
    with pytest.raises(FieldError, match="14 items; it holds 13"):
        encode([record])
    with pytest.raises(FieldError, match="27 items"):
        Sdma(successors=range(27))


def test_numpy_integers_keep_their_bits():
    record = ffts.WriteValue()
    record.aw_cache = np.uint8(15)
    assert decode(encode([record]))[0].aw_cache == 15
