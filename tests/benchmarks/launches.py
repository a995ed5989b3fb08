"""Recording launches and checking them. Give the path of another checkout to race its `check`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import FFTS, command, race, ratio, show
from support import DATA, ROOT

from ffts_construct.recording.preload import recording

COUNT = 100_000
SMALL_TASKS = """
import sys, time
sys.path.insert(0, sys.argv[1])
from ffts_construct import Builder, check
def lanes(n):
    builder, handles = Builder(), []
    for i in range(24):
        ends = (0x12C080000000 + (n + i << 17), 0x12C1C0000000 + (i << 17))
        handles.append(builder.copy(*ends, 1 << 17, after=handles[i - 4 : i - 3] if i > 3 else ()))
    return builder.build().to_bytes()
buffers = [lanes(n) for n in range(1500)]
start = time.perf_counter()
assert not any(check(buffer, ready=4).findings for buffer in buffers)
print(len(buffers) / (time.perf_counter() - start))
"""


def tasks_a_second(checkout):
    return float(subprocess.check_output([sys.executable, "-c", SMALL_TASKS, checkout]))


with tempfile.TemporaryDirectory() as scratch:
    mock, program, capture = DATA / "mock", Path(scratch, "program"), Path(scratch, "capture")
    runtime = Path(scratch, "libruntime.so")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", runtime, mock / "runtime.c"], check=True)
    subprocess.run(
        [
            "cc",
            "-O2",
            "-o",
            program,
            mock / "program.c",
            "-Wl,--no-as-needed",
            runtime,
            "-lpthread",
        ],
        check=True,
    )
    words = [program, "many", str(COUNT)]

    def recorded():
        with recording() as (_, environment):
            subprocess.run(words, env=environment, check=True)

    times = race(plain=command(*words), recorded=recorded)
    cost = (times["recorded"] - times["plain"]) / COUNT * 1e6
    show("recording a launch of 24 contexts", cost, "us")
    command(*FFTS, "run", "--capture", capture, "--", *words)()
    seconds = race(3, check=command(*FFTS, "check", capture))["check"]
    show("checking 100,000 launches of ten graphs", seconds * 1000, "ms")

rates = {str(each): [] for each in (ROOT, *sys.argv[1:2])}
for _ in range(5):
    for checkout, own in rates.items():
        own.append(tasks_a_second(checkout))
ours, *theirs = (sorted(own)[2] for own in rates.values())
show("distinct tasks of 24 copies checked a second", ours, "")
for rate in theirs:
    ratio("speed over the other checkout's", 1000 / rate, 1000 / ours)
