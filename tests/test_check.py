import itertools
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from printing import log, r3, split
from support import BUFFERS, LOGS, buffer, ffts, task_of, write

from ffts_construct import Builder, Label, Sqe, Task, accesses, check, edges, encode, read, replay
from ffts_construct.fuzzing.scenes import FAULTS, SQE_FAULTS
from ffts_construct.graph.rules import RULES
from ffts_construct.strategies import contexts, faulty_tasks, tasks
from ffts_construct.task.model import Call, Origin

WAIT = "NOTIFY_WAIT"
KERNEL = "AIV blockdim=1 task_start_pc=8"
DOORBELL = "WRITE_VALUE write_address_base=0x2000000230 reserved_92=2"
MIX = "MIX_AIC blockdim=1 aic_task_start_pc=8"
CASE = "CASE_SWITCH ld0_en=1"
WINDOW = (
    "LABEL -> s; s: AT_START thread_dim=3 {} -> e;"
    "e: AT_END succ_at_start_slot=s succ_out_label_slot=o; o: {}"
)


def copy(source, destination, length=16):
    ends = f"source_address_base={source} destination_address_base={destination}"
    return f"SDMA {ends} data_length={length}"


COPY = copy(0x1000, 0x2000)


def window(start="thread_window_size=1", out="LABEL"):
    return WINDOW.format(start, out)


def fan_out(count):
    ids = ",".join(map(str, range(1, 27)))
    return f"{WAIT} successor_num={count} -> {ids};" + f"{WAIT};" * 26


def fan_in(count):
    return f"{WAIT} -> t;" * count + f"t: {WAIT} pred_cnt_init={count % 256}"


def recorded(**changes):
    usual = {"entry_point": "", "thread": 1, "stream_handle": 0, "flag": 0, "result": 0}
    usual |= {"had_runtime": True, "may_be_stale": False, "has_buffer": True, "faults": ()}
    return Task(encode([Label()]), origin=Origin(call=Call(**usual | changes)))


# For each rule, a task that trips it and no other, and a near miss.
CASES = {
    "bad-length": (Task(encode([Label()]) + b"x"), "LABEL"),
    "too-many-contexts": (Task(encode([Label()]) * 65536), Task(encode([Label()]) * 65535)),
    "total-mismatch": ("SQE total_context_num=2; LABEL", "SQE; LABEL"),
    "bad-ready-count": ("SQE ready_context_num=0; LABEL -> 1; LABEL", "SQE; LABEL"),
    "preload-above-total": (
        "SQE preload_context_num=3; LABEL -> 1; LABEL",
        "SQE preload_context_num=2; LABEL -> 1; LABEL",
    ),
    "unknown-type": ("UNKNOWN context_type=2 -> 1; LABEL", "WRITE_VALUE_RDMA"),
    "dsa-context": ("DSA", "PERSISTENT_CACHE"),
    "list-overflow": (fan_out(27), fan_out(26)),
    "id-out-of-range": ("LABEL -> 2; LABEL pred_cnt_init=1", "LABEL -> 1; LABEL"),
    "stale-slot": (
        f"{WAIT} successor_num=1 -> 1, 1; LABEL",
        "LABEL successor_num=1 -> 1, 1; LABEL",
    ),
    "duplicate-successor": ("LABEL -> 1, 1; LABEL", "LABEL -> 1, 2; LABEL; LABEL"),
    "count-above-in-degree": (
        "LABEL -> 1; LABEL pred_cnt_init=2 -> 2; LABEL",
        f"{KERNEL} src_slot=1; FLUSH_DATA",
    ),
    "count-below-in-degree": (
        "LABEL -> 1, 2; LABEL -> 2; LABEL pred_cnt_init=1",
        f"{CASE} -> 1, 2; LABEL -> 3; LABEL -> 3; LABEL pred_cnt_init=1",
    ),
    "in-degree-overflow": (fan_in(256), fan_in(255)),
    "working-count-differs": ("LABEL -> 1; LABEL pred_cnt=0", "LABEL -> 1; LABEL pred_cnt=1"),
    "root-outside-ready": (
        f"SQE ready_context_num=1; LABEL; {WAIT} -> 2; LABEL",
        f"SQE; LABEL; {WAIT}",
    ),
    "count-inside-ready": (
        "SQE ready_context_num=2; LABEL -> 1; LABEL",
        f"SQE ready_context_num=2; LABEL -> 1; {CASE} -> 2; LABEL",
    ),
    "no-start": (
        "SQE ready_context_num=1; LABEL; LABEL -> 0",
        "SQE ready_context_num=1; LABEL -> 1; LABEL",
    ),
    "unreachable": (
        f"LABEL; LABEL -> 2; {CASE} -> 1, 3; LABEL",
        f"LABEL -> 1; LABEL pred_cnt_init=1 -> 2; {CASE} -> 1, 3; LABEL",
    ),
    "cycle": ("LABEL -> 1; LABEL pred_cnt_init=1 -> 2; LABEL -> 1, 3; LABEL", window()),
    "at-end-slot-type": (window(out=WAIT), window()),
    "out-label-count": (window(out="LABEL pred_cnt_init=1"), window(out="LABEL pred_cnt_init=3")),
    "bad-window": (
        window("thread_window_size=1 thread_id_init=1"),
        window("thread_window_size=2 thread_id_init=1"),
    ),
    "prefetch-slot-type": (
        f"{KERNEL} src_slot=1; LABEL pred_cnt_init=0",
        f"{KERNEL} src_slot=1 prefetch_enable_bitmap=0; LABEL",
    ),
    "prefetch-config-mismatch": (f"{KERNEL} prefetch_config=1", f"{KERNEL} prefetch_once_bitmap=1"),
    "bad-condition": ("COND_SWITCH condition=6", "COND_SWITCH condition=5"),
    "branch-count-mismatch": (
        f"{CASE} label_list_len=0 -> 1; LABEL",
        "CASE_SWITCH label_list_len=0 -> 1; LABEL",
    ),
    "empty-kernel": (f"{MIX} block_ratio_n=1", MIX),
    "bad-schedule-mode": (f"{KERNEL} schem=2", f"{KERNEL} schem=BATCH"),
    "tail-differs": (f"{COPY} tail_data_length=1", f"{COPY} tail_data_length=1 atm=1"),
    "bad-sdma-operation": (f"{COPY} opcode=ADD data_type=10", f"{COPY} opcode=ADD data_type=9"),
    "unusual-sdma": (f"{COPY} sdma_sqe_header=0x1c70", f"{COPY} sdma_sqe_header=0x1e00 ns=1"),
    "unusual-write": (f"{DOORBELL} aw_size=2", f"{DOORBELL} aw_size=3 write_value=5,6"),
    "unusual-notify": (f"{WAIT} satm=1", f"{WAIT} notify_id_base=1"),
    "unusual-threads": (f"{COPY} reserved_5=0x5a thread_dim=0", f"{COPY} thread_dim=0"),
    "unusual-sqe": ("SQE sub_type=9; LABEL", "SQE sub_type=7 ffts_type=0; LABEL"),
    "bad-call": (recorded(faults=("descBuf is null",)), recorded()),
    "launch-failed": (recorded(result=107002), recorded(had_runtime=False)),
    "buffer-not-read": (recorded(has_buffer=False), recorded(may_be_stale=True)),
    "partial-element": (
        f"{copy(16, 64, 6)} opcode=MAX",
        f"{copy(16, 64, 6)} opcode=MAX data_type=BF16",
    ),
    "empty-copy": (copy(16, 64, 0), copy(16, 64, 1)),
    "bad-write": (
        "WRITE_VALUE aw_size=3 write_address_base=4",
        "WRITE_VALUE aw_size=2 write_address_base=4",
    ),
    "reserved-bits": (f"{COPY} reserved_5=0x5b", f"{COPY} reserved_5=0x5a; LABEL reserved_76=1"),
    "race": (f"{COPY}; {copy(0x200F, 0x3000)}", f"{COPY}; {copy(0x2010, 0x3000)}"),
    "copy-overlaps-itself": (copy(16, 31), copy(16, 32)),
}


def rules_of(task, **options):
    return [
        f.rule for f in check(task_of(task) if isinstance(task, str) else task, **options).findings
    ]


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_trips_alone_and_spares_a_near_miss(rule):
    fault, near_miss = CASES[rule]
    assert rules_of(fault) == [rule]
    assert rules_of(near_miss) == []
    assert rules_of(fault, ignore=[rule]) == []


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


def test_the_command(here):
    write("task.bin", task_of(f"{WAIT} -> 1, 1; LABEL pred_cnt_init=3").to_bytes())
    result = ffts("check", "task.bin")
    assert result.status == 1 and "assumed a ready count of 1" in result.err
    assert "count-above-in-degree" in result.out and "duplicate-successor" not in result.out
    assert "duplicate-successor" in ffts("check", "task.bin", "--all").out
    assert ffts("check", "task.bin", "--ready", 1, "--ignore", "count-above-in-degree")[::2] == (
        0,
        "",
    )
    assert "did you mean cycle" in ffts("check", "task.bin", "--ignore", "cycles").err
    write("task.sqe", encode([Sqe(total_context_num=3, ready_context_num=1)]))
    assert "total-mismatch" in ffts("check", "task.bin", "--sqe", "task.sqe").out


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


@given(st.integers(0, 1 << 32))
def test_races_agree_with_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(10):
        builder, handles, touches, before = Builder(), [], [], []
        for _ in range(rng.randint(2, 9)):
            parents = rng.sample(range(len(handles)), min(len(handles), rng.randint(0, 2)))
            source, target, length = (
                4 * rng.randint(1, 40),
                4 * rng.randint(1, 40),
                4 * rng.randint(1, 6),
            )
            opcode = rng.choice([0, 1, 1, 2])
            handles.append(
                builder.reduce(source, target, length, opcode, after=[handles[p] for p in parents])
            )
            before.append(set(parents).union(*(before[p] for p in parents)))
            touches.append([(source, length, "read"), (target, length, opcode or object())])
        task = builder.build()
        pairs = [
            {handles[a].id, handles[b].id}
            for a, b in itertools.combinations(range(len(handles)), 2)
            if a not in before[b]
            for (s, n, mode), (t, m, other) in itertools.product(touches[a], touches[b])
            if s < t + m and t < s + n and mode != other
        ]
        found = [set(f.contexts) for f in check(task).findings if f.rule == "race"]
        assert set().union(*found) == set().union(*pairs)
        assert all(
            any(id in pair and pair <= group for pair in pairs) for group in found for id in group
        )


REGION = "address_base=0x2000 length_inner=4 num_inner=4 stride_inner=32 num_outter=1"
OTHER = copy(0x3000, 0x2000)
SLOT = (
    "AT_START thread_dim=4 thread_window_size=2 thread_id_init={n} -> c{n};"
    f"c{{n}}: {COPY} atm=1 thread_dim=4 destination_address_offset={{step}} -> e{{n}};"
    "e{n}: AT_END succ_at_start_slot=s{n} succ_out_label_slot=out;"
)


def two_slots(step):
    return (
        "LABEL -> s0, s1;"
        + "".join(f"s{n}: " + SLOT.format(n=n, step=step) for n in (0, 1))
        + "out: LABEL"
    )


@pytest.mark.parametrize(
    ("text", "races"),
    [
        (f"{COPY} opcode=ADD; {OTHER} opcode=ADD", False),
        (f"{COPY} opcode=ADD; {OTHER} opcode=MAX", True),
        (f"INVALIDATE_DATA {REGION}; WRITEBACK_DATA {REGION}; {copy(0x2000, 0x9000)}", False),
        (f"WRITEBACK_DATA {REGION}; {copy(0x9000, 0x2004, 28)}", False),
        (f"WRITEBACK_DATA {REGION}; {copy(0x9000, 0x2004, 29)}", True),
        (f"{CASE} -> 1, 2; {COPY}; LABEL -> 3; {OTHER}", False),
        (f"COND_SWITCH true_successor_list=1 false_successor_list=2; {COPY}; {OTHER}", False),
        (f"COND_SWITCH true_successor_list=1,2; {COPY}; {OTHER}", True),
        (f"{CASE} -> 2, 3; {CASE} -> 4, 5; {COPY}; LABEL; LABEL; {OTHER}", True),
        (f"{COPY}; {CASE} load_address0_base=0x2000 -> 2; LABEL", True),
        (two_slots(16), False),
        (two_slots(8), True),
        ("WRITE_VALUE write_address_base=8 aw_size=3 reserved_92=2;" * 2, False),
        ("WRITE_VALUE write_address_base=8;" * 2, True),
    ],
)
def test_what_races(text, races):
    assert rules_of(text) == ["race"] * races


def test_edges_and_accesses():
    kinds = {name: {edge.kind for edge in edges(buffer(name))} for name in BUFFERS}
    assert kinds["cache-ops"] == {"successor", "prefetch"}
    assert kinds["auto-window"] == {"successor", "restart", "out"}
    assert kinds["if-else"] == {"successor", "case"}
    written = [a for a in accesses(task_of(two_slots(16)))[5] if a.kind == "write"]
    assert [start for access in written for start in access.runs()] == [0x2010, 0x2030]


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
