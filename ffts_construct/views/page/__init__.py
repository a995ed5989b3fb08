"""One HTML file with the explanation, the findings and the graph of each task."""

import base64
import hashlib
import html
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

import msgspec

from ffts_construct.graph.check import Verdict
from ffts_construct.graph.outline import Outline
from ffts_construct.graph.schedule import Schedule
from ffts_construct.layout.table import CONTEXT_LAYOUTS
from ffts_construct.task.describe import describe
from ffts_construct.task.words import phrases, plural
from ffts_construct.views.contexts import heading, title
from ffts_construct.views.dot import render
from ffts_construct.views.graphs import microseconds, schedule_lines
from ffts_construct.views.plain import printable

_MOST_FINDINGS = 200
_MOST_LINKS = 12


class Section(NamedTuple):
    """What the page shows of one task."""

    outline: Outline
    verdict: Verdict
    schedule: Schedule | None = None


def page(explanation: Sequence[str], sections: Sequence[Section], notes: Sequence[str] = ()) -> str:
    template, style, script = (
        files(__name__).joinpath(name).read_text("utf-8")
        for name in ("page.html", "page.css", "page.js")
    )
    data = {"layouts": _layouts(), "tasks": [_data(each) for each in sections]}
    return Template(template).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        explanation=_text(explanation or ["The input reports no failure."]),
        notes=_list([_text([note]) for note in notes], "notes"),
        explorer="" if sections else "hidden",
        options="".join(
            f"<option>{_text([title(each.outline.task)])}</option>" for each in sections
        ),
        tasks="".join(map(_section, sections)),
        # Nothing in JSON needs a "<", so nothing in it can end its element.
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )


def _text(lines: Sequence[str]) -> str:
    return html.escape("\n".join(map(printable, lines)))


def _list(items: Sequence[str], name: str) -> str:
    return (
        f'<ul class="{name}">{"".join(f"<li>{item}</li>" for item in items)}</ul>' if items else ""
    )


def _section(section: Section) -> str:
    outline, verdict, schedule = section
    task = outline.task
    findings = [each for each in verdict.findings if each.severity != "info"]
    items = [
        f'<b class="{each.severity}">{each.severity}</b> <code>{each.rule}</code> '
        f"{_text([each.message])} "
        + " ".join(
            f'<button data-context="{id}">context {id}</button>'
            for id in each.contexts[:_MOST_LINKS]
        )
        for each in findings[:_MOST_FINDINGS]
    ]
    notes = [*verdict.notes, *task.warnings]
    if len(findings) > _MOST_FINDINGS:
        notes.append(f"ffts check lists {plural(len(findings) - _MOST_FINDINGS, 'more finding')}")
    if outline.shown < len(task.ids):
        notes.append(
            f"the graph shows {outline.shown} of {len(task.ids)} contexts; search finds them all"
        )
    lines = [*heading(task), *(schedule_lines(task, schedule, "one run") if schedule else ())]
    svg = render(outline, "svg", schedule).decode()
    return (
        f'<section class="task" hidden><pre>{_text(lines)}</pre>'
        f"{_list(items or ['No errors and no warnings.'], 'findings')}"
        f"{_list([_text([note]) for note in notes], 'notes')}"
        '<div class="graph" tabindex="0" role="group" '
        'aria-label="Graph. Arrow keys pan; plus and minus zoom.">'
        f"{svg[svg.index('<svg') :]}</div></section>"
    )


def _layouts() -> dict[str, list[Any]]:
    return {
        name: [
            {
                "name": field.name,
                "spans": [[part.offset, part.bits] for part in _parts(field)],
                "count": field.count,
                "values": field.values,
                "meaning": field.meaning,
            }
            for field in layout.whole_fields
        ]
        for name, layout in CONTEXT_LAYOUTS.items()
    }


def _parts(field: Any) -> list[Any]:
    return [field.low, field.high] if hasattr(field, "high") else [field]


def _data(section: Section) -> dict[str, Any]:
    task, timings = section.outline.task, section.schedule.timings if section.schedule else {}
    contexts = task.contexts
    extras = {id: printable(name) for id, name in task.names.items()} | {
        id: f"{printable(t.name)}: duration {microseconds(t.duration)}, wait {microseconds(t.wait)}"
        for id, t in timings.items()
    }
    return {
        "ids": list(contexts),
        "bytes": task.to_bytes() if task.is_whole else task._data,
        "missing": {id: hole.words for id, hole in task._holes.items()},
        "layouts": [context.layout.name for context in contexts.values()],
        "texts": [
            phrases(f"{context.type_name or '?'}: {describe(context)}", extras.get(id))
            for id, context in contexts.items()
        ],
        "folded": {ids[0]: ids for ids in section.outline.boxes.values() if len(ids) > 1},
        "first": next(iter(section.outline.marks), next(iter(contexts), 0)),
    }
