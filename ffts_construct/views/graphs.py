"""Findings, replays and differences as text."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from ffts_construct.graph.diff import Difference
from ffts_construct.graph.replay import Firing, Replay
from ffts_construct.graph.rules.base import Finding
from ffts_construct.graph.schedule import Schedule
from ffts_construct.layout.enums import TYPE_NAMES
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import contexts, plural, size, spans
from ffts_construct.views.plain import table

MODEL = "This is a model of the scheduler, derived from the producers' source without the hardware."
_MOST_REASONS = 20


def finding_line(finding: Finding) -> str:
    return f"{finding.severity} [{finding.rule}] {finding.message}"


def replay_lines(result: Replay, held: Iterable[int]) -> Iterator[str]:
    for number, wave in enumerate(result.waves):
        yield f"  wave {number}: {', '.join(map(_firing, wave))}"
    if result.limit_reached:
        yield "  stopped: the step limit was reached (see --branch and --max-steps)"
    if held := sorted(held):
        blocked = f"{plural(len(result.blocked), 'context')}: {spans(result.blocked)}"
        yield f"  holding {spans(held)} blocks {blocked if result.blocked else 'nothing'}"
    if not result.never_ran:
        yield "  every context ran"
        return
    yield f"  never ran: {contexts(list(result.never_ran))}"
    reasons = list(result.never_ran.items())
    yield from table(reasons[:_MOST_REASONS], "    ")
    if len(reasons) > _MOST_REASONS:
        yield f"    and {len(reasons) - _MOST_REASONS} more; --format jsonl has them all"


def replay_object(
    result: Replay, totals: dict[str, int], runs: dict[int, Schedule]
) -> dict[str, Any]:
    return {
        "waves": [[firing._asdict() for firing in wave] for wave in result.waves],
        "never_ran": [{"id": id, "reason": why} for id, why in result.never_ran.items()],
        "blocked": result.blocked,
        "limit_reached": result.limit_reached,
        "traffic": totals or None,
        "runs": [
            {
                "run": number,
                "timings": [{"id": id, **timing._asdict()} for id, timing in each.timings.items()],
                "critical_path": each.critical_path,
                "critical_duration": each.critical_duration,
                "contradictions": [
                    contradiction._asdict() for contradiction in each.contradictions
                ],
            }
            for number, each in runs.items()
        ],
    }


def _firing(firing: Firing) -> str:
    values = {"thread": firing.thread, "branch": firing.branch}
    notes = [f"{name} {value}" for name, value in values.items() if value is not None]
    return f"{firing.id} ({', '.join(notes)})" if notes else str(firing.id)


def traffic_lines(totals: dict[str, int]) -> Iterator[str]:
    yield "  traffic:"
    rows = []
    for name, amount in totals.items():
        is_round = name.startswith("bytes") and size(amount).endswith("iB")
        rows.append((name.replace("_", " "), amount, f"({size(amount)})" if is_round else ""))
    yield from table(rows, "    ")


def microseconds(value: Decimal | None) -> str:
    return "not measured" if value is None else f"{value:f} us"


def schedule_lines(task: Task, schedule: Schedule, label: str) -> Iterator[str]:
    yield f"  measured, {label}:"
    rows = [("id", "operator", "start", "duration", "wait")]
    for id, timing in sorted(schedule.timings.items()):
        rows.append((str(id), timing.name, *map(microseconds, timing[1:])))  # type: ignore[arg-type]
    yield from table(rows, "    ")
    if unmeasured := [id for id in task.ids if id not in schedule.timings]:
        yield f"    not measured: {contexts(unmeasured)}"
    if path := schedule.critical_path:
        steps = " -> ".join(map(str, path)) if len(path) <= 20 else spans(path)
        total = microseconds(schedule.critical_duration)
        yield f"    critical path: {steps}; its measured durations add up to {total}"
    for source, target, overlap in schedule.contradictions:
        early = microseconds(overlap)
        yield f"    contradiction: {target} follows {source}, yet started {early} before it ended"
    if schedule.strangers:
        yield f"    the task has no {contexts(schedule.strangers)}: is the profile of another task?"


def difference_line(difference: Difference) -> str:
    subject = "launch" if difference.context is None else f"context {difference.context}"
    a, b = (_side(difference.field, value) for value in (difference.a, difference.b))
    return f"{subject} {difference.field}: {a} -> {b}".replace(" context:", ":")


def _side(field: str, value: int | str | None) -> str:
    if not isinstance(value, int):
        return value or "absent"
    if field == "context_type":
        return TYPE_NAMES.get(value, f"{value:#06x}")
    is_hex = (value > 0xFFFF and "length" not in field) or field.endswith("header")
    return hex(value) if is_hex else f"{value:d}"
