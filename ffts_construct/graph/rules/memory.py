"""Rules on the memory that contexts touch."""

from collections.abc import Iterator

from ffts_construct.graph.accesses import Access, suspect_accesses
from ffts_construct.graph.races import Touch, races
from ffts_construct.graph.rules.base import Fault, rule
from ffts_construct.graph.structure import Graph
from ffts_construct.task.phrasing import plural, size

_VERBS = {
    "read": "reads",
    "write": "writes",
    "reduce": "reduces into",
    "invalidate": "invalidates",
    "writeback": "writes back",
}


@rule("race", "warning", "the result would depend on timing, unless a peer's notify orders them")
def race(graph: Graph) -> Iterator[Fault]:
    """Two contexts touch the same bytes, at least one writing, with no path between them.
    Reductions with one opcode commute, and so do rings of one doorbell. Cache maintenance is not
    a write, and the branches of a switch exclude each other. What kernels touch is not known."""
    if not (touched := suspect_accesses(graph)):
        return
    broken = graph.never_fire.union(*graph.cycles)
    for contexts, first, second in races(graph, touched, broken):
        start, end = max(first.start, second.start), min(first.end, second.end)
        text = (
            f"{_doing(first)} and {_doing(second)} the same {size(end - start)} at {start:#x}, "
            "with no path between them"
        )
        if others := len(contexts) - 2:
            text += f"; {plural(others, 'more context races', 'more contexts race')} with these"
        fields = " ".join(dict.fromkeys([first.access.field, second.access.field]))
        yield Fault(text, fields, "a path", "none", contexts)


def _doing(touch: Touch) -> str:
    return f"context {touch.context} {_VERBS[touch.access.kind]}"


@rule("copy-overlaps-itself", "warning", "it may read bytes that it has already overwritten")
def copy_overlaps_itself(graph: Graph) -> Iterator[Fault]:
    """The source and the destination of an SDMA context overlap."""
    for id, touched in suspect_accesses(graph).items():
        for source, target in zip(touched[::2], touched[1::2], strict=False):
            if target.field == "destination_address_base" != source.field and _overlap(
                source, target
            ):
                text = f"it moves {size(source.length)} from {source.start:#x} to {target.start:#x}"
                distance = abs(target.start - source.start)
                yield Fault(
                    text,
                    f"{source.field} {target.field}",
                    f"{source.length} or more apart",
                    distance,
                    [id],
                )
                break


def _overlap(source: Access, target: Access) -> bool:
    """Whether the two overlap within one thread, of those that they repeat over."""
    gap = target.start - source.start
    if source.repeats:
        (threads, source_step), (_, target_step) = source.repeats[0], target.repeats[0]
        if drift := target_step - source_step:
            gap += drift * min(max(round(-gap / drift), 0), threads - 1)
    return abs(gap) < source.length
