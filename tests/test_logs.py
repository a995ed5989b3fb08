import gzip
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from printing import (
    FORMS,
    PREFIXES,
    SINGLE,
    c_hex,
    failed,
    log,
    prefixed,
    r1,
    r2,
    r3,
    r5,
    split,
    words_of,
)
from support import LOGS, buffer, ffts, ffts_process, write

from ffts_construct import NotDumpedError, PartialContext, encode, read
from ffts_construct.sources import files

MESH_DUMPED = [*range(10), 14]
DIAMOND, STREAMS = split(buffer("diamond")), split(buffer("hccl-two-streams"))


def known_words(task):
    found = {}
    for id, context in task.items():
        words = (
            context.words if isinstance(context, PartialContext) else words_of(encode([context]))
        )
        found |= {(id, j): word for j, word in enumerate(words) if word is not None}
    return found


def words_in(contexts, ids=None):
    chosen = range(len(contexts)) if ids is None else ids
    return {(id, j): word for id in chosen for j, word in enumerate(words_of(contexts[id]))}


def tasks_in(text, name="test.log"):
    return list(read(write(name, text)))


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


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("joint", ["\n", "\n    ", "\\n"])
def test_without_any_prefix(form, joint, here):
    contexts = STREAMS[:1] if form in SINGLE else STREAMS
    [task] = tasks_in(joint.join(line.text for line in FORMS[form](contexts, 4, 5)) + "\n")
    assert known_words(task) == words_in(contexts)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_ends_anywhere_invents_nothing(form, here):
    contexts = STREAMS[4:5] if form in SINGLE else STREAMS[3:5]
    text, truth = log(FORMS[form](contexts, 44, 55)), words_in(contexts)
    for end in random.Random(0).sample(range(200, len(text)), 120):
        for task in tasks_in(text[:end]):
            assert known_words(task).items() <= truth.items()
            assert (task.origin.stream_id, task.origin.task_id) in ((44, 55), (None, None))


@pytest.mark.parametrize("size", [1, 777, 5000])
def test_chunk_borders_change_nothing(size, monkeypatch, here):
    path = write(
        "all.log", b"".join(LOGS[n].read_bytes() for n in ("hccl-debug", "launch-two-threads"))
    )
    whole = [(task.to_bytes(), task.origin) for task in read(path)]
    monkeypatch.setattr(files, "_CHUNK", size)
    assert [(task.to_bytes(), task.origin) for task in read(path)] == whole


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


def test_a_lost_h2_row_shifts_nothing(here):
    lines = LOGS["hccl-debug"].read_text().splitlines(keepends=True)
    [task] = tasks_in("".join(lines[:50] + lines[51:]))
    assert known_words(task) == words_in(STREAMS, [0, 2, 3, 4, 5])
    assert "31 rows" in task.warnings[0]


def test_a_cut_sparse_line_is_not_zeros(here):
    [task] = tasks_in(
        "Dump FftsPlusTask-The 0 context: [idx:[0]=[0x00010006]idx:[3]=[0x00000001]idx:[18\n"
    )
    assert known_words(task) == {(0, 0): 0x10006, (0, 1): 0, (0, 2): 0, (0, 3): 1}


def test_two_launches_with_one_id_are_two_and_the_later_one_failed(here):
    failure = list(r1(STREAMS[:1], 4, 5))
    text = (
        log([*r5(DIAMOND, 4, 5), *r5(STREAMS, 4, 5)])
        + log(failure * 2, tid=9)
        + log(r5(DIAMOND, 4, 5))
    )
    found = [(task.origin.side, len(task.ids), len(task.failures)) for task in tasks_in(text)]
    assert found == [("host", 5, 0), ("host", 6, 1), ("device", 1, 1), ("host", 5, 0)]


def test_launches_stay_apart_when_the_lines_between_them_are_lost(here):
    lines = [*list(r5(STREAMS, 4, 5))[:70], *list(r5(DIAMOND, 4, 6))[100:]]
    first, second = tasks_in(log(lines))
    assert known_words(first).items() <= words_in(STREAMS).items()
    assert known_words(second) == words_in(DIAMOND, [3, 4])


def test_the_submitted_task_id_replaces_the_provisional_one(here):
    lines = [
        *r5(STREAMS, 4, 65535),
        "FftsPlusTask stream_id=4, task_id=9, dsa_sq_id=0",
        failed(4, 9, 1),
    ]
    [task] = tasks_in(log(lines))
    assert (task.origin.task_id, len(task.failures)) == (9, 1)


def test_device_dumps_merge_only_while_they_agree(here):
    assert len(tasks_in(log([*r2(STREAMS[:2], 4, 5), *r3(STREAMS, 4, 5)]))) == 1
    assert len(tasks_in(log([*r2(DIAMOND[:2], 4, 5), *r3(STREAMS, 4, 5)]))) == 2
    assert len(tasks_in(log([*r3(STREAMS, 4, 5), *r3(STREAMS, 4, 6)]))) == 2


@pytest.mark.parametrize("form", ["R1", "R2", "R3", "R5", "G1", "H1", "H2"])
def test_any_one_line_may_be_lost_between_two_tasks(form, here):
    first, second = list(FORMS[form](STREAMS[:2], 4, 5)), list(FORMS[form](DIAMOND[:2], 4, 6))
    lines, truth = first + second, {5: words_in(STREAMS), 6: words_in(DIAMOND)}
    for lost in (index for index, line in enumerate(lines) if not line.words):
        tasks = tasks_in(log(lines[:lost] + lines[lost + 1 :]))
        assert sum(len(known_words(task)) for task in tasks) == 4 * 32
        for task in tasks:
            candidates = [truth[task.origin.task_id]] if task.origin.task_id else truth.values()
            assert any(known_words(task).items() <= words.items() for words in candidates)


def test_a_mix_context_printed_after_its_failure(here):
    *before, failure = LOGS["mix-crash"].read_text().splitlines(keepends=True)
    [task] = tasks_in("".join([*before[:2], failure, *before[2:]]))
    assert (task.origin.task_id, task.is_whole, len(task.failures[0].arguments)) == (5, True, 12)


def test_one_failure_logged_twice_loses_no_context(here):
    text = LOGS["timeout-9.1"].read_text()
    assert [list(task.ids) for task in tasks_in(text * 2)] == [MESH_DUMPED] * 2
    assert len(tasks_in(log([*r3(STREAMS, 4, 5), *r2(STREAMS[:2], 4, 5)]))) == 1


def test_unlike_failures_with_one_id_stay_apart(here):
    names = ("mix-crash", "timeout-9.0", "sdma-error-8.5")
    tasks = tasks_in("".join(LOGS[name].read_text() for name in names))
    kinds = [[failure.kind for failure in task.failures] for task in tasks]
    assert kinds == [["kernel"], ["hang", "hang"], ["copy"]]


@pytest.mark.parametrize("noise", ['{"loss": 1.5}\n', "{'epoch': 1}\n", "step 1\n"])
def test_a_log_that_begins_with_other_output(noise, here):
    assert len(tasks_in(noise * 20000 + LOGS["mix-crash"].read_text(), "stdout")) == 1


def test_rotated_files_join_and_hosts_do_not(here):
    lines = log(r5(STREAMS, 4, 5)).splitlines(keepends=True)
    write("a/debug/plog/plog-4711_20260302100001000.log", "".join(lines[50:]))
    write(
        "a/debug/plog/plog-4711_20260302100000000.log.gz",
        gzip.compress("".join(lines[:50]).encode()),
    )
    write("a/run/plog/plog-4711_20260302100002000.log", log([failed(4, 5, 1)]))
    write("b/debug/plog/plog-4711_20260302100003000.log", log([failed(4, 5, 2)]))
    write("b/dump/tensor.bin", bytes(256))
    write("b/README", "no log")
    reading = read(".")
    [task] = reading
    assert task.to_bytes() == buffer("hccl-two-streams")
    assert [(f.context_id, f.tasks) for f in reading.failures] == [(1, [0]), (2, [])]


def test_a_broken_gzip_gives_what_it_has(here):
    packed = gzip.compress(LOGS["launch-two-threads"].read_bytes())
    result = ffts("decode", write("cut.log.gz", packed[:-200]), "--format", "jsonl")
    assert result.status == 0 and len(result.objects) > 5 and "breaks off" in result.err


def test_a_log_behind_nul_bytes(here):
    assert len(tasks_in(bytes(1 << 17) + LOGS["mix-crash"].read_bytes(), "truncated")) == 1


def test_colour_within_a_payload(here):
    text = LOGS["launch-two-threads"].read_text() * 3
    coloured = text.replace("context-buf", "\x1b[01;31m\x1b[Kcontext-buf\x1b[m\x1b[K")
    plain = [(task.to_bytes(), task.origin) for task in tasks_in(text)]
    assert [(task.to_bytes(), task.origin) for task in tasks_in(coloured)] == plain


def test_a_log_wrapped_in_json(here):
    lines = [
        json.dumps({"log": line + "\n"}) for line in LOGS["hccl-debug"].read_text().splitlines()
    ]
    assert tasks_in("\n".join(lines))[0].to_bytes() == buffer("hccl-two-streams")


def test_no_words_says_how_to_get_them():
    result = ffts_process("decode", stdin=LOGS["timeout-no-words"].read_bytes())
    assert (result.status, result.out) == (2, "")
    for text in ("context 14", "ascend/log", "ASCEND_MODULE_LOG_LEVEL", "HCCL_DIAGNOSE_ENABLE"):
        assert text in result.err


def test_selection_and_listing(here):
    launches = [line for task in range(30) for line in r5(DIAMOND, task % 2, task)]
    write("many.log", log([*launches, failed(1, 7, 0)]))

    def numbers(*options):
        return sorted(
            {o["task"] for o in ffts("decode", "many.log", "--format", "jsonl", *options).objects}
        )

    assert len(ffts("decode", "many.log").out.splitlines()) == 30
    assert "kernel" in ffts("decode", "many.log", "--task", 3).out
    assert numbers() == numbers("--pid", 4711) == list(range(30))
    assert numbers("--stream", 1) == list(range(1, 30, 2))
    assert numbers("--failed") == numbers("--task-id", 7) == numbers("--task", 7) == [7]
    assert ffts("decode", "many.log", "--pid", 1).status == 2
    assert "--task" in ffts("decode", "many.log", "--format", "bin").err
    assert ffts("decode", "many.log", "--format", "bin", "--task", 9).data == buffer("diamond")


def test_real_logs_have_failures_and_no_context(real):
    for path in real.glob("*.log"):
        reading = read(path)
        assert (list(reading), len(reading.failures)) == ([], 1)
