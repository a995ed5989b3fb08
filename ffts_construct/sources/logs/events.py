"""What one line of a log says, whatever its wording. None is what the line does not say.

A field with the name of one of `Failure`'s is that fact.
"""

from datetime import datetime
from functools import lru_cache
from typing import Literal

import msgspec

from ffts_construct.errors import place
from ffts_construct.task.failure import Endpoint, Engine, ProcessKey


class Where(msgspec.Struct, frozen=True, kw_only=True):
    source: str = ""
    line: int = 0
    time: str | None = None
    thread: str = ""
    process: ProcessKey = ProcessKey()
    in_plog: bool = False
    """Whether the host wrote it to plog. The console, firmware and AI CPU tell it second hand."""
    is_repeat: bool = False
    """Whether it is the synchronising thread's copy of an earlier line."""
    text: str = ""

    def __str__(self) -> str:
        return place(self.source, self.line)


@lru_cache(maxsize=1024)
def seconds(time: str | None) -> float | None:
    """Plog's time as a number, on the clock of whoever wrote it."""
    if time is None:
        return None
    try:
        whole = datetime.fromisoformat(time[:19]) - datetime(1970, 1, 1)
    except ValueError:
        return None
    return whole.total_seconds() + float("0." + time[20:].replace(".", ""))


def apart(a: str | None, b: str | None) -> float:
    """The seconds between two times; 0 if either is unknown."""
    first, second = seconds(a), seconds(b)
    return 0 if first is None or second is None else abs(first - second)


def agree(a: object, b: object) -> bool:
    """What is unknown agrees with anything."""
    return a is None or b is None or a == b


class Event(msgspec.Struct, frozen=True, kw_only=True, repr_omit_defaults=True):
    where: Where = Where()
    wording: str = ""
    """The marker of the row that read it."""
    also: tuple[Where, ...] = ()
    """The further lines of a message that takes several."""


class OnDevice(Event, frozen=True, kw_only=True):
    device: int | None = None
    chip: int | None = None
    die: int | None = None
    serial: int | None = None
    """The number of the device's error record."""
    engine: Engine | None = None
    error: str | None = None
    ffts_plus: bool = False


# Lines that name a task.


class OfTask(OnDevice, frozen=True, kw_only=True):
    stream_id: int | None = None
    task_id: int | None = None
    wraps: int | None = None
    """How often the task id has wrapped."""


class Completion(OfTask, frozen=True, kw_only=True):
    """The first line of every failure in plog."""

    sqe_type: int | None = None
    error_type: int | None = None
    status: int | None = None
    owner_pid: int | None = None
    """In the firmware's log, which has the failures of many processes."""


class TaskFailed(OfTask, frozen=True, kw_only=True):
    """A task's own line, which follows the device's records."""

    task_type: int | None = None
    task_code: int | None = None


class ContextFailed(TaskFailed, frozen=True, kw_only=True):
    context_id: int | None = None
    thread_id: int | None = None
    record_type: int | None = None
    start_pc: int | None = None
    kernel_name: str | None = None
    block_dim: int | None = None


class KernelFailed(TaskFailed, frozen=True, kw_only=True):
    kernel_name: str | None = None
    function: str | None = None
    """Where the line has one, `kernel_name` is that of a graph's node."""
    follows_arguments: bool = False


class AicpuFailed(TaskFailed, frozen=True, kw_only=True):
    kernel_name: str | None = None
    node_name: str | None = None
    aicpu_code: int | None = None


class CopyFailed(TaskFailed, frozen=True, kw_only=True):
    copy_source: int | None = None
    copy_destination: int | None = None
    copy_length: int | None = None
    copy_type: int | None = None


class WaitFailed(TaskFailed, frozen=True, kw_only=True):
    notify_id: int | None = None
    event_id: int | None = None
    timeout: str | None = None


class ModelFailed(OfTask, frozen=True, kw_only=True):
    model_id: int | None = None


class RealTask(OfTask, frozen=True, kw_only=True):
    """The task inside a model that is at fault."""

    task_type: int | None = None


class Hang(OfTask, frozen=True, kw_only=True):
    timeout: str | None = None


class KernelTimeout(OfTask, frozen=True, kw_only=True):
    slot: int | None = None


class CoreOwner(OfTask, frozen=True, kw_only=True):
    """Says whose the next core's record is."""

    core: int | None = None


class RecordOwner(OfTask, frozen=True, kw_only=True):
    """Says whose the record before it is."""

    task_code: int | None = None


class GraphNode(OfTask, frozen=True, kw_only=True):
    """Heads GE's account of a kernel's tensors."""

    node_name: str | None = None
    context_id: int | None = None


class Dumped(OfTask, frozen=True, kw_only=True):
    """Context words. They stay in the spool, and the form is the event's `wording`."""

    dump: int | None = None
    """Its serial number there; None for the line that ends a dump."""
    is_launch: bool = False
    holds: int | None = None
    """The context, for a print of one."""


# The device's records. It prints all that it has, of whichever task.


class Record(OnDevice, frozen=True, kw_only=True):
    context_id: int | None = None
    thread_id: int | None = None


class CoreFault(Record, frozen=True, kw_only=True):
    """Either of a core's two lines, or both once they are put together."""

    core: int | None = None
    error_code: int | None = None
    start_pc: int | None = None
    current_pc: int | None = None
    arguments_address: int | None = None
    registers: tuple[tuple[str, int], ...] = ()
    errcode: tuple[int, ...] = ()
    reason: str | None = None
    block: int | None = None
    sub_error: int | None = None


class EngineFault(Record, frozen=True, kw_only=True):
    sdma_channel: int | None = None
    sdma_status: int | None = None


class StuckWait(Record, frozen=True, kw_only=True):
    position: int | None = None
    notify_id: int | None = None


class Slot(Event, frozen=True, kw_only=True):
    """One of the scheduler's slots, which may be another task's and need not have failed."""

    slot: int | None = None
    stream_id: int | None = None
    task_id: int | None = None
    kernel_name: str | None = None
    start_pc: int | None = None
    block_dim: int | None = None
    cube_mask: int | None = None
    vector_mask_low: int | None = None
    vector_mask_high: int | None = None


class SlotCore(Event, frozen=True, kw_only=True):
    slot: int | None = None
    core: int | None = None
    core_type: int | None = None
    current_pc: int | None = None


# Lines that name no task, and stand before or after the one that does.


class Loose(Event, frozen=True, kw_only=True):
    pass


class TaskCode(Loose, frozen=True, kw_only=True):
    task_code: int | None = None
    aicpu_code: int | None = None


class Arguments(Loose, frozen=True, kw_only=True):
    first: int | None = None
    words: tuple[int, ...] = ()
    before_run: bool = False


class KernelFacts(Loose, frozen=True, kw_only=True):
    tiling_key: int | None = None
    argument_count: int | None = None
    block_dim: int | None = None


# What the exception dumper and GE print after a kernel has failed.


class Aftermath(Event, frozen=True, kw_only=True):
    pass


class TilingData(Aftermath, frozen=True, kw_only=True):
    data: tuple[int, ...] = ()


class TensorLine(Aftermath, frozen=True, kw_only=True):
    step: Literal["begins", "goes on", "described", "unreadable"] = "goes on"
    role: str | None = None
    index: int | None = None
    type_code: int | None = None
    address: int | None = None
    size: int | None = None
    shape: str | None = None
    dtype: str | None = None


class CorrectedPc(Aftermath, frozen=True, kw_only=True):
    core: int | None = None
    core_type: int | None = None
    pc: int | None = None
    offset: int | None = None
    symbol: str | None = None
    source_line: str | None = None


class AssertionFailed(Aftermath, frozen=True, kw_only=True):
    file: str | None = None
    line: int | None = None
    condition: str | None = None
    text: str | None = None


class HardwareAlarm(Aftermath, frozen=True, kw_only=True):
    message: str | None = None


# HCCL's reports.


class Collective(Event, frozen=True, kw_only=True):
    """One part of HCCL's report of a task, or all of them once they are put together."""

    part: Literal["base", "context", "para", "group", "operator"] = "base"
    task_id: int | None = None
    hccl_stream: int | None = None
    """Not to be relied on: it has been seen to differ from the runtime's."""
    tag: str | None = None
    stage: str | None = None
    mode: str | None = None
    task_name: str | None = None
    ffts_plus: bool = False
    names_context: bool = False
    notify_word: int | None = None
    remote_rank: str | None = None
    copy_source: int | None = None
    copy_destination: int | None = None
    copy_length: int | None = None
    communicator: str | None = None
    rank: int | None = None
    rank_count: int | None = None
    peer: int | None = None
    device: int | None = None
    index: int | None = None
    count: int | None = None
    data_type: str | None = None
    reduction: str | None = None
    launched: str | None = None


class AicpuLine(Event, frozen=True, kw_only=True):
    """A line of HCCL's report from the AI CPU, whose streams and tasks are not the host's."""


class AicpuCompletion(AicpuLine, frozen=True, kw_only=True):
    stream_id: int | None = None
    task_id: int | None = None
    sqe_type: int | None = None
    status: int | None = None


class AicpuStream(AicpuLine, frozen=True, kw_only=True):
    """Where one stream stands."""

    has_failed: bool = False
    stream_id: int | None = None
    task_id: int | None = None
    task_name: str | None = None
    rank: int | None = None
    remote_rank: str | None = None
    notify_id: int | None = None
    copy_length: int | None = None


class AicpuOperator(AicpuLine, frozen=True, kw_only=True):
    tag: str | None = None
    communicator: str | None = None
    index: int | None = None
    count: int | None = None
    data_type: str | None = None


# Failures with no task.


class Taskless(OnDevice, frozen=True, kw_only=True):
    message: str | None = None
    tag: str | None = None
    communicator: str | None = None
    rank: int | None = None
    remote_rank: str | None = None
    timeout: str | None = None
    near_end: Endpoint | None = None
    far_end: Endpoint | None = None
    local_value: str | None = None
    remote_value: str | None = None


class SyncFailed(Event, frozen=True, kw_only=True):
    stream_id: int | None = None
    task_code: int | None = None


class AclCode(Event, frozen=True, kw_only=True):
    acl_code: int | None = None


class ConsoleCode(Event, frozen=True, kw_only=True):
    console_code: str = ""
    message: str | None = None


# What a process knows of itself and of the others. None of these is a failure.


class Knowledge(Event, frozen=True, kw_only=True):
    pass


class Membership(Knowledge, frozen=True, kw_only=True):
    step: Literal["enters", "joined", "other"] = "other"
    """The start of a communicator's initialisation, or its end, which is a rendezvous."""
    communicator: str | None = None
    rank: int | None = None
    rank_count: int | None = None
    host: str | None = None
    device: int | None = None
    physical_device: int | None = None
    nic: str | None = None
    root: str | None = None
    """The address of the communicator's root."""
    world_ranks: tuple[int, ...] = ()
    """The members of a group of graph mode."""


class Leaving(Knowledge, frozen=True, kw_only=True):
    communicator: str | None = None
    device: int | None = None


class Heartbeat(Knowledge, frozen=True, kw_only=True):
    status: Literal["lost", "stuck", "cqe", "inconsistent", "retry"] | None = None
    subject: Endpoint | None = None
    reporter: Endpoint | None = None
    arrived: str | None = None
    """When the news came, for a line that is printed later."""


class Setting(Knowledge, frozen=True, kw_only=True):
    timeout: str | None = None
    flat_addresses: bool | None = None
    world_rank: int | None = None
    device: int | None = None
