"""What the logs say of one process: its failures, and what it knew of its communicators."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from ffts_construct.sources.logs import events as e
from ffts_construct.task.failure import Failure, ProcessKey

_MOST_HEARTBEATS = 64  # where more ranks than this are named, the first are what matter


class Member(msgspec.Struct, kw_only=True):
    """A process's place in one communicator."""

    rank: int | None = None
    size: int | None = None
    root: str | None = None
    entered: e.Where | None = None
    """The first line of its initialisation. None if only a failure's report names it."""
    joined: e.Where | None = None
    """The end of its initialisation, which all members reach together."""
    left: e.Where | None = None
    world_ranks: tuple[int, ...] = ()
    """The members of a group of graph mode, in which a peer is named by its world rank."""


class Process(msgspec.Struct, kw_only=True, eq=False):
    key: ProcessKey
    failures: list[Failure] = []
    members: dict[str, Member] = {}
    """By communicator, in the order in which they were made."""
    heartbeats: list[e.Heartbeat] = []
    host: str | None = None
    device: int | None = None
    physical_device: int | None = None
    nic: str | None = None
    world_rank: int | None = None
    timeout: str | None = None
    flat_addresses: bool | None = None
    first: e.Where = e.Where()
    last_time: str | None = None
    in_plog: bool = False

    def absorb(self, other: "Process") -> None:
        """Takes what another account of the same process adds, but for its failures."""
        fill(self, other, "host device physical_device nic world_rank timeout flat_addresses")
        for name, member in other.members.items():
            fill(
                self.members.setdefault(name, member), member, "rank size root entered joined left"
            )
        self.heartbeats += other.heartbeats
        self.in_plog |= other.in_plog
        self.last_time = max(self.last_time or "", other.last_time or "") or None
        if self.key.pid is None:
            self.key = replace(self.key, pid=other.key.pid)


def fill(ours: object, theirs: object, names: str) -> None:
    """Copies the attributes that are unknown so far."""
    for name in names.split():
        if getattr(ours, name) is None:
            setattr(ours, name, getattr(theirs, name))


def processes_of(
    key: ProcessKey, events: Sequence[e.Event], failures: list[Failure], last_time: str | None
) -> Iterator[Process]:
    """One for each device that it drives: a rank is a process on a device."""
    knowledge = [each for each in events if isinstance(each, e.Knowledge)]
    named = [getattr(each, "device", None) for each in (*knowledge, *failures)]
    devices = list(dict.fromkeys(device for device in named if device is not None)) or [None]
    rank = re.fullmatch(r"\[rank(\d{1,9})\]", key.label)
    processes = {
        device: Process(
            key=replace(key, device=device),
            device=device,
            world_rank=int(rank[1]) if rank else None,
            first=events[0].where,
            last_time=last_time,
            in_plog=any(each.where.in_plog for each in events),
        )
        for device in devices
    }
    on_thread: dict[str, Process] = {}
    for event in knowledge:
        own = processes.get(getattr(event, "device", None))
        process = own or on_thread.get(event.where.thread) or processes[devices[0]]
        on_thread[event.where.thread] = process
        _learn(process, event)
    for failure in failures:
        own = processes.get(failure.device) or processes.get(failure.chip)
        process = own or processes[devices[0]]
        failure.process = process.key
        process.failures.append(failure)
        _join_by_report(process, failure)
    return iter(processes.values())


def _learn(process: Process, event: e.Knowledge) -> None:
    match event:
        case e.Membership():
            fill(process, event, "host physical_device")
            process.nic = process.nic or (event.nic if event.nic != "0.0.0.0" else None)
            if event.communicator:
                member = process.members.setdefault(event.communicator, Member())
                fill(member, Member(rank=event.rank, size=event.rank_count), "rank size")
                member.root = member.root or event.root
                member.entered = member.entered or event.where
                member.joined = event.where if event.step == "joined" else member.joined
                member.world_ranks = member.world_ranks or event.world_ranks
        case e.Leaving():
            names = [event.communicator] if event.communicator else list(process.members)
            if len(names) == 1 and names[0] in process.members:
                process.members[names[0]].left = event.where
        case e.Heartbeat():
            if len(process.heartbeats) < _MOST_HEARTBEATS:
                process.heartbeats.append(event)
        case e.Setting():
            fill(process, event, "timeout flat_addresses world_rank")


def _join_by_report(process: Process, failure: Failure) -> None:
    name = failure.communicator
    if name and name not in process.members and (failure.collective or "").endswith("_device"):
        # The tag of the AI CPU goes on with an algorithm's name, which starts with no digit.
        starts = [each for each in process.members if re.match(rf"{re.escape(each)}\D", name)]
        name = failure.communicator = max(starts, key=len, default=name)
    if name:
        member = process.members.setdefault(name, Member())
        fill(member, Member(rank=failure.rank, size=failure.rank_count), "rank size")
        failure.rank, failure.rank_count = member.rank, member.size
