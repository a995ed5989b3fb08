"""A task's findings and graph, and the data from which the script shows a context."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from ffts_construct.codec.partial import PartialContext
from ffts_construct.graph.accesses import accesses
from ffts_construct.graph.check import Verdict
from ffts_construct.graph.edges import edges
from ffts_construct.graph.outline import Outline
from ffts_construct.graph.rules.base import Finding
from ffts_construct.graph.schedule import Schedule
from ffts_construct.layout.table import Field, Layout, View
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import phrases, plural
from ffts_construct.views import contexts
from ffts_construct.views.dot import render
from ffts_construct.views.graphs import microseconds, schedule_lines
from ffts_construct.views.page.evidence import Paths
from ffts_construct.views.plain import printable

MAX_FINDINGS = 1000


class CheckedTask(NamedTuple):
    task: Task
    verdict: Verdict
    outline: Outline
    schedule: Schedule | None = None


class FieldData(msgspec.Struct):
    name: str
    spans: list[tuple[int, int]]
    """The offset and width in bits of each part, the least significant first."""
    count: int
    values: dict[int, str]
    meaning: str
    names: list[str]
    """What a finding may call it, or a part of it."""


class Range(msgspec.Struct, array_like=True):
    """An access. Its start is text, since JavaScript's numbers have 53 bits."""

    context: int
    kind: str
    start: str
    length: int
    repeats: tuple[tuple[int, int], ...]


class TaskData(msgspec.Struct):
    """`layouts` and `texts` run parallel to `ids`, and `bytes` has 128 for each."""

    ids: list[int]
    total: int | None
    bytes: bytes
    missing: dict[int, int]
    layouts: list[str]
    texts: list[str]
    boxes: dict[int, list[int]]
    edges: list[tuple[int, int, str]]
    ranges: list[Range]
    findings: list[tuple[list[str], list[int], list[int]]]
    """For each finding: its fields, its other bytes and its first context."""


class TaskPanel(NamedTuple):
    key: int
    name: str
    extent: str
    place: str
    facts: list[str]
    status: str
    """`failed`, `error`, `warning` or `sound`."""
    status_text: str
    conclusion: str
    findings: list[Finding]
    errors: list[Finding]
    notes: list[str]
    times: list[str]
    svg: Markup
    first: int
    """The context that it opens on."""
    data: TaskData


def task_panel(key: int, checked: CheckedTask, paths: Paths) -> TaskPanel:
    task, verdict, outline, schedule = checked
    findings = [each for each in verdict.findings if each.severity != "info"]
    without_options = (note.partition("; --")[0] for note in verdict.notes)  # no use to a reader
    notes = [*without_options, *task.warnings]
    if len(findings) > MAX_FINDINGS:
        notes.append(f"the page leaves out {plural(len(findings) - MAX_FINDINGS, 'more finding')}")
    if outline.shown < len(task.ids):
        notes.append(f"the graph shows {outline.shown} of {len(task.ids)} contexts; Find has all")
    svg = render(outline, "svg", schedule).decode()
    status, status_text = _status(task, verdict)
    return TaskPanel(
        key=key,
        name=f"Task {task.number}",
        extent=contexts.extent(task),
        place=paths.within(contexts.whence(task)),
        facts=list(contexts.launch_facts(task)),
        status=status,
        status_text=status_text,
        conclusion=_conclusion(task, verdict),
        findings=findings[:MAX_FINDINGS],
        errors=verdict.errors,
        notes=[paths.within(note) for note in notes],
        times=list(schedule_lines(task, schedule, "one run")) if schedule else [],
        svg=Markup(svg[svg.index("<svg") :]),
        first=next(iter(outline.marks), next(iter(task.ids), 0)),
        data=_data(checked, findings[:MAX_FINDINGS]),
    )


def _status(task: Task, verdict: Verdict) -> tuple[str, str]:
    if task.failures:
        return "failed", "hung" if task.failures[0].kind == "hang" else "failed"
    if verdict.errors:
        return "error", plural(len(verdict.errors), "error")
    if verdict.warnings:
        return "warning", plural(len(verdict.warnings), "warning")
    return "sound", "no finding"


def _conclusion(task: Task, verdict: Verdict) -> str:
    """What the checks say, and what they looked at."""
    if verdict.errors or verdict.warnings:
        counts = plural(len(verdict.errors), "error"), plural(len(verdict.warnings), "warning")
        return f"The checks found {' and '.join(counts)}, in {contexts.extent(task)}."
    if task.is_whole:
        text = f"The descriptor is sound: no rule is broken in its {contexts.extent(task)}."
    else:
        text = (
            f"The known part is sound: no rule is broken in {contexts.extent(task)}. "
            f"The rest could not be checked ({'; '.join(task.missing())})."
        )
    if any(failure.kind == "hang" for failure in task.failures):
        text += " A sound task still hangs if what it waits for never comes."
    elif task.failures:
        text += " The checks cannot see what a kernel does, or whether an address is valid."
    return text


def _data(checked: CheckedTask, findings: list[Finding]) -> TaskData:
    task = checked.task
    labels = dict(task.names)
    for id, timing in checked.schedule.timings.items() if checked.schedule else ():
        duration, wait = microseconds(timing.duration), microseconds(timing.wait)
        labels[id] = f"{timing.name}: duration {duration}, wait {wait}"
    return TaskData(
        ids=list(task.contexts),
        total=task.total,
        bytes=task.to_bytes() if task.is_whole else task.stored_bytes,
        missing={id: c.missing for id, c in task.contexts.items() if isinstance(c, PartialContext)},
        layouts=[context.layout.name for context in task.contexts.values()],
        texts=[
            printable(phrases(f"{each.type_name or '?'}: {task.describe(each)}", labels.get(id)))
            for id, each in task.contexts.items()
        ],
        boxes=checked.outline.boxes,
        edges=[(edge.source, edge.target, edge.kind) for edge in edges(task)],
        ranges=[
            Range(id, each.kind, hex(each.start), each.length, each.repeats)
            for id, own in accesses(task).items()
            for each in own
        ],
        findings=[(each.fields, each.other_bytes, each.contexts[:1]) for each in findings],
    )


def layouts(checked: Iterable[CheckedTask]) -> dict[str, list[FieldData]]:
    used = {c.layout.name: c.layout for each in checked for c in each.task.contexts.values()}
    return {
        name: [_field(layout, field) for field in layout.whole_fields]
        for name, layout in used.items()
    }


def _field(layout: Layout, field: Field) -> FieldData:
    parts = [field.low, field.high] if isinstance(field, View) and field.high else [field]
    names = [
        other.name
        for other in (*layout.fields.values(), *layout.views.values())
        if any(part.offset <= other.offset < part.end for part in parts)
    ]
    spans = [(part.offset, part.bits) for part in parts]
    return FieldData(field.name, spans, field.count, field.values, field.meaning, names)
