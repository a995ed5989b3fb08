"""What a log's error lines say about one failure."""

from typing import Literal

import msgspec

FailureKind = Literal["kernel", "copy", "hang", "other"]

Engine = Literal[
    "core",  # a kernel on the cube or vector cores
    "aicpu",
    "copy",
    "notify",  # a wait for a notify, in an FFTS+ task or by itself
    "event",
    "model",  # a model or captured graph, where the log does not name the task inside
    "sqe",
    "dvpp",
    "dsa",
    "device",  # HBM, a hardware alarm or a lost heartbeat; no task
    "link",
    "connect",
    "mismatch",
    "host",  # the host gave up waiting
]


class ProcessKey(msgspec.Struct, frozen=True, cache_hash=True):
    """What tells one process from another. Containers reuse pids, so a pid alone does not."""

    root: str = ""
    """The directory that stands for its host, such as `log` for `log/debug/plog`."""
    host: str = ""
    """What a wrapper calls its host, such as `worker-1`."""
    label: str = ""
    """What a launcher calls it, such as `[rank3]`."""
    pid: int | None = None
    device: int | None = None
    run: str = ""
    """Where its first line stands, which tells a rerun from the run before."""


class Tensor(msgspec.Struct, kw_only=True):
    """What the exception dumper or GE said of one argument."""

    index: int | None
    """Its slot. GE numbers inputs and outputs apart, and gives none."""
    role: str
    address: int | None = None
    size: int | None = None
    shape: str | None = None
    dtype: str | None = None
    unreadable: bool = False


class Core(msgspec.Struct, kw_only=True):
    """The registers of one core that stopped."""

    id: int | None = None
    kind: Literal["cube", "vector"] | None = None
    start_pc: int | None = None
    current_pc: int | None = None
    errcode: tuple[int, ...] = ()
    """The three words of the register, or the first alone where the log has no more."""
    registers: dict[str, int] = {}
    """Each unit's `error info`, by unit, and the two `fixp_error` words."""
    block: int | None = None
    sub_error: int | None = None
    reason: str | None = None
    dumper_pc: int | None = None
    """The PC as the exception dumper corrected it."""
    dumper_offset: int | None = None
    """The same, as an address in the kernel's object file."""
    symbol: str | None = None
    source_line: str | None = None


class Assertion(msgspec.Struct, frozen=True):
    file: str | None
    line: int | None
    condition: str | None
    message: str


class Holder(msgspec.Struct, frozen=True):
    """A slot of the scheduler that held cores while a kernel timed out."""

    slot: int | None
    stream_id: int | None
    task_id: int | None
    kernel_name: str | None
    cube_cores: int
    vector_cores: int


class Endpoint(msgspec.Struct, frozen=True):
    """A device, as HCCL's heartbeat and link errors name one."""

    host: str | None = None
    device: int | None = None
    """The physical id."""
    nic: str | None = None

    def __str__(self) -> str:
        if self.host is None:
            return f"the device with address {self.nic}" if self.nic else "an unnamed device"
        return self.host if self.device is None else f"{self.host} device {self.device}"


class Operator(msgspec.Struct, frozen=True, kw_only=True):
    """The collective, send or receive that a task was part of."""

    name: str | None = None
    index: int | None = None
    """HCCL's count of this process's operators on the communicator, from 1."""
    counter: str = "collective"
    """Which count that is. Only indexes of one counter compare."""
    count: int | None = None
    data_type: str | None = None
    reduction: str | None = None
    launched: str | None = None
    peers: tuple[int, ...] = ()
    """The ranks of the communicator that its report names."""


class Failure(msgspec.Struct, kw_only=True):
    """One failing context, task or device. None is what the log does not say."""

    kind: FailureKind = "other"
    error: str | None = None
    ffts_plus: bool = False
    """Whether the log shows that this was an FFTS+ task."""
    engine: Engine | None = None
    """What failed, more finely than `kind`."""

    source: str | None = None
    line: int | None = None
    time: str | None = None
    evidence: list[str] = []
    """`file:line` of the first line of each wording."""
    quotes: dict[str, str] = {}
    """The text of those lines."""
    in_plog: bool = False
    """Whether any evidence is from plog. The console repeats only some of plog's lines."""

    process: ProcessKey = ProcessKey()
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
    model_id: int | None = None
    tasks: list[int] = []
    """The numbers of the tasks that hold its contexts."""
    launch_is_guess: bool = False
    """Whether the launch among them was matched by content, its form having no ids."""

    sqe_type: int | None = None
    error_type: int | None = None
    """The completion's `errType`."""
    task_code: int | None = None
    aicpu_code: int | None = None
    acl_code: int | None = None
    console_code: str | None = None
    message: str | None = None
    """The log's own text, where that is the account: of a set-up error, or a hardware alarm."""

    kernel_name: str | None = None
    node_name: str | None = None
    """The node of a graph that the kernel was compiled from."""
    tiling_key: int | None = None
    block_dim: int | None = None
    core_kind: Literal["cube", "vector"] | None = None
    cores: list[int] = []
    core_reports: list[Core] = []
    """The cores that stopped, those with error bits first. The failure's PCs are the first's."""
    reason: str | None = None
    start_pc: int | None = None
    fault_pc: int | None = None
    assertions: list[Assertion] = []
    holders: list[Holder] = []
    arguments_address: int | None = None
    arguments: dict[int, int] = {}
    """The words of the argument block, by slot."""
    arguments_before: dict[int, int] = {}
    """The argument words before the kernel ran, where the log has them."""
    argument_count: int | None = None
    tensors: list[Tensor] = []
    tiling_data: list[int] = []
    """The tiling bytes, where GE printed them apart from the arguments."""

    copy_source: int | None = None
    copy_destination: int | None = None
    copy_length: int | None = None
    copy_type: int | None = None
    sdma_channel: int | None = None
    sdma_status: int | None = None

    timeout: str | None = None
    notify_id: int | None = None
    event_id: int | None = None
    remote_rank: str | None = None
    collective: str | None = None
    """HCCL's tag, which holds the operator and the communicator."""
    operator: Operator | None = None
    communicator: str | None = None
    rank: int | None = None
    """The rank within the communicator."""
    rank_count: int | None = None
    world_rank: int | None = None
    hccl_stage: str | None = None
    """What HCCL's own report calls it: `timeout` or `runfailed`."""
    near_end: Endpoint | None = None
    far_end: Endpoint | None = None
    """The two ends of a link that failed, or could not be made."""
    local_value: str | None = None
    remote_value: str | None = None
    """What two ranks disagree on."""
