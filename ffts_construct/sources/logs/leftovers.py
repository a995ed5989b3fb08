"""Places what neither ids nor a thread's order could, looking at the process as a whole.

- A model's completion names the wait for the model's end. It gives way to the real task: the one
  that `Real fault task` names, else the one in the completion's status, else the only one near.
- HCCL's lines from the AI CPU are one report. It is about the host's task that failed nearest.
- The lines of one link, set-up or device error are one failure.
- A record with no task that repeats another incident's is that incident's.
- A kernel's arguments, tensors or assertion from another thread or file go to the process's only
  kernel, unless they contradict it. Of several, an assertion goes to the one that stopped just
  before it with no error bit.
- A synchronisation's code goes to the last failure on its stream.
"""

from collections.abc import Callable

from ffts_construct import tables
from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.events import agree, apart, seconds
from ffts_construct.sources.logs.incident import SOON, Incident, contradicts
from ffts_construct.task.failure import Engine

ENGINE_OF_SQE: dict[int | None, Engine] = {
    1: "aicpu",
    5: "event",
    7: "notify",
    11: "copy",
    12: "dvpp",
    13: "dvpp",
    14: "dvpp",
    15: "dsa",
    17: "copy",
}

_NOTIFY_WAIT_SQE = 7
_MODEL_RESULTS = range(1, 5)
_ASSERTION_DELAY = 30  # seconds; one or two have been seen
_MOST_COMPARED = 64

Rule = Callable[[Incident, list[Incident]], Incident | None]


def is_internal(head: e.ConsoleCode) -> bool:
    return tables.is_general(head.console_code)


def may_be_model(completion: e.Completion) -> bool:
    return completion.sqe_type == _NOTIFY_WAIT_SQE


def placed(incidents: list[Incident]) -> list[Incident]:
    strays = [each for each in incidents if not each.events]
    kept = _without_models([each for each in incidents if each.events])
    for is_left, rule in _RULES:
        staying = [each for each in kept if not is_left(each)]
        gone = set()
        for incident in filter(is_left, kept):
            if home := rule(incident, staying):
                home.add(*incident.events)
                gone.add(incident)
            else:
                staying.append(incident)
        kept = [each for each in kept if each not in gone]
    return kept + strays


def _without_models(incidents: list[Incident]) -> list[Incident]:
    kept = dict.fromkeys(incidents)
    models = [each for each in incidents if each.first(e.ModelFailed)]
    waits = [each for each in incidents if _real_ids(each) or _is_models_wait(each, models)]
    for wrapper in dict.fromkeys([*waits, *models]):
        others = [each for each in kept if each not in models and each not in waits]
        real = _real_task(wrapper, others[-_MOST_COMPARED:])
        if real is None and (ids := _real_ids(wrapper)):
            real = Incident(stream_id=ids[0], task_id=ids[1], device=wrapper.device)
            real.add(e.RealTask(where=wrapper.events[0].where, wording="sqSwStatus"))
            kept[real] = None
        if real is None and wrapper not in models:
            real = next(model for model in models if _is_models_wait(wrapper, [model]))
        if real:
            del kept[wrapper]
            for event in wrapper.events:
                is_the_tasks = isinstance(event, e.Record | e.Aftermath | e.Loose | e.Collective)
                (real.add if is_the_tasks else real.wrappers.append)(event)
            real.wrappers += wrapper.wrappers
    return list(kept)


def _real_ids(incident: Incident) -> tuple[int, int] | None:
    """The stream and task that a model's completion has in its status."""
    for completion in incident.all(e.Completion):
        status = completion.status or 0
        if may_be_model(completion) and status >> 28 in _MODEL_RESULTS:
            return status >> 16 & 0xFFF, status & 0xFFFF
    return None


def _is_models_wait(incident: Incident, models: list[Incident]) -> bool:
    return any(
        incident.stream_id == model.stream_id
        and incident.task_id == ((model.task_id or 0) + 1) & 0xFFFF
        and agree(incident.device, model.device)
        and incident.engine in (None, "notify")
        and incident.is_near(model.events[0].where)
        for model in models
    )


def _real_task(wrapper: Incident, others: list[Incident]) -> Incident | None:
    where = wrapper.events[0].where
    near = [
        each
        for each in others
        if each.task_id is not None
        and each.is_failure
        and each.is_near(where)
        and agree(each.device, wrapper.device)
    ]
    named = [each for each in near if each.first(e.RealTask)]
    if ids := _real_ids(wrapper):  # its stream may be a queue's number, so only the task's counts
        near = [each for each in near if each.task_id == ids[1]]
        named = [each for each in named if each in near] or ([] if near else named)
    else:
        near = [each for each in near if not each.first(e.Completion)]
    after = [each for each in named if each.events[-1].where.line >= where.line]
    return next(iter(after or named), near[0] if len(near) == 1 else None)


def _only(kind: type[e.Event] | tuple[type[e.Event], ...]) -> Callable[[Incident], bool]:
    return lambda incident: all(isinstance(each, kind) for each in incident.events)


def _recent(others: list[Incident], incident: Incident) -> list[Incident]:
    where = incident.events[0].where
    return [each for each in others[-_MOST_COMPARED:] if each.is_near(where)]


def _with_aicpu_report(incident: Incident, others: list[Incident]) -> Incident | None:
    for each in others[-_MOST_COMPARED:]:
        if each.first(e.AicpuLine) and apart(each.time, incident.time) <= SOON:
            return each
    return None


def _host_task(incident: Incident, others: list[Incident]) -> Incident | None:
    """The two clocks need not agree, so there is no limit on the time between."""
    tasks = [
        each
        for each in others
        if each.task_id is not None
        and each.engine in (None, "aicpu", "notify")
        and not each.first(e.AicpuLine)
        and not each.first(e.Hang)
        and each.is_failure
    ]
    reported = [each for each in tasks if each.first(e.Collective)] or tasks
    return min(reported, key=lambda each: apart(each.time, incident.time), default=None)


def _same_error(incident: Incident, others: list[Incident]) -> Incident | None:
    ours = incident.first(e.Taskless)
    assert ours
    for each in _recent(others, incident):
        theirs = each.first(e.Taskless)
        if theirs and theirs.engine == ours.engine and agree(each.device, ours.device):
            if (
                ours.engine == "link"
                and ours.far_end
                and theirs.far_end
                and not agree(ours.far_end.nic, theirs.far_end.nic)
            ):
                continue
            return each
    return None


def _is_unnamed_record(incident: Incident) -> bool:
    return incident.task_id is None and incident.first(e.Record) is not None


def _repeated(incident: Incident, others: list[Incident]) -> Incident | None:
    records = list(incident.all(e.Record))
    return next((each for each in _recent(others, incident) if all(map(each.has, records))), None)


def _is_about_a_kernel(incident: Incident) -> bool:
    kinds = (e.Aftermath, e.Arguments, e.KernelFacts, e.GraphNode, e.ConsoleCode)
    return (
        _only(kinds)(incident) and incident.task_id is None and not _only(e.ConsoleCode)(incident)
    )


def _its_kernel(incident: Incident, others: list[Incident]) -> Incident | None:
    kernels = [each for each in _recent(others, incident) if each.engine == "core"]
    if len(kernels) > 1 and incident.first(e.AssertionFailed):
        now = seconds(incident.time) or 0
        kernels = [
            each
            for each in kernels
            if 0 <= now - (seconds(each.time) or now) <= _ASSERTION_DELAY
            and not any(any(core.errcode) or core.error_code for core in each.all(e.CoreFault))
        ]
    if len(kernels) != 1 or any(contradicts(kernels[0], each) for each in incident.events):
        return None
    return kernels[0]


def _its_slots_task(incident: Incident, others: list[Incident]) -> Incident | None:
    ids = {(slot.stream_id, slot.task_id) for slot in incident.all(e.Slot)}
    found = [each for each in _recent(others, incident) if (each.stream_id, each.task_id) in ids]
    return found[0] if len(found) == 1 else None


def _is_lone_code(incident: Incident) -> bool:
    has_code = incident.first(e.TaskCode) or incident.first(e.SyncFailed)
    return bool(has_code) and _only((e.TaskCode, e.SyncFailed, e.ConsoleCode))(incident)


def _its_task(incident: Incident, others: list[Incident]) -> Incident | None:
    sync, code = incident.first(e.SyncFailed), incident.first(e.TaskCode)
    failures = [each for each in others[-_MOST_COMPARED:] if each.is_failure]
    failures = [each for each in failures if not _only((e.AclCode, e.ConsoleCode))(each)]
    if sync:
        found = [each for each in failures if each.stream_id == sync.stream_id]
    else:
        found = [each for each in failures if code and each.has(code)]
    earlier = [each for each in found if (each.time or "") <= (incident.time or "~")]
    if found:
        return (earlier or found)[-1]
    if sync and failures:  # every stream of a device reports the failure of one
        failures[0].wrappers += incident.events
        return Incident()
    return failures[0] if len(failures) == 1 and not failures[0].first(e.TaskCode) else None


_RULES: list[tuple[Callable[[Incident], bool], Rule]] = [
    (_only(e.AicpuLine), _with_aicpu_report),
    (_only(e.AicpuLine), _host_task),
    (lambda each: each.first(e.Taskless) is not None, _same_error),
    (_is_unnamed_record, _repeated),
    (_only((e.Slot, e.SlotCore)), _its_slots_task),
    (_is_about_a_kernel, _its_kernel),
    (_is_lone_code, _its_task),
]
