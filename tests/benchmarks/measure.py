"""Timing for the benchmarks. Rivals take turns, so that a busy moment slows them all."""

import gc
import statistics
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

FFTS = [str(Path(sys.executable).with_name("ffts"))]


def race(rounds=5, **rivals):
    """The median seconds of each function. Freeing its result is not counted."""
    times = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, function in rivals.items():
            gc.collect()
            start = time.perf_counter()
            result = function()
            times[name].append(time.perf_counter() - start)
            del result
    return {name: statistics.median(each) for name, each in times.items()}


def command(*words):
    """Its output goes to a pipe: grep stops at the first match when it writes to /dev/null."""

    def run():
        with subprocess.Popen(
            list(map(str, words)), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as child:
            while child.stdout.read(1 << 20):
                pass
        assert child.returncode == 0, words

    return run


def peak_megabytes(*words):
    """Of the command's largest process. A small parent asks, since a child inherits its peak."""
    script = (
        "import resource, subprocess as s, sys;"
        "s.run(sys.argv[1:], stdout=s.DEVNULL, stderr=s.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
    )
    return int(subprocess.check_output([sys.executable, "-c", script, *map(str, words)]))


def show(what, value, unit="x", detail=""):
    print(f"{what:<58} {value:8.{2 if unit == 'x' else 0}f} {unit:<3} {detail}", flush=True)


def ratio(what, numerator, denominator):
    show(what, numerator / denominator, detail=f"{numerator:.3f} s / {denominator:.3f} s")
