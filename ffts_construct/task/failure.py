"""What a log's error lines say about one failure."""

from typing import Literal

import msgspec

FailureKind = Literal["kernel", "copy", "hang", "other"]


class Tensor(msgspec.Struct, kw_only=True):
    """What the exception dumper said of one argument."""

    index: int
    role: str
    address: int | None = None
    size: int | None = None


class Failure(msgspec.Struct, kw_only=True):
    """One failing context, or one failing plain kernel. None is what the log does not say."""

    kind: FailureKind = "other"
    error: str | None = None
    ffts_plus: bool = False
    """Whether the log shows that this was an FFTS+ task."""

    source: str | None = None
    line: int | None = None
    time: str | None = None
    evidence: list[str] = []
    """`file:line` of the first line of each wording."""

    label: str | None = None
    """What a launcher's or grep's prefix calls the process, such as `[rank3]`."""
    pid: int | None = None
    device: int | None = None
    chip: int | None = None
    die: int | None = None
    stream_id: int | None = None
    task_id: int | None = None
    context_id: int | None = None
    thread_id: int | None = None
    tasks: list[int] = []
    """The numbers of the tasks that hold its contexts."""
    launch_is_guess: bool = False
    """Whether the launch among them was matched by content, its form having no ids."""

    kernel_name: str | None = None
    tiling_key: int | None = None
    block_dim: int | None = None
    core_kind: Literal["cube", "vector"] | None = None
    cores: list[int] = []
    reason: str | None = None
    start_pc: int | None = None
    fault_pc: int | None = None
    arguments_address: int | None = None
    arguments: dict[int, int] = {}
    """The words of the argument block, by slot."""
    argument_count: int | None = None
    tensors: list[Tensor] = []
    tiling_data: list[int] = []
    """The tiling bytes, where GE printed them apart from the arguments."""

    copy_source: int | None = None
    copy_destination: int | None = None
    copy_length: int | None = None
    sdma_channel: int | None = None
    sdma_status: int | None = None

    timeout: str | None = None
    notify_id: int | None = None
    remote_rank: str | None = None
    collective: str | None = None
