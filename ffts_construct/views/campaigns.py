"""The result of fuzzing as text."""

from collections.abc import Iterator
from itertools import groupby

from ffts_construct.fuzzing.campaign import Counterexample, FuzzResult
from ffts_construct.task.words import plural

_MOST_LINES = 8


def failure_lines(failure: Counterexample) -> Iterator[str]:
    operations, edges = failure.workload.operations, failure.workload.edges
    yield f"FAILED: {failure}"
    yield f"  workload of {plural(len(operations), 'operation')} and {plural(len(edges), 'edge')}:"
    lines = [*map(str, operations), *(f"edge {a} {b}" for a, b in edges)]
    shown = lines if len(lines) <= _MOST_LINES else [*lines[:2], "...", *lines[-2:]]
    yield from (f"    {line}" for line in shown)
    if stderr := failure.stderr.strip().splitlines():
        yield "  its standard error ends:"
        yield from (f"    {line[:200]}" for line in stderr[-_MOST_LINES:])


def summary_lines(result: FuzzResult) -> Iterator[str]:
    seed = "" if result.seed is None else f", seed {result.seed}"
    verdict = "passed: " if result else ""
    yield f"{verdict}{plural(result.runs, 'workload')}, {result.declined} declined{seed}"
    for title, wanted in ("boundaries reached", True), ("boundaries not reached", False):
        boundaries = [each for each, reached in result.boundaries.items() if reached == wanted]
        if boundaries and (wanted or not result.failure):
            yield f"{title}:"
            for topic, group in groupby(boundaries, lambda each: each[0]):
                yield f"  {topic}: {', '.join(_near_power(value) for _, value in group)}"


def _near_power(value: int | str) -> str:
    if isinstance(value, str) or value < 1 << 17:
        return str(value)
    bits = (value + 1).bit_length() - 1
    return f"2^{bits}{value - (1 << bits):+}".removesuffix("+0")
