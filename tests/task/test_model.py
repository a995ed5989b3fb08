import pickle
import re
from pathlib import Path

import pytest
from support import LOGS, buffer, chain, with_builder

import ffts_construct as ffts

STREAMS = buffer("hccl-two-streams")


@pytest.mark.parametrize(
    "function",
    [
        ffts.check,
        ffts.replay,
        ffts.draw,
        ffts.edges,
        ffts.accesses,
        ffts.disassemble,
        ffts.decode,
        ffts.Task,
        lambda task: list(ffts.iter_decode(task)),
        lambda task: ffts.diff(task, buffer("diamond")),
        lambda task: ffts.diff(buffer("diamond"), task),
        lambda task: ffts.schedule(task, {}),
        lambda task: ffts.encode_columns(ffts.decode_columns(task)),
        lambda task: ffts.report([task]),
    ],
)
def test_records_go_wherever_a_buffer_does(function):
    expected = function(STREAMS)
    assert function(ffts.decode(STREAMS)) == expected
    assert function(ffts.iter_decode(STREAMS)) == expected


def test_a_producer_may_return_records():
    def producer(workload):
        return ffts.decode(with_builder(workload).to_bytes())

    assert ffts.fuzz(producer, seed=1, examples=5, max_operations=4).ok


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("a.bin", "'a.bin' is neither bytes nor a list of records; read(path) opens a file"),
        (
            Path("a"),
            "PosixPath('a') is neither bytes nor a list of records; read(path) opens a file",
        ),
        (128, "128 is neither bytes nor a list of records"),
        ([ffts.Label(), 7], "context 1: 7 is not a record"),
    ],
)
def test_what_is_not_a_task(given, message):
    with pytest.raises(ffts.FftsError, match=f"^{re.escape(message)}$"):
        ffts.check(given)


def test_an_sqe_may_be_raw_bytes():
    built = chain(3)
    raw = ffts.encode([built.sqe])
    task = ffts.Task(built.to_bytes(), sqe=raw)
    assert (task.sqe, task.launch) == (built.sqe, ffts.Launch(3, 1, 1))
    assert pickle.loads(pickle.dumps(task)) == task
    task.sqe = None
    assert task.ready is None
    with pytest.raises(ffts.InputError, match="Sqe takes 64 bytes, not 63"):
        task.sqe = raw[1:]


def test_its_length_is_of_the_contexts_present():
    [partial] = ffts.read(LOGS["timeout-9.0"])
    assert (len(partial), partial.total) == (11, 23)
    assert (len(ffts.Task()), bool(ffts.Task())) == (0, True)


def test_records_of_one_type():
    task = ffts.Task(STREAMS)
    records = ffts.decode(STREAMS)
    assert task.of_type(ffts.Sdma) == {1: records[1], 4: records[4]}
    assert task.of_type(ffts.Dsa) == {}
    task.of_type(ffts.Notify)[3].notify_id_base = 5
    assert ffts.decode(task.to_bytes())[3].notify_id_base == 5
    with pytest.raises(ffts.InputError, match="'SDMA' is not a record class, such as Sdma"):
        task.of_type("SDMA")


def test_a_verdict_is_true_with_a_warning_and_ok_tells():
    broken = ffts.check(chain(3, pred_cnt_init=2))
    assert (broken.ok, ffts.check(chain(3)).ok) == (False, True)
    with pytest.warns(UserWarning, match="test its `ok`") as caught:
        assert broken
    assert caught[0].filename == __file__
