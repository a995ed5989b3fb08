"""Runs the rules, and sees that one fault gives one finding."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import chain, islice, repeat

from ffts_construct.codec.buffers import MAX_CONTEXTS, collector_paused
from ffts_construct.codec.partial import known
from ffts_construct.errors import InputError, NotDumpedError, did_you_mean, quoted
from ffts_construct.graph.races import TooManyRanges
from ffts_construct.graph.rules import RULES
from ffts_construct.graph.rules.base import Fault, Finding, Rule, Severity
from ffts_construct.graph.rules.usual import unusual_ids
from ffts_construct.graph.structure import Graph
from ffts_construct.task.display import Displayed
from ffts_construct.task.model import Task, TaskLike, as_task
from ffts_construct.task.phrasing import contexts, plural

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")

_Found = list[tuple[Rule, Fault]]

# Of two faults that could explain a stuck context, the one earlier here does.
_CAUSES_FIRST = ("bad-ready-count", "list-overflow", "id-out-of-range", "cycle")
_LOSE_EDGES = ("list-overflow", "id-out-of-range")
_IN_ORDER = sorted(RULES.values(), key=lambda rule: rule.name != "list-overflow")
_OF_THE_GRAPH = [rule for rule in _IN_ORDER if rule.types is None]


@dataclass
class Verdict(Displayed):
    """The findings, gravest first, and notes on what was assumed or skipped."""

    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return not self.errors

    def __bool__(self) -> bool:
        warnings.warn("a Verdict is always true, even with errors: test its `ok`", stacklevel=2)
        return True

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]


def check(task: TaskLike, *, ready: int | None = None, ignore: Collection[str] = ()) -> Verdict:
    """Test a task against every rule but those named in `ignore`."""
    refuse_unknown_rules(ignore)
    task = as_task(task)
    if len(task.ids) > MAX_CONTEXTS:  # no id can name the rest, so there is no graph to test
        verdict = _without_contexts(task, ["too-many-contexts"], ignore)
        verdict.notes.append("skipped every other rule, as the buffer is too long to be a task")
        return verdict
    if (call := task.origin.call) and (not call.has_buffer or (call.faults and not task.ids)):
        return _without_contexts(task, ["bad-call", "launch-failed", "buffer-not-read"], ignore)
    with collector_paused():
        graph = Graph(task, ready)
        notes = [ready_note(graph)] if graph.ready_assumed else []
        found = _run_rules(graph, notes)
        findings = [each for each in _without_cascades(graph, found) if each.rule not in ignore]
    findings.sort(key=lambda finding: (SEVERITIES.index(finding.severity), finding.contexts))
    return Verdict(findings, notes)


def refuse_unknown_rules(names: Collection[str]) -> None:
    for name in names:
        if name not in RULES:
            raise InputError(
                f"there is no rule {quoted(name)}{did_you_mean(name, RULES)}", value=name
            )


def _without_contexts(task: Task, names: list[str], ignore: Collection[str]) -> Verdict:
    graph = Graph(Task(total=task.total, origin=task.origin, _ids=[]))
    rules = [RULES[name] for name in names if name not in ignore]
    return Verdict(
        [_finding(graph, rule, fault, 0) for rule in rules for fault in rule.test(graph)]
    )


def ready_note(graph: Graph) -> str:
    return (
        f"assumed a ready count of {graph.ready}, the leading contexts with count 0; "
        "--ready or --sqe gives the real one"
    )


def _run_rules(graph: Graph, notes: list[str]) -> _Found:
    found: _Found = []
    skipped = [] if graph.edges_known else [rule for rule in _IN_ORDER if rule.needs_all_edges]
    undecided: set[int] = set(graph.by_type.get(None, ()))
    # An overflowing list overwrites the fields behind it, so their faults are its doing.
    overwritten: set[int] = set()
    unusual = sorted(unusual_ids(graph))
    for rule in _IN_ORDER if unusual else _OF_THE_GRAPH:
        if rule.types is not None:
            ids = [id for id in unusual if graph.types[id] in rule.types and id not in overwritten]
            found += _test_each(graph, rule, ids, undecided)
            if rule.name == "list-overflow":
                overwritten = {fault.contexts[0] for _, fault in found}
        elif rule not in skipped:
            try:
                for fault in rule.test(graph):
                    found.append((rule, fault))
            except TooManyRanges:
                notes.append(f"skipped {rule.name}: too many overlapping ranges to compare")
    if skipped:
        why = graph.why_edges_unknown()
        notes.append(
            f"skipped {' and '.join(rule.name for rule in skipped)}, which need every edge, "
            f"and tested counts, cycles and races on the known edges alone ({why})"
        )
    if undecided:
        notes.append(
            f"skipped the rules that need the missing words of {contexts(sorted(undecided))}"
        )
    return found


def _test_each(graph: Graph, rule: Rule, ids: list[int], undecided: set[int]) -> _Found:
    found, test, all_contexts = [], rule.test, graph.contexts
    for id in ids:
        try:
            for fault in test(all_contexts[id], id, graph):
                fault.contexts = fault.contexts or [id]
                found.append((rule, fault))
        except NotDumpedError:
            undecided.add(id)
    return found


def _without_cascades(graph: Graph, found: _Found) -> list[Finding]:
    if not found:
        return []
    found = _fold_lost_edges(graph, found)
    found.sort(key=lambda each: _rank(each[0]))
    causes = {id for rule, fault in found if rule.name != "unreachable" for id in fault.contexts}
    unexplained = set(graph.never_fire)
    findings = []
    for rule, fault in found:
        if rule.name != "unreachable" or not unexplained.isdisjoint(fault.stops):
            stuck = _claim(graph, fault.stops, unexplained)
            findings.append(_finding(graph, rule, fault, len(stuck - causes - set(fault.contexts))))
    return findings


def _rank(rule: Rule) -> int:
    if rule.name in _CAUSES_FIRST:
        return _CAUSES_FIRST.index(rule.name)
    return len(_CAUSES_FIRST) + 1 if rule.name == "unreachable" else len(_CAUSES_FIRST)


def _claim(graph: Graph, stops: list[int], unexplained: set[int]) -> set[int]:
    """Takes from `unexplained` the contexts that are stuck at or behind `stops`."""
    stuck, stack = set(), list(stops)
    while stack:
        if (id := stack.pop()) in unexplained:
            unexplained.remove(id)
            stuck.add(id)
            stack += graph.forward[id]
    return stuck


def _fold_lost_edges(graph: Graph, found: _Found) -> _Found:
    """An edge that is lost leaves its target a signal short. That is the same fault."""
    losers = [fault for rule, fault in found if rule.name in _LOSE_EDGES]
    if not losers:
        return found
    starved = [fault for rule, fault in found if rule.name == "count-above-in-degree"]
    short = {
        f.contexts[0]: (graph.counts[f.contexts[0]] or 0) - graph.in_degree[f.contexts[0]]
        for f in starved
    }
    unplaced = []  # for each fault, how many of its lost edges have an unknown target
    for fault in losers:
        placed = [id for id in fault.stops if short.get(id)]
        for id in placed:
            short[id] -= 1
        unplaced.append(_lost_edges(graph, fault) - len(placed))
    if sum(short.values()) <= sum(unplaced):
        blamed = chain.from_iterable(map(repeat, losers, unplaced))
        for id, signals in short.items():
            for fault in list(islice(blamed, max(signals, 0)))[:1]:
                fault.stops.append(id)
        short.clear()
    return [
        (rule, fault)
        for rule, fault in found
        if rule.name != "count-above-in-degree" or short.get(fault.contexts[0], 0) > 0
    ]


def _lost_edges(graph: Graph, fault: Fault) -> int:
    id = fault.contexts[0]
    context = graph.contexts[id]
    meant = sum(known(context, used.name) or 0 for _, used in context.layout.lists)
    return meant - len(graph.successors[id])


def _finding(graph: Graph, rule: Rule, fault: Fault, blocked: int) -> Finding:
    severity = fault.severity or (
        "warning" if rule.plain_only and not graph.plain else rule.severity
    )
    subject = f"{contexts(fault.contexts)}: " if fault.contexts else ""
    message = f"{subject}{fault.text}; {fault.effect or rule.effect}"
    if blocked:
        message += f"; {plural(blocked, 'other context')} would be stuck as a result"
    if (call := graph.task.origin.call) and call.may_be_stale and not rule.of_launch:
        severity = "warning" if severity == "error" else severity
        message += " (the buffer was read back from the device, and may be stale)"
    return Finding(
        rule=rule.name,
        severity=severity,
        contexts=fault.contexts,
        message=message,
        fields=fault.fields.split(),
        expected=fault.expected,
        actual=fault.actual,
        blocked=blocked,
        other_bytes=list(fault.other_bytes),
    )
