"""What measured times say about a task's graph."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from ffts_construct.graph.structure import Graph
from ffts_construct.task.model import TaskLike, as_task
from ffts_construct.task.timing import Run, Timing


class Contradiction(NamedTuple):
    """`target` follows `source`, yet started `overlap` microseconds before it ended."""

    source: int
    target: int
    overlap: Decimal


@dataclass
class Schedule:
    timings: Run
    critical_path: list[int]
    """The path whose measured durations add up to most. It may pass unmeasured contexts."""
    critical_duration: Decimal
    contradictions: list[Contradiction]
    strangers: list[int]
    """Measured ids that the task does not have: a sign that the profile is of another task."""


def schedule(task: TaskLike, run: Run) -> Schedule:
    """Lay one measured run over a task."""
    graph = Graph(as_task(task))
    timings = {id: timing for id, timing in run.items() if graph.total is None or id < graph.total}
    longest: dict[int, tuple[Decimal, int | None]] = {}  # to each context's start, and by way of
    latest: dict[int, tuple[Decimal, int]] = {}  # the last measured end before each, and whose
    totals: dict[int, Decimal] = {}
    contradictions = []
    for id in graph.order:
        timing, before = timings.get(id), latest.get(id)
        totals[id] = longest.get(id, (Decimal(0), None))[0] + ((timing and timing.duration) or 0)
        if timing and timing.start is not None and before:
            overlap, source = before[0] - timing.start, before[1]
            if overlap > _rounding(timings[source], timing):
                contradictions.append(Contradiction(source, id, overlap))
        if timing and timing.end is not None:
            before = (timing.end, id)
        for target in graph.forward.get(id, ()):
            if target in totals:
                continue
            if target not in longest or totals[id] > longest[target][0]:
                longest[target] = (totals[id], id)
            if before and not (target in graph.types and graph.is_merge(target)):
                latest[target] = max(latest.get(target, before), before)
    path: list[int] = []
    duration = max(totals.values(), default=Decimal(0))
    step = max(totals, key=lambda id: totals[id]) if duration else None
    while step is not None:
        path.append(step)
        step = longest.get(step, (0, None))[1]
    return Schedule(
        timings, path[::-1], duration, contradictions, sorted(run.keys() - timings.keys())
    )


def _rounding(*timings: Timing) -> Decimal:
    """The overlap that the profiler's rounding of start times can make up."""
    starts = [timing.start for timing in timings if timing.start is not None]
    return max(Decimal(1).scaleb(int(start.as_tuple().exponent)) for start in starts)
