"""What a rule is, and what it finds."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import msgspec

Severity = Literal["error", "warning", "info"]
F = TypeVar("F", bound=Callable[..., Any])


class Finding(msgspec.Struct, kw_only=True, omit_defaults=True):
    """One fault. `message` says what is wrong, and what the device is inferred to do about it."""

    rule: str
    severity: Severity
    contexts: list[int]
    message: str
    fields: list[str] = []
    expected: int | str | None = None
    actual: int | str | None = None
    blocked: int = 0
    """How many other contexts are stuck behind these."""
    other_bytes: list[int] = []
    """The offsets of bytes that are at fault too, outside `fields`, in the first of `contexts`."""


@dataclass
class Fault:
    """What a rule yields. The checker adds the rule's name and effect to make a finding."""

    text: str
    fields: str = ""
    expected: int | str | None = None
    actual: int | str | None = None
    contexts: list[int] = field(default_factory=list)
    severity: Severity | None = None
    """Overrides the rule's own, for this fault."""
    stops: list[int] = field(default_factory=list)
    """The contexts that the fault itself may keep from firing."""
    effect: str | None = None
    """Overrides the rule's own, for this fault."""
    other_bytes: range = range(0)


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    effect: str
    test: Callable[..., Iterable[Fault]]
    types: Collection[int] | None = None
    """A rule with types tests each such context. One without tests the graph."""
    needs_all_edges: bool = False
    plain_only: bool = False
    """In a task with switches, windows or unknown types it is a warning."""
    of_launch: bool = False
    """Whether it tests the call and its counts alone, and nothing that the contexts hold."""

    @property
    def summary(self) -> str:
        return " ".join((self.test.__doc__ or "").split())


RULES: dict[str, Rule] = {}


def rule(name: str, severity: Severity, effect: str, **options: Any) -> Callable[[F], F]:
    """Registers a rule. Its docstring goes into the rule reference."""

    def register(test: F) -> F:
        RULES[name] = Rule(name, severity, effect, test, **options)
        return test

    return register
