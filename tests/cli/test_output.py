import gzip
import os
import signal
import subprocess
import time

import pytest
from printing import failed, log, r5, split
from support import BUFFERS, DATA, FFTS, LOGS, buffer, ffts, ffts_process, task_of, write

CRASH = LOGS["mix-crash"].read_text()
COMMAND = " ".join(FFTS)


def shell(line):
    done = subprocess.run(["bash", "-o", "pipefail", "-c", line], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    "arguments",
    ["logs -o logs/plog-1.log", "logs -o hard-link", "- -o logs/plog-1.log < hard-link"],
)
def test_an_input_is_never_replaced(arguments, here):
    os.link(write("logs/plog-1.log", CRASH), "hard-link")
    done = shell(f"{COMMAND} explain {arguments}")
    assert done.returncode == 2 and "reads or writes it already" in done.stderr
    assert (here / "logs/plog-1.log").read_text() == CRASH


@pytest.mark.parametrize("command", ["explain", "explain --format jsonl", "ranks", "report"])
def test_an_earlier_report_among_the_logs_is_rewritten(command, here):
    write("logs/plog-1.log", CRASH)
    reports = []
    for _ in range(2):
        assert ffts(*command.split(), "logs", "-o", "logs/report").status == 0
        reports.append((here / "logs/report").read_text())
    assert reports[0] == reports[1]


def test_appending_through_dev_stdout(here):
    write("out", "before\n")
    shell(f"{COMMAND} explain {LOGS['mix-crash']} -o /dev/stdout >> out")
    assert (here / "out").read_text() == "before\n" + ffts("explain", LOGS["mix-crash"]).out


def test_a_read_only_target_is_refused(here):
    write("out", "old").chmod(0o444)
    result = ffts("explain", LOGS["mix-crash"], "-o", "out")
    assert result == (2, b"", "error: out: it is read-only, so it is not replaced\n")
    assert (here / "out").read_text() == "old"


def test_json_lines_escape_what_a_terminal_acts_on(here):
    write("a.log", CRASH.replace("MatmulAdd", "A\x7f\x9bB"))
    result = ffts("explain", "a.log", "--format", "jsonl")
    assert result.data.isascii() and b"\x7f" not in result.data
    assert result.objects[0]["kernel_name"].startswith("A\x7f\x9bB")


def test_text_wraps_to_the_width(here):
    write("a.log", CRASH)
    out = ffts_process("explain", "a.log", env=os.environ | {"COLUMNS": "60"}).out
    assert 50 < max(map(len, out.splitlines())) <= 60


def test_thousands_of_failures_fold(here):
    kernel = "12[fftsplus aivector error], pc start=0x1000. fault kernel_name=K{}x_1, blockDim=1."
    write("a.log", log(failed(4, n, 0, kernel.format(n)) for n in range(2000)))
    assert len(ffts("explain", "a.log").out.splitlines()) < 60
    assert ffts("explain", "a.log", "--all").out.count("A kernel failed") == 2000


def test_errors_give_status_1_though_the_reader_has_gone(here):
    write("bad.bin", task_of("SDMA pred_cnt_init=5;" * 3000).to_bytes())
    assert shell(f"{COMMAND} check bad.bin | head -1").returncode == 1


def test_a_named_file_that_went_unread_gives_status_2(here):
    write("torn.gz", gzip.compress(buffer("diamond"))[:12])
    result = ffts("check", BUFFERS["diamond"], "torn.gz")
    assert result.status == 2 and result.out.startswith("1 task checked")
    write("bad.bin", task_of("SDMA -> 7").to_bytes())
    assert ffts("check", "bad.bin", "torn.gz").status == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("explain - <&-", "standard input is closed"),
        ("layout SDMA >&-", "standard output is closed"),
    ],
)
def test_a_closed_stream(line, message):
    done = shell(f"{COMMAND} {line}")
    assert done.returncode == 2 and message in done.stderr


def test_a_full_scratch_directory_is_named(here):
    write("a.log.gz", gzip.compress(LOGS["mix-launch"].read_bytes() * 1000) * 80)
    done = shell(f"ulimit -f 100; TMPDIR=. {COMMAND} decode a.log.gz --task 0")
    assert done.returncode == 2 and "set TMPDIR" in done.stderr


def test_ctrl_c_stops_the_workers(here):
    packed = gzip.compress(log(r5(split(buffer("hccl-mesh")), 4, 5)).encode()) * 2000
    for pid in range(4):
        write(f"plog-{pid}_1.log", packed)
    with subprocess.Popen(
        [*FFTS, "explain", ".", "--jobs", "2"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True).stdout:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
        assert process.stderr.read() == b"error: interrupted; the workers were stopped\n"


def test_a_description_of_billions_of_members_is_refused():
    description = DATA / "failures" / "empty-structs.toml"
    assert "members" in ffts("explain", LOGS["mix-crash"], "--kernel", description).prose
