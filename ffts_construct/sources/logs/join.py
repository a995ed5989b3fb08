"""Ends a scan: joins each failure to its dumps, and numbers the tasks."""

from collections.abc import Iterator
from typing import NamedTuple

from ffts_construct.sources.logs.dump import Spool
from ffts_construct.sources.logs.incident import Incident
from ffts_construct.sources.logs.session import Process, Session, packed
from ffts_construct.sources.logs.words import close_sqe
from ffts_construct.sources.selection import Selection
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Task


class Harvest(NamedTuple):
    """What a scan gives. Tasks are numbered from 0, and are loaded as they are asked for."""

    task_count: int
    failures: list[Failure]
    tasks: Iterator[Task]


def harvest(session: Session, selection: Selection) -> Harvest:
    for thread in session.threads.values():
        close_sqe(thread)
        thread.close_host()
        thread.turn_to(None)
    spool = session.spool
    failures: list[Failure] = []
    attached: dict[int, list[Failure]] = {}
    for process in session.processes.values():
        _place_stray_arguments(process)
        for incident in process.incidents:
            if incident.is_failure and not incident.host_dumps:
                _find_launch(incident, process, spool)
            failures += (found := incident.failures(process.pid, process.label))
            for serial in incident.host_dumps + incident.device_dumps if found else ():
                attached.setdefault(serial, []).extend(found)
    count = 0
    for count, serial in enumerate(spool.serials(), 1):
        for failure in attached.get(serial, ()):
            failure.tasks.append(count - 1)
    return Harvest(count, failures, _tasks(spool, attached, selection))


def _tasks(
    spool: Spool, attached: dict[int, list[Failure]], selection: Selection
) -> Iterator[Task]:
    try:
        for number, serial in enumerate(spool.serials()):
            if selection.wants_number(number) and (serial in attached or not selection.failed):
                dump = spool[serial]
                if selection.wants_ids(dump.origin):
                    task = dump.to_task(number)
                    task.failures = attached.get(serial, [])
                    yield task
    finally:
        spool.close()


def _find_launch(incident: Incident, process: Process, spool: Spool) -> None:
    """For a failure that no launch with its ids came before, in the order of reading."""
    [failure, *_] = incident.failures(process.pid, process.label)
    serial = process.launches.get(packed(incident.ids)) if incident.ids else None
    if serial is not None and serial in spool:
        origin = spool[serial].origin
        if origin.source != failure.source and (origin.time or "~") <= (failure.time or ""):
            incident.host_dumps.append(serial)
            return
    for after in incident.device_dumps[:1]:
        device = spool[after]
        if not device.contexts or device.missing:
            return
        for serial in reversed(process.unnamed_launches):
            launch = spool[serial] if serial < after else None
            if (
                launch
                and device.contexts.keys() <= launch.contexts.keys()
                and launch.agrees_with(device)
            ):
                incident.host_dumps.append(serial)
                incident.launch_is_guess = True
                return


def _place_stray_arguments(process: Process) -> None:
    """GE prints a kernel's arguments to another file, and maybe from another thread."""
    kernels = [each for each in process.incidents if each.find("kind") == "kernel"]
    if len(kernels) == 1:
        for incident in process.incidents:
            if not incident.ids and not incident.is_failure:
                kernels[0].absorb(incident)
