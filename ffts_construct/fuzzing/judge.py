"""Decides whether a task does what a workload asked.

Labels, another order, copies in pieces and further edges are all allowed.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from ffts_construct.codec.buffers import collector_paused
from ffts_construct.fuzzing.operations import KINDS, Copy, Operation, recognise
from ffts_construct.fuzzing.workload import Workload
from ffts_construct.graph.check import check
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.enums import ContextType
from ffts_construct.task.describe import describe
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import contexts, plural

# Only warnings in a buffer of unknown purpose; here they mean that work is lost or out of order.
_ALSO_FATAL = ("root-outside-ready", "working-count-differs", "buffer-not-read")


class Wrong(NamedTuple):
    kind: str
    """The name of a rule of `check`, or such as `crash` or `lost-order`."""
    reason: str
    detail: str = ""
    """What distinguishes it from other failures of its kind."""


class Judgement(NamedTuple):
    wrong: Wrong | None
    warnings: list[str]
    """The names of the rules that warned."""


@dataclass(frozen=True)
class Judge:
    strict: bool = False
    ignore: Collection[str] = ()

    def __call__(self, workload: Workload, task: Task) -> Judgement:
        if call := task.origin.call:  # no upload is pending in a driver
            task.origin.call = replace(call, may_be_stale=False)
        ready = None if task.sqe else task.total or None  # without an SQE, every root starts
        verdict = check(task, ready=ready, ignore=["race", *self.ignore])
        # Without an SQE we chose the ready count, so findings about it are ignored.
        warned = [
            each for each in verdict.warnings if task.sqe or each.rule != "count-inside-ready"
        ]
        fatal = verdict.errors + [each for each in warned if each.rule in _ALSO_FATAL]
        wrong = None
        if not fatal:
            with collector_paused():
                wrong = next(_faults(workload, Graph(task, ready)), None)
            fatal = warned if self.strict and not wrong else []
        if fatal:
            wrong = Wrong(fatal[0].rule, f"{fatal[0].message} [{fatal[0].rule}]")
        return Judgement(wrong, list(dict.fromkeys(each.rule for each in warned)))


def _faults(workload: Workload, graph: Graph) -> Iterator[Wrong]:
    """Yields faults. Each test assumes that the earlier ones passed, so take only the first."""
    made = {
        id: recognise(context)
        for id, context in graph.contexts.items()
        if context.context_type != ContextType.LABEL
    }
    owners, strays = _owners(workload, made)
    for index, (operation, ids) in enumerate(zip(workload.operations, owners, strict=True)):
        if wrong := _how_done(operation, ids, made, graph):
            yield _with_evidence(wrong, index, operation, ids, strays, made, graph)
    for id in strays:
        text = f"context {id} does what no operation asks: {describe(graph.contexts[id])}"
        yield Wrong("stray-context", text)
    for index, ids in enumerate(owners):
        if not graph.never_fire.isdisjoint(ids):
            text = f"operation {index} ({workload.operations[index]}) never runs: {contexts(ids)}"
            yield Wrong("never-runs", text)
    if workload.order:
        yield from _lost_orders(workload, graph, owners)


Made = dict[int, Operation | None]


def _owners(workload: Workload, made: Made) -> tuple[list[list[int]], list[int]]:
    """The contexts of each operation, and the contexts that belong to no operation."""
    wanted = {operation: index for index, operation in enumerate(workload.operations)}
    transfers = sorted(filter(_is_transfer, wanted), key=_source)
    owners: list[list[int]] = [[] for _ in workload.operations]
    strays: list[int] = []
    for id, operation in made.items():
        if operation and operation not in wanted and _is_transfer(operation):
            operation = _whole_of(operation, transfers)
        (owners[wanted[operation]] if operation and operation in wanted else strays).append(id)
    return owners, strays


def _is_transfer(operation: Operation) -> bool:
    return isinstance(KINDS[operation.kind], Copy)


def _source(transfer: Operation) -> int:
    return transfer.arguments[0]


def _whole_of(piece: Operation, transfers: list[Operation]) -> Operation | None:
    """The copy or reduction that a piece belongs to: same source range, same displacement."""
    source, destination, length, *header = piece.arguments
    index = bisect_left(transfers, source + 1, key=_source) - 1
    if index < 0 or not length:
        return None
    start, target, size, *wanted_header = transfers[index].arguments
    is_within = source < start + size and destination - source == target - start
    return transfers[index] if is_within and header == wanted_header else None


def _how_done(operation: Operation, ids: list[int], made: Made, graph: Graph) -> Wrong | None:
    kind = KINDS[operation.kind]
    if not ids:
        return Wrong("missing-operation", "is missing", operation.kind)
    if not isinstance(kind, Copy):
        return None if len(ids) == 1 else Wrong("repeated-operation", f"is done {len(ids)} times")
    at, _, length = operation.arguments[:3]
    for start, _, size, *_ in sorted(piece.arguments for id in ids if (piece := made[id])):
        if start < at:
            return Wrong("repeated-operation", "has bytes that are copied twice")
        if start > at:
            return Wrong("wrong-split", f"skips the bytes at {at:#x}")
        if (start - _source(operation)) % kind.element_bytes(operation.arguments):
            return Wrong("wrong-split", f"is split within an element, at {start:#x}", "element")
        at += size
    if (done := at - _source(operation)) != length:
        return Wrong("wrong-value", f"moves {plural(done, 'byte')}, not {length}", "length")
    # A copy may leave its other length unset, as the first release allowed.
    for piece in (graph.contexts[id] for id in ids if operation.kind == "reduce"):
        if piece.non_tail_data_length != piece.tail_data_length:
            return Wrong("wrong-value", "has two lengths that differ", "non_tail_data_length")
    return None


def _with_evidence(
    wrong: Wrong,
    index: int,
    operation: Operation,
    ids: list[int],
    strays: list[int],
    made: Made,
    graph: Graph,
) -> Wrong:
    """An operation that is missing was most often made with a wrong value."""
    differences = {id: _differences(operation, made[id]) for id in strays[:4096]}
    nearest = min(differences, key=lambda id: len(differences[id] or range(9)), default=None)
    shown = ids[:3] if nearest is None else [*ids[:3], nearest]
    found = "".join(f"; context {id} does: {describe(graph.contexts[id])}" for id in shown)
    if not ids and nearest is not None:
        wrong = Wrong("wrong-value", wrong.reason, (differences[nearest] or [operation.kind])[0])
    return wrong._replace(reason=f"operation {index} ({operation}) {wrong.reason}{found}")


def _differences(wanted: Operation, made: Operation | None) -> list[str] | None:
    """The names of the arguments that differ. None if it is of another kind."""
    if made is None or made.kind != wanted.kind:
        return None
    pairs = zip(KINDS[wanted.kind].arguments, wanted.arguments, made.arguments, strict=True)
    return [name for name, ours, theirs in pairs if ours != theirs]


def _lost_orders(workload: Workload, graph: Graph, owners: list[list[int]]) -> Iterator[Wrong]:
    before = dict.fromkeys(graph.contexts, 0)  # for each context, a bit set of those it waits for
    for id in graph.firing_order:
        for target in graph.successors[id]:
            before[target] |= before[id] | 1 << id
    for a, b in workload.order:
        asked = f"edge {a} -> {b}"
        if workload.steps:
            asked = f"the order of operation {a} before operation {b}"
        for earlier in owners[a]:
            for later in (id for id in owners[b] if not before[id] >> earlier & 1):
                text = f"context {later} can start before context {earlier} finishes"
                yield Wrong("lost-order", f"{asked} is not enforced: {text}")
