import pytest
from hypothesis import strategies
from support import workload_of

from ffts_construct import Operation
from ffts_construct.fuzzing.boundaries import boundaries_in
from ffts_construct.fuzzing.operations import KINDS, MAX_LENGTH, Values, are_valid, refreshed
from ffts_construct.fuzzing.sampling import sample

GIB4 = 1 << 32


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ((0x20000, 104, 8), (0x20000, 104, 8)),
        ((0x1FFFF, 103, 7), (0x10000 ^ 1 << 33, 167, 7 ^ GIB4 ^ 1)),
        ((0, 96, 0), (0, 96, 0)),
        ((1, 97, 7), (0x10000 ^ 1 << 33, 161, 7 ^ GIB4 ^ 1)),
    ],
)
def test_a_relaunch_never_repeats_a_value(asked, given):
    values = refreshed(Values(base=0x10000, length=100, doorbell_value=7), *asked)
    assert (values.base, values.length, values.doorbell_value) == given


@pytest.mark.parametrize(
    ("lines", "reached"),
    [
        (f"copy {GIB4 - 2} 8 2", set()),
        (f"copy {GIB4 - 2} 8 3", {"across 4 GiB"}),
        (f"copy {2 * GIB4 - 2} 8 3", {"across 4 GiB"}),
        (f"copy {GIB4} 8 2", set()),
        (f"record {(1 << 47) - 4}", set()),
        (f"record {1 << 47}", {"all 48 bits"}),
        ("wait 1;launch;wait 1", {"an unrelated task"}),
        (f"copy 8 {GIB4} 2;relaunch;copy 16 {2 * GIB4} 2", {"a relaunch"}),
        (f"copy 8 64 2;relaunch;copy {GIB4} 64 2", {"a relaunch", "another high address word"}),
        (f"reduce 8 64 4 1 7;relaunch;reduce {GIB4} 64 4 1 7", {"a relaunch", "another high address word", "0x1e71"}),
    ],
)  # fmt: skip
def test_the_boundaries_that_a_workload_is_on(lines, reached):
    assert {
        value for _, value in boundaries_in(workload_of(lines)) if type(value) is str
    } == reached


@pytest.mark.parametrize(
    ("operations", "is_valid"),
    [
        ([("record", (0,)), ("copy", (4, 8, 4))], True),
        ([("record", (4,)), ("copy", (7, 16, 4))], False),
        ([("copy", (0, (1 << 48) - 2, 1))], True),
        ([("copy", (0, (1 << 48) - 1, 1))], False),
        ([("wait", (1,)), ("wait", (1,))], False),
    ],
)
def test_operations_stay_apart(operations, is_valid):
    assert are_valid([Operation(*each) for each in operations]) == is_valid


def test_values_wrap_within_their_range():
    assert list(KINDS["wait"].make(Values(notify_id=65535), 2, 1)) == [(65535,), (0,)]
    rings = KINDS["doorbell"].make(Values(doorbell_value=(1 << 64) - 1), 2, 1)
    assert [value for _, value in rings] == [(1 << 64) - 1, GIB4]
    assert {each[2] for each in KINDS["reduce"].make(Values(), 3, max_length=1)} == {1}


@pytest.mark.parametrize(
    ("kind", "field", "least", "most"),
    [
        ("copy", "length", 1, MAX_LENGTH),
        ("record", "base", 0x1000, (1 << 48) - 1),
        ("reduce", "reduction", 0, 17),
        ("wait", "notify_id", 0, 65535),
        ("doorbell", "doorbell_value", 0, (1 << 64) - 1),
        ("kernel", "blocks", 1, 65535),
    ],
)
def test_drawn_values_stay_in_range(kind, field, least, most):
    drawn = sample(KINDS[kind].strategies(strategies)[field], 60, seed=1)
    assert least <= min(drawn) < max(drawn) <= most and len(set(drawn)) > 12
