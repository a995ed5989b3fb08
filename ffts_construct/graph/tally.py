"""Checks a program's launches: equal ones once, and with like findings counted together."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from ffts_construct.graph.check import check, refuse_unknown_rules
from ffts_construct.graph.rules.base import Finding, Severity
from ffts_construct.task.model import Task

_VALUE = re.compile(r"0x[0-9a-f]+|\d+( [KMGT]?i?B\b)?")


@dataclass
class RepeatedFinding:
    """A finding, the first launch that has it, and how many have one like it."""

    finding: Finding
    task: Task
    launches: int = 0


@dataclass
class Tally:
    ready: int | None = None
    ignore: Collection[str] = ()
    launches: int = 0
    contexts: int = 0
    notes: dict[str, int] = field(default_factory=dict)
    """What the checker assumed or skipped, each with the first launch that it is about."""
    _alike: dict[object, RepeatedFinding] = field(default_factory=dict, repr=False)
    _checked: dict[object, tuple[RepeatedFinding, ...]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        refuse_unknown_rules(self.ignore)

    @property
    def distinct(self) -> int:
        return len(self._checked)

    @property
    def findings(self) -> list[RepeatedFinding]:
        return list(self._alike.values())

    def count(self, severity: Severity) -> int:
        return sum(each.finding.severity == severity for each in self._alike.values())

    def add(self, task: Task) -> None:
        self.launches += 1
        self.contexts += len(task.ids)
        key = _identity(task)
        if key not in self._checked:
            self._checked[key] = self._check(task)
        for each in self._checked[key]:
            each.launches += 1

    def _check(self, task: Task) -> tuple[RepeatedFinding, ...]:
        verdict = check(task, ready=self.ready, ignore=self.ignore)
        for note in verdict.notes:
            self.notes.setdefault(note, task.number)
        found = {_kind(finding): finding for finding in verdict.findings}
        return tuple(
            self._alike.setdefault(kind, RepeatedFinding(found[kind], task)) for kind in found
        )


def _identity(task: Task) -> object:
    """All that a rule can see of a launch."""
    sqe, call = task.sqe, task.origin.call
    return (
        hashlib.blake2b(task.stored_bytes, digest_size=16).digest(),
        sqe and (task.launch, sqe.sub_type),
        call and (call.faults, call.has_buffer, call.may_be_stale, call.result),
    )


def _kind(finding: Finding) -> object:
    """A key for like findings. It drops numbers, in which relaunches of one graph differ."""
    text = _VALUE.sub("", finding.message)
    return finding.rule, finding.severity, tuple(finding.contexts), text
