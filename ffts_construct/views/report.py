"""Pictures and the report page, each in one call."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from ffts_construct.errors import InputError, quoted
from ffts_construct.graph.check import check
from ffts_construct.graph.outline import outline, what_matters
from ffts_construct.graph.schedule import schedule
from ffts_construct.sources.files import StrPath
from ffts_construct.task.model import TaskLike, as_task
from ffts_construct.task.timing import Run
from ffts_construct.triage.explain import Diagnosis, Explanation
from ffts_construct.views.dot import render, to_dot
from ffts_construct.views.page import page
from ffts_construct.views.page.evidence import Paths
from ffts_construct.views.page.tasks import CheckedTask


def draw(
    task: TaskLike,
    format: Literal["dot", "svg", "png"] = "dot",
    *,
    ready: int | None = None,
    fold: bool | None = None,
    around: Collection[int] = (),
    radius: int = 3,
    timings: Run | None = None,
) -> bytes:
    """A picture of a task, or of what lies within `radius` edges of the contexts `around`."""
    if format not in ("dot", "svg", "png"):
        raise InputError(f"format is {quoted(format)}, not dot, svg or png")
    task = as_task(task)
    findings = check(task, ready=ready).findings
    shown = outline(
        task, findings, ready=ready, fold=fold, around=around, radius=radius, keep=timings or ()
    )
    measured = schedule(task, timings) if timings else None
    return to_dot(shown, measured).encode() if format == "dot" else render(shown, format, measured)


def report(
    tasks: Iterable[TaskLike],
    explanations: Diagnosis | Sequence[Explanation] = (),
    *,
    ready: int | None = None,
    timings: Run | None = None,
    notes: Sequence[str] = (),
    inputs: Iterable[StrPath] = (),
) -> str:
    """One HTML page that needs no network. A large graph is cut to what matters.

    Give all that `explain` returned to have the verdict on the ranks too. Paths are shown
    relative to `inputs`.
    """
    if not isinstance(explanations, Diagnosis):
        explanations = Diagnosis(list(explanations))
    checked = []
    for task in map(as_task, tasks):
        verdict = check(task, ready=ready)
        shown = what_matters(outline(task, verdict.findings, ready=ready, keep=timings or ()))
        measured = schedule(task, timings) if timings else None
        checked.append(CheckedTask(task, verdict, shown, measured))
    return page(explanations, checked, notes, Paths(inputs))
