import pytest

from ffts_construct import (
    Builder,
    BuildError,
)


@pytest.mark.parametrize(("fan", "labels"), [(26, 0), (27, 1), (51, 1), (52, 2)])
def test_fan_out_takes_as_few_labels_as_ge(fan, labels):
    builder = Builder()
    hub = builder.wait(0)
    for i in range(fan):
        builder.wait(i, after=hub)
    assert builder.build().total == 1 + fan + labels


@pytest.mark.parametrize(("fan", "counts"), [(255, [255]), (256, [2, 255]), (300, [46, 255])])
def test_fan_in_goes_through_labels(fan, counts):
    builder = Builder()
    builder.label(after=[builder.wait(i) for i in range(fan)])
    assert [c.pred_cnt_init for c in builder.build().contexts.values()][fan:] == counts


def test_too_many_contexts():
    builder = Builder()
    for _ in range(65535):
        builder.label()
    builder.label(name="straw")
    with pytest.raises(BuildError, match=r"needs 65536.*straw"):
        builder.build()
