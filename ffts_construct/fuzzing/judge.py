"""Decides whether a producer's output does what a workload asked."""

from bisect import bisect_left

from ffts_construct.codec.buffers import decode_as
from ffts_construct.codec.partial import AnyContext
from ffts_construct.codec.records import Sqe
from ffts_construct.fuzzing.workload import Operation, Workload
from ffts_construct.graph.accesses import accesses_of
from ffts_construct.graph.check import check
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import ContextType, SdmaOpcode
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.task.describe import describe
from ffts_construct.task.model import Task
from ffts_construct.task.words import contexts


class _Wrong(Exception):
    pass


def split_output(output: bytes) -> Task:
    """A producer writes its buffer, and maybe its SQE behind that."""
    if len(output) % CONTEXT_BYTES == SQE_BYTES:
        return Task(output[:-SQE_BYTES], sqe=decode_as(Sqe, output[-SQE_BYTES:]))
    return Task(output)


def judge(workload: Workload, task: Task) -> str | None:
    """What is wrong, or None. Extra labels, another order, split copies, extra edges: all fine."""
    ready = None if task.sqe else max(task.total or 0, 1)  # without an SQE, every root starts
    verdict = check(task, ready=ready, ignore=["race"])
    stalls = [f for f in verdict.findings if f.rule in _ALSO_FATAL and f.severity == "warning"]
    for finding in (verdict.errors + stalls)[:1]:
        return f"{finding.message} [{finding.rule}]"
    try:
        graph = Graph(task, ready)
        _require_order(workload, graph, _match(workload, graph))
    except _Wrong as wrong:
        return str(wrong)
    return None


# Only warnings in a buffer of unknown purpose; here they mean that work is lost or out of order.
_ALSO_FATAL = ("root-outside-ready", "working-count-differs")


def _as_operation(context: AnyContext) -> Operation | None:
    code = context.context_type
    if code == ContextType.NOTIFY_WAIT:
        return Operation("wait", (context.notify_id_base,))
    if code == ContextType.AIV:
        values = (context.tail_task_start_pc, context.task_param_ptr_base, context.tail_blockdim)
        return Operation("kernel", values)
    if code == ContextType.WRITE_VALUE and context.write_value[0] == 1 and context.aw_size <= 2:
        return Operation("record", (context.write_address_base,))
    if code == ContextType.SDMA and context.opcode == SdmaOpcode.COPY:
        length = next((access.length for access in accesses_of(context)), 0)
        return Operation(
            "copy", (context.source_address_base, context.destination_address_base, length)
        )
    return None


def _match(workload: Workload, graph: Graph) -> list[list[int]]:
    """The contexts of each operation."""
    wanted = {operation: index for index, operation in enumerate(workload.operations)}
    copies = sorted(operation for operation in wanted if operation.kind == "copy")
    owners: list[list[int]] = [[] for _ in workload.operations]
    pieces: dict[int, tuple[int, ...]] = {}
    strays = []
    for id, context in graph.contexts.items():
        if context.context_type == ContextType.LABEL:
            continue
        made = _as_operation(context)
        if made and made.kind == "copy":
            pieces[id], made = made.arguments, _whole_copy(copies, *made.arguments)
        if made is None or made not in wanted:
            strays.append(id)
        else:
            owners[wanted[made]].append(id)
    for index, (operation, ids) in enumerate(zip(workload.operations, owners, strict=True)):
        subject = f"operation {index} ({operation})"
        parts = sorted((pieces[id][0], pieces[id][2]) for id in ids if id in pieces)
        if fault := _coverage(operation, parts) if operation.kind == "copy" else _once(len(ids)):
            shown = strays[:1] if fault == "is missing" or not ids else [*ids[:3], *strays[:1]]
            found = "; ".join(f"context {id} does: {describe(graph.contexts[id])}" for id in shown)
            raise _Wrong(f"{subject} {fault}" + (f"; {found}" if found else ""))
    for id in strays:
        raise _Wrong(f"context {id} does what no operation asks: {describe(graph.contexts[id])}")
    return owners


def _whole_copy(
    copies: list[Operation], source: int, destination: int, length: int
) -> Operation | None:
    """The copy that a piece starts within, and moves as far as."""
    index = bisect_left(copies, source + 1, key=lambda copy: copy.arguments[0]) - 1
    if index < 0 or not length:
        return None
    start, target, size = copies[index].arguments
    return (
        copies[index] if source < start + size and destination - source == target - start else None
    )


def _once(count: int) -> str | None:
    return {0: "is missing", 1: None}.get(count, f"is done {count} times")


def _coverage(copy: Operation, parts: list[tuple[int, int]]) -> str | None:
    at, _, length = copy.arguments
    for start, size in parts:
        if start != at:
            return (
                "has bytes that are copied twice" if start < at else f"skips the bytes at {at:#x}"
            )
        at += size
    done = at - copy.arguments[0]
    return (
        None if done == length else f"moves {done} bytes, not {length}" if parts else "is missing"
    )


def _require_order(workload: Workload, graph: Graph, owners: list[list[int]]) -> None:
    before = dict.fromkeys(graph.contexts, 0)  # for each context, a bit set of those it waits for
    for id in graph.firing_order:
        for target in graph.successors[id]:
            before[target] |= before[id] | 1 << id
    for index, ids in enumerate(owners):
        if not graph.never_fire.isdisjoint(ids):
            raise _Wrong(
                f"operation {index} ({workload.operations[index]}) never runs: {contexts(ids)}"
            )
    for a, b in workload.edges:
        for earlier in owners[a]:
            for later in owners[b]:
                if not before[later] >> earlier & 1:
                    raise _Wrong(
                        f"edge {a} -> {b} is not enforced: context {later} can start before "
                        f"context {earlier} finishes"
                    )
