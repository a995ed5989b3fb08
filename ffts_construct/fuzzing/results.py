"""What fuzzing gives."""

from collections import Counter
from dataclasses import dataclass, field

from ffts_construct.fuzzing import streams
from ffts_construct.fuzzing.operations import Boundary
from ffts_construct.fuzzing.workload import Workload
from ffts_construct.task.phrasing import plural


@dataclass
class Counterexample:
    workload: Workload
    reason: str
    output: bytes
    """The failing task's buffer, and its SQE if it has one."""
    stderr: str
    kind: str = "unknown"
    """The name of a rule of `check`, or such as `crash` or `lost-order`."""
    launch: int = 0
    """Which of the workload's launches is wrong, from 0."""
    detail: str = ""
    """What distinguishes it from other failures of its kind."""
    is_recorded: bool = False
    """Whether the task came from the launch call."""

    def __str__(self) -> str:
        """What is special about the workload, then what went wrong."""
        task = self.workload.launches[self.launch]
        mark = _mark(task)
        if self.launch:
            mark = f"{'relaunch' if task.is_relaunch else 'launch'} {self.launch + 1}, {mark}"
        return f"{mark}: {self.reason}"


def _mark(task: Workload) -> str:
    widest, noun = max((task.most_successors, "successor"), (task.most_predecessors, "predecessor"))
    if len(task.operations) == 1:
        return str(task.operations[0])
    if widest <= 8 and streams.has_relay(task.steps):
        return "a relay"
    return plural(widest, noun) if widest > 1 else plural(len(task.operations), "operation")


@dataclass(repr=False)
class FuzzResult:
    """True if the producer passed, so that a test can say `assert fuzz(producer)`."""

    seed: int | None
    runs: int = 0
    declined: int = 0
    boundaries: dict[Boundary, bool] = field(default_factory=dict)
    """Each boundary within the limits, and whether the producer built a workload on it."""
    failure: Counterexample | None = None
    """The first of `failures`."""
    failures: list[Counterexample] = field(default_factory=list)
    warnings: Counter[str] = field(default_factory=Counter)
    """For each rule of `check` that warned, on how many workloads."""
    is_hollow: bool = False
    """Whether a search accepted no workload of two operations, and so tested next to nothing."""
    hints: list[str] = field(default_factory=list)
    """If most workloads were declined, what they have in common and which option would fit."""

    @property
    def ok(self) -> bool:
        return self.failure is None and self.runs > self.declined and not self.is_hollow

    @property
    def why_no_pass(self) -> str:
        """The reason why a result with no failure is not `ok`."""
        if self.runs == self.declined:
            return "the producer declined every workload, so nothing was tested"
        return "the producer accepted no workload of two operations, so next to nothing was tested"

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        verdict = self.failure or ("passed" if self else f"no pass: {self.why_no_pass}")
        runs = f"{plural(self.runs, 'workload')}, {self.declined} declined"
        return f"<{verdict} (seed {self.seed}, {runs})>"
