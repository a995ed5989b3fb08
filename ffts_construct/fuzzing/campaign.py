"""Runs a producer on workloads until one fails, and shrinks that one."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice

from ffts_construct.fuzzing import defaults
from ffts_construct.fuzzing.judge import judge, split_output
from ffts_construct.fuzzing.producers import Outcome, Producer, run
from ffts_construct.fuzzing.recipes import Limits, boundaries_in, boundary_recipes, workload_of
from ffts_construct.fuzzing.sampling import sample
from ffts_construct.fuzzing.shrink import shrink
from ffts_construct.fuzzing.strategies import recipes
from ffts_construct.fuzzing.workload import DEFAULT_OPERATIONS, MAX_LENGTH, Workload
from ffts_construct.task.words import plural

_BATCH = 128


@dataclass
class Counterexample:
    workload: Workload
    reason: str
    output: bytes
    stderr: str

    def __str__(self) -> str:
        """What marks the workload out, then what went wrong."""
        workload = self.workload
        widest, noun = max(
            (workload.most_successors, "successor"), (workload.most_predecessors, "predecessor")
        )
        mark = plural(widest, noun) if widest > 1 else plural(len(workload.operations), "operation")
        mark = str(workload.operations[0]) if len(workload.operations) == 1 else mark
        return f"{mark}: {self.reason}"


@dataclass(repr=False)
class FuzzResult:
    """True if the producer passed, so that a test can say `assert fuzz(producer)`."""

    seed: int | None
    runs: int = 0
    declined: int = 0
    boundaries: dict[tuple[str, int | str], bool] = field(default_factory=dict)
    """Each boundary within the limits, and whether the producer built a workload on it."""
    failure: Counterexample | None = None

    def __bool__(self) -> bool:
        return self.failure is None and self.runs > self.declined

    def __repr__(self) -> str:
        verdict = self.failure or ("passed" if self else "no pass: every workload was declined")
        runs = f"{plural(self.runs, 'workload')}, {self.declined} declined"
        return f"<{verdict} (seed {self.seed}, {runs})>"


def fuzz(
    producer: Producer,
    *,
    seed: int | None = None,
    examples: int = defaults.EXAMPLES,
    seconds: float = defaults.SECONDS,
    timeout: float = defaults.TIMEOUT,
    operations: Sequence[str] = DEFAULT_OPERATIONS,
    max_operations: int = Limits.max_operations,
    max_length: int = MAX_LENGTH,
    progress: Callable[[int, int], object] | None = None,
) -> FuzzResult:
    """Try a producer on every boundary, then on drawn workloads, until `examples` or `seconds` end.

    A producer is a command's words, or a function from a `Workload` to bytes or a `Task`; it
    returns None to decline. `timeout` is for one run.
    """
    limits = Limits(tuple(operations), max_operations, max_length)
    seed = random.randrange(1 << 32) if seed is None else seed
    planned = list(
        dict.fromkeys(workload_of(recipe, limits) for recipe in boundary_recipes(limits))
    )
    within_limits = set().union(*map(boundaries_in, planned))
    result = FuzzResult(seed, boundaries=dict.fromkeys(sorted(within_limits), False))
    deadline = time.monotonic() + seconds
    for workload in islice(_workloads(planned, limits, seed), examples):
        if failure := _try(producer, workload, timeout, result):
            result.failure = _shrunk(producer, failure, timeout)
            break
        if progress:
            progress(result.runs, examples)
        if time.monotonic() > deadline:
            break
    return result


def rerun(
    producer: Producer, workload: Workload, *, timeout: float = defaults.TIMEOUT
) -> FuzzResult:
    """Try a producer on one workload, such as a saved one."""
    result = FuzzResult(seed=None)
    result.failure = _try(producer, workload, timeout, result)
    return result


def _workloads(planned: list[Workload], limits: Limits, seed: int) -> Iterator[Workload]:
    yield from planned
    for batch in count():
        drawn = sample(recipes(limits), _BATCH, seed + (batch << 64))
        yield from (workload_of(recipe, limits) for recipe in drawn)


def _try(
    producer: Producer, workload: Workload, timeout: float, result: FuzzResult
) -> Counterexample | None:
    outcome = run(producer, workload, timeout)
    result.runs += 1
    result.declined += outcome.declined
    if not outcome.declined:
        result.boundaries |= dict.fromkeys(boundaries_in(workload) & result.boundaries.keys(), True)
    return _counterexample(workload, outcome)


def _counterexample(workload: Workload, outcome: Outcome) -> Counterexample | None:
    if outcome.declined:
        return None
    reason = outcome.fault or judge(workload, split_output(outcome.output))
    return Counterexample(workload, reason, outcome.output, outcome.stderr) if reason else None


def _shrunk(producer: Producer, first: Counterexample, timeout: float) -> Counterexample:
    deadline = time.monotonic() + defaults.SHRINK_SECONDS
    tried: dict[Workload, bool] = {first.workload: True}
    best = first

    def fails(workload: Workload) -> bool:
        nonlocal best
        if workload not in tried and time.monotonic() < deadline:
            found = _counterexample(workload, run(producer, workload, timeout))
            tried[workload], best = bool(found), found or best
        return tried.get(workload, False)

    smallest = shrink(first.workload, fails)
    if smallest == best.workload:
        return best
    return _counterexample(smallest, run(producer, smallest, timeout)) or best
