import random

from hypothesis import given
from hypothesis import strategies as st
from support import buffer, task_of

from ffts_construct import (
    assemble,
    disassemble,
    encode,
)
from ffts_construct.strategies import contexts, sqes, tasks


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
