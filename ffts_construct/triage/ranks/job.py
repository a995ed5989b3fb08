"""One job as plain tables: each process's one state, and each communicator's members.

A process's state is set by its first failure on its own clock. A rank that crashed may time out
later, and one that timed out may then meet any error; neither counts.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from ffts_construct.sources.logs.events import Where, seconds
from ffts_construct.sources.logs.process import Process
from ffts_construct.task.failure import Endpoint, Failure, Operator
from ffts_construct.triage.cause import Cause, cause_of
from ffts_construct.triage.ranks.jobs import host_of, started
from ffts_construct.triage.ranks.results import Rank

MAX_RANKS = 1 << 17
"""A communicator that claims more is taken to be of unknown size."""

_ONE_REPORT = 120  # seconds within which the timeouts of one hang's streams are noticed
_NOT_FAULTS = ("wait", "api", "memory", "usage", "setup", "internal", None)


@dataclass
class Wait:
    failure: Failure
    communicator: str | None
    operator: Operator
    timeout: float | None

    @property
    def text(self) -> str:
        """Without the communicator."""
        if self.failure.engine == "connect":
            return "the set-up of a link"
        name = self.operator.name or _WAITS.get(self.failure.engine or "", "an unnamed wait")
        if self.failure.engine in ("core", "aicpu") and not self.operator.name:
            name = self.failure.kernel_name or name
        index = self.operator.index
        return name if index is None else f"{name} number {index}"

    def __str__(self) -> str:
        return f"{self.text} of {self.communicator}" if self.communicator else self.text


_WAITS = {"event": "an event wait", "host": "a collective", "notify": "a notify wait"}


@dataclass(eq=False)
class Peer:
    """A process, as the rules see it."""

    id: int
    process: Process
    fault: tuple[Failure, Cause] | None = None
    wait: Wait | None = None
    rank: Rank = field(init=False)

    @property
    def left(self) -> list[Where]:
        return [member.left for member in self.process.members.values() if member.left]

    @property
    def is_quiet(self) -> bool:
        return self.fault is None and self.wait is None

    @property
    def title(self) -> str:
        """Such as `rank 9 (10.0.0.2, device 1, pid 4711)`."""
        rank = self.rank
        facts = [rank.host, rank.device is not None and f"device {rank.device}"]
        facts.append(rank.pid is not None and f"pid {rank.pid}")
        known = ", ".join(fact for fact in facts if fact and fact not in rank.name)
        return f"{rank.name} ({known})" if known else rank.name


@dataclass
class Communicator:
    name: str
    size: int | None = None
    members: list[Peer] = field(default_factory=list)
    by_rank: dict[int, Peer] = field(default_factory=dict)

    @cached_property
    def missing(self) -> list[int]:
        """The ranks with no log. Empty if members of unknown rank could be all of them."""
        if len(self.members) >= (self.size or 0):
            return []
        return [rank for rank in range(self.size or 0) if rank not in self.by_rank]


class Job:
    def __init__(self, processes: Sequence[Process], number: int = 0) -> None:
        self.peers = [_peer(id, process) for id, process in enumerate(processes)]
        self.communicators: dict[str, Communicator] = {}
        self.world = self._world()
        for peer in self.peers:
            self._enrol(peer)
        self.numbering = self.world or (
            next(iter(self.communicators)) if len(self.communicators) == 1 else None
        )
        """The communicator whose ranks name the processes."""
        for peer in self.peers:
            self._settle(peer, number)
        self.waiters = [peer for peer in self.peers if peer.wait]

    def _world(self) -> str | None:
        """The first made of the largest communicators, if it can hold every process."""
        initialised = [peer.process for peer in self.peers if started(peer.process) is not None]
        firsts: Counter[tuple[str, int]] = Counter()
        for process in initialised:
            made = [(name, m.size or 0) for name, m in process.members.items() if m.entered]
            firsts[max(made, key=lambda each: each[1])] += 1
        if not firsts:
            return None
        name, size = max(firsts, key=lambda each: (each[1], firsts[each]))
        labelled = [(p.world_rank, p.members.get(name)) for p in initialised if p.world_rank]
        fits_labels = all(member is None or member.rank == rank for rank, member in labelled)
        has_rivals = any(other != name and n == size for other, n in firsts) and any(
            name not in process.members for process in initialised
        )
        return name if size >= len(initialised) and fits_labels and not has_rivals else None

    def _enrol(self, peer: Peer) -> None:
        process = peer.process
        ranks = {name: member.rank for name, member in process.members.items()}
        if self.world and ranks.get(self.world) is None and process.world_rank is not None:
            ranks[self.world] = process.world_rank
        for name, rank in ranks.items():
            member = process.members.get(name)
            if member and rank is None and ranks.get(self.world or "") in member.world_ranks:
                rank = member.rank = member.world_ranks.index(ranks[self.world or ""] or 0)
            communicator = self.communicators.setdefault(name, Communicator(name))
            communicator.members.append(peer)
            if member and (member.size or 0) <= MAX_RANKS:
                communicator.size = communicator.size or member.size
            if rank is not None:
                communicator.by_rank.setdefault(rank, peer)

    def _settle(self, peer: Peer, job: int) -> None:
        process, wait = peer.process, peer.wait
        if wait and wait.communicator is None:
            wait.communicator = _only_choice(process, wait)
        number = self.rank_in(peer, self.numbering)
        world_rank = number if self.world else process.world_rank
        for failure in process.failures:
            failure.world_rank = world_rank
        number = number if world_rank is None else world_rank
        peer.rank = Rank(
            name=self._name(peer, number),
            number=number,
            host=_host(process),
            device=process.device,
            pid=process.key.pid,
            communicator=wait.communicator if wait else None,
            job=job,
            failures=process.failures,
        )
        if peer.fault:
            peer.rank.state, peer.rank.doing = "failed", f"failed: {peer.fault[1].signature}"
        elif wait:
            peer.rank.state, peer.rank.doing = "waiting", f"waiting in {wait.text}"
        elif peer.left:
            peer.rank.state, peer.rank.doing = "left", "left a communicator, with no error"
        else:
            peer.rank.doing = "reported no wait"

    def _name(self, peer: Peer, number: int | None) -> str:
        if number is not None:
            return f"rank {number}"
        waits_in = [peer.wait.communicator] if peer.wait else []
        for name in (*waits_in, *peer.process.members):
            if (rank := self.rank_in(peer, name)) is not None:
                return f"rank {rank} of {name}"
        pid = peer.process.key.pid
        return f"the process of {peer.process.first.source}" if pid is None else f"pid {pid}"

    def rank_in(self, peer: Peer, communicator: str | None) -> int | None:
        member = peer.process.members.get(communicator or "")
        if member and member.rank is not None:
            return member.rank
        return peer.process.world_rank if communicator and communicator == self.world else None

    @cached_property
    def _by_node(self) -> dict[object, list[Peer]]:
        index: dict[object, list[Peer]] = {}
        for peer in self.peers:
            process = peer.process
            physical = process.physical_device
            index.setdefault(process.nic, []).append(peer)
            device = process.device if physical is None else physical
            index.setdefault((process.host, device), []).append(peer)
        return index

    def at(self, node: Endpoint | None) -> Peer | None:
        """The process on a device that a heartbeat or a link error names."""
        if node is None:
            return None
        found = self._by_node.get((node.host, node.device), []) if node.host else []
        found = found or (self._by_node.get(node.nic, []) if node.nic else [])
        return found[0] if len(found) == 1 else None

    @cached_property
    def hosts(self) -> dict[str, list[Peer]]:
        """A directory with two processes on one device holds several hosts, each then alone."""
        hosts: dict[str, list[Peer]] = {}
        for peer in self.peers:
            hosts.setdefault(host_of(peer.process), []).append(peer)
        for name, peers in list(hosts.items()):
            devices = {peer.process.device for peer in peers}
            if not peers[0].process.host and (len(devices) < len(peers) or None in devices):
                del hosts[name]
                hosts |= {f"{name}#{peer.id}": [peer] for peer in peers}
        return hosts


def _host(process: Process) -> str | None:
    """Its address, or else what a wrapper or a directory calls it. A log that was made anonymous
    may have only the interface left."""
    address = None if (process.host or "").startswith("%") else process.host
    return address or process.key.host or process.key.root or None


def _peer(id: int, process: Process) -> Peer:
    peer = Peer(id, process)
    waits = []
    for failure in sorted(process.failures, key=lambda failure: failure.time or "~"):
        cause = cause_of(failure)
        if _is_wait(failure, cause):
            waits.append(failure)
        elif _is_fault(failure, cause) and not _came_first(waits, failure):
            peer.fault = (failure, cause)
            return peer
    if waits:
        peer.wait = _wait(process, waits)
    return peer


def _came_first(waits: list[Failure], fault: Failure) -> bool:
    return any(wait.time and fault.time and wait.time < fault.time for wait in waits) or (
        bool(waits) and fault.task_id is None and fault.engine is None
    )


def _is_wait(failure: Failure, cause: Cause) -> bool:
    if failure.engine in ("connect", "mismatch") or cause.name == "wait":
        return True
    if failure.engine in (None, "host"):  # HCCL's report alone, or a timeout of nothing named
        return cause.name == "timeout" or (failure.collective is not None and cause.name is None)
    return failure.engine == "notify" and cause.name == "peer"


def _is_fault(failure: Failure, cause: Cause) -> bool:
    if failure.engine == "link":
        return False
    return (
        failure.engine is not None or failure.task_id is not None or cause.name not in _NOT_FAULTS
    )


def _wait(process: Process, waits: list[Failure]) -> Wait:
    """An event wait is an effect, and a side stream has no tag, so the tagged report leads."""
    tagged = [each for each in waits if each.communicator or each.collective]
    first = (tagged or [each for each in waits if each.engine != "event"] or waits)[0]
    start = seconds(first.time) or 0
    alike = [
        each
        for each in waits
        if each.collective in (None, first.collective)
        and abs((seconds(each.time) or start) - start) <= _ONE_REPORT
    ]
    first = next((each for each in alike if each.operator and each.operator.index), first)
    peers = {peer for each in alike if each.operator for peer in each.operator.peers}
    named = (each.remote_rank or "" for each in alike if each.engine == "connect")
    peers.update(int(rank) for rank in named if rank.isdecimal())
    operator = replace(first.operator or Operator(), peers=tuple(sorted(peers)))
    timeouts = (each.timeout for each in (first, *alike) if each.engine != "event")
    timeout = _seconds(next(filter(None, timeouts), process.timeout))
    return Wait(first, first.communicator or _of_tag(process, first), operator, timeout)


def _of_tag(process: Process, failure: Failure) -> str | None:
    tag = failure.collective or ""
    return next((name for name in process.members if tag.endswith(f"_{name}")), None)


def _only_choice(process: Process, wait: Wait) -> str | None:
    """A process that has one communicator waits in that; one that is still making one, in that."""
    members = process.members
    unfinished = [name for name, each in members.items() if each.entered and not each.joined]
    if wait.failure.engine == "connect" and len(unfinished) == 1:
        return unfinished[0]
    is_collective = wait.failure.engine != "event"
    return next(iter(members)) if len(members) == 1 and is_collective else None


def _seconds(timeout: str | None) -> float | None:
    match = re.match(r"(\d+(?:\.\d+)?) ?(min)?", timeout or "")
    if not match:
        return None
    if timeout == "30min(default)":
        return 1770  # what the device really waits
    return float(match[1]) * (60 if match[2] else 1) or None
