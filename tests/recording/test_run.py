import json
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support import DATA, FFTS, ffts, ffts_process, write

from ffts_construct import read, run

MOCK = DATA / "mock"


@pytest.fixture(scope="module")
def runtime(compile_c):
    built = compile_c("-shared", "-fPIC", MOCK / "runtime.c")
    return built.rename(built.with_name("libruntime.so"))


@pytest.fixture(scope="module")
def build(compile_c, runtime):
    linking = ["-Wl,--no-as-needed", f"-L{runtime.parent}", f"-Wl,-rpath,{runtime.parent}"]
    return lambda *flags: compile_c(*flags, MOCK / "program.c", *linking, "-lruntime", "-lpthread")


@pytest.fixture(scope="module")
def program(build):
    return build()


def findings(*command):
    result = ffts_process("run", "--format", "jsonl", "-o", "found", "--", *command)
    return result, [json.loads(line) for line in Path("found").read_text().splitlines()]


def assert_each_entry_point(command):
    result = ffts_process("run", "--capture", "c", "--", *command)
    assert (result.status, result.out.split()) == (0, ["107003", "0", "0", "0", "42", "4"])
    assert result.err.endswith(
        "4 launches (2 distinct) of 96 contexts checked: 0 errors, 1 warning\n"
    )
    calls = [task.origin.call for task in read("c")]
    assert [(c.entry_point, c.stream_handle, c.flag, c.result) for c in calls] == [
        ("rtFftsPlusTaskLaunch", 7, 0, 107003),
        ("rtFftsPlusTaskLaunchWithFlag", 0, 16, 0),
        ("rtGeneralCtrl", 5, 0, 0),
        ("rtGeneralCtrl", 5, 2, 0),
    ]


def test_a_linked_runtime(program, here):
    assert_each_entry_point([program, "each"])


def test_a_runtime_that_python_loads_locally(build, here):
    script = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).launch(b'each', 1)"
    assert_each_entry_point([sys.executable, "-c", script, build("-shared", "-fPIC")])


def test_a_program_built_with_a_sanitizer(build, here, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    assert_each_entry_point([build("-fsanitize=address"), "each"])


def test_no_runtime_and_the_users_own_preload(compile_c, runtime, here, monkeypatch):
    alone = compile_c("-fPIC", MOCK / "program.c", "-lpthread")
    assert ffts_process("run", "--", alone, "each").out.split() == ["0"] * 5 + ["-1"]
    monkeypatch.setenv("LD_PRELOAD", str(runtime))
    assert_each_entry_point([alone, "each"])


def test_threads_and_children_lose_nothing(program, here):
    with open("c", "wb") as capture:
        result = run(["sh", "-c", f"{program} together 500"], capture=capture)
    assert result.ok and result.warnings == []
    assert (result.tally.launches, result.tally.distinct) == (4001, 10)
    threads = Counter((task.origin.pid, task.origin.call.thread) for task in read("c"))
    assert sorted(threads.values()) == [1] + [500] * 8


def test_a_program_that_reuses_our_descriptor(program, here):
    result = ffts_process("run", "--", program, "closes")
    assert (result.status, result.out) == (0, "") and result.err.startswith("2 launches")


def test_like_findings_fold(program, here):
    result, [finding] = findings(program, "wrong", 30)
    assert (result.status, finding["rule"], finding["task"]) == (1, "count-above-in-degree", 0)
    assert (finding["contexts"], finding["count"]) == ([5], 30)


def test_a_device_buffer_is_read_back_and_only_warns(program, here):
    result, [finding] = findings(program, "stale")
    assert (result.status, result.out, finding["severity"]) == (0, "0\n", "warning")
    assert finding["message"].endswith("may be stale)")
    result, [finding] = findings(program, "unreadable")
    assert (result.status, finding["rule"]) == (2, "buffer-not-read")


def test_bad_arguments_are_findings(program, here):
    result, found = findings(program, "nulls")
    assert result.data == subprocess.check_output([program, "nulls"]) and result.status == 1
    errors = [
        (f["task"], f["message"].partition(";")[0]) for f in found if f["severity"] == "error"
    ]
    assert errors[:-1] == [
        (0, "the task info is null"),
        (1, "the argument array of rtGeneralCtrl is null"),
        (2, "rtGeneralCtrl has the wrong number of arguments for its type"),
        (3, "fftsPlusSqe is null"),
        (4, "descBuf is null"),
        (5, "fftsPlusSqe points at memory that cannot be read"),
        (6, "descBufLen is 3072, but the memory at descBuf ends before that"),
        (7, "descBufLen is 1099511627776, far more than 65,535 contexts take"),
        (8, "descAddrType is 2, neither host (0) nor device (1)"),
        (9, "total_context_num is 24, but the buffer has 2 contexts"),
    ]


def test_a_crash_inside_the_runtime_loses_no_launch(program, here):
    result = ffts_process("run", "--capture", "c", "--", program, "crash")
    assert result.status == 2 and "was ended by signal 6" in result.err
    assert [(task.total, task.origin.call.result) for task in read("c")] == [(24, 0), (24, None)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_program_and_the_launches_are_checked(stop, program):
    with subprocess.Popen(
        [*FFTS, "run", "--", program, "waits"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(stop)
        messages = process.stderr.read().decode()
    assert process.returncode == 2 and messages.startswith("1 launch (1 distinct) of 24 contexts")
    assert f"was ended by signal {stop:d}" in messages


def test_recording_stops_at_the_limit(program):
    result = run([program, "many", "1000"], limit=1 << 20)
    assert (result.status, result.tally.launches) == (0, 327)
    assert result.warnings == [
        "the capture: 673 launches went unrecorded, as the limit of 1 MiB was reached"
    ]


def test_no_launch_is_no_pass():
    result = ffts_process("run", "--", "cat", stdin=b"through")
    assert (result.status, result.out) == (2, "through")
    assert all(reason in result.err for reason in ("stub", "dlsym", "mix launch"))


def test_what_cannot_run_or_be_written_is_refused_first(program, here):
    assert (
        ffts("run", "--", "./nothing").err
        == "error: ./nothing: cannot be run: No such file or directory\n"
    )
    write("script", "kept")
    for options in (["-o", "script"], ["--capture", "no/such/c"], ["--ignore", "nonsense"]):
        assert ffts_process("run", *options, "--", "rm", "script").status == 2
    assert os.listdir() == ["script"]


def test_no_compiler(here):
    env = os.environ | {"XDG_CACHE_HOME": str(here), "CC": "no-such-cc"}
    result = ffts_process("run", "--", "true", env=env)
    assert result.status == 2 and "needs a C compiler" in result.err


def test_many_ranks_build_the_recorder_at_once(program, here):
    env = os.environ | {"XDG_CACHE_HOME": str(here / "a cache"), "CC": "cc -Wall -Wextra -Werror"}
    ranks = [subprocess.Popen([*FFTS, "run", "--", program, "many"], env=env) for _ in range(4)]
    assert [rank.wait() for rank in ranks] == [0] * 4
    assert len(os.listdir(here / "a cache" / "ffts")) == 1
