"""The right answer to each sample, written by hand. The whole reports are in data/expected/."""

import pytest
from support import DATA, LOGS, facts, ffts, plog, write

ADDRESS = {"cause": "address", "error_bits": [23], "instruction_offset": 0x6A0, "cores": [14]}
IDS = {"stream_id": 3, "task_id": 40}
ANSWERS = {
    "aicpu": [{"kernel_name": "Index", "stream_id": 4, "task_id": 5, "aicpu_code": 21008}],
    "assertion": [{"cause": "assertion", "signature": "assertion demo_lookup.h:42"}],
    "broken-at-a-comma": [IDS | {"timeout": "600s"}],
    "code-only": [{"kind": "other", "acl_code": 507015, "task_id": None}],
    "communication-kernel-timeout": [{"cause": "wait"}, {"cause": "wait", "kind": "kernel"}],
    "core-ecc": [{"cause": "hardware", "error_bits": [95]}],
    "core-error-9.1": [ADDRESS],
    "core-error-9.2": [ADDRESS],
    "corrected-pc": [{"instruction_offset": 0x300, "fault_offset": 0x400}],
    "doubled-spaces": [IDS | {"device": 2, "kernel_name": "DemoAttention_1_mix_aic"}],
    "dumper-9.1": [ADDRESS],
    "ei0002": [{"cause": "wait", "remote_rank": "3", "communicator": "group_demo"}],
    "ffts-kernel-timeout": [
        {"cause": "timeout", "kernel_name": "MatMulV2_3f9c_1001", "notify_id": None}
    ],
    "heartbeat-on-console": [{"rank": 1, "rank_count": 4, "collective": "Broadcast_group_demo"}],
    "ids-on-completion-line": [IDS | {"device": 5}],
    "notify-timeout": [IDS | {"notify_id": 8, "timeout": "300s", "ffts_plus": False}],
    "older-wording": [{"error_bits": [4], "start_pc": 0x108080010000, "tiling_key": None}],
    "peer-of-first-wait": [
        {"context_id": 5, "remote_rank": "2"},
        {"context_id": 14, "remote_rank": None},
    ],
    "plain-copy": [IDS | {"cause": "copy", "copy_length": 4096, "sdma_status": 3, "device": 2}],
    "prefix-on-one-line": [{"error_bits": [23]}],
    "roce-error": [{"far_end": {"host": "192.0.2.2", "device": 5, "nic": "198.51.100.2"}}],
    "stale-time": [{"time": None}],
    "tensor-after-dump": [{"context_id": 1, "kernel_name": "Demo_1"}],
    "two-cores": [ADDRESS | {"cores": [3, 14]}],
    "two-devices": [{"device": 1, "context_id": 4}, {"device": 2, "context_id": 8}],
    "two-tasks-in-one-report": [
        {"cores": [14], "stream_id": 4, "task_id": 5},
        {"cores": [20], "stream_id": 6, "task_id": 9, "error_bits": []},
    ],
}


def assert_answers(path, answers):
    found = facts(path)
    assert [
        {key: each[key] for key in answer} for each, answer in zip(found, answers, strict=True)
    ] == answers


@pytest.mark.parametrize("name", ANSWERS)
def test_a_made_up_failure(name):
    assert_answers(DATA / "failures" / f"{name}.log", ANSWERS[name])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("add-custom", {"cause": "local-address", "error_bits": [33], "instruction_offset": 0x5A8}),
        ("ffts-task-failure", {"stream_id": 4, "task_id": 0, "context_id": 0, "kind": "kernel"}),
        ("mix-flash-attention", {"cause": "fault", "error_bits": [], "instruction_pc": None}),
    ],
)
def test_a_real_failure(name, answer, real):
    assert_answers(real / f"plog-{name}.log", [answer])


def test_a_heartbeat_names_a_device_whose_log_is_missing():
    [finding, *_] = ffts(
        "ranks", DATA / "failures" / "heartbeat-on-console.log", "--format", "jsonl"
    ).objects
    assert (finding["cause"], finding["host"], finding["device"]) == (
        "never-entered",
        "192.0.2.7",
        3,
    )


def test_errors_that_are_not_understood_are_no_all_clear(here):
    write(
        "a.log",
        plog("halMemAlloc failed: size=8", "halMemAlloc failed: size=9", "bad retCode=0x31"),
    )
    assert ffts("explain", "a.log").out.splitlines() == [
        "An error was logged that is not understood: 3 error lines, in 1 file and 3 lines.",
        "  a.log:1: F:halMemAlloc failed: size=8 (and 1 like it)",
        "  a.log:3: F:bad retCode=0x31",
        "    task code 0x31 (TS_ERROR_VECTOR_CORE_EXCEPTION): a vector kernel faulted or asserted",
        "No task is named. The first error is usually the cause; the device's own logs are in debug/device-N/",
        "beside plog.",
    ]  # fmt: skip
    result = ffts("explain", "a.log", "--format", "jsonl")
    assert result.out == "" and "3 error lines" in result.err


def test_no_failure_says_what_was_read(here):
    write("a.log", plog("all is well", "still", level="INFO"))
    assert ffts("explain", "a.log").out == (
        "No failure, [ERROR] line or error code is in the 1 file and 2 lines that were read.\n"
    )


def test_a_traceback_amid_plog_lines_is_seen(here):
    quiet = plog(*["fine"] * 100, level="INFO")
    traceback = "Traceback (most recent call last):\nRuntimeError: ACL error code is 507015\n"
    assert [each["acl_code"] for each in facts(write("a.log", quiet + traceback + quiet))] == [
        507015
    ]


def test_other_errors_are_counted_beside_a_failure(here):
    write("a.log", LOGS["mix-crash"].read_text() + plog("disk on fire"))
    assert "1 error line is not accounted for by a failure." in ffts("explain", "a.log").out
