"""Hostile inputs under a cap on memory and on processor time, and output that fails midway."""

import gzip
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import pytest
from printing import log, r5, split
from support import BUFFERS, EXAMPLES, FFTS, LOGS, buffer, ffts, ffts_process, task_of, write

MIB = 1 << 20
COPY = "SDMA source_address_base=1 data_length=9 destination_address_base="


def capped(*arguments, memory=200, file_size=-1):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (memory * MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # only runaway growth takes this long
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size,) * 2)

    result = ffts_process(*arguments, preexec_fn=cap)
    assert result.status in (0, 1, 2) and "out of memory" not in result.err
    return result


def bomb(unit, mebibytes):
    return gzip.compress(unit * (MIB // len(unit))) * mebibytes


def test_an_oversize_buffer_is_refused_unread(here):
    os.truncate(write("big.bin", b""), 256 * MIB + 128)
    assert "limit of 256 MiB" in capped("decode", "big.bin", memory=80).err


@pytest.mark.parametrize(
    ("make", "message", "memory"),
    [
        (lambda: "00000000" + " 00" * 16 + "\n*\nfffffff0\n", "limit of 256 MiB", 80),
        (lambda: bomb(b"\0", 2000), "limit of 256 MiB", 400),
        (lambda: gzip.compress(b'{"type": "') + bomb(b"x", 2000), "line is over the limit", 200),
        (lambda: '{"type": "SDMA", "id": 99999999999}', "outside 0..2097151", 80),
        (lambda: '{"type": ' + "[" * 100000, "one JSON object", 80),
        (lambda: "ffts 1\n" + "nonsense\n" * 100000, "too many errors", 80),
        (lambda: "ffts 1\nSDMA aten=" + "9" * 100000, "not an integer", 80),
    ],
)
def test_refusals(make, message, memory, here):
    result = capped("decode", write("input", make()), memory=memory)
    assert result.status == 2 and message in result.err and len(result.err) < 20000


def test_files_beside_the_input_have_limits(here):
    write("big", bomb(b" ", 500))
    assert "limit of 256 KiB" in capped("explain", LOGS["mix-crash"], "--kernel", "big").err
    assert "limit of 16384 KiB" in capped("explain", LOGS["mix-crash"], "--kernel-json", "big").err
    assert "limit of 16384 KiB" in capped("fuzz", "--replay", "big", "--", "true").err
    timings = ["--timings", "big", "--stream", 1, "--task-id", 1]
    assert "line is over the limit" in capped("replay", BUFFERS["diamond"], *timings).err


@pytest.mark.parametrize(
    "make",
    [
        lambda: bomb(b"x", 400),
        lambda: gzip.compress(b"FftsPlusTask-The 1 context: [idx:[" * 50000),
        lambda: gzip.compress(b"(1,a):2026-01-01-00:00:00 " * 400000),
        lambda: gzip.compress(b"index:0x01\n" + b"00 " * 3000000),
    ],
    ids=["one line", "markers", "prefixes", "rows"],
)
def test_a_huge_line_streams(make, here):
    last = b"\n" + LOGS["ge-debug"].read_bytes()
    path = write(
        "a.log.gz", gzip.compress(LOGS["mix-launch"].read_bytes()) + make() + gzip.compress(last)
    )
    assert (
        len(capped("decode", path, "--task-id", 5, "--format", "jsonl", memory=100).objects) == 10
    )


def test_no_count_in_a_log_decides_an_allocation(here):
    text = LOGS["timeout-9.0"].read_text().replace("total_ctx_num=23", "total_ctx_num=4000000000")
    text += (
        LOGS["mix-crash"].read_text().replace("(12*8)", "(4000000000*8)").replace("id=5", "id=6")
    )
    write(
        "a.log",
        text
        + log(["totalContextNum=4000000000, readyContextNum=4000000000, x"])
        + LOGS["ge-debug"].read_text(),
    )
    for command in (["decode"], ["check"], ["replay"], ["explain"], ["graph", "--task", 0]):
        assert capped(*command, "a.log", memory=100).out


def test_memory_does_not_grow_with_the_tasks_skipped(here):
    launch = gzip.compress(LOGS["mix-launch"].read_bytes() * 1000)
    write(
        "a.log.gz", launch * 100 + gzip.compress(log(r5(split(buffer("diamond")), 4, 5)).encode())
    )
    assert (
        len(capped("decode", "a.log.gz", "--stream", 4, "--format", "jsonl", memory=70).objects)
        == 5
    )


@pytest.mark.parametrize("format", ["text", "jsonl"])
def test_a_full_task_streams(format, here):
    write("big.bin", buffer("mix-crash") * 65535)
    assert capped("decode", "big.bin", "--format", format, memory=70).out.count("\n") >= 65535


def test_huge_thread_and_run_counts(here):
    region = "num_inner=65535 num_outter=65535 length_inner=1 stride_inner=2 stride_outter=3"
    text = (
        "LABEL -> s, w; s: AT_START thread_dim=65535 thread_window_size=1 -> d;"
        f"d: WRITEBACK_DATA atm=1 thread_dim=65535 address_offset=5 {region} -> e;"
        "e: AT_END succ_at_start_slot=s,s succ_out_label_slot=o;"
        f"o: LABEL pred_cnt_init=1; w: {COPY}99"
    )
    write("a.bin", task_of(text).to_bytes())
    assert "skipped race" in capped("check", "a.bin").err
    assert "step limit" in capped("replay", "a.bin", "--traffic", "--max-steps", 9000).out


def test_a_full_disk_leaves_the_old_file(here):
    write("out", "old")
    for command in (["decode", "-v"], ["encode"], ["graph"]):
        result = capped(*command, BUFFERS["hccl-mesh"], "-o", "out", file_size=1000)
        assert result.status == 2 and "out: File too large" in result.err
    assert os.listdir() == ["out"] and (here / "out").read_text() == "old"
    full = subprocess.run(
        f"{' '.join(FFTS)} decode {BUFFERS['diamond']} >/dev/full", shell=True, capture_output=True
    )
    assert (full.returncode, full.stderr) == (2, b"error: No space left on device\n")


@pytest.mark.parametrize(
    "command",
    [
        "explain kept -o kept",
        "decode kept -o link",
        "diff task.bin kept -o ./kept",
        "check task.bin --sqe kept -o kept",
        "replay task.bin --timings kept -o kept",
        "explain task.bin --kernel kept -o kept",
        "encode kept --sqe-output kept",
        "encode task.bin -o new --sqe-output new",
    ],
)
def test_no_output_replaces_another_file_of_the_command(command, here):
    data = BUFFERS["diamond"].read_bytes()
    write("kept", data), write("task.bin", data), os.symlink("kept", "link")
    result = ffts(*command.split())
    assert result.status == 2 and "reads or writes it already" in result.err
    assert (here / "kept").read_bytes() == data and not (here / "new").exists()


def test_a_device_may_take_two_outputs():
    arguments = "-o", os.devnull, "--sqe-output", os.devnull
    assert ffts("encode", BUFFERS["diamond"], *arguments).status == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(stop, here):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*FFTS, "decode", "-", "-o", "out"],
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
        **pipes,
    ) as process:
        while not os.listdir():
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(stop)
        assert (process.wait(), process.stderr.read()) == (128 + stop, b"")
    assert os.listdir() == []


def test_a_closed_pipe_is_quiet(here):
    write("big.bin", buffer("diamond") * 2000)
    done = subprocess.run(
        f"{' '.join(FFTS)} decode big.bin | head -1", shell=True, capture_output=True
    )
    assert done.stdout.startswith(b"task 0") and done.stderr == b""


def test_decode_imports_nothing_optional_or_slow():
    command = [
        sys.executable,
        "-X",
        "importtime",
        *FFTS[1:],
        "decode",
        EXAMPLES / "logs" / "hang.log",
    ]
    report = subprocess.run(command, capture_output=True, text=True).stderr
    imported = {line.split("|")[-1].strip().split(".")[0] for line in report.splitlines()}
    assert "construct" in imported
    assert not imported & {"numpy", "hypothesis", "pygraphviz", "dissect", "distributed", "rich"}


def test_colour_and_progress_appear_on_a_terminal(here):
    ours, theirs = pty.openpty()
    script = "from ffts_construct.cli import main, output; output._PROGRESS_AFTER = 0; main()"
    write("a.log", LOGS["hccl-diagnose"].read_text() + "filler\n" * 100000)
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(
        [sys.executable, "-c", script, "explain", "a.log"], stdout=theirs, stderr=theirs, env=env
    )
    os.close(theirs)
    shown = b""
    while b"Next" not in shown:
        shown += os.read(ours, 1 << 16)
    assert b"Scanning" in shown and b"\x1b[1mA task hung" in shown
