"""The events of one failing task, and what tells them from another's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.events import agree, apart
from ffts_construct.task.failure import Engine

E = TypeVar("E", bound=e.Event)

SOON = 600
"""Seconds within which the lines of one report stand."""
_LATEST_REPEAT = 6 * 3600  # a program may synchronise long after its task failed

_ENGINE_OF_RECORD: dict[int | None, Engine] = {
    4: "copy",
    8: "dsa",
    11: "core",
    12: "core",
    13: "notify",
}
_ENGINE_OF_TASK: dict[int | None, Engine] = {
    0: "core",
    1: "aicpu",
    3: "event",
    5: "copy",
    13: "model",
    14: "notify",
    66: "core",
}
MODEL_CODE = 0x91
_FFTS_PLUS_TASK = 52
_ONCE = (e.Completion, e.Hang, e.KernelTimeout)


def engine_of(event: e.Event) -> Engine | None:
    """What failed, if the event is sure of it."""
    if isinstance(event, e.ContextFailed):
        has_kernel = event.kernel_name is not None
        return _ENGINE_OF_RECORD.get(event.record_type, "core" if has_kernel else None)
    if isinstance(event, e.TaskFailed | e.RealTask) and event.engine is None:
        return _ENGINE_OF_TASK.get(event.task_type)
    return event.engine if isinstance(event, e.OnDevice) else None


def is_ffts_plus(event: e.Event) -> bool:
    if isinstance(event, e.TaskFailed | e.RealTask) and event.task_type == _FFTS_PLUS_TASK:
        return True
    if isinstance(event, e.Dumped):
        return event.wording in ("R1", "R2", "R3", "R4", "H1")
    return isinstance(event, e.OnDevice | e.Collective) and event.ffts_plus


def content(event: E) -> E:
    """What it says, wherever it stands."""
    return replace(event, where=e.Where(), also=(), wording="")


@dataclass(eq=False)
class Incident:
    events: list[e.Event] = field(default_factory=list)
    stream_id: int | None = None
    task_id: int | None = None
    device: int | None = None
    chip: int | None = None
    engine: Engine | None = None
    wraps: int | None = None
    launch: int | None = None
    wrappers: list[e.Event] = field(default_factory=list)
    """Lines about the model around it. They are quoted as evidence, but give the task no facts."""
    _by_type: dict[type, list[e.Event]] = field(default_factory=dict)
    _contents: set[e.Event] = field(default_factory=set)

    def add(self, *events: e.Event) -> None:
        for event in events:
            self.events.append(event)
            self._by_type.setdefault(type(event), []).append(event)
            self._contents.add(content(event))
            if self.engine in (None, "host"):
                self.engine = engine_of(event) or self.engine
            if isinstance(event, e.OnDevice):
                self.device = event.device if self.device is None else self.device
                self.chip = event.chip if self.chip is None else self.chip
            if isinstance(event, e.OfTask) and event.task_id is not None:
                self.stream_id = event.stream_id if self.stream_id is None else self.stream_id
                self.task_id = event.task_id if self.task_id is None else self.task_id
                self.wraps = event.wraps if self.wraps is None else self.wraps
            if isinstance(event, e.Collective) and self.task_id is None:
                self.task_id = event.task_id
            if isinstance(event, e.Dumped) and event.is_launch:
                self.launch = event.dump

    def all(self, kind: type[E]) -> Iterator[E]:
        """The events of a type and its subtypes, type by type."""
        for each, events in self._by_type.items():
            if issubclass(each, kind):
                yield from events  # type: ignore[misc]

    def first(self, kind: type[E]) -> E | None:
        return next(self.all(kind), None)

    def has(self, event: e.Event) -> bool:
        return content(event) in self._contents

    @property
    def time(self) -> str | None:
        return next((event.where.time for event in self.events if event.where.time), None)

    @property
    def is_failure(self) -> bool:
        return not all(issubclass(kind, _NO_FAILURE) for kind in self._by_type)

    def takes(self, engine: Engine | None) -> bool:
        return agree(self.engine, engine) or "host" in (self.engine, engine)

    def is_of(self, event: e.OfTask | e.Collective) -> bool:
        """Whether an event with this task's id is about this run of it."""
        if isinstance(event, e.Collective):
            ranks = (each.rank for each in self.all(e.Collective) if each.tag == event.tag)
            is_alike = agree(self.device, event.device) and all(agree(r, event.rank) for r in ranks)
        else:
            is_alike = (
                agree(self.stream_id, event.stream_id)
                and agree(self.device, event.device)
                and agree(self.chip, event.chip)
                and agree(self.wraps, event.wraps)
                and self.takes(engine_of(event))
                and not self._is_another_devices(event)
            )
        if isinstance(event, e.Dumped) and event.is_launch:
            return is_alike and self.launch == event.dump
        return is_alike and self.is_near(event.where) and not self._has_printed(event)

    def _is_another_devices(self, event: e.OfTask) -> bool:
        """A line names the device or the chip. They may differ, but not across two threads."""
        ours, theirs = (self.device, self.chip), (event.device, event.chip)
        if any(None not in pair for pair in zip(ours, theirs, strict=True)):
            return False
        first, where = self.events[0].where, event.where
        are_own = all(each.in_plog and not each.is_repeat for each in (first, where))
        numbers = {*ours, *theirs} - {None}
        return are_own and first.thread != where.thread and len(numbers) > 1

    def is_near(self, where: e.Where) -> bool:
        first = self.events[0].where
        is_copy = where.is_repeat or first.is_repeat or where.in_plog != first.in_plog
        return apart(self.time, where.time) <= (_LATEST_REPEAT if is_copy else SOON)

    def _has_printed(self, event: e.Event) -> bool:
        """A thread prints a task's completion or record once, so a second is another task's."""
        is_once = isinstance(event, _ONCE) or getattr(event, "serial", None) is not None
        if not is_once or event.where.is_repeat or not event.where.in_plog:
            return False
        times = [
            each.where.time
            for each in self._by_type.get(type(event), ())
            if (each.wording, each.where.thread) == (event.wording, event.where.thread)
        ]
        return bool(times) and event.where.time not in times


def contradicts(incident: Incident, event: e.Event) -> bool:
    """Whether a loose line cannot be this task's."""
    if incident.has(event):
        return False
    if not incident.is_near(event.where):
        return True
    match event:
        case e.TaskCode():
            codes = {each.task_code for each in incident.all(e.TaskCode)} - {None}
            return bool(codes) and event.task_code not in (*codes, None, MODEL_CODE)
        case e.Dumped():
            has_one = any(each.wording == "R4" for each in incident.all(e.Dumped))
            return event.wording != "R4" or has_one or not incident.takes("core")
        case e.Arguments():
            ours = {
                slot: word
                for each in incident.all(e.Arguments)
                if each.before_run == event.before_run
                for slot, word in enumerate(each.words, each.first or 0)
            }
            theirs = enumerate(event.words, event.first or 0)
            return not incident.takes("core") or any(ours.get(i, w) != w for i, w in theirs)
        case e.KernelFacts():
            keys = (each.tiling_key for each in incident.all(e.KernelFacts))
            return not incident.takes("core") or not all(
                _same_key(k, event.tiling_key) for k in keys
            )
    return False


def _same_key(a: int | None, b: int | None) -> bool:
    """GE prints only the low 32 bits."""
    return a is None or b is None or (a - b) % (1 << 32) == 0


_NO_FAILURE = (
    e.Dumped,
    e.GraphNode,
    e.Slot,
    e.SlotCore,
    e.Arguments,
    e.KernelFacts,
    e.TilingData,
    e.TensorLine,
    e.CorrectedPc,
)
