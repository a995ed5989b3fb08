"""The memory that a context touches. A kernel's is in its arguments, which no context holds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from math import prod
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

from ffts_construct.codec.partial import AnyContext
from ffts_construct.codec.records import Sdma, WriteValue
from ffts_construct.errors import NotDumpedError
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.enums import HCCL_MARK, REDUCTIONS, ContextType, SdmaOpcode
from ffts_construct.task.model import TaskLike, as_task

AccessKind = Literal["read", "write", "reduce", "prefetch", "invalidate", "writeback"]
Repeats = tuple[tuple[int, int], ...]


class Access(NamedTuple):
    """`length` bytes at `start`, and again for each `(count, stride)` of `repeats`."""

    kind: AccessKind
    field: str
    start: int
    length: int
    repeats: Repeats = ()

    @property
    def run_count(self) -> int:
        return prod(count for count, _ in self.repeats)

    @property
    def end(self) -> int:
        """One past the highest byte."""
        end = self.start + self.length
        for count, stride in self.repeats:
            end += (count - 1) * stride
        return end

    def runs(self) -> Iterator[int]:
        """Where each run of `length` bytes starts."""
        steps = ([i * stride for i in range(count)] for count, stride in self.repeats)
        return (self.start + sum(offsets) for offsets in product(*steps))


# An access of thread 0, and how far each further thread moves it.
_Moving = tuple[Access, int]

_SDMA_KINDS: dict[int, AccessKind] = {
    SdmaOpcode.COPY: "write",
    SdmaOpcode.MEMSET: "write",
    SdmaOpcode.L2_PRELOAD: "prefetch",
    SdmaOpcode.L2_PREWRITEBACK: "writeback",
    SdmaOpcode.L2_INVALIDATE: "invalidate",
    SdmaOpcode.L2_FLUSH: "writeback",
    **dict.fromkeys(REDUCTIONS, "reduce"),
}
_DATA_KINDS: dict[int, AccessKind] = {
    ContextType.FLUSH_DATA: "prefetch",
    ContextType.INVALIDATE_DATA: "invalidate",
    ContextType.WRITEBACK_DATA: "writeback",
}

_SUSPECTS: WeakKeyDictionary[Graph, dict[int, list[Access]]] = WeakKeyDictionary()


def accesses(task: TaskLike) -> dict[int, list[Access]]:
    """The accesses of each context that has any, over all the threads that it runs."""
    return accesses_in(Graph(as_task(task)))


def suspect_accesses(graph: Graph) -> dict[int, list[Access]]:
    """The task's accesses, or nothing if a quick test shows that none can conflict."""
    if graph not in _SUSPECTS:
        _SUSPECTS[graph] = accesses_in(graph) if _may_conflict(graph) else {}
    return _SUSPECTS[graph]


def accesses_in(graph: Graph) -> dict[int, list[Access]]:
    found = {}
    for id in graph.of_type(*_BY_TYPE):
        context = graph.contexts[id]
        try:
            touched = accesses_of(context, _threads(graph, id) if context.atm else None)
        except NotDumpedError:
            continue
        if touched:
            found[id] = touched
    return found


def _may_conflict(graph: Graph) -> bool:
    """A quick test that spares most tasks the full one. It is false only if they have just plain
    copies and writes, and no byte that one writes is touched again."""
    ranges = []
    for id in graph.of_type(*_BY_TYPE):
        context = graph.contexts[id]
        if type(context) is Sdma and not context.atm and (length := context.tail_data_length):
            source = context.source_address_base_h << 32 | context.source_address_base_l
            target = context.destination_address_base_h << 32 | context.destination_address_base_l
            ranges += [(source, source + length, False), (target, target + length, True)]
        elif type(context) is WriteValue and not context.atm:
            target = context.write_address_base
            ranges.append((target, target + (1 << context.aw_size), True))
        else:
            return True
    touched_until = written_until = 0
    for start, end, is_written in sorted(ranges):
        if start < (touched_until if is_written else written_until):
            return True
        if end > touched_until:
            touched_until = end
        if is_written:
            written_until = end
    return False


def _threads(graph: Graph, id: int) -> range:
    context = graph.contexts[id]
    if id in graph.threads:
        return graph.threads[id]
    if graph.edges_known:
        return range(max(context.thread_dim, 1))
    return range(context.thread_id, context.thread_id + 1)  # its window may be in the unseen part


def accesses_of(context: AnyContext, threads: range | None = None) -> list[Access]:
    """What these threads of a context touch. Without `atm`, every thread touches the same."""
    describe = _BY_TYPE.get(context.context_type)
    if describe is None:
        return []
    if threads is None or not context.atm:
        return [access for access, _ in describe(context, "tail") if access.length]
    # GE leaves thread_dim 1 on the copies of a window; their two lengths are then alike.
    has_tail = bool(threads) and threads[-1] == context.thread_dim - 1
    parts = {"non_tail": threads[:-1], "tail": threads[-1:]} if has_tail else {"non_tail": threads}
    return [
        _spread(access, offset, numbers)
        for which, numbers in parts.items()
        for access, offset in describe(context, which)
        if numbers and access.length
    ]


def _spread(access: Access, offset: int, threads: range) -> Access:
    repeat = ((len(threads), offset * threads.step),) if len(threads) > 1 else ()
    return access._replace(
        start=access.start + offset * threads[0], repeats=repeat + access.repeats
    )


def _sdma(context: AnyContext, which: str) -> Iterator[_Moving]:
    opcode = context.opcode
    length = context.tail_data_length if which == "tail" else context.non_tail_data_length
    kind = _SDMA_KINDS.get(opcode)
    if not length and context.reserved_5 == HCCL_MARK and context.source_address_base:
        length = 1 << 32
    if kind and opcode != SdmaOpcode.MEMSET:
        # An L2 operation has one range. That it is the source is inferred.
        reading = "read" if kind in ("write", "reduce") else kind
        source = Access(reading, "source_address_base", context.source_address_base, length)
        yield source, context.source_address_offset
    if kind in ("write", "reduce"):
        target = Access(kind, "destination_address_base", context.destination_address_base, length)
        yield target, context.destination_address_offset


def _write_value(context: AnyContext, which: str) -> Iterator[_Moving]:
    access = Access("write", "write_address_base", context.write_address_base, 1 << context.aw_size)
    yield access, context.write_address_offset


def _switch(context: AnyContext, which: str) -> Iterator[_Moving]:
    for n in (0, 1):
        with suppress(NotDumpedError):
            if getattr(context, f"ld{n}_en"):
                field = f"load_address{n}_base"
                access = Access("read", field, getattr(context, field), 1 << context.ar_size)
                yield access, getattr(context, f"load_address{n}_offset")


def _data(context: AnyContext, which: str) -> Iterator[_Moving]:
    levels = [
        (getattr(context, f"{which}_num_{level}"), getattr(context, f"{which}_stride_{level}"))
        for level in ("outter", "inner")
    ]
    if all(count for count, _ in levels):
        # Without atm the offset is the slice's start. Whether hardware adds it is unknown.
        start = context.address_base + (0 if context.atm else context.address_offset)
        length = getattr(context, f"{which}_length_inner")
        repeats = tuple(level for level in levels if level[0] > 1)
        kind = _DATA_KINDS[context.context_type]
        yield Access(kind, "address_base", start, length, repeats), context.address_offset


_BY_TYPE: dict[int, Callable[[AnyContext, str], Iterator[_Moving]]] = {
    ContextType.SDMA: _sdma,
    ContextType.WRITE_VALUE: _write_value,
    ContextType.WRITE_VALUE_RDMA: _write_value,
    ContextType.COND_SWITCH: _switch,
    ContextType.CASE_SWITCH: _switch,
    **dict.fromkeys(_DATA_KINDS, _data),
}
