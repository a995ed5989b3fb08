"""Who waits for whom.

A waiter has an edge to each peer that it names, and to each member of its communicator that is not
waiting there at the same or a higher index. If it names no peer, it also has one to those at the
same index. A send or receive has only the edge to its peer.

Edges to a set of members pass through one *hub* node, so that their number grows with the ranks and
not with their square. Processes are the nodes from 0; the rest are hubs and members with no log.
"""

from collections import Counter, deque
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from ffts_construct.graph.walks import reachable, reverse
from ffts_construct.triage.ranks.job import Communicator, Job, Peer


class NoLog(NamedTuple):
    communicator: str
    ranks: list[int]
    is_named: bool
    """Whether a waiter names it as its peer."""


class Waits:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.edges: dict[int, list[int]] = {peer.id: [] for peer in job.peers}
        self.no_logs: dict[int, NoLog] = {}
        self._shared: dict[object, int] = {}
        by_communicator: dict[str | None, list[Peer]] = {}
        for peer in job.waiters:
            assert peer.wait
            by_communicator.setdefault(peer.wait.communicator, []).append(peer)
        for name, waiters in by_communicator.items():
            if name in job.communicators:
                self._add(job.communicators[name or ""], waiters)
            else:
                self._add_unplaced(waiters)

    def _node(self, targets: Iterable[int] = ()) -> int:
        self.edges[len(self.edges)] = list(targets)
        return len(self.edges) - 1

    def _no_log(self, communicator: str, ranks: list[int], is_named: bool) -> list[int]:
        key = (communicator, ranks[0] if is_named else None)
        if ranks and key not in self._shared:
            self._shared[key] = self._node()
            self.no_logs[self._shared[key]] = NoLog(communicator, ranks, is_named)
        return [self._shared[key]] if ranks else []

    def _add(self, communicator: Communicator, waiters: list[Peer]) -> None:
        counters: dict[str, list[Peer]] = {}
        for peer in waiters:
            assert peer.wait
            counters.setdefault(peer.wait.operator.counter, []).append(peer)
            self.edges[peer.id] += self._named_peers(communicator, peer)
        for peer in counters.pop("pair", ()):
            if not self.edges[peer.id]:
                counters.setdefault("batch", []).append(peer)
        for counter, own in counters.items():
            self._add_collective(communicator, own, has_levels=counter != "batch")

    def _named_peers(self, communicator: Communicator, peer: Peer) -> list[int]:
        assert peer.wait
        member = peer.process.members.get(communicator.name)
        if member and member.world_ranks and self.job.world:
            communicator = self.job.communicators[self.job.world]
        targets = []
        for rank in peer.wait.operator.peers:
            if rank in communicator.by_rank:
                targets.append(communicator.by_rank[rank].id)
            elif communicator.size is None or (rank < communicator.size and communicator.missing):
                targets += self._no_log(communicator.name, [rank], is_named=True)
        if far_end := self.job.at(peer.wait.failure.far_end):
            targets.append(far_end.id)
        return [target for target in targets if target != peer.id]

    def _add_collective(
        self, communicator: Communicator, own: list[Peer], has_levels: bool
    ) -> None:
        inside = set(own)
        outside = [each.id for each in communicator.members if each not in inside]
        below = self._node(outside + self._no_log(communicator.name, communicator.missing, False))
        indexes = {peer: peer.wait.operator.index for peer in own if peer.wait and has_levels}
        # One whose index is unknown is taken to be where most are, so that nobody is blamed for it.
        usual = Counter(index for index in indexes.values() if index is not None).most_common(1)
        levels: dict[int, list[Peer]] = {}
        for peer in own:
            index = indexes.get(peer)
            levels.setdefault((usual[0][0] if usual else 0) if index is None else index, []).append(
                peer
            )
        for _, peers in sorted(levels.items()):
            level = self._node(peer.id for peer in peers)
            for peer in peers:
                names_a_peer = bool(self.edges[peer.id])
                if has_levels or not names_a_peer:
                    self.edges[peer.id] += [below] if names_a_peer else [below, level]
            below = self._node([below, level])

    def _add_unplaced(self, waiters: list[Peer]) -> None:
        """These do not say in which communicator, so they may wait for any member that does not."""
        for peer in waiters:
            for name in peer.process.members:
                if ("absent", name) not in self._shared:
                    communicator = self.job.communicators[name]
                    absent = [each.id for each in communicator.members if not each.wait]
                    absent += self._no_log(name, communicator.missing, is_named=False)
                    self._shared["absent", name] = self._node(absent)
                self.edges[peer.id].append(self._shared["absent", name])

    @cached_property
    def backward(self) -> dict[int, list[int]]:
        return reverse(self.edges)

    @cached_property
    def awaited(self) -> set[int]:
        """Every waiter, and all that it waits for, directly or not."""
        return reachable(self.edges, [peer.id for peer in self.job.waiters])

    def peers(self, nodes: Iterable[int]) -> list[Peer]:
        return [self.job.peers[node] for node in sorted(nodes) if node < len(self.job.peers)]

    def victims(self, nodes: Collection[int]) -> list[Peer]:
        """The waiters that lead to these."""
        return self.peers(reachable(self.backward, nodes) - set(nodes))

    def direct(self, nodes: Collection[int]) -> list[Peer]:
        """The waiters that lead to these through no other process."""
        seen, stack = set(nodes), list(nodes)
        while stack:
            for source in self.backward.get(stack.pop(), ()):
                if source not in seen:
                    seen.add(source)
                    if source >= len(self.job.peers):
                        stack.append(source)
        return self.peers(seen - set(nodes))

    def longest_chain(self, nodes: Collection[int]) -> list[int]:
        """The processes from the victim that is furthest from these to one of them."""
        toward = self._nearest(self.backward, nodes)
        chain = [next(n for n in reversed(toward) if n < len(self.job.peers) or n in nodes)]
        while (step := toward[chain[-1]]) is not None:
            chain.append(step)
        return [node for node in chain if node < len(self.job.peers) or node in nodes]

    def path(self, start: int, end: int) -> list[int]:
        """The processes on a shortest way, with both ends."""
        back = self._nearest(self.edges, [start])
        way = [end]
        while (step := back[way[-1]]) is not None:
            way.append(step)
        return [node for node in reversed(way) if node < len(self.job.peers)]

    def _nearest(self, edges: dict[int, list[int]], starts: Iterable[int]) -> dict[int, int | None]:
        """Each node's neighbour on the way from the starts, nearest first. Hubs cost nothing."""
        came_from: dict[int, int | None] = {}
        queue: deque[tuple[int, int | None]] = deque((start, None) for start in starts)
        while queue:
            node, before = queue.popleft()
            if node not in came_from:
                came_from[node] = before
                for target in edges.get(node, ()):
                    is_hub = target >= len(self.job.peers)
                    (queue.appendleft if is_hub else queue.append)((target, node))
        return came_from
