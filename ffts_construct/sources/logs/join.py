"""Ends a scan: correlates its events, joins each failure to its dumps, and numbers the tasks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.correlate import correlate
from ffts_construct.sources.logs.dumps.dump import Dump, Spool
from ffts_construct.sources.logs.dumps.handlers import close_sqe
from ffts_construct.sources.logs.facts import failures_of
from ffts_construct.sources.logs.incident import Incident
from ffts_construct.sources.logs.process import Process, processes_of
from ffts_construct.sources.logs.session import Launches, Session
from ffts_construct.sources.logs.split import by_process
from ffts_construct.sources.selection import Selection
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.failure import Failure, ProcessKey
from ffts_construct.task.model import Task

_MOST_TO_MERGE = 1024  # contexts; a device prints a few, so merging stays cheap


class Harvest(NamedTuple):
    """What a scan gives. Tasks are numbered from 0, and are loaded as they are asked for."""

    task_count: int
    processes: list[Process]
    tasks: Iterator[Task]
    coverage: Coverage


def harvest(session: Session, selection: Selection, files: Sequence[str]) -> Harvest:
    """`files` gives the order in which tasks and processes are numbered."""
    for thread in session.threads.values():
        close_sqe(thread)
        thread.close_host()
        thread.close_piece()
    order = {name: index for index, name in enumerate(files)}
    events = sorted(session.events, key=lambda event: order[event.where.source])
    groups = list(by_process(events))
    owners = {event.where.source: key for key, own in groups for event in own}
    processes: list[Process] = []
    attached: dict[int, list[Failure]] = {}
    for key, own in groups:
        foreign = _Foreign(owners, {event.where.source for event in own})
        failures = _failures(session, key, own, foreign, attached)
        if not failures:
            _report_errors_among_knowledge(session, own)
        times = [session.last_times.get(source, "") for source in foreign.own]
        processes += processes_of(key, own, failures, max(times) or None)
    spool, count = session.spool, 0
    serials = [session.serials[name] for name in files]
    for count, serial in enumerate(_stored(spool, serials), 1):
        for failure in attached.get(serial, ()):
            failure.tasks.append(count - 1)
    session.strays.report(session.coverage, any(process.failures for process in processes))
    flat = {p.key.pid: p.flat_addresses for p in processes if p.flat_addresses is not None}
    tasks = _tasks(spool, serials, attached, selection, flat)
    return Harvest(count, processes, tasks, session.coverage)


class _Foreign(NamedTuple):
    """The files of other processes with the same pid, whose launches are not this one's."""

    owners: dict[str, ProcessKey]
    own: set[str]

    def has(self, dump: Dump) -> bool:
        return dump.origin.source in self.owners and dump.origin.source not in self.own


def _failures(
    session: Session,
    key: ProcessKey,
    events: list[e.Event],
    foreign: _Foreign,
    attached: dict[int, list[Failure]],
) -> list[Failure]:
    failures: list[Failure] = []
    for incident in correlate(each for each in events if not isinstance(each, e.Knowledge)):
        found = failures_of(incident, key)
        serials = _merge_dumps(incident, session.spool)
        if found:
            launches = session.launches[incident.events[0].where.process]
            launch, is_guess = _launch(incident, found[0], serials, launches, session.spool)
            if launch is not None and _can_be_its_launch(launch, serials, foreign, session.spool):
                serials.append(launch)
                for failure in found:
                    failure.launch_is_guess = is_guess
            for serial in serials:
                attached.setdefault(serial, []).extend(found)
            failures += found
        else:
            _report_unclaimed(session, incident)
    return failures


def _can_be_its_launch(serial: int, printed: list[int], foreign: _Foreign, spool: Spool) -> bool:
    """Ids are used again, so a launch in another file must also have as many contexts."""
    launch = spool[serial]
    elsewhere = [spool[n] for n in printed if spool[n].origin.source != launch.origin.source]
    totals = {dump.total for dump in (launch, *elsewhere)} - {None}
    return len(totals) <= 1 and not foreign.has(launch)


def _report_errors_among_knowledge(session: Session, events: list[e.Event]) -> None:
    """A line that tells a rank or a heartbeat may be an error too. No failure accounts for it."""
    lines = {str(each.where): each.where for each in events if isinstance(each, e.Knowledge)}
    for where in lines.values():
        if "[ERROR]" in where.text:
            session.strays.add_unclaimed(where)


def _report_unclaimed(session: Session, incident: Incident) -> None:
    for event in (*incident.events, *incident.wrappers):
        if not isinstance(event, e.Dumped):
            session.strays.add_unclaimed(event.where)
    dumps = [each for each in incident.all(e.Dumped) if not each.is_launch]
    if dumps:
        dump = dumps[0]
        text = f"words that are printed only when a task fails (form {dump.wording})"
        session.strays.add_unclaimed(
            e.Where(source=dump.where.source, line=dump.where.line, text=text)
        )


def _merge_dumps(incident: Incident, spool: Spool) -> list[int]:
    """What was printed of one failure is one task while the words agree. Gives the serials."""
    prints: list[Dump] = []
    for event in incident.all(e.Dumped):
        if event.is_launch or event.dump is None or event.dump not in spool:
            continue
        dump = spool[event.dump]
        del spool[event.dump]
        # What follows a whole R3 dump may lead up to the next. If it does not, it joins below.
        is_past_end = prints and prints[-1].opened and dump.origin.forms != ["R3"]
        if prints and not is_past_end and _joinable(prints[-1], dump):
            prints[-1].absorb(dump)
        else:
            prints.append(dump)
    merged: dict[str | None, list[Dump]] = {}
    for dump in prints:
        siblings = merged.setdefault(dump.origin.side, [])
        if siblings and _joinable(siblings[-1], dump):
            siblings[-1].absorb(dump)
        elif not dump.is_empty:
            siblings.append(dump)
    dumps = [dump for siblings in merged.values() for dump in siblings]
    for dump in dumps:
        if incident.stream_id is not None:
            dump.origin.stream_id, dump.origin.task_id = incident.stream_id, incident.task_id
        spool[dump.serial] = dump
    return [dump.serial for dump in dumps]


def _joinable(ours: Dump, theirs: Dump) -> bool:
    if ours.origin.side != theirs.origin.side or (ours.opened and theirs.opened):
        return False
    is_cheap = len(theirs.contexts) <= 1 or len(ours.contexts) <= _MOST_TO_MERGE
    return (is_cheap or ours.origin.side == "host") and ours.agrees_with(theirs)


def _launch(
    incident: Incident, failure: Failure, printed: list[int], launches: Launches, spool: Spool
) -> tuple[int | None, bool]:
    """The failure's launch dump, and whether that is a guess."""
    if incident.launch is not None and incident.launch in spool:
        return incident.launch, False
    dumps = [spool[serial] for serial in printed]
    if any(dump.origin.side == "host" for dump in dumps):
        return None, False
    if incident.stream_id is not None and incident.task_id is not None:
        serial = launches.find((incident.stream_id, incident.task_id))
        if serial is not None and serial in spool:  # in a file that was read later
            origin = spool[serial].origin
            if origin.source != failure.source and (origin.time or "~") <= (failure.time or ""):
                return serial, False
    if not dumps or not dumps[0].contexts or dumps[0].missing:
        return None, False
    device = dumps[0]
    for serial in reversed(launches.unnamed):
        if serial < device.serial and serial in spool:
            launch = spool[serial]
            if device.contexts.keys() <= launch.contexts.keys() and launch.agrees_with(device):
                return serial, True
    return None, False


def _stored(spool: Spool, serials: list[range]) -> Iterator[int]:
    return (serial for of_file in serials for serial in of_file if serial in spool)


def _tasks(
    spool: Spool,
    serials: list[range],
    attached: dict[int, list[Failure]],
    selection: Selection,
    flat: dict[int | None, bool],
) -> Iterator[Task]:
    try:
        for number, serial in enumerate(_stored(spool, serials)):
            if selection.wants_number(number) and (serial in attached or not selection.failed):
                dump = spool[serial]
                if selection.wants_ids(dump.origin):
                    dump.origin.flat_addresses = flat.get(dump.origin.pid)
                    task = dump.to_task(number)
                    task.failures = attached.get(serial, [])
                    yield task
    finally:
        spool.close()
