import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

from ffts_construct import (
    InputError,
    accesses,
    cover_slice,
    cover_view,
    encode,
)


def runs(records):
    return [
        (start, a.length)
        for each in accesses(encode(records)).values()
        for a in each
        for start in a.runs()
    ]


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(-9, 30)), max_size=5),
    st.sampled_from([1, 2, 4, 8]),
)
def test_views_cover_what_numpy_touches(axes, size):
    shape, strides = [n for n, _ in axes], [s for _, s in axes]
    view = as_strided(np.arange(1000)[200:], shape, [8 * stride for stride in strides])
    expected = {4096 + int(i) * size + byte for i in view.flat for byte in range(size)}
    found = cover_view("FLUSH_DATA", 4096, shape, strides, storage_offset=200, element_size=size)
    assert {start + i for start, length in runs(found) for i in range(length)} == expected


@pytest.mark.parametrize(
    ("shape", "slices", "size", "regions"),
    [
        ((4, 4, 4), np.s_[3:4, :, :], 4, [(192, 64, ())]),
        ((8, 16, 32), np.s_[:, 4:12, :], 2, [(256, 512, ((8, 1024),))]),
        ((8, 16, 32), np.s_[2:6, 4:12, 8:24], 2, [(2320, 32, ((4, 1024), (8, 64)))]),
        ((70000, 8), np.s_[:, 0:4], 2, [(0, 8, ((65535, 16),)), (65535 * 16, 8, ((4465, 16),))]),
        (
            (400 << 20,),
            np.s_[:,],
            1,
            [(0, 192 << 20, ((2, 192 << 20),)), (384 << 20, 16 << 20, ())],
        ),
        ((2, 1 << 33), np.s_[:, :8], 1, [(0, 8, ()), (1 << 33, 8, ())]),
        ((4, 4), np.s_[2:2,], 1, []),
    ],
)
def test_slices(shape, slices, size, regions):
    found = accesses(encode(cover_slice("WRITEBACK_DATA", 0, shape, slices, element_size=size)))
    assert [access[2:] for [access] in found.values()] == regions


def test_a_view_that_needs_too_many_contexts():
    with pytest.raises(InputError, match="more than 65535"):
        cover_view("FLUSH_DATA", 0, [999] * 5, [3, 7001, 10**7 + 1, 10**11, 10**15], element_size=1)
