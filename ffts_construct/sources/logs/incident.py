"""Gathers what many error lines say about one failing task."""

from dataclasses import dataclass, field
from typing import Any

from ffts_construct.task.failure import Failure, Tensor

Facts = dict[str, Any]
"""Fields of a `Failure`; `evidence` maps each wording to where it was first seen."""


@dataclass(eq=False)
class Incident:
    ids: tuple[int, int] | None = None
    """Stream and task. Many lines name neither, and wait for one that does."""
    facts: dict[int | None, Facts] = field(default_factory=dict)
    """By context. What stands under None holds for them all."""
    device_dumps: list[int] = field(default_factory=list)
    host_dumps: list[int] = field(default_factory=list)
    launch_is_guess: bool = False

    @property
    def is_failure(self) -> bool:
        return any("kind" in facts for facts in self.facts.values())

    def find(self, name: str) -> Any:
        return next((facts[name] for facts in self.facts.values() if name in facts), None)

    def note(self, context: int | None, facts: Facts) -> None:
        _merge(self.facts.setdefault(context, {}), facts)

    def absorb(self, other: "Incident") -> None:
        for context, facts in other.facts.items():
            self.note(context, facts)

    def failures(self, pid: int | None, label: str | None) -> list[Failure]:
        if not self.is_failure:
            return []
        contexts: list[int | None] = [context for context in self.facts if context is not None]
        return [self._failure(context, pid=pid, label=label) for context in contexts or [None]]

    def _failure(self, context: int | None, **facts: Any) -> Failure:
        for key in dict.fromkeys([context, None]):
            _merge(facts, self.facts.get(key, {}))
        if self.ids:
            facts["stream_id"], facts["task_id"] = self.ids
        evidence = sorted(facts.pop("evidence", {}).values(), key=lambda each: each[0])
        _, source, line, _ = evidence[0]
        times = [time for *_, time in evidence if time]
        facts["cores"] = sorted(facts.get("cores", ()))
        facts["tensors"] = [
            Tensor(index=index, **tensor)
            for index, tensor in sorted(facts.get("tensors", {}).items())
        ]
        return Failure(
            **facts,
            context_id=context,
            source=source,
            line=line,
            time=min(times, default=None),
            evidence=list(dict.fromkeys(f"{source}:{line}" for _, source, line, _ in evidence)),
            launch_is_guess=self.launch_is_guess,
        )


def _merge(ours: Facts, theirs: Facts) -> None:
    """The first word on each matter stands, and collections grow."""
    same_side = ours.get("core_kind") in (None, theirs.get("core_kind"))
    for name, value in theirs.items():
        if name == "cores":  # a mix kernel's two kinds of core are numbered apart
            ours.setdefault(name, set()).update(value if same_side else ())
        elif isinstance(value, dict):
            known = ours.setdefault(name, {})
            known.update({key: item for key, item in value.items() if key not in known})
        elif name not in ours or (name, ours[name]) == ("kind", "other"):
            ours[name] = value
