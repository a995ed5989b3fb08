"""`ffts fuzz` with its default settings, on each fault of the example producer and ten seeds."""

import subprocess
import tempfile
import time

from measure import FFTS, show
from support import EXAMPLES
from test_fuzzing import PLANTED

SEEDS = range(10)

with tempfile.TemporaryDirectory() as scratch:
    subprocess.run(
        ["cc", "-O1", "-o", "producer", EXAMPLES / "producer.c"], cwd=scratch, check=True
    )
    for fault, expected in {**PLANTED, "": "passed"}.items():
        right, slowest = 0, 0.0
        for seed in SEEDS:
            start = time.perf_counter()
            words = [*FFTS, "fuzz", "--seed", str(seed), "--", "./producer", *fault.split()]
            right += (
                expected
                in subprocess.run(words, cwd=scratch, capture_output=True, text=True).stdout
            )
            slowest = max(slowest, time.perf_counter() - start)
        verdict = f"{right} of {len(SEEDS)} seeds {'shrunk to the boundary' if fault else 'passed'}"
        show(f"{fault or 'sound'}: slowest run", slowest, "s", verdict)
