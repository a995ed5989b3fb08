"""Gathers the processes of all batches, and takes each failure once.

A console, the firmware or a copy of a file may tell a failure again. Two are the same if they agree
in all that both know of pid, label, device, rank, ids, kernel and time. Two accounts of the same
sort, plog and plog or console and console, must have the very same time, and must not lie in
directories that name different hosts. Processes that share a failure are one process.

A code with no task is a failure only if no task's failure accounts for it, which is known only
when all has been read.
"""

import re
from collections.abc import Iterable

from ffts_construct import tables
from ffts_construct.sources.logs.events import agree, apart
from ffts_construct.sources.logs.process import Process, fill
from ffts_construct.task.failure import Failure

_LATEST_REPEAT = 6 * 3600  # seconds
_MOST_COMPARED = 1024
_NAMES_A_HOST = re.compile(r"(?i)\d|rank|node|host|worker|server|master|pod|machine")
_COMPARED = (
    "pid device chip stream_id task_id context_id rank communicator kernel_name start_pc fault_pc"
)
_HOST_SIDE_CAUSES = ("api", "memory", "setup", "usage")


class Roster:
    def __init__(self) -> None:
        self.processes: list[Process] = []
        self._owners: dict[int, Process] = {}  # by the id() of a failure
        self._index: dict[object, list[Failure]] = {}
        self._codes: list[tuple[Process, Failure]] = []
        self.repeated: dict[int, Failure] = {}
        """For the id() of each repeat in the last batch, the failure that it repeats."""

    def add(self, processes: Iterable[Process]) -> list[Failure]:
        """Gives the failures that are new."""
        new: list[Failure] = []
        self.repeated = {}
        for process in processes:
            failures, process.failures = process.failures, []
            originals = [None if _is_code(f) else self._original(f, process) for f in failures]
            owner = next((self._owners[id(each)] for each in originals if each), process)
            if owner is process:
                self.processes.append(process)
            else:
                owner.absorb(process)
            for failure, original in zip(failures, originals, strict=True):
                if original:
                    _absorb(original, failure)
                    self.repeated[id(failure)] = original
                elif _is_code(failure):
                    self._codes.append((owner, failure))
                else:
                    self._keep(failure, owner)
                    new.append(failure)
        return new

    def unexplained_codes(self) -> list[Failure]:
        """The codes that no failed task accounts for. Call it once, after the last batch."""
        by_pid: dict[int | None, list[Process]] = {None: []}
        for process in self.processes:
            if process.failures:
                by_pid.setdefault(process.key.pid, []).append(process)
        anyone = [process for processes in by_pid.values() for process in processes]
        kept: dict[object, Failure] = {}
        for owner, code in sorted(self._codes, key=lambda pair: _is_internal(pair[1])):
            others = anyone if code.pid is None else by_pid.get(code.pid, []) + by_pid[None]
            others = [each for each in others[:_MOST_COMPARED] if _may_be_one(owner, each)]
            suspects = [owner] if owner.failures else others
            failures = [failure for process in suspects for failure in process.failures]
            if failures and not _is_of_the_host(code):
                if len({(f.stream_id, f.task_id) for f in failures}) == 1 == len(suspects):
                    for failure in failures:
                        fill(failure, code, "acl_code")
            elif not _is_told(code, kept.values()):
                kept[id(code)] = code
                self._owners[id(code)] = owner
        for code in kept.values():
            self._owners[id(code)].failures.append(code)
        return list(kept.values())

    def _keep(self, failure: Failure, owner: Process) -> None:
        failure.process = owner.key
        owner.failures.append(failure)
        self._owners[id(failure)] = owner
        for key in _keys(failure, failure.in_plog):
            self._index.setdefault(key, []).append(failure)
        self._index.setdefault(_exactly(failure), []).append(failure)

    def _original(self, failure: Failure, process: Process) -> Failure | None:
        copies = [
            each
            for each in self._index.get(_exactly(failure), ())[-_MOST_COMPARED:]
            if not _are_other_hosts(each.process.root, process.key.root)
        ]
        retold = [
            each
            for key in _keys(failure, not failure.in_plog)
            for each in self._index.get(key, ())[-_MOST_COMPARED:]
            if apart(each.time, failure.time) <= _LATEST_REPEAT
        ]
        found = [
            each
            for each in (*copies, *retold)
            if _are_alike(each, failure) and _may_be_one(self._owners[id(each)], process)
        ]
        return min(
            found,
            key=lambda each: (
                each.process.root != process.key.root,
                apart(each.time, failure.time),
            ),
            default=None,
        )


def _exactly(failure: Failure) -> object:
    """The same lines in another file. Lines with neither time nor pid could be anyone's."""
    if failure.time is None and failure.pid is None:
        return object()
    return failure.time, failure.pid, failure.device, failure.task_id, failure.in_plog, failure.rank


def _keys(failure: Failure, in_plog: bool) -> list[object]:
    """Keys to look repeats up by. Two accounts of one failure share at least one."""
    keys: list[object] = []
    if failure.task_id is not None:
        keys.append((in_plog, "task", failure.task_id, failure.context_id))
    if failure.fault_pc is not None:
        keys.append((in_plog, "pc", failure.fault_pc))
    if failure.engine in ("link", "connect", "mismatch", "device"):
        keys.append((in_plog, failure.engine, failure.pid))
    if failure.collective:
        keys.append((in_plog, failure.collective, failure.task_id, failure.pid))
    return keys


def _are_alike(a: Failure, b: Failure) -> bool:
    same_kind = a.kind == b.kind or "other" in (a.kind, b.kind)
    return same_kind and all(agree(getattr(a, n), getattr(b, n)) for n in _COMPARED.split())


def _may_be_one(a: Process, b: Process) -> bool:
    ranks = (
        (member.rank, b.members[name].rank)
        for name, member in a.members.items()
        if name in b.members
    )
    return (
        agree(a.key.label or None, b.key.label or None)
        and agree(a.key.host or None, b.key.host or None)
        and agree(a.host, b.host)
        and agree(a.device, b.device)
        and all(agree(*pair) for pair in ranks)
    )


def _are_other_hosts(a: str, b: str) -> bool:
    """Whether two directories name two hosts: `node1` and `node2`, not `logs` and `backup/logs`."""
    ours, theirs = set(a.split("/")), set(b.split("/"))
    return all(any(map(_NAMES_A_HOST.search, own)) for own in (ours - theirs, theirs - ours))


def _absorb(original: Failure, repeat: Failure) -> None:
    for name in Failure.__struct_fields__:
        if getattr(original, name) in (None, [], {}) and name != "tasks":
            setattr(original, name, getattr(repeat, name))
    if repeat.in_plog and not original.in_plog:  # plog has the fuller account
        original.time, original.operator = repeat.time, repeat.operator or original.operator
        original.kind = original.kind if repeat.kind == "other" else repeat.kind
        original.source, original.line = repeat.source, repeat.line
        original.evidence, original.quotes = repeat.evidence, repeat.quotes
        original.in_plog = True
    original.ffts_plus |= repeat.ffts_plus
    original.tasks = original.tasks or repeat.tasks


def _is_code(failure: Failure) -> bool:
    """An ACL or console code, with nothing of a task."""
    has_code = failure.acl_code is not None or failure.console_code is not None
    return has_code and failure.engine is None and failure.error is None and failure.task_id is None


def _is_internal(code: Failure) -> bool:
    return code.acl_code is None and tables.is_general(code.console_code or "")


def _is_of_the_host(code: Failure) -> bool:
    """Whether it is an error that no failed task brings about, such as a refused allocation."""
    if code.acl_code is None:
        return not _is_internal(code) and code.console_code not in ("EI0002", "EE1002", "E30008")
    known = tables.acl_codes().get(code.acl_code)
    return known.cause in _HOST_SIDE_CAUSES if known else code.acl_code < 500_000


def _is_told(code: Failure, kept: Iterable[Failure]) -> bool:
    """Whether a code that is kept says the same, in which case it takes this one's facts."""
    for other in list(kept)[-_MOST_COMPARED:]:
        is_one = other.process == code.process or (
            other.in_plog != code.in_plog and agree(other.pid, code.pid)
        )
        is_same = agree(other.acl_code, code.acl_code) and (
            _is_internal(code) or agree(other.console_code, code.console_code)
        )
        if is_one and is_same:
            fill(other, code, "acl_code console_code message pid")
            return True
    return False
