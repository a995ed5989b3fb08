import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import ALL
from support import with_builder, workload_of

from ffts_construct import InputError, check
from ffts_construct.fuzzing import streams
from ffts_construct.fuzzing.boundaries import planned
from ffts_construct.fuzzing.recipes import Limits
from ffts_construct.fuzzing.workload import SHAPES, is_valid, parse_workload
from ffts_construct.strategies import workloads

REFRESHED = ("copy", "reduce", "doorbell")


def assert_stream_rules(lines):
    """Written from the protocol's words, on the lines that a driver sees."""
    stream, posters, syncers, of_stream = 0, {}, {}, {0: []}
    for word, numbers in lines:
        if word == "stream":
            [stream] = numbers
            continue
        of_stream.setdefault(stream, []).append((word, *numbers))
        if word == "post":
            assert numbers[0] < 65536 and numbers[0] not in posters
            posters[numbers[0]] = stream
        elif word == "sync":
            assert posters[numbers[0]] != stream and numbers[0] not in syncers
            syncers[numbers[0]] = stream
    assert posters.keys() == syncers.keys() and sorted(of_stream) == list(range(len(of_stream)))
    assert of_stream.pop(0)[0][0] in ALL
    for own in of_stream.values():
        assert (own[0][0], own[-1][0], syncers[own[-1][1]]) == ("sync", "post", 0)


def assert_keeps_the_protocol(workload, shape):
    assert parse_workload(workload.to_text().splitlines(), shape) == workload
    for before, task in zip([None, *workload.launches], workload.launches, strict=False):
        followers, count = sorted({after for _, after in task.edges}), len(task.operations)
        assert followers == list(range(count - len(followers), count))
        assert len(set(task.edges)) == len(task.edges) and is_valid(task)
        assert (shape == "graph" or not task.edges) and bool(task.steps) == (shape == "streams")
        if shape == "streams":
            assert_stream_rules(task.lines())
        if task.is_relaunch:
            assert (task.edges, task.steps) == (before.edges, before.steps)
            for old, new in zip(before.operations, task.operations, strict=True):
                assert (old.kind, old.arguments[3:]) == (new.kind, new.arguments[3:])
                assert (old != new) == (old.kind in REFRESHED)
                assert old.kind != "doorbell" or old.arguments[0] == new.arguments[0]


@pytest.mark.parametrize("shape", SHAPES)
@given(data=st.data(), max_streams=st.sampled_from([1, 2, 5, 300]))
def test_drawn_workloads_keep_the_protocol(shape, data, max_streams):
    bounds = {"max_operations": 90, "max_streams": max_streams, "max_length": 1 << 33}
    workload = data.draw(workloads(operations=ALL, shape=shape, launches=3, **bounds))
    assert_keeps_the_protocol(workload, shape)
    assert len(workload.launches) <= 3
    for task in workload.launches:
        assert len(task.operations) <= 90 and streams.count(task.steps) <= max_streams
        assert all(each.arguments[2] <= 1 << 33 for each in task.operations if each.kind == "copy")
        assert {each.rule for each in check(with_builder(task)).findings} <= {"race"}


@pytest.mark.parametrize("shape", SHAPES)
def test_boundary_cases_keep_the_protocol(shape):
    for workload, _ in planned(Limits(ALL, 600, shape=shape, launches=3)):
        assert_keeps_the_protocol(workload, shape)


def test_streams_imply_their_order_transitively():
    workload = workload_of(
        "wait 0;post 1;wait 1;stream 1;sync 1;post 2;wait 2;stream 0;sync 2;wait 3;"
        "stream 1;post 3;stream 0;sync 3"
    )
    assert workload.order == ((0, 1), (0, 2), (0, 3), (1, 3))
    assert (workload.most_successors, workload.most_predecessors, workload.edges) == (3, 2, ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wait 1;jump 2", "line 2: 'jump 2' is not a line of a workload"),
        ("wait -1", "line 1: 'wait -1' is not a line of a workload"),
        ("wait 1 2", "line 1: 'wait 1 2' is not a line of a workload"),
        *(
            (text, "this is not a workload: a value, an edge or a sync is out of range, or operations overlap")
            for text in (
                "",
                "wait 65536",
                "wait 1;wait 1",
                "wait 1;edge 0 1",
                "wait 1;launch",
                "copy 0 7 8",
                f"copy 0 {2**48 - 8} 8",
                "reduce 0 64 6 1 7",
                "record 2",
                "doorbell 8 1",
                "wait 1;sync 1",
                "wait 1;post 1;post 1",
                "wait 1;post 65536",
                "post 1;wait 1",
                "wait 1;post 1;stream 1;sync 1;wait 2",
                "wait 1;post 1;stream 1;sync 1;post 2",
                "wait 1;stream 1;wait 2;post 1;stream 0;sync 1",
                "wait 1;wait 2;post 1;edge 0 1",
            )
        ),
    ],
)  # fmt: skip
def test_lines_that_are_refused(text, message):
    with pytest.raises(InputError) as error:
        workload_of(text)
    assert str(error.value) == message
