"""Tells the jobs and restarts of an input apart. They are never blended.

Logs are of more than one job if two processes claim one rank of a communicator, if members
disagree on its size or root, or if members on one host joined it far apart. They are then split by
the root's address, or else by counting restarts on each host. If neither gives sound jobs, there is
no verdict.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ffts_construct.graph.walks import reachable
from ffts_construct.sources.logs.events import Where, agree, seconds
from ffts_construct.sources.logs.process import Process

_RENDEZVOUS = 300  # seconds; members leave an initialisation within one, and clocks may be set


class Conflict(NamedTuple):
    communicator: str
    what: str
    evidence: list[Where]


def host_of(process: Process) -> str:
    """What processes on one host have in common."""
    return process.host or process.key.host or process.key.root


def started(process: Process) -> float | None:
    times = (member.entered.time for member in process.members.values() if member.entered)
    return seconds(next(times, None))


def split(processes: Sequence[Process]) -> list[list[Process]] | Conflict:
    """The jobs, latest first."""
    whole = _accounts_joined(processes)
    conflict = _conflict(whole)
    jobs = [whole] if conflict is None else _by_root(whole) or _by_restart(whole)
    if not jobs:
        assert conflict
        return conflict
    parts = [part for job in jobs for part in _unconnected(job)]
    return sorted(parts, key=lambda job: -max(started(each) or 0 for each in job))


def _accounts_joined(processes: Sequence[Process]) -> list[Process]:
    """A console, a copy, or a debug log that lies apart from its run log, joins the process that
    initialised with the same pid, device and ranks."""
    index: dict[object, list[Process]] = {}
    kept: list[Process] = []
    for process in sorted(processes, key=lambda each: started(each) is None):
        keys = list(_identities(process))
        found = next((own for key in keys if (own := _fitting(index.get(key, []), process))), [])
        if len(found) == 1:
            found[0].absorb(process)
            found[0].failures += process.failures
            continue
        kept.append(own_copy := copy.copy(process))
        own_copy.failures, own_copy.heartbeats = list(process.failures), list(process.heartbeats)
        own_copy.members = {name: copy.copy(each) for name, each in process.members.items()}
        if started(process) is not None or process.in_plog:
            for key in keys:
                index.setdefault(key, []).append(own_copy)
    return kept


def _identities(process: Process) -> Iterator[object]:
    ranks = [(name, each.rank) for name, each in process.members.items() if each.rank is not None]
    yield from ranks[:1] if started(process) is None else ranks
    if process.world_rank is not None:
        yield "world", process.world_rank
    elif started(process) is not None and ranks:
        yield "world", max(process.members.values(), key=lambda each: each.size or 0).rank
    if process.key.pid is not None and (started(process) is not None or not ranks):
        yield "pid", process.key.pid, None if started(process) is None else process.device
        if started(process) is None and process.device is not None:
            yield "pid", process.key.pid, process.device
        elif started(process) is not None:
            yield "pid", process.key.pid, None


def _fitting(candidates: list[Process], process: Process) -> list[Process]:
    if started(process) is not None:  # only a copy initialises at the very same time
        candidates = candidates[-4:] if process.members else []
    return [
        each
        for each in candidates
        if agree(each.key.pid, process.key.pid)
        and agree(each.device, process.device)
        and agree(each.host, process.host)
        and agree(each.key.label or None, process.key.label or None)
        and started(process) in (None, started(each))
        and not (each.failures and process.failures and each.in_plog and process.in_plog)
        and all(
            agree(member.rank, each.members[name].rank)
            for name, member in process.members.items()
            if name in each.members
        )
    ]


def _conflict(processes: Sequence[Process]) -> Conflict | None:
    seen: dict[object, tuple[object, Where]] = {}
    for process in processes:
        for name, member in process.members.items():
            where = member.entered or process.first
            joined = seconds(member.joined.time) if member.joined else None
            claims: list[tuple[object, object, str]] = [
                ("size", member.size, "its members disagree on its size"),
                ("root", member.root, "its members disagree on its root"),
                (("host", process.host), process.host and joined, "one host joined it twice"),
            ]
            if member.rank is not None:
                claims.append((member.rank, id(process), f"two processes are rank {member.rank}"))
            for key, value, what in reversed(claims):
                if value is not None:
                    other, other_where = seen.setdefault((name, key), (value, where))
                    if _differ(value, other):
                        return Conflict(name, what, [other_where, where])
    return None


def _differ(a: object, b: object) -> bool:
    if isinstance(a, float) and isinstance(b, float):
        return abs(a - b) > _RENDEZVOUS
    return a != b


def _grouped(processes: list[Process], key: Callable[[Process], object]) -> list[list[Process]]:
    groups: dict[object, list[Process]] = {}
    for process in processes:
        groups.setdefault(key(process), []).append(process)
    return list(groups.values())


def _by_root(processes: list[Process]) -> list[list[Process]] | None:
    def root(process: Process) -> str | None:
        largest = max(process.members.values(), key=lambda each: each.size or 0, default=None)
        return largest.root if largest else None

    jobs = _grouped(processes, root)
    if len(jobs) < 2 or any(root(each) is None for each in processes):
        return None
    parts = [[job] if _conflict(job) is None else _by_restart(job) for job in jobs]
    return [job for part in parts for job in part or ()] if all(parts) else None


def _by_restart(processes: list[Process]) -> list[list[Process]] | None:
    """Clocks differ, so each host's runs are counted. All must have as many, as far apart."""
    if any(started(each) is None for each in processes):
        return None
    of_hosts = [_runs(own) for own in _grouped(processes, host_of)]
    gaps = [[_start(run) - _start(runs[0]) for run in runs] for runs in of_hosts]
    if any(len(each) != len(gaps[0]) or any(map(_differ, each, gaps[0])) for each in gaps):
        return None
    jobs = [[each for run in runs for each in run] for runs in zip(*of_hosts, strict=True)]
    return None if any(map(_conflict, jobs)) else jobs


def _start(run: list[Process]) -> float:
    return started(run[0]) or 0.0


def _runs(processes: list[Process]) -> list[list[Process]]:
    """A run ends where a rank is claimed again, or after a pause."""
    runs: list[list[Process]] = []
    claimed: set[object] = set()
    for process in sorted(processes, key=lambda each: started(each) or 0):
        claims = {(name, each.rank) for name, each in process.members.items()}
        if not runs or claims & claimed or _differ(started(process), started(runs[-1][-1])):
            runs.append([])
            claimed = set()
        runs[-1].append(process)
        claimed |= claims
    return runs


def _unconnected(processes: list[Process]) -> list[list[Process]]:
    """Processes that initialised, and share no communicator even through others, are two jobs."""
    numbers: dict[str, int] = {}
    links: dict[int, list[int]] = {}
    for index, process in enumerate(processes):
        for name in process.members:
            node = numbers.setdefault(name, len(processes) + len(numbers))
            links.setdefault(index, []).append(node)
            links.setdefault(node, []).append(index)
    parts: list[list[int]] = []
    taken: set[int] = set()
    for index, process in enumerate(processes):
        if index not in taken and started(process) is not None:
            parts.append(sorted(n for n in reachable(links, [index]) if n < len(processes)))
            taken.update(parts[-1])
    if len(parts) < 2:
        return [processes] if processes else []
    max(parts, key=len).extend(index for index in range(len(processes)) if index not in taken)
    return [[processes[index] for index in part] for part in parts]
