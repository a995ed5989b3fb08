"""What HCCL's reports say of a failure: its operator, communicator and peers."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ffts_construct.sources.logs import events as e
from ffts_construct.task.failure import Failure, Operator
from ffts_construct.task.notifies import notify_at_offset

_TASK_TIMEOUT = 0x105
_SDMA_SQE = 11
_PAIR = re.compile(r"worldCommSendRecv_(\d{1,9})_(\d{1,9})_(.*)")


def notify_of(report: e.Collective) -> int | None:
    """The low half of HCCL's `notify id` is a byte offset, except in a report of the AI CPU's."""
    if report.notify_word is None:
        return None
    low = report.notify_word & 0xFFFF_FFFF
    return low if report.mode == "aicpu" else notify_at_offset(low)


def add_report(
    failure: Failure, report: e.Collective, *, is_its_step: bool, is_stale: bool
) -> None:
    """`is_its_step` says that the report's para is of this context, and not of another of its task.
    `is_stale` says that its group and operator are of the oldest one that HCCL remembered."""
    failure.collective = failure.collective or report.tag
    if not is_stale:
        failure.hccl_stage = failure.hccl_stage or report.stage
    is_copy = report.copy_length is not None or (report.task_name or "").startswith(
        ("Memcpy", "Reduce", "RDMA")
    )
    is_wait = report.task_name == "Notify Wait" or (report.notify_word is not None and not is_copy)
    if failure.engine is None and (is_copy or is_wait or report.stage == "timeout"):
        failure.engine = "copy" if is_copy else "notify"
    failure.error = failure.error or (
        "HCCL timeout" if failure.engine == "notify" else "HCCL task failed"
    )
    if is_its_step:
        failure.remote_rank = failure.remote_rank or report.remote_rank
        if failure.notify_id is None and not is_copy:
            failure.notify_id = notify_of(report)
        if failure.copy_length is None:
            failure.copy_source, failure.copy_length = report.copy_source, report.copy_length
            failure.copy_destination = report.copy_destination
    name, named = _parts(report.tag)
    if not is_stale or report.communicator == named:
        failure.communicator = failure.communicator or report.communicator
        failure.rank = report.rank if failure.rank is None else failure.rank
        failure.rank_count = failure.rank_count or report.rank_count
    failure.communicator = failure.communicator or named
    if failure.device is None:
        failure.device = report.device
    operator = Operator(name=name, peers=_ranks([report.remote_rank, report.peer]))
    if not is_stale:
        operator = replace(
            operator,
            index=report.index,
            count=report.count,
            data_type=report.data_type,
            reduction=report.reduction,
            launched=report.launched,
        )
    if report.mode == "aiv" or report.task_name == "Task AIV":
        operator = replace(operator, counter="aiv")
    _add_operator(failure, operator)


def add_aicpu_report(failure: Failure, lines: Sequence[e.AicpuLine]) -> None:
    completion = next((each for each in lines if isinstance(each, e.AicpuCompletion)), None)
    streams = [each for each in lines if isinstance(each, e.AicpuStream)]
    failed = [each for each in streams if each.has_failed]
    remote = [each for each in streams if each.remote_rank != "local"]
    lead = next(iter(failed or remote or streams), None)
    timed_out = completion is not None and completion.status == _TASK_TIMEOUT
    is_copy = (bool(failed) and failed[0].task_name == "SDMA") or (
        completion is not None and completion.sqe_type == _SDMA_SQE
    )
    if is_copy and not timed_out:
        failure.engine, failure.error = "copy", "HCCL copy failed on the AI CPU"
        failure.sdma_status = completion.status if completion else None
        failure.copy_length = lead.copy_length or None if lead else None
        failure.notify_id = failure.hccl_stage = None
    elif timed_out or (lead and "WAIT" in (lead.task_name or "")):
        failure.engine, failure.error = "notify", "HCCL timeout on the AI CPU"
        if lead and "WAIT" in (lead.task_name or "") and failure.notify_id is None:
            failure.notify_id = lead.notify_id
    failure.error = failure.error or "HCCL task failed on the AI CPU"
    if failure.task_id is None and (task := completion or lead):
        failure.stream_id, failure.task_id = task.stream_id, task.task_id
    if lead:
        failure.remote_rank = lead.remote_rank or failure.remote_rank
        failure.rank = lead.rank if failure.rank is None else failure.rank
    waits = [each for each in streams if "WAIT" in (each.task_name or "")]
    operator = Operator(peers=_ranks([each.remote_rank for each in (failed if is_copy else waits)]))
    for line in [each for each in lines if isinstance(each, e.AicpuOperator)][:1]:
        failure.collective = failure.collective or line.tag
        failure.communicator = line.communicator or failure.communicator
        name = _parts(line.tag)[0]
        operator = replace(
            operator, name=name, index=line.index, count=line.count, data_type=line.data_type
        )
    _add_operator(failure, operator)


def _parts(tag: str | None) -> tuple[str | None, str | None]:
    """The operator and the communicator. The AI CPU glues its algorithm onto the latter."""
    if not tag:
        return None, None
    if pair := _PAIR.fullmatch(tag):
        return "SendRecv", pair[3]
    name, _, communicator = tag.partition("_")
    if name.startswith("Hcom"):  # graph mode, whose tag has a hash in place of the name
        return name.removeprefix("Hcom"), None
    return name.removeprefix("world"), communicator or None


def _ranks(named: Sequence[str | int | None]) -> tuple[int, ...]:
    numbers = {int(each) for each in named if str(each).isdecimal() and each is not None}
    return tuple(sorted(each for each in numbers if each != 0xFFFF_FFFF))


def _add_operator(failure: Failure, operator: Operator) -> None:
    """Merges two accounts of an operator. The first wins, except that peers add up."""
    ours = failure.operator or operator
    peers = {*ours.peers, *operator.peers}
    name = ours.name or operator.name
    counter = "aiv" if "aiv" in (ours.counter, operator.counter) else "collective"
    if "SendRecv" in (name or ""):
        counter = "pair" if name == "SendRecv" else "batch"
    if pair := _PAIR.fullmatch(failure.collective or ""):
        ends = {int(pair[1]), int(pair[2])}
        peers |= ends - {failure.rank} if failure.rank in ends else set()
    failure.operator = Operator(
        name=name,
        index=operator.index if ours.index is None else ours.index,
        counter=counter,
        count=operator.count if ours.count is None else ours.count,
        data_type=ours.data_type or operator.data_type,
        reduction=ours.reduction or operator.reduction,
        launched=ours.launched or operator.launched,
        peers=tuple(sorted(peers)),
    )
