import pytest
from support import CRASH, plog, write

from ffts_construct import explain
from ffts_construct.task.failure import Failure, Tensor
from ffts_construct.triage.arguments import key_in_name, suspects


def tensor(index, role, address, size, **more):
    return Tensor(index=index, role=role, address=address, size=size, **more)


INPUT = tensor(0, "input", 0x1000, 64)


@pytest.mark.parametrize(
    ("tensors", "found"),
    [
        ([INPUT, tensor(1, "output", 0x1000, 64)], []),
        ([INPUT, tensor(1, "output", 0x1040, 64), tensor(2, "output", 0xFC0, 64)], []),
        ([INPUT, tensor(1, "input", 0x1020, 64)], []),
        ([tensor(0, "input", 0, 0), tensor(1, "input", 8, 0, unreadable=True)], []),
        ([INPUT, tensor(1, "output", 0x103F, 1)], ["the output in slot 1 (1 byte at 0x103f) overlaps the input in slot 0 (64 bytes at 0x1000)"]),
        ([tensor(0, "output", 8, 8), tensor(1, "output", 8, 4)], ["the output in slot 0 (8 bytes at 0x8) overlaps the output in slot 1 (4 bytes at 0x8)"]),
        ([tensor(None, "input", 0, 8)], ["the input (8 bytes at 0x0) is a null pointer"]),
        ([tensor(2, "input", 16, 8, unreadable=True)], ["the dumper could not read the input in slot 2 (8 bytes at 0x10): it was freed, or is smaller"]),
    ],
)  # fmt: skip
def test_tensors_that_are_a_cause(tensors, found):
    assert suspects(Failure(tensors=tensors)) == found


def test_a_slot_that_changed_during_the_run():
    assert suspects(Failure(arguments={0: 1, 1: 2}, arguments_before={0: 1, 1: 3, 2: 4})) == [
        "argument slot 1 was 0x3 before the run and 0x2 after it: something overwrote the "
        "argument block (inferred)"
    ]


@pytest.mark.parametrize(
    ("name", "node", "key"),
    [
        ("Add_ab12_7", None, 7),
        ("Add_ab12_7_mix_aiv", None, 7),
        ("Add_55", "Add_55", None),
        ("trans_Cast_55", None, None),
        ("layer1/Add_55", None, None),
    ],
)
def test_a_nodes_name_has_no_tiling_key(name, node, key):
    assert key_in_name(Failure(engine="core", kernel_name=name, node_name=node)) == key


def test_the_graph_engines_shapes_and_split_tiling(here):
    text = plog(
        "Aicore kernel execute failed, device_id=0, stream_id=4, task_id=5, kernel_name=Add_1, x",
        "[AIC_INFO] input:0;shape:[8,2];format:ND;dtype:DT_FLOAT;addr:0x13000;size:64 bytes",
        "[AIC_INFO] tiling_data:" + "0x01 " * 150,
        "[AIC_INFO] tiling_data:0x02 0x03",
    )
    [each] = explain(write("a.log", text)).explanations
    assert each.arguments.tiling.data == [1] * 150 + [2, 3]
    assert each.failure.tensors == [
        tensor(None, "input", 0x13000, 64, shape="[8,2]", dtype="DT_FLOAT")
    ]


def test_a_lost_argument_line_is_not_zeros(here):
    text = CRASH.replace("0x1800004000, 0x80, 0, 0xa5a5a5a500000000, 0.", "0x1800004000, 0x8")
    [each] = explain(write("a.log", text)).explanations
    assert (
        len(each.arguments.tiling.data) == 8
        and "lacks argument words 8-11" in each.arguments.notes[0]
    )
