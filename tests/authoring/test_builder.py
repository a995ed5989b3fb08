import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import buffer

from ffts_construct import (
    Builder,
    BuildError,
    FieldError,
    Notify,
    check,
    decode,
    encode,
    replay,
)
from ffts_construct.strategies import workloads


def test_copy_lanes_byte_for_byte(real):
    builder, copies = Builder(), []
    for i in range(24):
        ends = (base + i * 0x20000 for base in (0x12C080000000, 0x12C0C0000000))
        copies.append(builder.copy(*ends, 0x20000, after=copies[i - 4] if i >= 4 else ()))
    task = builder.build(sub_type=0x5A)
    assert task.to_bytes() == (real / "copy-lanes.bin").read_bytes()
    assert encode([task.sqe]) == (real / "copy-lanes.sqe").read_bytes()


@given(workloads(operations=["wait"]), st.randoms(use_true_random=False))
def test_built_tasks_are_clean_and_keep_every_ordering(workload, rng):
    builder, order = Builder(), list(range(len(workload.operations)))
    random.Random(rng.random()).shuffle(order)
    handles = {index: builder.wait(index) for index in order}
    for a, b in workload.edges:
        handles[b].after(handles[a])
    task = builder.build()
    assert check(task).findings == []
    for a, b in workload.edges:
        assert handles[b].id in through_labels(task, handles[a].id)


def through_labels(task, id):
    for target in task.contexts[id].successors:
        yield from (
            through_labels(task, target) if task.contexts[target].type_name == "LABEL" else [target]
        )


def test_a_long_copy_is_a_chain_of_pieces():
    builder = Builder()
    after = builder.label(
        after=builder.copy(1 << 40, 1 << 41, (1 << 32) + 5, after=builder.label())
    )
    task = builder.build()
    pieces = [
        (c.source_address_base - (1 << 40), c.tail_data_length)
        for c in decode(task.to_bytes())[1:4]
    ]
    assert pieces == [(0, 1 << 31), (1 << 31, 1 << 31), (1 << 32, 5)]
    assert replay(task, hold=[3]).blocked == [after.id]


def test_what_the_user_set_stays():
    builder = Builder()
    first = builder.copy(16, 64, 8, tail_data_length=3, successor_num=9)
    builder.add(Notify(notify_id_base=4, pred_cnt=7), after=first).set(pred_cnt_init=0)
    copy, wait = builder.build(ready_context_num=0).contexts.values()
    assert (copy.non_tail_data_length, copy.tail_data_length, copy.successor_num) == (8, 3, 9)
    assert (copy.successor_list[0], wait.pred_cnt_init, wait.pred_cnt) == (1, 0, 7)


def test_a_window_is_the_samples():
    builder = Builder()
    builder.window(
        lambda slot: builder.kernel(8, 8, 8, after=builder.kernel(8, 8, 8, core="cube")),
        threads=5,
        size=2,
    )

    def shape(records):
        names = ("type_name", "pred_cnt_init", "aten", "thread_id", "successor_num", "atm")
        return sorted(tuple(getattr(r, name, -1) for name in names) for r in records)

    assert shape(builder.build().contexts.values()) == shape(decode(buffer("auto-window")))


def test_builder_errors_name_the_contexts():
    builder = Builder()
    with pytest.raises(FieldError, match=r"late: notify_id_base is 65536, outside 0\.\.65535"):
        builder.wait(65536, name="late")
    a = builder.label(name="a")
    with pytest.raises(BuildError, match="not a handle of this builder"):
        a.after(Builder().label())
    with pytest.raises(BuildError, match="use its branches"):
        builder.label(after=builder.case(8, 2).handle)
    with pytest.raises(BuildError, match="crosses a window"):
        builder.window(lambda slot: builder.wait(1, after=a), threads=2)
    a.after(builder.label(name="b", after=a))
    with pytest.raises(BuildError, match="cycle: a, b") as caught:
        builder.build()
    assert caught.value.contexts == ["a", "b"]
