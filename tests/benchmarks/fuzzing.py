"""Fuzzing with the default bounds, on each fault of the example producers and ten seeds."""

import subprocess
import tempfile
import time

from measure import show
from planted import FAULTS, OPTIONS
from support import EXAMPLES

from ffts_construct import fuzz

SEEDS = range(10)

with tempfile.TemporaryDirectory() as scratch:
    for name in OPTIONS:
        subprocess.run(["cc", "-O1", "-o", f"{scratch}/{name}", EXAMPLES / f"{name}.c"], check=True)
    for (name, fault), (kind, _) in (FAULTS | {(name, ""): (None, "") for name in OPTIONS}).items():
        right, slowest = 0, 0.0
        for seed in SEEDS:
            start = time.perf_counter()
            result = fuzz([f"{scratch}/{name}", *fault.split()], seed=seed, **OPTIONS[name])
            right += result.failure.kind == kind if result.failure else result.ok and not fault
            slowest = max(slowest, time.perf_counter() - start)
        verdict = f"{right} of {len(SEEDS)} seeds {'found it' if fault else 'passed'}"
        show(f"{name}, {fault or 'sound'}: slowest run", slowest, "s", verdict)
