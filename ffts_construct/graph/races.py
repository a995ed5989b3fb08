"""Finds contexts that touch the same bytes, one of them writing, with no path between them.

Comparing all pairs is too slow, so the work narrows in three steps:

1. Sorting by address gives clusters of overlapping accesses. Most have one member.
2. A cluster whose members lie on one path through the graph is in order, and is dropped.
3. One pass in topological order carries, as a bit set, which of the remaining contexts precede
   each context. Each stretch of memory keeps the bit set of those that touched it. A race is a
   bit in the second set that the first lacks.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ffts_construct.codec.partial import known
from ffts_construct.codec.record import Record
from ffts_construct.graph.accesses import Access
from ffts_construct.graph.edges import branches
from ffts_construct.graph.structure import Graph
from ffts_construct.graph.walks import reachable
from ffts_construct.layout.enums import DOORBELL_MARK, SWITCHES, WRITE_VALUES

MAX_STEPS = 2_000_000
"""Runs of strided regions, and stretches that ranges cover, before the search gives up."""

# Two accesses conflict unless they have one mode and it is not WRITE. A reduction's is its opcode.
_READ, _WRITE = -1, -2
_DOORBELL = -3  # a register: ringing it twice, in either order, sends both

Guards = dict[int, int]
"""For each switch that a context depends on, a bit set of the branches that lead to it."""


class TooManyRanges(Exception):
    pass


class Touch(NamedTuple):
    start: int
    end: int
    context: int
    mode: int
    access: Access


class Race(NamedTuple):
    """Contexts linked by races, and one racing pair of them."""

    contexts: list[int]
    first: Touch
    second: Touch


def races(graph: Graph, accesses: dict[int, list[Access]], excluded: set[int]) -> list[Race]:
    touches = [
        Touch(access.start, access.end, id, _mode(graph, id, access), access)
        for id, each in accesses.items()
        if id not in excluded
        for access in each
        if access.kind != "prefetch"  # no edge orders a prefetch, and it changes no data
    ]
    clusters = list(_clusters(touches))
    if not clusters:
        return []
    path = _paths(graph)
    clusters = [c for c in clusters if len({path[touch.context] for touch in c}) > 1]
    search = _Search(graph)
    return search.run(list(_clusters(search.expand(clusters))))


def _mode(graph: Graph, id: int, access: Access) -> int:
    if access.kind == "reduce":
        return int(graph.contexts[id].opcode)
    if (
        graph.types[id] in WRITE_VALUES
        and known(graph.contexts[id], "reserved_92") == DOORBELL_MARK
    ):
        return _DOORBELL
    return _WRITE if access.kind == "write" else _READ


def _clusters(touches: list[Touch]) -> Iterator[list[Touch]]:
    """Groups that overlaps link, where their modes allow a conflict."""
    touches.sort(key=lambda touch: touch.start)
    first, end = 0, 0
    for index, touch in enumerate([*touches, None]):
        if touch is None or touch.start >= end:
            if index - first > 1:
                modes = {touch.mode for touch in touches[first:index]}
                if len(modes) > 1 or _WRITE in modes:
                    yield touches[first:index]
            first = index
        if touch and touch.end > end:
            end = touch.end


def _paths(graph: Graph) -> dict[int, int]:
    """Covers the graph with paths, and gives for each context the head of its path."""
    path: dict[int, int] = {}
    for id in graph.order:
        head = path.setdefault(id, id)
        for target in graph.forward.get(id, ()):
            if target not in path:
                path[target] = head
                break
    return path


class _Search:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.steps = 0
        self.members: list[int] = []  # the context of each bit
        self.under: dict[int, dict[int, int]] = {}  # switch, then guard, to the contexts so far
        self.group: dict[int, int] = {}  # union-find over racing contexts
        self.racing = 0  # the contexts that are in a group
        self.examples: list[tuple[Touch, int]] = []

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooManyRanges

    def expand(self, clusters: list[list[Touch]]) -> list[Touch]:
        """Replaces the hull of each strided access by its runs."""
        touches = [touch for cluster in clusters for touch in cluster]
        self.spend(sum(4 * touch.access.run_count for touch in touches if touch.access.repeats))
        return [touch for touch in touches if not touch.access.repeats] + [
            touch._replace(start=start, end=start + touch.access.length)
            for touch in touches
            if touch.access.repeats
            for start in touch.access.runs()
        ]

    def run(self, clusters: list[list[Touch]]) -> list[Race]:
        if not clusters:
            return []
        touches: dict[int, list[Touch]] = {}
        for cluster in clusters:
            for touch in cluster:
                touches.setdefault(touch.context, []).append(touch)
        cuts = sorted({edge for cluster in clusters for touch in cluster for edge in touch[:2]})
        stretches = {
            touch: range(bisect_left(cuts, touch.start), bisect_left(cuts, touch.end))
            for cluster in clusters
            for touch in cluster
        }
        self.spend(sum(map(len, stretches.values())))
        visits_left = Counter(i for each in touches.values() for t in each for i in stretches[t])
        touched: dict[int, dict[int, int]] = {}  # stretch, then mode, to the contexts so far
        for id, bit, in_order in self._ordered(touches):
            for touch in touches[id]:
                rivals = 0
                for stretch in stretches[touch]:
                    modes = touched.setdefault(stretch, {})
                    for mode, contexts in modes.items():
                        if mode != touch.mode or mode == _WRITE:
                            rivals |= contexts
                    modes[touch.mode] = modes.get(touch.mode, 0) | bit
                    visits_left[stretch] -= 1
                    if not visits_left[stretch]:
                        del touched[stretch]
                if unordered := rivals ^ rivals & in_order:
                    self._link(id, touch, unordered)
        return self._races(touches)

    def _ordered(self, wanted: dict[int, list[Touch]]) -> Iterator[tuple[int, int, int]]:
        """Each wanted context, its bit, and the bits of those that it cannot race with."""
        graph = self.graph
        unseen = [id for id in graph.order if not isinstance(graph.contexts.get(id), Record)]
        # A path may run through what the dump lacks, to any context with signals unexplained.
        unsure = set() if graph.edges_known else reachable(graph.forward, unseen + _awaiting(graph))
        before: dict[int, int] = {}
        guards: dict[int, Guards] = {}
        done: set[int] = set()
        for id in graph.order:
            done.add(id)
            ancestors, guard = before.pop(id, 0), guards.pop(id, {})
            if id in wanted and id not in unsure:
                bit = 1 << len(self.members)
                self.members.append(id)
                ancestors |= bit
                yield id, bit, ancestors | self._other_branches(guard, bit) if guard else ancestors
            is_switch = graph.types.get(id) in SWITCHES and id not in unsure
            for target in graph.forward.get(id, ()):
                if target not in done:
                    before[target] = before[target] | ancestors if target in before else ancestors
                    if not graph.plain:
                        passed = (
                            guard | {id: _branch_bits(graph, id, target)} if is_switch else guard
                        )
                        guards[target] = self._join(target, guards.get(target), passed)

    def _join(self, id: int, ours: Guards | None, theirs: Guards) -> Guards:
        self.spend(len(theirs) // 8)
        if ours is None or ours is theirs:
            return theirs
        shared = ours.keys() & theirs.keys()
        if id in self.graph.types and self.graph.is_merge(id):
            return {switch: ours[switch] | theirs[switch] for switch in shared}
        return ours | theirs | {switch: ours[switch] & theirs[switch] for switch in shared}

    def _other_branches(self, guard: Guards, bit: int) -> int:
        self.spend(len(guard))
        excluded = 0
        for switch, ours in guard.items():
            under = self.under.setdefault(switch, {})
            for theirs, contexts in under.items():
                if not ours & theirs:
                    excluded |= contexts
            under[ours] = under.get(ours, 0) | bit
        return excluded

    def _link(self, id: int, touch: Touch, rivals: int) -> None:
        """Groups a context with its latest rival, and with those that are in no group yet."""
        latest = self.members[rivals.bit_length() - 1]
        self.examples.append((touch, latest))
        self._union(id, latest)
        fresh = rivals ^ rivals & self.racing
        self.racing |= rivals | 1 << len(self.members) - 1
        while fresh:
            index = fresh.bit_length() - 1
            self._union(id, self.members[index])
            fresh ^= 1 << index

    def _union(self, a: int, b: int) -> None:
        self.group[self._root(a)] = self._root(b)

    def _root(self, id: int) -> int:
        while (parent := self.group.get(id, id)) != id:
            self.group[id] = id = self.group.get(parent, parent)
        return id

    def _races(self, touches: dict[int, list[Touch]]) -> list[Race]:
        members: dict[int, list[int]] = {}
        for id in sorted(touches):
            members.setdefault(self._root(id), []).append(id)
        found = []
        for touch, rival in self.examples:
            if contexts := members.pop(self._root(rival), None):
                other = next(each for each in touches[rival] if _conflict(each, touch))
                found.append(Race(contexts, *sorted([touch, other], key=lambda t: t.context)))
        return sorted(found)


def _conflict(a: Touch, b: Touch) -> bool:
    return a.start < b.end and b.start < a.end and (a.mode != b.mode or a.mode == _WRITE)


def _awaiting(graph: Graph) -> list[int]:
    return [id for id, count in graph.counts.items() if count != graph.in_degree[id]]


def _branch_bits(graph: Graph, switch: int, target: int) -> int:
    sides = branches(graph.contexts[switch])
    return sum(1 << index for index, side in enumerate(sides) if target in side)
