"""Runs a producer on workloads, and shrinks those that fail."""

import random
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice

from ffts_construct.errors import InputError
from ffts_construct.fuzzing import declines, defaults, streams
from ffts_construct.fuzzing.boundaries import boundaries_in, planned
from ffts_construct.fuzzing.judge import Judge, Wrong
from ffts_construct.fuzzing.operations import DEFAULT_OPERATIONS, MAX_LENGTH
from ffts_construct.fuzzing.producers import Producer, joined_output, run
from ffts_construct.fuzzing.recipes import Limits
from ffts_construct.fuzzing.results import Counterexample, FuzzResult
from ffts_construct.fuzzing.sampling import sample
from ffts_construct.fuzzing.shrink import shrink
from ffts_construct.fuzzing.strategies import drawn_workloads
from ffts_construct.fuzzing.workload import Shape, Workload, in_one_process
from ffts_construct.graph.check import refuse_unknown_rules
from ffts_construct.task.phrasing import plural

_BATCH = 128
_WIDE = 20  # a failure that needs more successors or predecessors than this is about their number


def fuzz(
    producer: Producer,
    *,
    seed: int | None = None,
    examples: int = defaults.EXAMPLES,
    seconds: float = defaults.SECONDS,
    timeout: float = defaults.TIMEOUT,
    operations: Sequence[str] = DEFAULT_OPERATIONS,
    max_operations: int | None = None,
    max_length: int = MAX_LENGTH,
    progress: Callable[[int, int], object] | None = None,
    shape: Shape = "graph",
    max_streams: int = defaults.MAX_STREAMS,
    launches: int = 1,
    record: bool = False,
    strict: bool = False,
    ignore: Collection[str] = (),
    keep_going: bool = False,
) -> FuzzResult:
    """Try a producer on every boundary, then on drawn workloads, until `examples` or `seconds` end.

    A producer is a command's words, or a function from a `Workload` to bytes or a `Task`; it
    returns None to decline. With `launches`, a command needs `record`, and a function returns a
    list with one for each of `workload.launches`. `timeout` is for one run. The other options are
    those of `ffts fuzz`.
    """
    limits = Limits(tuple(operations), max_operations, max_length, shape, max_streams, launches)
    if launches > 1 and not (record or callable(producer)):
        raise InputError("--launches needs --record: standard output holds only one task")
    bench = _Bench(producer, timeout, record, Judge(strict, ignore))
    seed = random.randrange(1 << 32) if seed is None else seed
    cases = list(planned(limits))
    within_limits = set().union(*(boundaries_in(workload) for workload, _ in cases))
    result = FuzzResult(seed, boundaries=dict.fromkeys(sorted(within_limits), False))
    search = _Search(bench, result, deadline=time.monotonic() + seconds)
    for workload, is_next_up in islice(_workloads(cases, limits, seed), examples):
        search.visit(workload, is_next_up)
        if progress:
            progress(result.runs, examples)
        if (result.failures and not keep_going) or time.monotonic() > search.deadline:
            break
    sizes = [each["operations"] for each in search.accepted]
    result.is_hollow = limits.most_operations > 1 and max(sizes, default=0) < 2
    if search.declined and (result.is_hollow or 2 * result.declined > result.runs):
        result.hints = list(declines.hints(search.accepted, search.declined))
    return result


def rerun(
    producer: Producer,
    workload: Workload,
    *,
    timeout: float = defaults.TIMEOUT,
    record: bool = False,
    strict: bool = False,
    ignore: Collection[str] = (),
) -> FuzzResult:
    """Try a producer on one workload, such as a saved one. Several launches are always recorded."""
    trial = _Bench(producer, timeout, record or bool(workload.later), Judge(strict, ignore))(
        workload
    )
    result = FuzzResult(None, runs=1, declined=int(trial.declined), failure=trial.failure)
    result.failures = [trial.failure] if trial.failure else []
    result.warnings.update(trial.warnings)
    return result


def _workloads(
    cases: list[tuple[Workload, bool]], limits: Limits, seed: int
) -> Iterator[tuple[Workload, bool]]:
    yield from cases
    for batch in count():
        drawn = sample(drawn_workloads(limits), _BATCH, seed + (batch << 64))
        yield from ((workload, False) for workload in drawn)


@dataclass
class _Trial:
    declined: bool = False
    failure: Counterexample | None = None
    warnings: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class _Bench:
    """Runs the producer on a workload, and judges each of its tasks by itself."""

    producer: Producer
    timeout: float
    record: bool
    judge: Judge

    def __post_init__(self) -> None:
        refuse_unknown_rules(self.judge.ignore)

    def __call__(self, workload: Workload) -> _Trial:
        outcome = run(self.producer, workload, self.timeout, self.record)
        trial = _Trial(outcome.declined)
        if outcome.declined:
            return trial
        asked, made = workload.launches, outcome.tasks
        wrong, launch = outcome.fault, min(len(made), len(asked) - 1)
        if not wrong and len(made) != len(asked):
            launched = "more" if len(made) > len(asked) else len(made)
            text = f"it was asked for {plural(len(asked), 'task')}, and launched {launched}"
            wrong = Wrong("launch-count", text)
        for number in range(0 if wrong else len(asked)):
            (wrong, warnings), launch = self.judge(asked[number], made[number]), number
            trial.warnings.update(warnings)
            if wrong:
                break
        if wrong:
            trial.failure = Counterexample(
                workload,
                wrong.reason,
                joined_output(made[launch]) if launch < len(made) else b"",
                outcome.stderr,
                wrong.kind,
                launch,
                wrong.detail,
                self.record,
            )
        return trial


@dataclass
class _Known:
    """The failures so far, by what went wrong and by what sets them off."""

    signatures: set[object] = field(default_factory=set)
    successors: float = float("inf")
    predecessors: float = float("inf")
    relay: bool = False

    def has(self, failure: Counterexample) -> bool:
        return _signature(failure) in self.signatures

    def would_fail(self, workload: Workload) -> bool:
        """Past a known limit a producer goes wrong in many ways, which are all that one failure."""
        return any(
            task.most_successors >= self.successors
            or task.most_predecessors >= self.predecessors
            or (self.relay and streams.has_relay(task.steps))
            for task in workload.launches
        )

    def add(self, found: Counterexample, shrunk: Counterexample) -> None:
        self.signatures |= {_signature(found), _signature(shrunk)}
        task = shrunk.workload
        if task.later:
            return
        if task.most_successors > max(_WIDE, task.most_predecessors - 1):
            self.successors = task.most_successors
        elif task.most_predecessors > _WIDE:
            self.predecessors = task.most_predecessors
        elif streams.has_relay(task.steps):
            self.relay = True


def _signature(failure: Counterexample) -> object:
    return failure.kind, failure.detail, failure.launch > 0


@dataclass
class _Search:
    bench: _Bench
    result: FuzzResult
    deadline: float
    known: _Known = field(default_factory=_Known)
    accepted: list[declines.Traits] = field(default_factory=list)
    declined: list[declines.Traits] = field(default_factory=list)
    last_passed: bool = False

    def visit(self, workload: Workload, is_next_up: bool) -> None:
        is_minimal, self.last_passed = is_next_up and self.last_passed, False
        if self.result.failures and self.known.would_fail(workload):
            return
        trial, result = self.bench(workload), self.result
        result.runs += 1
        result.declined += trial.declined
        result.warnings.update(trial.warnings)
        (self.declined if trial.declined else self.accepted).append(declines.traits_of(workload))
        if not trial.declined:
            reached = boundaries_in(workload) & result.boundaries.keys()
            result.boundaries |= dict.fromkeys(reached, True)
            self.last_passed = trial.failure is None
        if trial.failure and not self.known.has(found := self._without_state(trial.failure)):
            started = time.monotonic()
            shrunk = found if is_minimal else self._shrunk(found)
            self.deadline += time.monotonic() - started
            self.known.add(found, shrunk)
            result.failures.append(shrunk)
            result.failure = result.failures[0]

    def _without_state(self, failure: Counterexample) -> Counterexample:
        """The failure of its task alone, if that needs no launch before it."""
        if not failure.workload.later:
            return failure
        alone = in_one_process([failure.workload.launches[failure.launch]])
        return self.bench(alone).failure or failure

    def _shrunk(self, first: Counterexample) -> Counterexample:
        """Leaving out an operation may create a relay, which could fail for another reason."""
        deadline = time.monotonic() + defaults.SHRINK_SECONDS
        had_relay = _has_relay(first.workload)
        tried: dict[Workload, Counterexample | None] = {first.workload: first}

        def fails(workload: Workload) -> bool:
            is_another = self.known.would_fail(workload) or (_has_relay(workload) and not had_relay)
            if workload not in tried and not is_another and time.monotonic() < deadline:
                found = self.bench(workload).failure
                tried[workload] = None if found and self.known.has(found) else found
            return tried.get(workload) is not None

        return tried.get(shrink(first.workload, fails)) or first


def _has_relay(workload: Workload) -> bool:
    return any(streams.has_relay(task.steps) for task in workload.launches)
