import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided
from support import BUFFERS, LOGS, buffer, ffts, task_of, write

from ffts_construct import (
    Builder,
    BuildError,
    FieldError,
    InputError,
    Notify,
    TextFormError,
    accesses,
    assemble,
    check,
    cover_slice,
    cover_view,
    decode,
    disassemble,
    encode,
    replay,
)
from ffts_construct.strategies import contexts, sqes, tasks, workloads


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


def test_too_many_contexts():
    builder = Builder()
    for _ in range(65535):
        builder.label()
    builder.label(name="straw")
    with pytest.raises(BuildError, match=r"needs 65536.*straw"):
        builder.build()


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


@given(st.lists(contexts(), min_size=1, max_size=3), st.binary(min_size=128, max_size=128), sqes())
def test_any_buffer_survives_the_text_form(records, noise, sqe):
    task = assemble(disassemble(encode(records) + noise))
    assert task.to_bytes() == encode(records) + noise
    task.sqe = sqe
    assert assemble(disassemble(task)).sqe == sqe


@given(tasks(max_size=30), st.integers(0, 1 << 32))
def test_damaged_tasks_survive_the_text_form(task, seed):
    rng, data = random.Random(seed), bytearray(task.to_bytes())
    for _ in range(len(data) // 64):
        data[rng.randrange(len(data))] = rng.choice([0, 1, 2, 255])
    assert assemble(disassemble(data)).to_bytes() == data


def test_the_text_has_only_what_is_not_derived():
    for name in ("diamond", "cache-ops", "auto-window", "hccl-mesh"):
        text = disassemble(buffer(name))
        assert not any(word in text for word in ("pred_cnt", "tail", "successor_num", "bitmap"))
    assert (
        disassemble(task_of("go: label->end;end: Label # done"))
        == "ffts 1\ngo: LABEL -> end\nend: LABEL\n"
    )


def test_all_errors_come_in_one_run(here):
    text = """ffts 1
    a: LABEL -> nowhere
    b: SDAM
    a: SDMA aten=2 lenght=1
    LABEL huh
    LABEL aten=1 aten=0"""
    with pytest.raises(TextFormError) as caught:
        assemble(text)
    assert [error.line for error in caught.value.errors] == [2, 3, 4, 4, 4, 5, 6]
    result = ffts("encode", write("t.ffts", text), "-o", "out.bin", "--sqe-output", "out.sqe")
    assert result.status == 2 and result.err.count("error: t.ffts:") == 7
    assert [path.name for path in here.iterdir()] == ["t.ffts"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ffts 2\nLABEL", "version 2"),
        ("ffts 1\nUNKNOWN", "another layout"),
        ("ffts 1\nLABEL context_type=0", "another layout"),
        ("ffts 1\nCOND_SWITCH -> 0", "true_successor_list="),
        ("ffts 1\n" + "LABEL -> 0\n" * 256, "count of 256"),
        ("ffts 1\nLABEL -> " + "0," * 26 + "0", "27 items"),
        ("ffts 1\n", "no context"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(TextFormError, match=message):
        assemble(text)


def test_encode_warns_and_writes_the_sqe(here):
    write("t.ffts", "5: LABEL -> b\nb: LABEL pred_cnt_init=2\n")
    result = ffts("encode", "t.ffts", "-o", "t.bin", "--sqe-output", "t.sqe")
    assert result.status == 0
    for text in ("context 0, not '5'", "no version line", "warning: [count-above-in-degree]"):
        assert text in result.err
    assert "total 2, ready 1" in ffts("decode", "t.bin", "--sqe", "t.sqe").out


def test_a_comment_may_quote_a_log(here):
    quote = LOGS["mix-crash"].read_text().splitlines()[5]
    assert "LABEL" in ffts("decode", write("t", f"# {quote}\nffts 1\nLABEL\n")).out


def test_other_commands_read_the_text_form(here):
    ffts("decode", BUFFERS["if-else"], "--format", "asm", "-o", "t.ffts")
    assert ffts("diff", "t.ffts", BUFFERS["if-else"]).status == 0
