"""The verdict on a job, its chain of waits, and a cell for each rank."""

from collections import Counter
from typing import NamedTuple

from ffts_construct.task.failure import Failure
from ffts_construct.task.phrasing import inflected, spans
from ffts_construct.triage.ranks.results import JobVerdict, Rank, RankCause, RankFinding
from ffts_construct.views import ranks as facts
from ffts_construct.views.page.evidence import Paths, Quotes, quotes

_HEADLINES: dict[RankCause, str] = {
    "failed-first": "{} failed first",
    "mismatch": "The ranks disagree on a collective",
    "deadlock": "The ranks wait for each other in a cycle",
    "late": "{} came late",
    "link": "A link between ranks failed",
    "exited": "{} left the job",
    "never-entered": "{} never entered the collective",
    "silent": "{} reported no wait",
    "no-log": "{} left no log here",
    "behind": "{} fell behind",
    "undecided": "The logs do not show which rank is at fault",
}
_AFTER_A_FAILURE = "The waits are effects. Mend that rank's failure, which is explained below."
_NO_LOG = "no log"
_SIGNS = {"failed": "\u2715", "left": "\u2197", "silent": "?", _NO_LOG: "/", "waiting": "\u2026"}
_MOST_IN_FULL = 256


class Cell(NamedTuple):
    key: str
    """What the URL calls it."""
    label: str
    name: str
    state: str
    sign: str
    doing: str
    is_named: bool
    """Whether the verdict says to look at it."""
    failures: list[Failure]


class Host(NamedTuple):
    name: str
    cells: list[Cell]
    is_small: bool
    """In a large job, a host with nothing unusual has cells without numbers."""


class Link(NamedTuple):
    """A rank in a chain, and the operator in which it waits for the next."""

    name: str
    key: str | None
    operator: str | None


class Claim(NamedTuple):
    headline: str
    certainty: str
    certainty_text: str
    message: str
    next_step: str
    chain: list[Link]
    is_cycle: bool
    evidence: list[Quotes]


class JobSection(NamedTuple):
    claims: list[Claim]
    """The verdict first."""
    hosts: list[Host]
    cells: list[Cell]
    legend: list[tuple[Cell, str, str]]
    """For each state: one of its cells, its ranks, and the state in words."""
    notes: list[str]


def job_section(verdict: JobVerdict | None, paths: Paths) -> JobSection | None:
    if not verdict or not verdict.findings:
        return None
    ranks = facts.ranks_of_verdict(verdict)
    cells = _cells(ranks, verdict.findings[0], paths)
    by_host: dict[str, list[Cell]] = {}
    for rank, cell in cells.items():
        by_host.setdefault(paths.within(rank.host or "host not in the logs"), []).append(cell)
    legend = [(cells[own[0]], facts.names(own), text) for own, text in facts.states(ranks)]
    missing = [_missing(number, verdict.findings[0]) for number in verdict.missing]
    if missing:
        by_host[_NO_LOG] = missing
        legend.insert(0, (missing[0], spans(verdict.missing), _NO_LOG))
    keys = {rank.name: cell.key for rank, cell in cells.items()}
    return JobSection(
        [
            _claim(each, keys if each.job == verdict.findings[0].job else {}, paths)
            for each in verdict.findings
        ],
        _hosts(by_host),
        [*cells.values(), *missing],
        legend,
        verdict.notes,
    )


def _cells(ranks: list[Rank], verdict: RankFinding, paths: Paths) -> dict[Rank, Cell]:
    owners = Counter(rank.number for rank in ranks)
    named = set(verdict.suspects)
    cells = {}
    for index, rank in enumerate(ranks):
        has_number = rank.number is not None and owners[rank.number] == 1
        cells[rank] = Cell(
            key=str(rank.number) if has_number else f"process-{index}",
            label=str(rank.number) if has_number else paths.within(rank.name),
            name=paths.within(facts.rank_in_words(rank)),
            state=rank.state,
            sign=_SIGNS[rank.state],
            doing=facts.state_in_words(rank),
            is_named=rank in named,
            failures=rank.failures,
        )
    return cells


def _missing(number: int, verdict: RankFinding) -> Cell:
    is_named = verdict.cause == "no-log" and number in verdict.ranks[:_MOST_IN_FULL]
    key = str(number)
    return Cell(key, key, f"rank {number}", "missing", _SIGNS[_NO_LOG], _NO_LOG, is_named, [])


def _hosts(by_host: dict[str, list[Cell]]) -> list[Host]:
    """In a large job, those that stand out come first."""
    states = Counter(cell.state for cells in by_host.values() for cell in cells)
    if states.total() <= _MOST_IN_FULL:
        return [Host(name, cells, is_small=False) for name, cells in by_host.items()]

    def stands_out(cell: Cell) -> bool:
        return states[cell.state] <= _MOST_IN_FULL // 8

    hosts = [
        Host(name, cells, is_small=not any(map(stands_out, cells)))
        for name, cells in by_host.items()
    ]
    return sorted(hosts, key=lambda host: (not any(c.is_named for c in host.cells), host.is_small))


def _claim(finding: RankFinding, keys: dict[str, str], paths: Paths) -> Claim:
    chain = [Link(step.waiter, keys.get(step.waiter), step.operator) for step in finding.chain]
    is_cycle = finding.cause == "deadlock"
    if chain and not is_cycle:
        last = finding.chain[-1].awaited
        chain.append(Link(last, keys.get(last), None))
    is_aside = finding.cause == "failed-first" and finding.certainty != "proven"
    headline = "{} failed" if is_aside else _HEADLINES[finding.cause]
    return Claim(
        headline.format(paths.within(_who(finding))),
        finding.certainty,
        facts.CERTAINTY[finding.certainty],
        paths.within(finding.message),
        _AFTER_A_FAILURE if finding.cause == "failed-first" else finding.next_step,
        chain,
        is_cycle,
        quotes(finding.evidence, finding.quotes, paths),
    )


def _who(finding: RankFinding) -> str:
    if len(finding.suspects) == 1 and len(finding.ranks) <= 1:
        name = finding.suspects[0].name
        return name[0].upper() + name[1:] if name.startswith(("rank", "pid")) else name
    if finding.ranks:
        return f"{inflected(len(finding.ranks), 'Rank')} {spans(finding.ranks)}"
    return "Several processes" if finding.suspects else "A rank"
