import os
import time

import pytest
from support import EXAMPLES, chain, workload_of, write

from ffts_construct import InputError, Task, encode, fuzz, rerun
from ffts_construct.fuzzing import producers
from ffts_construct.fuzzing.workload import Operation, Workload


def test_callables_that_raise_hang_or_decline():
    assert "ZeroDivisionError" in fuzz(lambda workload: 1 // 0).failure.stderr
    assert "hung" in fuzz(lambda workload: time.sleep(9), timeout=0.05).failure.reason
    result = fuzz(lambda workload: None, examples=5)
    assert not result and (result.failure, result.declined) == (None, 5)


@pytest.mark.parametrize("ending", ["exit 3", "wait"])
def test_no_child_is_left_behind(ending, here):
    workload = Workload((Operation("wait", (1,)),), ())
    rerun(["sh", "-c", f"sleep 600 & echo $! > pid; {ending}"], workload, timeout=0.5)
    status = f"/proc/{(here / 'pid').read_text().strip()}/status"
    for _ in range(100):
        if not os.path.exists(status) or "zombie" in open(status).read():  # noqa: SIM115
            return
        time.sleep(0.05)
    pytest.fail("the child still runs")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_recorder_serves_each_launch_call(language, compile_c, here):
    recorder = compile_c("-c", "-Wall", "-Werror", "-x", language, EXAMPLES / "recorder.c")
    calls = [
        "rtFftsPlusTaskLaunchWithFlag(info, NULL, 0)",
        "rtGeneralCtrl(&(uintptr_t){(uintptr_t)info}, 1, 3)",
    ]
    for call in calls:
        source = (
            (EXAMPLES / "dispatcher.c")
            .read_text()
            .replace("rtFftsPlusTaskLaunch(info, NULL)", call)
        )
        declared = f"int {call.partition('(')[0]}();\n"
        program = compile_c("-std=c11", "-w", write("d.c", declared + source), recorder)
        assert fuzz([program], operations=["wait"], examples=8, max_operations=9)


ASKED = workload_of("wait 0")
UBSAN = "a.c:3:9: runtime error: shift exponent 40: runtime is short"
ASAN = "AddressSanitizer: heap-buffer-overflow 0x6020 a.c:31 in add"


@pytest.mark.parametrize(
    ("script", "fault", "declined"),
    [
        ("exit 0", None, False),
        ("exit 3", None, True),
        ("exit 1", ("exit-status", *["the producer exited with status 1"] * 2), False),
        ("kill -9 $$", ("crash", *["the producer crashed with signal 9 (Killed)"] * 2), False),
        (f"echo '{UBSAN}' >&2; exit 3", ("sanitizer", UBSAN, "a.c:3:9"), False),
        (f"echo 'SUMMARY: {ASAN}' >&2; exit 1", ("sanitizer", ASAN, ASAN.replace("0x6020", "")), False),
        ("exec cat /dev/zero", ("flood", "the producer flooded its output with over 16 MiB", ""), False),
    ],
)  # fmt: skip
def test_how_a_command_ends(script, fault, declined):
    outcome = producers.run(["sh", "-c", script], ASKED, timeout=20)
    assert (outcome.fault, outcome.declined) == (fault, declined)


def test_a_command_gets_the_lines_and_its_last_words_are_kept():
    script = r"cat; head -c 5000 /dev/zero >&2; printf '\377end' >&2"
    outcome = producers.run(["sh", "-c", script], ASKED, timeout=20)
    assert outcome.tasks[0].stored_bytes == b"wait 0\n"
    assert outcome.stderr == "\0" * 4092 + "\ufffdend"


def test_what_a_recorded_command_prints_is_ignored(capfd, producer):
    script = 'echo "$FFTS_CAPTURE" >&2; head -c 17000000 /dev/zero'
    outcome = producers.run(["sh", "-c", script], ASKED, timeout=20, record=True)
    assert (outcome.tasks, outcome.fault, capfd.readouterr().out) == ([], None, "")
    assert outcome.stderr.endswith("/capture\n")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("true", "a command is a list of words, as it runs without a shell"),
        ([], "a command is a list of words, as it runs without a shell"),
        (["./absent", "x"], "./absent: cannot be run: No such file or directory"),
    ],
)
def test_what_cannot_be_run(command, message):
    with pytest.raises(InputError) as caught:
        producers.run(command, ASKED, timeout=1)
    assert str(caught.value) == message


def test_what_a_function_gives():
    def outcome(function):
        return producers.run(function, ASKED, timeout=20)

    built = chain(1)
    [whole], [bare] = (
        outcome(lambda _: built).tasks,
        outcome(lambda _: Task(built.to_bytes())).tasks,
    )
    assert (whole.sqe, bare.sqe) == (built.sqe, None)
    assert producers.joined_output(whole) == built.to_bytes() + encode([built.sqe])
    assert outcome(lambda _: bytes(producers.MAX_OUTPUT)).fault is None
    flood = outcome(lambda _: bytes(producers.MAX_OUTPUT + 1))
    assert flood.fault == ("flood", "the producer returned over 16 MiB", "")


def test_a_long_list_gets_more_time():
    def reason(count):
        long = Workload(ASKED.operations * count, ())
        return producers.run(lambda _: time.sleep(9), long, timeout=0.01).fault

    text = "the producer hung: no result within the timeout of {} s"
    assert reason(8191) == ("hang", text.format(0.01), "")
    assert reason(16384) == ("hang", text.format(0.03), "")
