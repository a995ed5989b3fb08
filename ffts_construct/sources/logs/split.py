"""Sorts events by process.

A *stretch* is what one file has under one host, label and pid, up to where it initialises a
communicator a second time. Stretches with the same log root, host, label and pid are one process
unless they contradict each other:

- they claim different ranks of one communicator, or name only different devices;
- both have one wording for one task or communicator, at different times;
- their failures are more than a day apart.

A stretch joins the latest process that it does not contradict. Console lines from before the
console named its pid go with the first pid that it names.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from ffts_construct.sources.logs.events import (
    Collective,
    Event,
    Membership,
    OfTask,
    Setting,
    apart,
)
from ffts_construct.sources.logs.plog import ROTATED_FILE
from ffts_construct.sources.logs.prefix import CONSOLE
from ffts_construct.task.failure import ProcessKey

_DAY = 86_400


@dataclass
class _Stretch:
    events: list[Event] = field(default_factory=list)
    ranks: dict[str, set[int]] = field(default_factory=dict)
    devices: set[int] = field(default_factory=set)
    times: dict[object, set[str]] = field(default_factory=dict)
    failed_at: str | None = None

    def add(self, event: Event) -> None:
        self.events.append(event)
        where = event.where
        if isinstance(event, Membership | Collective | OfTask | Setting):
            if event.device is not None:
                self.devices.add(event.device)
            if where.time and not where.is_repeat and (stamp := _stamp(event)):
                self.times.setdefault(stamp, set()).add(where.time)
        if (
            isinstance(event, Membership | Collective)
            and event.communicator
            and event.rank is not None
        ):
            self.ranks.setdefault(event.communicator, set()).add(event.rank)
        if isinstance(event, OfTask | Collective) and where.in_plog:
            self.failed_at = self.failed_at or where.time

    def initialises_again(self, event: Event) -> bool:
        if not isinstance(event, Membership) or event.step == "other":
            return False
        return event.where.time not in self.times.get(_stamp(event), [event.where.time])

    def contradicts(self, other: "_Stretch") -> bool:
        return (
            bool(self.devices and other.devices and not self.devices & other.devices)
            or any(not ranks & self.ranks.get(name, ranks) for name, ranks in other.ranks.items())
            or any(not at & self.times.get(stamp, at) for stamp, at in other.times.items())
            or apart(self.failed_at, other.failed_at) > _DAY
        )

    @property
    def order(self) -> tuple[bool, str, str]:
        """By time, with the console last: its first time says little."""
        first = self.events[0].where
        stamp = ROTATED_FILE.match(first.source.rpartition("/")[2])
        time = next((event.where.time for event in self.events if event.where.time), "")
        is_console = all(event.where.thread == CONSOLE for event in self.events)
        return is_console, time or "", stamp[2] if stamp else ""


def _stamp(event: Event) -> object:
    """What a process prints only once. None for what it may print again."""
    if isinstance(event, Membership) and event.communicator:
        return event.wording, event.communicator, event.device
    if isinstance(event, OfTask | Collective) and event.task_id is not None:
        if re.fullmatch(r"[A-Z]\d|launch", event.wording):  # a dump may span two rotated files
            return None
        stream_and_context = (getattr(event, name, None) for name in ("stream_id", "context_id"))
        return event.wording, event.where.thread, event.task_id, *stream_and_context
    return None


def by_process(events: Iterable[Event]) -> Iterator[tuple[ProcessKey, list[Event]]]:
    for key, stretches in _stretches(list(events)).items():
        processes: list[_Stretch] = []
        for stretch in sorted(stretches, key=lambda stretch: stretch.order):
            process = next((p for p in reversed(processes) if not p.contradicts(stretch)), None)
            if process is None:
                processes.append(stretch)
            else:
                for event in stretch.events:
                    process.add(event)
        for process in processes:
            yield replace(key, run=str(process.events[0].where)), process.events


def _stretches(events: list[Event]) -> dict[ProcessKey, list[_Stretch]]:
    first_pids: dict[tuple[str, ProcessKey], ProcessKey] = {}
    for event in events:
        key = event.where.process
        if key.pid is not None and event.where.thread == CONSOLE:
            first_pids.setdefault((event.where.source, replace(key, pid=None)), key)
    found: dict[ProcessKey, list[_Stretch]] = {}
    current: dict[tuple[str, ProcessKey], _Stretch] = {}
    for event in events:
        source, key = event.where.source, event.where.process
        if key.pid is None:  # and if it never names one, each file is taken for a process
            key = first_pids.get((source, key)) or replace(key, run=source)
        stretch = current.get((source, key))
        if stretch is None or stretch.initialises_again(event):
            stretch = current[source, key] = _Stretch()
            found.setdefault(key, []).append(stretch)
        stretch.add(event)
    return found
