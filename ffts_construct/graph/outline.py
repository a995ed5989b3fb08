"""Chooses what a picture of a task shows: which contexts, which of them folded, and their marks."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ffts_construct.errors import InputError
from ffts_construct.graph.edges import EdgeKind, edges_from
from ffts_construct.graph.rules.base import Finding
from ffts_construct.graph.structure import Graph
from ffts_construct.graph.walks import depth_first_order, reachable
from ffts_construct.task.model import Task

MAX_NODES = 400
"""As many boxes as Graphviz lays out in a few seconds, which is more than anyone reads."""
MAX_SPAN = 6000
"""The layers crossed by all edges together. Graphviz's time grows with this sum."""
FOLD_ABOVE = 60
_FEWEST_SIBLINGS = 4

Mark = Literal["failed", "stuck", "finding", "blocked", "not dumped"]


class Arrow(NamedTuple):
    source: int
    target: int
    kind: EdgeKind | Literal["loop"]
    slot: int


@dataclass
class Outline:
    task: Task
    marks: dict[int, list[Mark]]
    boxes: dict[int, list[int]] = field(default_factory=dict)
    """The contexts that each box stands for, by the first of them."""
    parallel: set[int] = field(default_factory=set)
    """The folded boxes whose contexts run side by side. Those of the others form a chain."""
    arrows: list[Arrow] = field(default_factory=list)
    hidden: Counter[int] = field(default_factory=Counter)
    """For each box, how many of its edges lead to or from what was cut away."""

    @property
    def shown(self) -> int:
        return sum(id in self.task.contexts for ids in self.boxes.values() for id in ids)

    @property
    def fits(self) -> bool:
        """Whether Graphviz will lay it out soon."""
        if len(self.boxes) > MAX_NODES:
            return False
        rank = self._ranks()
        return sum(abs(rank[a.target] - rank[a.source]) + 2 for a in self.arrows) <= MAX_SPAN

    @property
    def width(self) -> int:
        """The most boxes in one layer of the drawing."""
        return max(Counter(self._ranks().values()).values(), default=0)

    def _ranks(self) -> dict[int, int]:
        successors: dict[int, list[int]] = {id: [] for id in self.boxes}
        for arrow in self.arrows:
            successors[arrow.source].append(arrow.target)
        rank, done = dict.fromkeys(self.boxes, 0), set()
        for id in depth_first_order(successors, successors):
            done.add(id)
            for target in set(successors[id]) - done:
                rank[target] = max(rank[target], rank[id] + 1)
        return rank


def outline(
    task: Task,
    findings: Iterable[Finding] = (),
    *,
    ready: int | None = None,
    fold: bool | None = None,
    around: Collection[int] = (),
    radius: int = 3,
    keep: Collection[int] = (),
) -> Outline:
    """Everything, or what lies within `radius` edges of the contexts `around`.

    Straight chains, and siblings with the same neighbours, are folded if `fold` says so, or by
    default in a large picture. Marked contexts, and those in `keep`, are never folded.
    """
    graph = Graph(task, ready)
    ids, arrows = _arrows(graph)
    result = Outline(task, _marks(graph, ids, findings))
    for id in set(around) - set(ids):
        raise InputError(f"the task has no context {id}", value=id)
    result.boxes, result.arrows = {id: [id] for id in ids}, arrows
    if around:
        result = cut(result, around, radius=radius)
    if len(result.boxes) > FOLD_ABOVE if fold is None else fold:
        apart = {*around, *keep, *result.hidden}
        apart |= {id for id, marks in result.marks.items() if marks != ["blocked"]}
        _fold_chains(result, apart)
        _fold_siblings(result, apart)
    return result


def cut(
    whole: Outline, around: Collection[int], *, radius: int | None = None, most: int | None = None
) -> Outline:
    """The boxes nearest to `around`: within `radius` edges, and `most` at most."""
    neighbours: dict[int, list[int]] = {}
    for source, target, *_ in whole.arrows:
        neighbours.setdefault(source, []).append(target)
        neighbours.setdefault(target, []).append(source)
    distance = dict.fromkeys(list(around)[:most], 0)
    queue = list(distance)
    for id in queue:
        if distance[id] == radius:
            continue
        for other in neighbours.get(id, ()):
            if other not in distance and len(distance) != most:
                distance[other] = distance[id] + 1
                queue.append(other)
    boxes = {id: ids for id, ids in whole.boxes.items() if id in distance}
    arrows = [arrow for arrow in whole.arrows if arrow.source in boxes and arrow.target in boxes]
    hidden = Counter(id for id in boxes for other in neighbours.get(id, ()) if other not in boxes)
    return replace(whole, boxes=boxes, arrows=arrows, hidden=hidden)


def what_matters(whole: Outline, most: int = 120) -> Outline:
    """The whole if it fits; else the surroundings of failures and findings, or of the start."""
    part = whole
    graveness: list[Mark] = ["failed", "stuck", "finding"]
    marked = [
        id
        for mark in graveness
        for id, marks in whole.marks.items()
        if mark in marks and id in whole.boxes
    ]
    while not part.fits:
        part = cut(
            whole, list(dict.fromkeys(marked))[: most // 4 + 1] or list(whole.boxes)[:1], most=most
        )
        most = max(most // 2, 1)
    return part


def _arrows(graph: Graph) -> tuple[list[int], list[Arrow]]:
    position = {id: index for index, id in enumerate(graph.order)}
    arrows = []
    for id, context in graph.contexts.items():
        for _, target, kind, _, slot in edges_from(id, context):
            if graph.total is None or target < graph.total:
                goes_back = (
                    kind == "successor" and position.get(target, len(position)) <= position[id]
                )
                arrows.append(
                    Arrow(id, target, "loop" if goes_back or kind == "restart" else kind, slot)
                )
    failing = (
        failure.context_id for failure in graph.task.failures if failure.context_id is not None
    )
    return sorted({*graph.contexts, *(arrow.target for arrow in arrows), *failing}), arrows


def _marks(graph: Graph, ids: list[int], findings: Iterable[Finding]) -> dict[int, list[Mark]]:
    failures = {graph.task.failing_context(f): f.kind for f in graph.task.failures}
    failed = {id for id in failures if id is not None}
    flagged = {id for finding in findings if finding.severity != "info" for id in finding.contexts}
    groups: dict[Mark, Iterable[int]] = {
        "failed": (id for id in failed if failures[id] != "hang"),
        "stuck": (id for id in failed if failures[id] == "hang"),
        "finding": flagged,
        "blocked": (reachable(graph.forward, failed) - failed) | (graph.never_fire - flagged),
        "not dumped": (id for id in ids if id not in graph.contexts),
    }
    marks: dict[int, list[Mark]] = {}
    for mark, members in groups.items():
        for id in sorted(members):
            marks.setdefault(id, []).append(mark)
    return marks


def _fold_chains(outline: Outline, apart: set[int]) -> None:
    outgoing = Counter(arrow.source for arrow in outline.arrows)
    incoming = Counter(arrow.target for arrow in outline.arrows)
    marks = outline.marks

    def is_link(id: int) -> bool:
        return id not in apart and incoming[id] == 1 and outgoing[id] == 1

    following = {
        a: b
        for a, b, kind, _ in outline.arrows
        if kind == "successor" and is_link(a) and is_link(b) and marks.get(a) == marks.get(b)
    }
    box_of: dict[int, int] = {}
    for first in sorted(following.keys() - following.values()):
        chain = outline.boxes[first]
        while chain[-1] in following:
            chain += outline.boxes.pop(following[chain[-1]])
        box_of |= dict.fromkeys(chain, first)
    outline.arrows = [
        arrow._replace(source=box_of[arrow.source]) if arrow.source in box_of else arrow
        for arrow in outline.arrows
        if not (arrow.source in following and arrow.source in box_of)
    ]


def _fold_siblings(outline: Outline, apart: set[int]) -> None:
    sides: dict[int, set[tuple[str, int, str]]] = {id: set() for id in outline.boxes}
    for source, target, kind, _ in outline.arrows:
        sides[source].add(("to", target, kind))
        sides[target].add(("from", source, kind))
    families: dict[object, list[int]] = {}
    for id, ids in outline.boxes.items():
        if len(ids) == 1 and id not in apart and all(kind == "successor" for *_, kind in sides[id]):
            families.setdefault((frozenset(sides[id]), id in outline.marks), []).append(id)
    for first, *others in families.values():
        if len(others) >= _FEWEST_SIBLINGS - 1:
            outline.boxes[first] += [id for other in others for id in outline.boxes.pop(other)]
            outline.parallel.add(first)
    boxes = outline.boxes
    outline.arrows = [a for a in outline.arrows if a.source in boxes and a.target in boxes]
