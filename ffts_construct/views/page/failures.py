"""What the page says of each failed task."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ffts_construct.errors import place
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import phrases
from ffts_construct.triage.explain import Diagnosis, Explanation
from ffts_construct.views import failures as facts
from ffts_construct.views.failures import Incident
from ffts_construct.views.page.evidence import Paths, Quotes, quotes

MAX_FAILURES = 6000

Table = list[tuple[str, list[str]]]
"""Labels, each with its lines."""


class Arguments(NamedTuple):
    context: int | None
    columns: list[str]
    rows: list[list[str]]
    tiling: str | None
    tiling_fields: list[tuple[str, object]]
    tiling_words: str
    notes: list[str]


class FailurePanel(NamedTuple):
    key: int
    group: int
    heading: str
    who: str
    causes: list[str]
    instruction: list[str]
    facts: Table
    arguments: list[Arguments]
    next_steps: list[str]
    evidence: list[Quotes]
    summary: list[str]
    failures: list[Failure]
    contexts: list[tuple[int, int]]
    """The tasks on the page that hold its contexts, each with a context that failed."""
    tasks: list[int]
    has_words: bool


def failure_panels(
    diagnosis: Diagnosis, tasks: Sequence[Task], paths: Paths
) -> tuple[list[FailurePanel], int]:
    """The panels, and how many failures there was no room for."""
    incidents = [each for group in facts.incidents(diagnosis.explanations) for each in group]
    has_verdict = bool(diagnosis.job and diagnosis.job.findings)
    holders: dict[int, list[tuple[int, Task]]] = {}
    for key, task in enumerate(tasks):
        holders.setdefault(task.number, []).append((key, task))
    panels = [
        _panel(key, incident, holders, has_verdict, paths)
        for key, incident in enumerate(_those_that_fit(incidents))
    ]
    return panels, len(incidents) - len(panels)


def _those_that_fit(incidents: list[Incident]) -> list[Incident]:
    """Each process's first of a kind goes before any second one."""
    seen: Counter[object] = Counter()
    turns = []
    for index, (first, *_) in enumerate(incidents):
        kind = (first.failure.process, first.group)
        seen[kind] += 1
        turns.append((seen[kind], index))
    return [incidents[index] for index in sorted(i for _, i in sorted(turns)[:MAX_FAILURES])]


def _panel(
    key: int,
    incident: Incident,
    holders: dict[int, list[tuple[int, Task]]],
    has_verdict: bool,
    paths: Paths,
) -> FailurePanel:
    first, failures = incident[0], [each.failure for each in incident]
    answer = [*facts.answer(incident)]
    where = [*facts.whereabouts(incident)]
    details = [row for each in incident for row in facts.details(each)]
    rest = [*facts.against_launch(first, None), *facts.codes(incident)]
    evidence = quotes(
        (where for failure in failures for where in failure.evidence),
        {where: text for failure in failures for where, text in failure.quotes.items()},
        paths,
    )
    own = [each for number in first.failure.tasks for each in holders.get(number, [])]
    own.sort(key=lambda each: each[1].origin.side != "device")
    contexts = [(index, task.failing_context(f)) for index, task in own[:1] for f in failures]
    summary = [f"{label}: {text}" for label, text in (*answer, *where, rest[-1])]
    summary += [f"Log: {file}:{lines[0][0]}" for file, lines in evidence[:1]]
    return FailurePanel(
        key=key,
        group=first.group,
        heading=facts.heading(first),
        who=paths.within(_who(first.failure)),
        causes=[text for label, text in answer if label not in ("At", "Suspect")],
        instruction=[text for label, text in answer if label == "At"],
        facts=_table(
            [*(row for row in answer if row[0] == "Suspect"), *where, *details, *rest], paths
        ),
        arguments=[found for each in incident if (found := _arguments(each))],
        next_steps=facts.next_steps(incident, has_verdict),
        evidence=evidence,
        summary=[facts.heading(first), *map(paths.within, summary)],
        failures=failures,
        contexts=[(index, id) for index, id in contexts if id is not None],
        tasks=[index for index, _ in own],
        has_words=bool(first.failure.tasks),
    )


def _who(failure: Failure) -> str:
    """Pids repeat, so without a rank the file tells failures apart."""
    has_rank = failure.world_rank is not None
    return phrases(facts.who(failure), "" if has_rank else place(failure.source, failure.line))


def _table(rows: Iterable[tuple[str, str]], paths: Paths) -> Table:
    table: dict[str, list[str]] = {}
    for label, text in rows:
        table.setdefault(label, []).append(paths.within(text))
    return list(table.items())


def _arguments(each: Explanation) -> Arguments | None:
    rows, block = facts.argument_rows(each), each.arguments
    tiling = block.tiling if block else None
    if not rows and not tiling:
        return None
    used = [index for index in range(len(facts.ARGUMENT_COLUMNS)) if any(r[index] for r in rows)]
    return Arguments(
        context=each.failure.context_id,
        columns=[facts.ARGUMENT_COLUMNS[index] for index in used],
        rows=[[row[index] for index in used] for row in rows],
        tiling=facts.tiling_summary(each),
        tiling_fields=list((tiling.fields or {}).items()) if tiling else [],
        tiling_words=facts.tiling_words(tiling.data) if tiling else "",
        notes=block.notes if block else [],
    )
