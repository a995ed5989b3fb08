"""Replay, probes, differences and measured times."""

from decimal import Decimal

import pytest
from support import BUFFERS, DATA, EXAMPLES, LOGS, buffer, ffts, task_of, write

from ffts_construct import (
    ContextType,
    FieldError,
    InputError,
    Probe,
    Task,
    diff,
    read,
    read_timings,
    replay,
    schedule,
)


def order(name, **options):
    return [[firing.id for firing in wave] for wave in replay(buffer(name), **options).waves]


def test_waves():
    assert order("diamond") == [[0, 1], [2, 3], [4]]
    assert order("cache-ops") == [[0, 3], [1], [4], [2], [5]]


def test_a_window_runs_each_thread_once():
    firings = [firing for wave in replay(buffer("auto-window")).waves for firing in wave]
    assert [(id, thread) for id, thread, _ in firings if id in (5, 6)] == [
        (5, 0),
        (6, 1),
        (5, 2),
        (6, 3),
        (5, 4),
    ]
    assert firings[-1] == (9, None, None)


def test_branches_and_loops():
    assert list(replay(buffer("if-else"), branches={1: [1]}).never_ran) == [6, 7, 8]
    assert sum(wave.count(6) for wave in order("while-loop", branches={1: [0, 0, 0, 1]})) == 3
    endless = ffts("replay", BUFFERS["while-loop"], "--branch", "1=0", "--max-steps", 50)
    assert endless.status == 0 and "step limit" in endless.out and "model" in endless.out
    with pytest.raises(InputError, match=r"branches 0\.\.1"):
        replay(buffer("if-else"), branches={1: [2]})


def test_holding():
    assert replay(buffer("hccl-mesh"), hold=[5]).blocked == [6, 22]
    result = ffts("replay", LOGS["hccl-diagnose"], "--hold", 5)
    assert "holding 5 blocks 2 contexts: 6, 22" in result.out and "got 6 of 7 signals" in result.out
    assert ffts("replay", BUFFERS["diamond"], "--hold", 9).status == 2


def test_a_partial_dump_says_what_is_unknown():
    [task] = read(LOGS["timeout-9.0"])
    result = replay(task)
    assert list(result.never_ran) == [14] and "not dumped" in result.notes[-1]


def test_a_buffer_too_long_to_be_a_task():
    result = replay(bytes(128 * 65536))
    assert len(result.waves[0]) == 65535 and "first 65535" in result.notes[-1]


def test_probes():
    seen = []
    probes = [
        Probe(
            ["AICORE", ContextType.AIV],
            lambda *a: seen.append(a),
            ["id", "thread", "blocks"],
            cores="cube",
        )
    ]
    replay(buffer("auto-window"), probes=probes)
    assert seen == [(3, 0, 8), (4, 1, 8), (3, 2, 8), (4, 3, 8), (3, 4, 8)]
    with pytest.raises(FieldError, match="did you mean"):
        replay(buffer("diamond"), probes=[Probe(["SDMA"], print, ["tail_length"])])


def test_traffic():
    def traffic(name):
        [result] = ffts("replay", BUFFERS[name], "--traffic", "--format", "jsonl").objects
        return {key: value for key, value in result["traffic"].items() if value}

    assert traffic("hccl-two-streams") == {"bytes_copied": 32768, "bytes_reduced": 32768}
    assert traffic("mix-crash") == {"cube_blocks": 24, "vector_blocks": 48}
    assert traffic("cache-ops") == {
        **dict.fromkeys(["bytes_prefetched", "bytes_invalidated", "bytes_written_back"], 4096),
        "cube_blocks": 8,
        "vector_blocks": 16,
    }


def test_diff_has_addresses_whole_and_reads_a_label_as_its_twin():
    a, b = Task(buffer("hccl-two-streams")), Task(buffer("hccl-two-streams") + bytes(128))
    b.contexts[1].source_address_base += 1 << 32
    b.contexts[4].context_type = ContextType.LABEL
    found = [(d.context, d.field, d.a, d.b) for d in diff(a, b.to_bytes()).differences]
    assert found == [
        (None, "total", 6, 7),
        (1, "source_address_base", 0x12C080000000, 0x12C180000000),
        (4, "context_type", 8, 0x500),
        (6, "context", None, "AICORE"),
    ]


def test_diff_command():
    both = EXAMPLES / "logs" / "launch-and-failure.log"
    result = ffts("diff", both, "--failed")
    assert result.status == 1 and "context 4 pred_cnt: 1 -> 0" in result.out
    assert "pred_cnt: 0 -> 1" in ffts("diff", both, "--task", 2, "--task", 0).out
    assert "--task" in ffts("diff", both).err
    partial = ffts("diff", LOGS["timeout-9.1"], BUFFERS["hccl-mesh"])
    assert partial.status == 0 and "not compared" in partial.err


PROFILE = (EXAMPLES / "op_summary.csv").read_text()


def timings(text):
    return read_timings(write("profile.csv", text), stream_id=2, task_id=8)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\t", "").replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("31.5", "3.15E+01"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: (
            "Profile of step 3\n\n"
            + text.upper().replace("TOPK4_MEMSET", "TopK4_MemSet").replace("TOPK4", "TopK4")
            + ",,,\n"
        ),
    ],
)
def test_a_profile_saved_again_reads_the_same(resave, here):
    assert timings(resave(PROFILE)) == timings(PROFILE)
    assert str(timings(PROFILE)[0][0].start) == "1767225600000107.125"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROFILE.replace("1767225600000107.125", "1.76723E+15"), "profile.csv:3: .* lost digits"),
        (PROFILE.replace("3.250", "0").replace("7.125", "0").replace("4.500", "0"), "spreadsheet"),
        (PROFILE.replace("31.5", '"1,315"'), "thousands or decimals"),
        (PROFILE.replace("31.5", "soon"), "not a time"),
        (
            "kernel_name,stream_id,task_id,task_time(us)\nK,2,8,1\n",
            "no Context ID column; export op_summary",
        ),
        (PROFILE.replace(",8,", ",9,"), "tasks 9 have one"),
    ],
)
def test_a_profile_that_cannot_be_trusted_is_refused(text, message, here):
    with pytest.raises(InputError, match=message):
        timings(text)


def test_runs_stay_apart_and_nothing_unmeasured_is_shown(here):
    first, second = timings(PROFILE + "0,8,2,TopK4,MIX_AIC,1767225600000914.500,N/A,2,1\n")
    assert (list(first), list(second), second[1].duration) == ([0, 1], [1], None)
    options = ["--timings", "profile.csv", "--stream", 2, "--task-id", 8]
    out = ffts("replay", BUFFERS["mix-with-memset"], *options, "--run", 1).out
    assert "not measured: context 0" in out and "31.5" not in out and "critical path" not in out
    assert "--stream" in ffts("replay", BUFFERS["mix-with-memset"], *options[:2]).err


def test_critical_path_and_contradictions(here):
    task = task_of("AIV -> 1, 2; LABEL -> 3; AIV -> 4; AIV -> 4; AIV")
    rows = {0: ("100.0", 10), 2: ("110.0", 1), 3: ("105.0", 7), 4: ("111.9", 1)}
    text = "".join(
        f"0,8,2,op,AIV,{start},{length},0,{id}\n" for id, (start, length) in rows.items()
    )
    result = schedule(task, timings(PROFILE.splitlines()[0] + "\n" + text)[0])
    assert (result.critical_path, result.critical_duration) == ([0, 1, 3, 4], 18)
    assert result.contradictions == [(0, 3, Decimal(5))]  # 4 is early by a rounding alone


def test_the_real_profile(real):
    options = ["--timings", real / "kernel_details.csv", "--stream", 16, "--task-id", 1844]
    out = ffts("replay", BUFFERS["mix-with-memset"], *options).prose
    assert "0 NonZero57_MemSet 1699529623268645.5 us 8.02 us" in out and "4.74 us" in out
    assert "critical path: 0 -> 1" in out and "contradiction" not in out


def test_a_hold_is_not_blamed_for_what_would_never_run():
    out = ffts("replay", DATA / "failures" / "never-runs-anyway.bin", "--hold", 2).out
    assert "holding 2 blocks nothing\n  never ran: context 4" in out


def test_a_profile_of_two_devices():
    path = DATA / "failures" / "two-devices.csv"
    for device, duration in enumerate(["31.5", "99.5"]):
        [run] = read_timings(path, stream_id=2, task_id=8, device=device)
        assert str(run[1].duration) == duration
