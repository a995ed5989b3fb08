"""Makes failures of an incident: one for each context that failed, or one for the task."""

from collections.abc import Sequence

import msgspec

from ffts_construct import tables
from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs import hccl_facts
from ffts_construct.sources.logs.incident import MODEL_CODE, Incident, engine_of, is_ffts_plus
from ffts_construct.sources.logs.kernel_facts import add_kernel_facts
from ffts_construct.sources.logs.leftovers import ENGINE_OF_SQE, is_internal
from ffts_construct.task.failure import Engine, Failure, FailureKind, ProcessKey

_KINDS: dict[Engine | None, FailureKind] = {
    "core": "kernel",
    "aicpu": "kernel",
    "copy": "copy",
    "notify": "hang",
    "event": "hang",
    "host": "hang",
}
_ENGINE_OF_CODE_NAME: dict[str, Engine] = {
    "AICORE": "core",
    "VECTOR_CORE": "core",
    "_AIC_TRAP": "core",
    "_AIV_TRAP": "core",
    "AICPU": "aicpu",
    "SDMA_ERROR": "copy",
    "SDMA_TIMEOUT": "copy",
    "SQE_ERROR": "sqe",
}
_REFINED_CODES = (0x58, 0x221, 0x222)  # the runtime puts these in place of a task's first code
_SQE_ERROR, _STATUS_IS_CODE, _TIMED_OUT = 0x8, 0x20, 0x4

# These are set by rules of their own, and not copied by name.
_NOT_COPIED = {"line", "engine", "ffts_plus", "stream_id", "task_id", "context_id", "reason"}
_COPIED = set(Failure.__struct_fields__) - _NOT_COPIED
_COPIED_FROM = (e.OnDevice, e.Loose, e.HardwareAlarm, e.SyncFailed, e.AclCode, e.ConsoleCode)
_WEAK = (e.Completion, e.SyncFailed, e.AclCode, e.ConsoleCode)


def failures_of(incident: Incident, process: ProcessKey) -> list[Failure]:
    if not incident.is_failure:
        return []
    owners = _contexts_of_events(incident)
    by_context: dict[int | None, list[int]] = {}
    for index, context in enumerate(owners):
        by_context.setdefault(context, []).append(index)
    shared = by_context.pop(None, [])
    failures = []
    for context, own in by_context.items() or [(None, [])]:
        events = [incident.events[index] for index in sorted(own + shared)]
        failures.append(_failure(incident, events, context, process))
    _add_reports(incident, failures)
    for failure in failures:
        _settle(failure, incident)
    return failures


def _contexts_of_events(incident: Incident) -> list[int | None]:
    """The context that each event is about; None if it holds for them all."""
    contexts: list[int | None] = []
    named = None
    is_graph = incident.first(e.ContextFailed) is not None
    for event in incident.events:
        if isinstance(event, e.ContextFailed):
            named = named if event.context_id is None else event.context_id
            contexts.append(event.context_id)
        elif isinstance(event, e.Record):
            contexts.append(event.context_id if event.ffts_plus else None)
        elif isinstance(event, e.Aftermath | e.Arguments | e.KernelFacts) and is_graph:
            contexts.append(named)
        else:
            if isinstance(event, e.GraphNode) and event.context_id in contexts:
                named = event.context_id
            contexts.append(None)
    return contexts


def _failure(
    incident: Incident, events: list[e.Event], context: int | None, process: ProcessKey
) -> Failure:
    failure = Failure(
        process=process,
        label=process.host + process.label or None,
        pid=process.pid,
        stream_id=incident.stream_id,
        task_id=incident.task_id,
        context_id=context,
        ffts_plus=any(map(is_ffts_plus, events)),
    )
    for event in sorted(events, key=lambda event: isinstance(event, _WEAK)):
        if failure.engine in (None, "host"):
            failure.engine = engine_of(event) or failure.engine
        if isinstance(event, _COPIED_FROM):
            _copy_facts(failure, event)
    for model in (each for each in incident.wrappers if isinstance(each, e.ModelFailed)):
        failure.model_id = model.model_id
        failure.device = model.device if failure.device is None else failure.device
    add_kernel_facts(failure, events)
    _add_evidence(failure, [*events, *incident.wrappers])
    return failure


def _copy_facts(failure: Failure, event: e.Event) -> None:
    """Where lines disagree, the first one wins."""
    facts = msgspec.structs.asdict(event)
    if isinstance(event, e.CoreFault) and not event.ffts_plus:
        del facts["thread_id"]
    if isinstance(event, e.ContextFailed) and (event.error or "").lower() == "undefined errtype":
        facts["error"] = f"{event.error} {event.record_type}"
    if isinstance(event, e.ConsoleCode):
        facts["message"] = None
        if not is_internal(event):
            failure.console_code = event.console_code
    if isinstance(event, e.SyncFailed) and failure.stream_id is None:
        failure.stream_id = event.stream_id
    if isinstance(event, e.Taskless):
        facts["collective"] = event.tag
    code = facts.get("task_code")
    if code in _REFINED_CODES or (code and failure.task_code == MODEL_CODE):
        failure.task_code = code
    for name, value in facts.items():
        if name in _COPIED and getattr(failure, name) is None:
            setattr(failure, name, value)


def _add_evidence(failure: Failure, events: Sequence[e.Event]) -> None:
    firsts: dict[object, e.Event] = {}
    for event in events:
        # What the dumper adds is not quoted as evidence, unless it is a finding in itself.
        is_aside = isinstance(event, e.TensorLine) and event.step != "unreadable"
        if not is_aside and not isinstance(event, e.Dumped):
            has_bits = isinstance(event, e.CoreFault) and any(event.errcode)
            firsts.setdefault((event.wording, has_bits), event)
    wheres = [where for event in firsts.values() for where in (event.where, *event.also)]
    order = {source: n for n, source in enumerate(dict.fromkeys(w.source for w in wheres))}
    wheres.sort(key=lambda where: (order[where.source], where.line))
    failure.quotes = {str(where): where.text for where in wheres}
    failure.evidence = list(failure.quotes)
    failure.source, failure.line = wheres[0].source, wheres[0].line
    failure.in_plog = any(where.in_plog for where in wheres)
    # Other clocks, and a console head that may be an older error's, count only without plog.
    own = [event.where for event in firsts.values() if not isinstance(event, e.ConsoleCode)]
    times = [where.time for where in own if where.in_plog and where.time]
    times = times or [where.time for where in own or wheres if where.time]
    failure.time = min(times, default=None)


def _add_reports(incident: Incident, failures: list[Failure]) -> None:
    """HCCL describes only one context of a task: the one whose notify it names, else the one of
    the callback before it, else the first."""
    called = None
    has_buffer = any(each.wording == "H1" for each in incident.all(e.Dumped))
    for event in incident.events:
        if isinstance(event, e.ContextFailed) and event.wording == "expandtype":
            called = event.context_id
        if isinstance(event, e.Collective):
            notify = hccl_facts.notify_of(event)
            described = (
                [each for each in failures if notify is not None and each.notify_id == notify]
                or [each for each in failures if each.context_id == called]
                or failures
            )[0]
            is_stale = event.names_context and not has_buffer
            for failure in failures:
                hccl_facts.add_report(
                    failure, event, is_its_step=failure is described, is_stale=is_stale
                )
    if lines := [each for each in incident.events if isinstance(each, e.AicpuLine)]:
        hccl_facts.add_aicpu_report(failures[0], lines)


def _settle(failure: Failure, incident: Incident) -> None:
    """What no line said outright, from the codes."""
    completion = incident.first(e.Completion)
    if completion and completion.error_type == _STATUS_IS_CODE and failure.task_code is None:
        failure.task_code = completion.status or None
    code = tables.task_codes().get(failure.task_code or -1)
    if code and failure.task_code:
        failure.task_code = code.number
    failure.engine = failure.engine or _engine_of_codes(failure, code)
    failure.kind = _KINDS.get(failure.engine, "other")
    timed_out = failure.error_type == _TIMED_OUT or (code and code.code.cause == "timeout")
    if failure.engine is None and timed_out:
        failure.kind = "hang"
    if failure.engine == "aicpu" and failure.node_name and not failure.kernel_name:
        failure.kernel_name = failure.node_name
    if failure.engine == "core" and code and failure.error == "kernel execution failed":
        failure.error = code.printed if code.number != MODEL_CODE else failure.error
    errors = tables.completion_errors()
    if failure.error is None and code:
        failure.error = code.printed or code.code.name
    elif failure.error is None and failure.error_type in errors:
        failure.error = errors[failure.error_type].name
    if head := incident.first(e.ConsoleCode):
        is_alone = all(isinstance(each, e.ConsoleCode) for each in incident.events)
        failure.message = head.message if is_alone else failure.message


def _engine_of_codes(failure: Failure, code: tables.TaskCode | None) -> Engine | None:
    if failure.error_type == _SQE_ERROR:
        return "sqe"
    if failure.assertions or failure.holders:
        return "core"
    if failure.sqe_type in ENGINE_OF_SQE:
        return ENGINE_OF_SQE[failure.sqe_type]
    if code is None:
        return None
    if code.number == MODEL_CODE:
        return "model" if failure.task_id is None else None
    names = _ENGINE_OF_CODE_NAME.items()
    return next((engine for part, engine in names if part in code.code.name), None)
