"""Results as `print` and a notebook show them."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import islice
from typing import Any

from ffts_construct.graph.check import Verdict
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import plural
from ffts_construct.triage.explain import Diagnosis
from ffts_construct.triage.ranks.results import JobVerdict
from ffts_construct.views import contexts, launches
from ffts_construct.views.explanations import diagnosis_lines
from ffts_construct.views.graphs import finding_line
from ffts_construct.views.plain import printable
from ffts_construct.views.ranks import verdict_lines

MAX_ROWS = 100


def _task_lines(task: Task) -> Iterator[str]:
    yield from contexts.heading(task)
    yield from contexts.summary(task, islice(task.items(), MAX_ROWS))
    yield from _rest(len(task), "context")


def _finding_lines(verdict: Verdict) -> Iterator[str]:
    yield from map(finding_line, verdict.findings[:MAX_ROWS])
    yield from _rest(len(verdict.findings), "finding")
    yield launches.counts(len(verdict.errors), len(verdict.warnings), hidden=0)
    yield from (f"note: {note}" for note in verdict.notes)


def _rest(count: int, noun: str) -> list[str]:
    return [f"and {plural(count - MAX_ROWS, f'more {noun}')}"] if count > MAX_ROWS else []


def _with_warnings(lines: Callable[[Any], Iterable[str]]) -> Callable[[Any], Iterable[str]]:
    """A command prints these on standard error. Here they would go unseen."""
    return lambda result: [*lines(result), *(f"warning: {each}" for each in result.warnings)]


_LINES: dict[type, Callable[[Any], Iterable[str]]] = {
    Task: _with_warnings(_task_lines),
    Verdict: _finding_lines,
    Diagnosis: _with_warnings(diagnosis_lines),
    JobVerdict: _with_warnings(verdict_lines),
}


def text(result: object) -> str:
    [lines] = [view for kind, view in _LINES.items() if isinstance(result, kind)]
    return "\n".join(map(printable, lines(result)))


def html(result: object) -> str:
    """A task is a table, and the others are their text."""
    if not isinstance(result, Task):
        return f"<pre>{escape(text(result))}</pre>"
    rows = [_row("th", contexts.COLUMNS)]
    for id, context in islice(result.items(), MAX_ROWS):
        rows.append(_row("td", contexts.summary_row(result, id, context)))
    above = _pre(contexts.heading(result))
    below = _pre([*_rest(len(result), "context"), *(f"warning: {w}" for w in result.warnings)])
    return f"{above}<table>{''.join(rows)}</table>{below}"


def _row(tag: str, cells: Iterable[object]) -> str:
    inner = (f'<{tag} style="text-align: left">{escape(str(cell))}</{tag}>' for cell in cells)
    return f"<tr>{''.join(inner)}</tr>"


def _pre(lines: Iterable[str]) -> str:
    joined = "\n".join(map(printable, lines))
    return f"<pre>{escape(joined)}</pre>" if joined else ""
