"""The verdict on a job's ranks, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from ffts_construct.task.phrasing import phrases, plural, spans
from ffts_construct.triage.ranks.results import JobVerdict, Rank, RankFinding, WaitStep
from ffts_construct.views.coverage import amount, coverage_lines
from ffts_construct.views.plain import labelled, paragraph, places

CERTAINTY = {
    "proven": "proven by the logs",
    "suspect": "a suspect, not proven",
    "none": "no culprit",
}

_MOST_STATES = 10
_MOST_FINDINGS = 4
_MOST_STEPS = 12


def step_in_words(step: WaitStep) -> str:
    return f"{step.waiter} waits for {step.awaited} in {step.operator}"


def finding_lines(finding: RankFinding, title: str, everything: bool) -> Iterator[str]:
    yield f"{title}: {finding.cause} ({CERTAINTY[finding.certainty]})"
    yield from paragraph(finding.message, indent=2)
    label = "Cycle" if finding.cause == "deadlock" else "Chain"
    steps = finding.chain if everything else finding.chain[:_MOST_STEPS]
    rows = [(label, step_in_words(step)) for step in steps]
    if len(steps) < len(finding.chain):
        rows.append((label, f"and {len(finding.chain) - len(steps)} more waits (--all)"))
    yield from labelled([*rows, *(("Evidence", each) for each in places(finding.evidence))])


def findings_lines(verdict: JobVerdict, everything: bool) -> Iterator[str]:
    shown = verdict.findings if everything else verdict.findings[:_MOST_FINDINGS]
    for position, finding in enumerate(shown):
        yield from finding_lines(finding, "Also" if position else "Verdict", everything)
    if len(shown) < len(verdict.findings):
        yield f"and {plural(len(verdict.findings) - len(shown), 'more finding')} (--all)"


def verdict_lines(verdict: JobVerdict, *, everything: bool = False) -> Iterator[str]:
    if not verdict.findings:
        yield from paragraph(no_finding(verdict))
        if verdict.coverage.error_count:
            yield from coverage_lines(verdict.coverage, False, everything)
        return
    yield from findings_lines(verdict, everything)
    yield ""
    yield "Ranks"
    yield from _state_lines(verdict, everything)
    yield ""
    notes = [("Read" if note.startswith("Read") else "Note", note) for note in verdict.notes]
    notes = [(label, note.removeprefix("Read ")) for label, note in notes]
    yield from labelled([("Next", verdict.findings[0].next_step), *notes])
    if count := verdict.coverage.error_count:
        text = f"{plural(count, 'other error line')}, which ffts explain shows"
        yield from labelled([("Also", text)])


def no_finding(verdict: JobVerdict) -> str:
    count = len(verdict.ranks)
    text = f"No finding: no rank failed a task or timed out, in {amount(verdict.coverage)}"
    text += f" of {plural(count, 'process', 'processes')}." if count else "."
    if any(rank.failures for rank in verdict.ranks):
        text += " There are errors of other kinds, which ffts explain shows."
    if verdict.missing:
        text += f" The logs of ranks {spans(verdict.missing)} are missing."
    if not count:
        text += " No line names a rank; those are in run/plog/."
    return f"{text} A job that hangs prints nothing until its timeout has passed."


def ranks_of_verdict(verdict: JobVerdict) -> list[Rank]:
    """Those of the job that the verdict is on, by number."""
    job = verdict.findings[0].job if verdict.findings else 0
    own = [rank for rank in verdict.ranks if rank.job == job]
    return sorted(own, key=lambda rank: (rank.number is None, rank.number or 0))


def state_in_words(rank: Rank) -> str:
    return f"{rank.doing} of {rank.communicator}" if rank.communicator else rank.doing


def rank_in_words(rank: Rank) -> str:
    device = None if rank.device is None else f"device {rank.device}"
    pid = None if rank.pid is None or rank.name.startswith("pid") else f"pid {rank.pid}"
    return phrases(rank.name, rank.host, device, pid)


def states(ranks: Sequence[Rank]) -> list[tuple[list[Rank], str]]:
    """The rarest first. Where communicators are many, like waits in different ones are one row."""
    groups: dict[str, list[Rank]] = {}
    for rank in ranks:
        groups.setdefault(state_in_words(rank), []).append(rank)
    if len(groups) > _MOST_STATES:
        by_doing: dict[str, list[Rank]] = {}
        for rank in ranks:
            by_doing.setdefault(rank.doing, []).append(rank)
        groups = {}
        for doing, own in by_doing.items():
            count = len({rank.communicator for rank in own})
            groups[f"{doing} of {count} communicators" if count > 1 else state_in_words(own[0])] = (
                own
            )
    order = sorted(groups.items(), key=lambda item: (item[1][0].state == "waiting", len(item[1])))
    return [(own, text) for text, own in order]


def _state_lines(verdict: JobVerdict, everything: bool) -> Iterator[str]:
    ranks = ranks_of_verdict(verdict)
    if everything:
        rows = [f"{rank_in_words(rank)}: {state_in_words(rank)}" for rank in ranks]
    else:
        groups = states(ranks)
        rows = [f"{names(own)}: {text}" for own, text in groups[:_MOST_STATES]]
        if rest := groups[_MOST_STATES:]:
            count = sum(len(own) for own, _ in rest)
            rows.append(f"and {count} in {len(rest)} other states (--all lists each)")
    if verdict.missing:
        rows.append(f"{spans(verdict.missing)}: no log")
    for row in rows:
        yield from paragraph(row, indent=2, hang=2)


def names(ranks: list[Rank]) -> str:
    numbers = [rank.number for rank in ranks if rank.number is not None]
    others = list(dict.fromkeys(rank.name for rank in ranks if rank.number is None))
    unnamed = len(ranks) - len(numbers) - len(others[:3])
    return phrases(spans(numbers), *others[:3]) + (f" and {unnamed} more" if unnamed else "")


def finding_object(finding: RankFinding) -> dict[str, Any]:
    facts = msgspec.structs.asdict(finding)
    del facts["quotes"]
    facts["suspects"] = [
        {"rank": rank.number, "host": rank.host, "device": rank.device, "pid": rank.pid}
        for rank in finding.suspects
    ]
    return facts
