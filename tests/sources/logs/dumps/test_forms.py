import random

import pytest
from dumps import MESH_DUMPED, known_words, tasks_in, words_in
from hypothesis import given
from hypothesis import strategies as st
from printing import (
    FORMS,
    PREFIXES,
    SINGLE,
    c_hex,
    prefixed,
    split,
)
from support import LOGS, buffer, ffts, write

from ffts_construct import NotDumpedError, read


@pytest.mark.parametrize(
    ("name", "source", "ids", "forms", "side", "failures"),
    [
        ("mix-crash", "mix-crash", None, "R4", "device", 1),
        ("mix-launch", "mix-crash", None, "R6", "host", 0),
        ("sdma-error-8.5", "hccl-two-streams", [4], "R1", "device", 1),
        ("timeout-9.0", "hccl-mesh", MESH_DUMPED, "R3", "device", 2),
        ("timeout-9.1", "hccl-mesh", MESH_DUMPED, "R2 R3", "device", 2),
        ("hccl-diagnose", "hccl-mesh", None, "H1", "host", 2),
        ("hccl-debug", "hccl-two-streams", None, "H2", "host", 0),
        ("ge-debug", "auto-window", None, "G1", "host", 0),
    ],
)
def test_samples(name, source, ids, forms, side, failures):
    [task] = read(LOGS[name])
    assert known_words(task) == words_in(split(buffer(source)), ids)
    assert (task.origin.forms, task.origin.side, task.origin.pid) == (forms.split(), side, 4711)
    assert (len(task.failures), task.warnings, task.is_whole) == (failures, [], ids is None)


def test_two_threads_and_their_launch_counts():
    first, second = read(LOGS["launch-two-threads"])
    assert (first.to_bytes(), second.to_bytes()) == (buffer("hccl-two-streams"), buffer("diamond"))
    assert (first.sqe.sub_type, first.ready, first.origin.line) == (0x5A, 1, 4)
    assert (second.sqe, second.ready, second.origin.stream_id, second.origin.task_id) == (
        None,
        2,
        7,
        112,
    )


def test_a_device_sqe_in_both_spellings_is_one_task(here):
    [task] = read(LOGS["device-sqe"])
    assert (task.sqe.total_context_num, task.origin.stream_id, list(task.ids)) == (6, 4, [])
    assert "total 6, ready 1" in ffts("decode", LOGS["device-sqe"]).out
    plain = LOGS["device-sqe"].read_text().replace("[2]=0x00000004", "[2]=0x00001001")
    assert tasks_in(plain) == []


WRAPPERS = [
    "{}",
    "(RayWorkerWrapper pid=77) ERROR 03-02 10:00:00 worker_base.py:1] {} [repeated 9x]",
    "\x1b[36m(Worker_TP0 pid=8)\x1b[0m (TaskRunner pid=9) {}",
    "[rank0]: {}",
    "log/debug/plog/plog-1_20260302.log:175:{}",
    "> > {}",
    "2026-03-02T10:00:00.1Z 错误 \0\0 {}",
]


@given(st.data())
def test_exactly_the_surviving_words_come_back(tmp_path_factory, data):
    rng = random.Random(data.draw(st.integers(0, 1 << 32)))
    forms = data.draw(st.lists(st.sampled_from(list(FORMS)), min_size=1, max_size=4))
    loss = data.draw(st.sampled_from([0, 0.02, 0.3]))
    threads, expected = [], []
    for number, form in enumerate(forms):
        count = 1 if form in SINGLE else rng.randint(1, 4)
        contexts = [
            b"".join(rng.choice([bytes(4), rng.randbytes(4)]) for _ in range(32))
            for _ in range(count)
        ]
        words, kept = words_in(contexts), []
        for line in FORMS[form](contexts, number, 100 + number):
            if not line.words or rng.random() >= loss:
                kept.append(line.text)
                continue
            for key in line.words:
                words.pop(key, None)
            if len(line.words) == 1:  # cut within the word, not lost
                kept.append(line.text[: -rng.randint(2, 12)])
        style = rng.randrange(len(PREFIXES))
        threads.append(
            [prefixed(t, 50 + number % 2, number, tick, style) for tick, t in enumerate(kept)]
        )
        if words:
            expected.append(words)
    lines, burst = [], data.draw(st.sampled_from([1, 50]))
    while threads := [thread for thread in threads if thread]:
        thread = rng.choice(threads)
        lines += [thread.pop(0) for _ in range(min(burst, len(thread)))]
    wrapper, joint = (
        data.draw(st.sampled_from(WRAPPERS)),
        data.draw(st.sampled_from(["\n", "\r\n", " "])),
    )
    text = joint.join(map(wrapper.format, lines)) + "\n"
    encoding = data.draw(st.sampled_from(["utf-8", "utf-16", "gbk"]))
    path = write(tmp_path_factory.mktemp("log") / "any", text.encode(encoding))
    found = [known_words(task) for task in read(path) if task.ids]
    assert sorted(sorted(each.items()) for each in found) == sorted(
        sorted(e.items()) for e in expected
    )


def test_twelve_words_from_a_real_device(here):
    words = {15: 0, 16: 0x838, 17: 0x02020004, 18: 0x10000, 19: 0x180018, 20: 0x5CA05080}
    words |= {21: 0x01CC12C1, 22: 0x5CA05080, 28: 0x12C012C0, 29: 0xE19BE3F0, 30: 0, 31: 0}
    text = "\n".join(f"The DavinciTask Mix context-buf[{j}]={c_hex(w)}." for j, w in words.items())
    [task] = tasks_in(text)
    context = task.contexts[0]
    assert (context.tail_aiv_task_start_pc, context.aic_task_param_ptr) == (
        0x12C0E19BE3F0,
        0x12C15CA05080,
    )
    with pytest.raises(NotDumpedError):
        _ = context.aiv_task_param_ptr
    result = ffts("decode", "test.log", "--format", "jsonl")
    [fields] = result.objects
    assert (fields["type"], fields["context_type"], fields["tail_blockdim"]) == (None, None, 24)
    assert fields["successor_list"] == [None] * 24 + [0, 0]
    assert "lacks words 0-14, 23-27" in result.err
    assert "cube ?, vector 0x12c0e19be3f0, args 0x12c15ca05080" in ffts("decode", "test.log").out
    for options in (["-v"], ["--format", "hex"]):
        assert "?" in ffts("decode", "test.log", *options).out
    assert ffts("decode", "test.log", "--format", "bin").status == 2


def test_real_logs_have_failures_and_no_context(real):
    for path in real.glob("*.log"):
        reading = read(path)
        assert (list(reading), len(reading.failures)) == ([], 1)
