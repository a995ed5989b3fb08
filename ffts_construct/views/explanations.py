"""A diagnosis as a screen of text, and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from ffts_construct.task.phrasing import plural
from ffts_construct.triage.explain import Diagnosis, Explanation
from ffts_construct.views import failures as facts
from ffts_construct.views.coverage import coverage_lines
from ffts_construct.views.failures import Incident
from ffts_construct.views.jsonl import context_fields
from ffts_construct.views.plain import labelled, paragraph, places, table
from ffts_construct.views.ranks import findings_lines

_MOST = 8  # of anything that is listed, unless all is asked for
_MOST_IN_FULL = 3
_MOST_ALIKE = 4
_MOST_SLOTS = 24
_MOST_TILING_BYTES = 64
_INDENT = " " * 15


def diagnosis_lines(diagnosis: Diagnosis, *, everything: bool = False) -> Iterator[str]:
    explanations, job = diagnosis.explanations, diagnosis.job
    if job and job.findings:
        yield from findings_lines(job, everything)
        yield from labelled(
            ("Next", each.next_step) for each in job.findings[:1] if each.cause != "failed-first"
        )
        yield ""
    yield from explanation_lines(
        explanations, everything=everything, has_verdict=bool(job and job.findings)
    )
    if explanations and diagnosis.coverage.error_count:
        yield ""
    yield from coverage_lines(diagnosis.coverage, bool(explanations), everything)
    if not explanations and diagnosis.task_count:
        yield f"ffts decode shows its {plural(diagnosis.task_count, 'task')}."


def explanation_lines(
    explanations: Sequence[Explanation], *, everything: bool = False, has_verdict: bool = False
) -> Iterator[str]:
    """The first task of each of the first groups in full, and the others in a line each."""
    groups = facts.incidents(explanations)
    count, processes = sum(map(len, groups)), {each.failure.process for each in explanations}
    if count > 1:
        where = f", in {len(processes)} processes" if len(processes) > 1 else ""
        yield f"{count} failed tasks of {plural(len(groups), 'kind')}{where}."
        yield ""
    in_full = groups if everything else groups[:_MOST_IN_FULL]
    for number, (first, *others) in enumerate(in_full):
        for position, incident in enumerate([first, *others] if everything else [first]):
            if number or position:
                yield ""
            yield from _incident(incident, everything, has_verdict)
        if others and not everything:
            yield f"  {plural(len(others), 'more task')} failed alike (--all shows each):"
            for other in others[:_MOST_ALIKE]:
                yield from paragraph(facts.brief(other), indent=4, hang=2)
            if len(others) > _MOST_ALIKE:
                yield f"    and {len(others) - _MOST_ALIKE} more"
    yield from _other_groups(groups[len(in_full) :])


def _other_groups(groups: list[list[Incident]]) -> Iterator[str]:
    if not groups:
        return
    yield ""
    yield f"{plural(len(groups), 'more kind')} (--all shows each):"
    for first, *others in groups[:_MOST]:
        alike = f" (and {len(others)} alike)" if others else ""
        text = f"{first[0].cause.signature}: {facts.brief(first)}{alike}"
        yield from paragraph(text, indent=2, hang=2)
    if len(groups) > _MOST:
        yield f"  and {len(groups) - _MOST} more"


def _incident(incident: Incident, everything: bool, has_verdict: bool) -> Iterator[str]:
    first = incident[0]
    shown = incident if everything else incident[:_MOST]
    yield from paragraph(facts.heading(first), hang=2)
    yield from labelled([*facts.answer(shown), *facts.whereabouts(incident)])
    if first.failure.kind == "hang":
        yield from labelled(row for each in shown for row in facts.details(each))
    else:
        for each in shown:
            yield from labelled(facts.details(each))
            yield from _argument_lines(each, everything)
    if len(shown) < len(incident):
        yield f"  and {len(incident) - len(shown)} more contexts (--all)"
    rows = [*facts.against_launch(first, None if everything else _MOST), *facts.codes(incident)]
    evidence = (where for each in shown for where in each.failure.evidence)
    rows += [("Evidence", each) for each in places(evidence)]
    if tasks := first.failure.tasks:
        options = " ".join(f"--task {number}" for number in tasks[:_MOST])
        rows.append(("Evidence", f"ffts decode shows its contexts with {options}"))
    steps = facts.next_steps(incident, has_verdict)
    yield from labelled([*rows, *(("Next", step) for step in steps)])


def _argument_lines(each: Explanation, everything: bool) -> Iterator[str]:
    block, rows = each.arguments, facts.argument_rows(each)
    if rows:
        words = f"of {plural(block.word_count, 'argument word')}:" if block and block.slots else ""
        yield from labelled([("Slots", words) if words else ("Tensors", "as the log has them:")])
        yield from table(rows if everything else rows[:_MOST_SLOTS], _INDENT)
        if not everything and len(rows) > _MOST_SLOTS:
            yield f"{_INDENT}and {len(rows) - _MOST_SLOTS} more (--all)"
    if block and (tiling := block.tiling):
        yield from labelled([("Tiling", facts.tiling_summary(each) or "")])
        if tiling.fields:
            yield from table(
                [(name, f"= {value}") for name, value in tiling.fields.items()], _INDENT
            )
        elif data := tiling.data[: None if everything else _MOST_TILING_BYTES]:
            cut = " ... (--all)" if len(data) < len(tiling.data) else ""
            hint = "" if tiling.variant else "; --kernel names the fields"
            yield from labelled([("", f"as 32-bit words: {facts.tiling_words(data)}{cut}{hint}")])
    if block:
        yield from labelled(("Note", note) for note in block.notes)


def explanation_object(each: Explanation) -> dict[str, Any]:
    """The failure's facts and what was worked out from them, flat."""
    flat = msgspec.structs.asdict(each.failure) | msgspec.structs.asdict(each)
    for name in ("failure", "tiling_data", "quotes", "process", "context_does"):
        del flat[name]
    for name in ("start_pc", "arguments_address"):
        pair = flat[name]
        flat |= {
            name: pair.value,
            f"{name}_in_context": pair.in_context,
            f"{name}_agrees": pair.agrees,
        }
    if each.context is not None:
        flat["context"] = {"does": each.context_does} | context_fields(each.context)
    cause = msgspec.structs.asdict(each.cause)
    named = {"cause": cause.pop("name"), "cause_text": cause.pop("text")}
    return flat | named | {"cause_details": cause.pop("details")} | cause
