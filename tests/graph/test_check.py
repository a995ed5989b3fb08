import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from printing import log, r3, split
from snippets import CASE, WAIT, rules_of
from support import BUFFERS, LOGS, buffer, ffts, task_of, write

from ffts_construct import Label, check, encode, read, replay
from ffts_construct.fuzzing.scenes import FAULTS, SQE_FAULTS
from ffts_construct.strategies import contexts, faulty_tasks, tasks


@pytest.mark.parametrize("name", BUFFERS)
def test_sound_samples_give_nothing(name):
    assert rules_of(buffer(name)) == []


def test_sound_logs_give_nothing():
    for path in LOGS.values():
        assert [rule for task in read(path) for rule in rules_of(task)] == []


def test_real_buffers(real):
    for name in ("copy-lanes", "send-chunks"):
        assert rules_of((real / f"{name}.bin").read_bytes()) == []
    for name, ready, id in ("overflow-30-successors", 1, 0), ("wrap-256-predecessors", 256, 256):
        for options in ([], ["--ready", ready]):
            result = ffts("check", real / f"{name}.bin", "--format", "jsonl", *options)
            assert result.status == 1
            assert [(f["severity"], f["contexts"]) for f in result.objects] == [("error", [id])]


@given(tasks(max_size=60))
def test_drawn_tasks_are_sound(task):
    assert rules_of(task) == []


@pytest.mark.parametrize("rule", FAULTS | SQE_FAULTS)
@given(st.data())
def test_a_planted_fault_gives_one_finding(rule, data):
    task, _ = data.draw(faulty_tasks(rules=[rule], max_size=4))
    assert rules_of(task) == [rule]
    assert rule in SQE_FAULTS or rules_of(task.to_bytes()) == [rule]


def test_a_finding_counts_what_is_stuck_behind_it():
    [finding] = check(
        task_of("LABEL -> 1; LABEL pred_cnt_init=3 -> 2, 3; LABEL -> 3; LABEL")
    ).findings
    assert (finding.contexts, finding.fields) == ([1], ["pred_cnt_init"])
    assert (finding.expected, finding.actual, finding.blocked) == (1, 3, 2)
    [finding] = check(task_of("LABEL -> 1; LABEL -> 2; LABEL -> 3; LABEL -> 1, 4; LABEL")).findings
    assert (finding.rule, finding.contexts, finding.blocked) == ("cycle", [1, 2, 3], 1)


def test_two_faults_give_two_findings():
    text = "LABEL -> 99, 2; LABEL pred_cnt_init=1; LABEL pred_cnt_init=5"
    assert rules_of(text).count("count-above-in-degree") >= 1 and "id-out-of-range" in rules_of(
        text
    )


def test_counts_are_warnings_beside_a_switch():
    verdict = check(task_of(f"{CASE} -> 1; {WAIT} pred_cnt_init=2"))
    assert (verdict.errors, len(verdict.warnings)) == ([], 1)


def test_a_partial_dump_is_checked_as_far_as_it_goes(here):
    task = task_of(
        "LABEL -> 1, 2, 9; LABEL -> 2, 3; NOTIFY_WAIT pred_cnt_init=1; LABEL pred_cnt_init=7; LABEL"
    )
    lines = [line for line in r3(split(task.to_bytes()), 4, 5) if "context[4]" not in line.text]
    result = ffts("check", write("part.log", log(lines)), "--format", "jsonl")
    assert [f["rule"] for f in result.objects] == ["id-out-of-range", "count-below-in-degree"]
    assert "skipped count-above-in-degree" in result.err and "not dumped: 4" in result.err


@given(st.integers(0, 1 << 32))
def test_the_verdict_agrees_with_replay(seed):
    rng = random.Random(seed)
    for _ in range(20):
        size = rng.randint(2, 8)
        links = [
            (a, b) for b in range(1, size) for a in rng.sample(range(b), rng.randint(1, min(b, 2)))
        ]
        if rng.random() < 0.3:
            links.append((rng.randrange(size), rng.randrange(1, size)))
        counts = [sum(b == id for _, b in links) for id in range(size)]
        counts[rng.randrange(1, size)] += rng.choice([0, 0, 1, -1])
        data = encode(
            Label(successors=[b for a, b in links if a == id], pred_cnt_init=n, pred_cnt=n)
            for id, n in enumerate(counts)
        )
        fired = [
            (f.id, n)
            for n, wave in enumerate(replay(data, ready=1, max_steps=99).waves)
            for f in wave
        ]
        wave = dict(fired)
        is_sound = len(fired) == len(wave) == size and all(wave[a] < wave[b] for a, b in links)
        errors = [finding.rule for finding in check(data, ready=1).errors]
        # A count that is too low lets a context start early. That need not show in waves.
        assert is_sound == (not errors) or errors == ["count-below-in-degree"]


@given(st.lists(contexts(), min_size=1, max_size=3), st.integers(0, 1 << 32))
def test_any_bytes_can_be_checked_and_replayed(records, seed):
    rng = random.Random(seed)
    codes = [r.context_type for r in records] + [0, 0x10D, 0x20D, 0x300, 0x400, 0x500, 8, 9]
    dense = b"".join(
        rng.choice(codes).to_bytes(2, "little")
        + bytes(
            rng.choice([0, 0, 1, 2, rng.randrange(12), 128]) if i % 2 == 0 or i < 8 or i > 60 else 0
            for i in range(126)
        )
        for _ in range(12)
    )
    for data in (encode(records), dense, dense[:-5]):
        assert all(finding.message for finding in check(data).findings)
        assert sum(map(len, replay(data, ready=12, max_steps=300).waves)) <= 305


def test_a_full_chain_needs_no_recursion():
    chain = [Label(successors=[id + 1], pred_cnt_init=1, pred_cnt=1) for id in range(65534)]
    chain.append(Label(successors=[0], pred_cnt_init=1, pred_cnt=1))
    [finding] = check(encode(chain)).findings
    assert (finding.rule, len(finding.contexts)) == ("cycle", 65535)
    chain[0].pred_cnt_init = 0
    assert len(replay(encode(chain)).waves) == 65535
