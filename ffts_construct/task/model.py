"""A task: the contexts that an input holds, and all else that it says about them."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar, cast

import msgspec

from ffts_construct.codec.buffers import (
    Buffer,
    Contexts,
    as_buffer,
    collector_paused,
    decode_as,
    encode,
    iter_decode,
    refuse_oversize,
)
from ffts_construct.codec.partial import WORDS, AnyContext, PartialContext
from ffts_construct.codec.record import Record
from ffts_construct.codec.records import Sqe
from ffts_construct.errors import InputError, NotDumpedError, quoted
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.table import COMMON, LAYOUTS
from ffts_construct.task.describe import describe
from ffts_construct.task.display import Displayed
from ffts_construct.task.failure import Failure
from ffts_construct.task.phrasing import inflected, plural, spans, spans_missing

R = TypeVar("R", bound=Record)


class Call(msgspec.Struct, frozen=True, kw_only=True):
    """The call that launched a recorded task."""

    entry_point: str
    thread: int
    stream_handle: int
    flag: int
    result: int | None
    """None if the call never returned."""
    had_runtime: bool
    may_be_stale: bool
    """Whether the buffer was on the device, where it may be filled only after the launch."""
    has_buffer: bool
    faults: tuple[str, ...]
    """What is wrong with its arguments."""


class Origin(msgspec.Struct, kw_only=True):
    """Where a task was read. None is what the input does not say."""

    source: str | None = None
    line: int | None = None
    time: str | None = None
    forms: list[str] = []
    """The log forms that it was printed in."""
    side: Literal["host", "device"] | None = None
    """Whether the values are the host's at launch or the device's after a failure."""
    pid: int | None = None
    stream_id: int | None = None
    task_id: int | None = None
    flat_addresses: bool | None = None
    """The runtime's `isAddrFlat`, which settles whose notify some addresses are."""
    call: Call | None = None


class Launch(NamedTuple):
    """The counts that a task was launched with. None of them can be read from its contexts."""

    total: int | None = None
    ready: int | None = None
    preload: int | None = None


def launch_counts(sqe: Sqe) -> Launch:
    return Launch(sqe.total_context_num, sqe.ready_context_num, sqe.preload_context_num)


class Hole(NamedTuple):
    """The words that one context lacks, as a bit mask, and its layout should word 0 be one."""

    words: int
    layout: str = COMMON.name


class _SqeField:
    """Takes an SQE as a record or as its 64 bytes, and holds the record."""

    def __get__(self, task: object, owner: object = None) -> Sqe | None:
        return None if task is None else vars(task)["sqe"]

    def __set__(self, task: object, sqe: Sqe | Buffer | None) -> None:
        vars(task)["sqe"] = sqe if sqe is None or isinstance(sqe, Sqe) else decode_as(Sqe, sqe)


@dataclass
class Task(Displayed):
    """`Task(buffer)` or `Task(records)` is whole. One from a log may lack contexts or words."""

    _data: Contexts = field(default=b"", repr=False)
    _: KW_ONLY
    sqe: _SqeField = _SqeField()
    total: int | None = None
    """How many contexts the whole buffer has."""
    number: int = 0
    """Its place among the input's tasks, from 0."""
    origin: Origin = field(default_factory=Origin)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What the reader had to work around."""
    names: dict[int, str] = field(default_factory=dict, repr=False)
    """The names that a builder or the text form gave to contexts."""
    _ids: Sequence[int] | None = field(default=None, repr=False)
    _holes: dict[int, Hole] = field(default_factory=dict, repr=False)
    _logged: Launch = field(default=Launch(), repr=False)

    def __post_init__(self) -> None:
        data = as_buffer(self._data)
        refuse_oversize(data.nbytes)
        if not isinstance(self._data, bytes):
            self._data = bytes(data)
        if self._ids is None:
            self.total = data.nbytes // CONTEXT_BYTES

    def __len__(self) -> int:
        """How many contexts are present."""
        return len(self.ids)

    def __bool__(self) -> bool:
        """True even with no contexts: a log may have only a task's SQE or its failure."""
        return True

    @property
    def ids(self) -> Sequence[int]:
        """The ids of the contexts that the input holds, in order."""
        return range(self.total or 0) if self._ids is None else self._ids

    @cached_property
    def contexts(self) -> dict[int, AnyContext]:
        """Records by id, and a `PartialContext` where words are missing. Changes to them last."""
        with collector_paused():
            return dict(self.items())

    def items(self) -> Iterator[tuple[int, AnyContext]]:
        """The items of `contexts`, decoded one at a time and not kept."""
        if "contexts" in vars(self):
            return iter(self.contexts.items())
        data = memoryview(self.stored_bytes)[: len(self.ids) * CONTEXT_BYTES]
        pairs = zip(self.ids, iter_decode(data), strict=True)
        return (self._with_holes(*pair) for pair in pairs) if self._holes else pairs

    def of_type(self, kind: type[R]) -> dict[int, R]:
        """The records of one class, such as `Sdma`, by id. Changes to them last.

        A context that lacks words is not a record, so it is only in `contexts`.
        """
        if not (isinstance(kind, type) and issubclass(kind, Record)):
            raise InputError(f"{quoted(kind)} is not a record class, such as Sdma")
        return {id: each for id, each in self.contexts.items() if isinstance(each, kind)}

    @property
    def launch(self) -> Launch:
        """From the SQE where there is one, else from the log."""
        return launch_counts(self.sqe) if self.sqe else self._logged

    @property
    def ready(self) -> int | None:
        return self.launch.ready

    @property
    def stored_bytes(self) -> bytes:
        """The contexts as they were read, with any bytes behind them and zeros for lost words."""
        return cast(bytes, self._data)

    @property
    def stray_bytes(self) -> int:
        """How many bytes follow the last whole context."""
        return len(self.stored_bytes) % CONTEXT_BYTES

    @property
    def is_whole(self) -> bool:
        return not self._holes and len(self.ids) == self.total

    def describe(self, context: AnyContext) -> str:
        """What one of its contexts does, with what its log says of addresses."""
        return describe(context, flat_addresses=self.origin.flat_addresses)

    def failing_context(self, failure: Failure) -> int | None:
        """A mix kernel's error lines may name none, as its task has only the one."""
        return 0 if failure.context_id is None and self.total == 1 else failure.context_id

    def missing(self) -> list[str]:
        """What keeps it from being whole, in words."""
        gaps = []
        if self.total is None:
            gaps.append("the number of contexts is unknown")
        if absent := spans_missing(self.ids, self.total):
            gaps.append(f"not dumped: {absent}")
        for id, hole in list(self._holes.items())[:8]:
            words = [j for j in range(WORDS) if hole.words >> j & 1]
            gaps.append(f"context {id} lacks {inflected(len(words), 'word')} {spans(words)}")
        if len(self._holes) > 8:
            gaps.append(f"words are missing in {plural(len(self._holes) - 8, 'more context')}")
        return gaps

    def to_bytes(self) -> bytes:
        """The buffer. A task with holes has none: unknown words are not zeros."""
        if not self.is_whole:
            message = f"task {self.number} is not whole ({'; '.join(self.missing())})"
            raise NotDumpedError(message, source=self.origin.source, line=self.origin.line)
        if "contexts" in vars(self):
            return encode(self.contexts.values())
        return self.stored_bytes[: len(self.ids) * CONTEXT_BYTES]

    def _with_holes(self, id: int, record: AnyContext) -> tuple[int, AnyContext]:
        if hole := self._holes.get(id):
            return id, PartialContext(encode([record]), hole.words, LAYOUTS[hole.layout])
        return id, record


TaskLike = Task | Contexts
"""A task, its buffer or its records."""


def as_task(task: TaskLike) -> Task:
    return task if isinstance(task, Task) else Task(task)
