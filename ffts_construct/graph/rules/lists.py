"""Rules on the ids that a context names."""

import struct
from collections import Counter
from collections.abc import Iterator

from ffts_construct.codec.buffers import encode
from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.codec.record import Record
from ffts_construct.graph.edges import edges_from, prefetches
from ffts_construct.graph.rules.base import Fault, rule
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import KERNELS, TYPE_NAMES, UNKNOWN, ContextType
from ffts_construct.task.phrasing import spans

_SLOT_TYPES = {
    "restart": ContextType.AT_START,
    "out": ContextType.LABEL,
    "prefetch": ContextType.FLUSH_DATA,
}


@rule(
    "list-overflow",
    "error",
    "the ids past the list's end overwrite the next fields, and would not be signalled",
    types=TYPE_NAMES,
)
def list_overflow(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A successor count is above what its list holds: 26, a condition's 13, or an AT_END's 12."""
    for slots, used in context.layout.lists:
        if (count := getattr(context, used.name)) > slots.count:
            text = f"{count} successors ({used.name}), but {slots.name} holds {slots.count}"
            fault = Fault(text, f"{used.name} {slots.name}", f"at most {slots.count}", count)
            overrun = range(slots.end // 8, CONTEXT_BYTES)[: 2 * (count - slots.count)]
            fault.other_bytes = overrun
            if isinstance(context, Record):
                beyond = encode([context])[overrun.start : overrun.stop]
                spilled = (target for (target,) in struct.iter_unpack("<H", beyond))
                fault.stops = [target for target in spilled if target in graph.never_fire]
            yield fault


@rule(
    "id-out-of-range",
    "error",
    "the scheduler would treat memory past the buffer as a context",
    types=TYPE_NAMES,
)
def id_out_of_range(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A used successor slot or an enabled prefetch slot names a context that does not exist."""
    total = graph.total
    if total is None or (id not in graph.with_strays and id not in graph.prefetched_by):
        return
    if beyond := [edge for edge in edges_from(id, context) if edge.target >= total]:
        first, others = beyond[0], [edge.target for edge in beyond[1:]]
        text = f"{first.field}[{first.slot}] is {first.target}"
        text += f" and other slots name {spans(others)}" if others else ""
        yield Fault(
            f"{text}, but the last id is {total - 1}", first.field, f"below {total}", first.target
        )


@rule("stale-slot", "info", "the device should ignore it", types=TYPE_NAMES)
def stale_slot(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A slot past the successor count is not 0. GE's labels repeat their list, and are
    exempt."""
    for slots, used in context.layout.lists:
        ids, count = known(context, slots.name), getattr(context, used.name)
        unused = ids[count:]
        if not any(unused):
            continue
        repeated = (ids[:count] + [0] * slots.count)[: len(unused)]
        if context.context_type == ContextType.LABEL and unused == repeated:
            continue
        slot, value = next((count + i, value) for i, value in enumerate(unused) if value)
        text = f"{slots.name}[{slot}] is {value}, though {used.name} is {count}"
        yield Fault(text, slots.name, 0, value)


@rule("duplicate-successor", "info", "each entry counts as a signal", types=TYPE_NAMES)
def duplicate_successor(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A context names one successor twice. That is legal when the successor counts both."""
    targets = graph.successors[id]
    if len(targets) > 1 and len(set(targets)) < len(targets):
        [(target, times)] = Counter(targets).most_common(1)
        text = f"context {target} is among its successors {times} times"
        yield Fault(text, context.layout.lists[0].slots.name, 1, times)


def _wrong_types(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    for edge in edges_from(id, context):
        wanted, found = _SLOT_TYPES.get(edge.kind), graph.types.get(edge.target)
        if wanted is not None and found not in (None, wanted):
            name = TYPE_NAMES.get(found or 0, UNKNOWN)
            slot = f"{edge.field}[{edge.slot}]"
            text = f"{slot} names context {edge.target}, of type {name} and not {wanted.name}"
            yield Fault(text, edge.field, wanted.name, name, [id, edge.target])


@rule(
    "at-end-slot-type",
    "warning",
    "the window would not advance or finish",
    types={ContextType.AT_END},
)
def at_end_slot_type(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """An AT_END's start slot names no AT_START, or its out slot no LABEL."""
    return _wrong_types(context, id, graph)


@rule("prefetch-slot-type", "warning", "it would be run as a prefetch", types=KERNELS)
def prefetch_slot_type(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """An enabled prefetch slot names a context that is not a FLUSH_DATA."""
    if prefetches(context):
        yield from _wrong_types(context, id, graph)
