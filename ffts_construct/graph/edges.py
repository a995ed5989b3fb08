"""The ways in which one context names another."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from ffts_construct.codec.partial import AnyContext, known, used_slots
from ffts_construct.errors import NotDumpedError
from ffts_construct.layout.enums import ContextType
from ffts_construct.task.model import TaskLike, as_task

EdgeKind = Literal["successor", "true", "false", "case", "restart", "out", "prefetch"]

_KINDS: dict[str, EdgeKind] = {
    "successor_list": "successor",
    "true_successor_list": "true",
    "false_successor_list": "false",
    "succ_at_start_slot": "restart",
    "succ_out_label_slot": "out",
}


class Edge(NamedTuple):
    """`source` names `target` in `field[slot]`. A prefetch is a reference, and is not counted."""

    source: int
    target: int
    kind: EdgeKind
    field: str
    slot: int


def edges(task: TaskLike) -> list[Edge]:
    """Every edge that the known words give, whether or not its target exists."""
    return [edge for id, context in as_task(task).items() for edge in edges_from(id, context)]


def edges_from(id: int, context: AnyContext) -> Iterator[Edge]:
    with suppress(NotDumpedError):
        is_case = context.context_type == ContextType.CASE_SWITCH
        for slots, used in context.layout.lists:
            kind = "case" if is_case else _KINDS[slots.name]
            for slot, target in enumerate(
                known(context, slots.name)[: getattr(context, used.name)]
            ):
                if target is not None:
                    yield Edge(id, target, kind, slots.name, slot)
        for slot, target in prefetches(context):
            yield Edge(id, target, "prefetch", "src_slot", slot)


def prefetches(context: AnyContext) -> list[tuple[int, int]]:
    """The enabled prefetch slots, and the ids in them."""
    if "src_slot" not in context.layout.fields or not (enabled := context.prefetch_enable_bitmap):
        return []
    return [(slot, id) for slot, id in enumerate(context.src_slot) if enabled >> slot & 1]


def branches(switch: AnyContext) -> list[list[int]]:
    """What each branch of a switch signals. A condition's true side is branch 0."""
    if switch.context_type == ContextType.CASE_SWITCH:
        return [[target] for target in switch.successors]
    return [used_slots(switch, *side) for side in switch.layout.lists]
