"""Says which of one process's events belong to one task. A pure function of the events.

By ids, where a line has them:

1. Lines with one task id and stream are one task, unless device, chip, engine, launch or time
   tell them apart (`Incident.is_of`). HCCL's stream is unreliable, and only breaks a tie.
2. A core's record is the task's that `add error register` names before it, or that the line with
   its error code names after it.

By nearness on one thread, where it has none. A thread prints a completion, the device's records,
the code and arguments, the task's own line, and then the dumper's lines:

3. Records wait for a task's own line that fits them in engine, context and start PC. If those of
   several tasks fit, none is taken. What still waits when the next report begins goes to the
   completion before it if there is no doubt, and else stands alone.
4. A code or argument line is the last task's if that task has the same already, or is of a runtime
   that prints arguments last. Otherwise it waits too.
5. Words with no ids wait for the line that names their context (R1, R4), or follow it (R2, R3).
6. Stuck waits follow their timeout line, slots their kernel's, and tensors their kernel.
7. A console code heads the lines below it.

What is left is placed by `leftovers`. Every event ends in an incident, if need be alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs import leftovers
from ffts_construct.sources.logs.events import agree, apart
from ffts_construct.sources.logs.incident import SOON, Incident, contradicts, engine_of
from ffts_construct.sources.logs.messages import whole_messages

_MOST_WAITING = 256  # groups on a thread; a device has fewer cores and channels
_MOST_COMPARED = 16  # earlier tasks with one id
_CODES_OF_TASKS = ("EI0002", "EI0005", "EI0006", "EI0012", "EI0013", "E30008", "EE1002", "EZ2001")


@dataclass
class _Thread:
    """The report that a thread is printing."""

    current: Incident | None = None
    """The task that it named last."""
    completed: Incident | None = None
    """The task whose completion began the report, until its own line comes."""
    records: list[Incident] = field(default_factory=list)
    """Those that wait for an owner, each task's or context's apart."""
    loose: list[e.Event] = field(default_factory=list)
    owners: list[Incident] = field(default_factory=list)
    """The tasks that rule 2 has named in this report."""
    last: tuple[e.Event, Incident | None] | None = None
    """The event before, and where it went."""
    head: e.ConsoleCode | None = None


def correlate(events: Iterable[e.Event]) -> list[Incident]:
    """`events` are one process's, in the order of each thread, without its `Knowledge`."""
    state = _Correlation()
    for event in whole_messages(events):
        state.take(event)
    for thread in state.threads.values():
        state.end_report(thread)
        state.drop_head(thread)
    return leftovers.placed(state.incidents)


class _Correlation:
    def __init__(self) -> None:
        self.incidents: list[Incident] = []
        self.by_task_id: dict[int, list[Incident]] = {}
        self.threads: dict[str, _Thread] = {}

    def take(self, event: e.Event) -> None:
        thread = self.threads.setdefault(event.where.thread, _Thread())
        if isinstance(event, e.ConsoleCode):
            self.drop_head(thread)
            thread.head = event
            return
        home = self._place(thread, event)
        if not (isinstance(event, e.Dumped) and event.is_launch):
            thread.last = (event, home)
        if thread.head and home and not isinstance(event, e.AclCode | e.SyncFailed):
            self._give_head(thread, event, home)

    def _place(self, thread: _Thread, event: e.Event) -> Incident | None:
        """The incident that it went to; None if it waits among the loose lines."""
        match event:
            case e.Dumped():
                return self._dump(thread, event)
            case e.Completion():
                self.end_report(thread)
                thread.current = thread.completed = self._named(event)
                return thread.current
            case e.CoreOwner() | e.RecordOwner():
                return self._owner(thread, event)
            case e.TaskFailed() | e.RealTask() if event.serial is None:
                return self._own_line(thread, event)
            case e.OfTask() | e.Collective():
                return self._names_task(thread, event)
            case e.Record():
                return self._record(thread, event)
            case e.Loose():
                return self._loose(thread, event)
            case e.Aftermath():
                return self._aftermath(thread, event)
            case e.Slot() | e.SlotCore() if thread.last and thread.last[1]:
                if isinstance(thread.last[0], e.KernelTimeout | e.Slot | e.SlotCore):
                    thread.last[1].add(event)
                    return thread.last[1]
        return self._alone(event)

    def _alone(self, *events: e.Event) -> Incident:
        incident = Incident()
        incident.add(*events)
        self.incidents.append(incident)
        return incident

    # Rules 1 and 2.

    def _named(self, event: e.OfTask | e.Collective, near: Incident | None = None) -> Incident:
        if event.task_id is None:
            return self._alone(event)
        earlier = self.by_task_id.setdefault(event.task_id, [])
        found = [each for each in earlier[-_MOST_COMPARED:] if each.is_of(event)]
        if isinstance(event, e.Collective):
            found = [each for each in found if each.stream_id == event.hccl_stream] or found
        if not found:
            earlier.append(self._alone(event))
            return earlier[-1]
        is_relaunched = found[-1].launch is not None and found[-1].events[-1].wording == "launch"
        incident = near if near in found and not is_relaunched else found[-1]
        assert incident
        incident.add(event)
        return incident

    def _names_task(self, thread: _Thread, event: e.OfTask | e.Collective) -> Incident:
        """HCCL's report, or a record that has ids, and may be of another task than the report."""
        current = thread.current
        is_part = isinstance(event, e.Collective) and event.task_id is None
        if is_part and current and current.is_near(event.where) and _lacks_report(current, event):
            current.add(event)
            return current
        incident = self._named(event, current)
        if thread.completed is None:
            if incident is not current and thread.loose:
                self.end_report(thread)
            thread.current = incident
        return incident

    def _owner(self, thread: _Thread, event: e.CoreOwner | e.RecordOwner) -> Incident:
        if isinstance(event, e.CoreOwner):
            self._begin_records(thread)
        incident = self._named(event, thread.completed or (thread.last and thread.last[1]))
        if incident not in thread.owners:
            thread.owners.append(incident)
        if isinstance(event, e.RecordOwner) and thread.records and thread.last:
            record = thread.records[-1]
            if record is thread.last[1] and record.takes(event.engine):
                incident.add(*thread.records.pop().events)
        return incident

    # Rule 3.

    def _begin_records(self, thread: _Thread) -> None:
        if thread.loose or len(thread.records) > _MOST_WAITING:
            self.end_report(thread)
        thread.current = thread.completed

    def _record(self, thread: _Thread, event: e.Record) -> Incident:
        before, home = thread.last or (None, None)
        if home and _follows(before, event):
            home.add(event)
            return home
        self._begin_records(thread)
        group = next((each for each in thread.records if _is_same_task(each, event)), None)
        if group is None:
            thread.records.append(group := Incident())
        group.add(event)
        return group

    def _own_line(self, thread: _Thread, event: e.TaskFailed | e.RealTask) -> Incident:
        incident = self._named(event, thread.completed)
        if incident.engine in ("model", "host"):
            return incident
        for group in _records_of(event, incident, thread.records):
            thread.records.remove(group)
            incident.add(*group.events)
        loose, thread.loose = thread.loose, []
        is_kernel = incident.engine in (None, "core")
        context = event.context_id if isinstance(event, e.ContextFailed) else None
        for each in loose:
            if isinstance(each, e.Dumped):
                is_its = agree(context, each.holds) and incident.engine != "notify"
                is_its = is_its and (each.wording != "R4" or is_kernel)
                is_its = is_its and each is _last_print(loose, each)
            else:
                is_its = is_kernel or isinstance(each, e.TaskCode)
            (incident.add if is_its else thread.loose.append)(each)
        self._settle_loose(thread, thread.current if thread.current is not incident else None)
        thread.current, thread.owners = incident, []
        if thread.completed is incident:
            thread.completed = None
        return incident

    def end_report(self, thread: _Thread) -> None:
        completed, groups = thread.completed, thread.records
        fitting = [each for each in groups if completed and _may_own(completed, each)]
        if len(fitting) > 1 and not all(_context_of(each) is not None for each in fitting):
            fitting = []
        for group in groups:
            if completed and group in fitting:
                completed.add(*group.events)
            else:
                self.incidents.append(group)
        candidates = [*groups, *thread.owners]
        self._settle_loose(
            thread, thread.current or (candidates[0] if len(candidates) == 1 else None)
        )
        thread.records, thread.owners, thread.completed = [], [], None

    # Rules 4 to 6.

    def _settle_loose(self, thread: _Thread, home: Incident | None) -> None:
        loose, thread.loose = thread.loose, []
        if home and not any(contradicts(home, each) for each in loose):
            home.add(*loose)
        elif loose:
            self._alone(*loose)

    def _loose(self, thread: _Thread, event: e.Loose | e.Dumped) -> Incident | None:
        current = thread.current
        if (
            current
            and not thread.completed
            and not thread.loose
            and current.is_near(event.where)
            and (current.has(event) or _prints_last(current, event))
        ):
            current.add(event)
            return current
        thread.loose.append(event)
        return None

    def _dump(self, thread: _Thread, event: e.Dumped) -> Incident | None:
        before, home = thread.last or (None, None)
        if event.task_id is not None:
            incident = self._named(event, thread.current)
            if event.wording == "R3" and (event.holds is not None or event.dump is None):
                incident.add(*(each for each in thread.loose if each.wording == "R3"))
                thread.loose = [each for each in thread.loose if each.wording != "R3"]
            return incident
        in_dump = (
            isinstance(before, e.Dumped) and before.wording == "R3" and before.dump is not None
        )
        names_it = isinstance(before, e.ContextFailed) and before.context_id == event.holds
        if home and {"R3": in_dump, "R2": names_it}.get(event.wording):
            home.add(event)
            return home
        if event.wording == "T1":
            return self._alone(event)
        return self._loose(thread, event)

    def _aftermath(self, thread: _Thread, event: e.Aftermath) -> Incident | None:
        waiting = [*thread.records, *thread.owners]
        home = thread.current or (waiting[0] if len(waiting) == 1 else None)
        if isinstance(event, e.HardwareAlarm) and thread.last:
            home = thread.last[1] or home
        if (
            home
            and home.takes("core")
            and home.is_near(event.where)
            and not any(contradicts(home, each) for each in thread.loose)
        ):
            home.add(event)
            return home
        before, home = thread.last or (None, None)
        if home and isinstance(before, e.Aftermath) and home.is_near(event.where):
            home.add(event)
            return home
        return self._alone(event)

    # Rule 7.

    def _give_head(self, thread: _Thread, event: e.Event, home: Incident) -> None:
        head = thread.head
        assert head
        is_same_line = (head.where.source, head.where.line) == (
            event.where.source,
            event.where.line,
        )
        if is_same_line or leftovers.is_internal(head) or head.console_code in _CODES_OF_TASKS:
            home.add(head)
        else:  # the first public code leads a report, though its error may be hours older
            self.incidents.append(Incident(wrappers=[head]))
        thread.head = None

    def drop_head(self, thread: _Thread) -> None:
        if thread.head:
            self._alone(thread.head)
        thread.head = None


def _follows(before: e.Event | None, record: e.Record) -> bool:
    """Whether the line before says whose the record is."""
    if isinstance(record, e.StuckWait):
        if isinstance(before, e.StuckWait):
            return record.position is None or (before.position or 0) < record.position
        return isinstance(before, e.Hang)
    is_core = isinstance(record, e.CoreFault) and isinstance(before, e.CoreOwner)
    return is_core and agree(getattr(before, "core", None), getattr(record, "core", None))


def _context_of(group: Incident) -> int | None:
    """Plain kernels print a context id too, and it means nothing."""
    return next((each.context_id for each in group.all(e.Record) if each.ffts_plus), None)


def _is_same_task(group: Incident, record: e.Record) -> bool:
    """One record has a line for each core. A mix kernel has two, with one argument block."""
    first = group.first(e.Record)
    assert first
    if group.has(record):
        return True
    if not (isinstance(first, e.CoreFault) and isinstance(record, e.CoreFault)):
        return False
    cores = list(group.all(e.CoreFault))
    alike = [each for each in cores if agree(each.error, record.error)]
    return (
        agree(group.chip, record.chip)
        and apart(group.time, record.where.time) <= SOON
        and (not first.ffts_plus or agree(first.context_id, record.context_id))
        and all(agree(each.arguments_address, record.arguments_address) for each in cores)
        and all(agree(each.serial, record.serial) for each in alike)
        and all(agree(each.start_pc, record.start_pc) for each in alike)
        and all(each.core is None or each.core != record.core for each in alike)
    )


def _may_own(incident: Incident, group: Incident) -> bool:
    if not (incident.takes(group.engine) and agree(incident.chip, group.chip)):
        return False
    completion = incident.first(e.Completion)
    if (
        completion
        and not leftovers.may_be_model(completion)
        and not agree(leftovers.ENGINE_OF_SQE.get(completion.sqe_type), group.engine)
    ):
        return False
    ours, theirs = incident.first(e.CoreFault), group.first(e.CoreFault)
    if ours and theirs and not theirs.ffts_plus:
        return agree(ours.arguments_address, theirs.arguments_address)
    return agree(incident.device, group.device)


def _records_of(line: e.OfTask, incident: Incident, groups: list[Incident]) -> list[Incident]:
    """The waiting records that a task's own line takes."""
    if isinstance(line, e.RealTask) and engine_of(line) is None:
        return []
    fitting = [g for g in groups if _may_own(incident, g) and g.is_near(line.where)]
    if isinstance(line, e.ContextFailed):
        fitting = [g for g in fitting if agree(_context_of(g), line.context_id)]
        if len(fitting) > 1 and line.start_pc is not None:
            fitting = [g for g in fitting if line.start_pc in _start_pcs(g)]
    if len(fitting) > 1 and line.device is not None:
        fitting = [g for g in fitting if g.chip == line.device] or fitting
    if len(fitting) > 1 and all(g.engine != "core" and _context_of(g) is not None for g in fitting):
        return fitting
    return fitting if len(fitting) == 1 else []


def _start_pcs(group: Incident) -> list[int | None]:
    return [core.start_pc for core in group.all(e.CoreFault)]


def _last_print(loose: list[e.Event], dump: e.Dumped) -> e.Event:
    """A mix kernel has one context, so any print before the last has lost its own line."""
    return [each for each in loose if each.wording == "R4"][-1] if dump.wording == "R4" else dump


def _prints_last(incident: Incident, event: e.Event) -> bool:
    """Older runtimes print a kernel's arguments and context after its own line."""
    line = incident.first(e.KernelFailed) or incident.first(e.ContextFailed)
    if line is None or getattr(line, "follows_arguments", False) or incident.engine != "core":
        return False
    if isinstance(event, e.Dumped):
        return event.wording == "R4" and not contradicts(incident, event)
    return not isinstance(event, e.TaskCode) and not contradicts(incident, event)


def _lacks_report(incident: Incident, part: e.Event) -> bool:
    """Whether the rest of an HCCL report, whose first line was lost, can be this task's."""
    has_own_line = incident.first(e.TaskFailed) or incident.first(e.Hang)
    return bool(has_own_line) and (incident.first(e.Collective) is None or incident.has(part))
