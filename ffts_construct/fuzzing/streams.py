"""Work on streams: the order that it implies, its rules, and the patterns that it is drawn from.

A stream runs in order. A post marks all that its stream has done or waited for, and a sync makes
its stream wait for that mark. An id is posted once and then synced once, by another stream, as a
notify is. Stream 0 opens with an operation; every other opens with a sync, and ends with a post
that stream 0 syncs.
"""

import random
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

_IDS = 1 << 16


class StreamStep(NamedTuple):
    stream: int
    action: Literal["run", "post", "sync"]
    value: int
    """The index of the operation that is run, or the id that is posted or synced."""


Steps = tuple[StreamStep, ...]


def implied_edges(steps: Sequence[StreamStep]) -> tuple[tuple[int, int], ...]:
    edges = []
    awaited: dict[int, frozenset[int]] = {}  # by each stream's next operation
    marks: dict[int, frozenset[int]] = {}
    for stream, action, value in steps:
        before = awaited.get(stream, frozenset())
        if action == "run":
            edges += [(earlier, value) for earlier in sorted(before)]
            awaited[stream] = frozenset([value])
        elif action == "post":
            marks[value] = before
        else:
            awaited[stream] = before | marks[value]
    return tuple(edges)


def has_relay(steps: Sequence[StreamStep]) -> bool:
    """Whether a stream posts after a sync, with no operation between."""
    syncing = set()
    for stream, action, _ in steps:
        if action == "post" and stream in syncing:
            return True
        if action == "sync":
            syncing.add(stream)
        elif action == "run":
            syncing.discard(stream)
    return False


def count(steps: Sequence[StreamStep]) -> int:
    return len({step.stream for step in steps})


def are_valid(steps: Sequence[StreamStep]) -> bool:
    posted, joined = set(), set()
    firsts: dict[int, StreamStep] = {}
    lasts: dict[int, StreamStep] = {}
    for step in steps:
        firsts.setdefault(step.stream, step)
        lasts[step.stream] = step
        if step.action != "run" and (step.value in posted) == (step.action == "post"):
            return False
        if step.action == "post":
            posted.add(step.value)
        elif step.action == "sync" and step.stream == 0:
            joined.add(step.value)
    return (
        steps[0][:2] == (0, "run")
        and max(posted, default=0) < _IDS
        and all(
            (firsts[stream].action, last.action) == ("sync", "post") and last.value in joined
            for stream, last in lasts.items()
            if stream
        )
    )


def renumbered(steps: Sequence[StreamStep], operations: Mapping[int, int]) -> Steps:
    """Without the operations that have no new number, and with no gap between the streams'."""
    kept = [step for step in steps if step.action != "run" or step.value in operations]
    numbers = {old: new for new, old in enumerate(sorted({0, *(step.stream for step in kept)}))}
    return tuple(
        StreamStep(numbers[stream], action, operations[value] if action == "run" else value)
        for stream, action, value in kept
    )


def without_ids(steps: Sequence[StreamStep], ids: Collection[int]) -> Steps:
    return tuple(step for step in steps if step.action == "run" or step.value not in ids)


class Script:
    """Writes steps that keep the rules. Past the most streams, it uses the same ones again."""

    def __init__(self, max_streams: int, first_id: int) -> None:
        self.steps: list[StreamStep] = []
        self.operation_count = 0
        self._max_streams, self._next_id, self._opened = max_streams, first_id, 0
        self.run(0)

    def run(self, *streams: int) -> None:
        for stream in streams:
            self.steps.append(StreamStep(stream, "run", self.operation_count))
            self.operation_count += 1

    def post(self, stream: int) -> int:
        id, self._next_id = self._next_id % _IDS, self._next_id + 1
        self.steps.append(StreamStep(stream, "post", id))
        return id

    def sync(self, stream: int, id: int) -> None:
        self.steps.append(StreamStep(stream, "sync", id))

    def link(self, source: int, target: int) -> None:
        if source != target:
            self.sync(target, self.post(source))

    def fork(self, source: int = 0) -> int:
        sides = self._max_streams - 1
        stream = 1 + self._opened % sides if sides else 0
        self._opened += 1
        self.link(source, stream)
        return stream

    def join(self, *streams: int) -> None:
        for stream in dict.fromkeys(streams):
            self.link(stream, 0)

    def finished(self, ends_with_work: bool) -> Steps:
        joined = {step.value for step in self.steps if step[:2] == (0, "sync")}
        for stream, action, value in {step.stream: step for step in self.steps}.values():
            if action != "post" or value not in joined:
                self.link(stream, 0)
        if ends_with_work and self.steps[-1].action != "run":
            self.run(0)
        return tuple(self.steps)


def _chain(script: Script, size: int) -> None:
    script.run(*[0] * size)


def _fork(script: Script, size: int) -> None:
    """All wait for one operation, and the next waits for them all."""
    sides = [script.fork() for _ in range(size)]
    script.run(*sides)
    script.join(*sides)


def _spread(script: Script, size: int) -> None:
    """A wide fork, with narrow joins."""
    sides = [script.fork() for _ in range(size)]
    script.run(*sides)
    for position, side in enumerate(sides):
        if position and position % 16 == 0:
            script.run(0)
        script.join(side)


def _gather(script: Script, size: int) -> None:
    """Narrow forks, with a wide join."""
    sides = []
    for position in range(size):
        if position and position % 16 == 0:
            script.run(0)
        sides.append(script.fork())
    script.run(*sides)
    script.join(*sides)


def _ring(script: Script, size: int) -> None:
    stream = 0
    for _ in range(size):
        script.run(stream := script.fork(stream))


def _syncs(script: Script, size: int) -> None:
    """A side stream syncs with several others in a row."""
    last, *sides = (script.fork() for _ in range(size + 1))
    script.run(*sides)
    for side in sides:
        script.link(side, last)
    script.run(last)


def _relay(script: Script, size: int) -> None:
    """Streams that have done work of their own pass another's on, and do nothing between."""
    sides = [script.fork() for _ in range(size + 2)]
    script.run(*sides)
    for source, target in pairwise(sides):
        script.link(source, target)
    script.run(sides[-1])


def _bare_relay(script: Script, size: int) -> None:
    """The same, by streams with no work at all."""
    stream = 0
    for _ in range(size + 1):
        stream = script.fork(stream)
    script.run(stream)


def _rounds(script: Script, size: int) -> None:
    """Stream 0 forks again as soon as it has joined."""
    for _ in range(size + 1):
        _fork(script, 1)


def _scatter(script: Script, size: int) -> None:
    """An irregular pattern that depends only on the size. Syncs lag behind their posts."""
    rng = random.Random(size)
    streams = list(dict.fromkeys([0, *(script.fork() for _ in range(1 + size % 4))]))
    script.run(*streams)
    pending: list[tuple[int, int]] = []
    for _ in range(min(3 * size, 120)):
        source, target = rng.choice(streams), rng.choice(streams)
        script.run(source)
        if source != target:
            pending.append((target, script.post(source)))
        if pending and rng.random() < 0.5:
            script.sync(*pending.pop(rng.randrange(len(pending))))
    for target, id in pending:
        script.sync(target, id)
    script.run(*streams)


PATTERNS: dict[str, Callable[[Script, int], None]] = {
    "chain": _chain,
    "fork": _fork,
    "ring": _ring,
    "syncs": _syncs,
    "relay": _relay,
    "bare relay": _bare_relay,
    "rounds": _rounds,
    "spread": _spread,
    "gather": _gather,
    "scatter": _scatter,
}
