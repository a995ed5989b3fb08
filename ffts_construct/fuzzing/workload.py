"""What a producer is asked to build, and the lines that ask it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ffts_construct.errors import InputError, quoted
from ffts_construct.fuzzing import streams
from ffts_construct.fuzzing.operations import KINDS, Operation, are_valid
from ffts_construct.fuzzing.streams import StreamStep

Shape = Literal["graph", "list", "streams"]
SHAPES: tuple[Shape, ...] = ("graph", "list", "streams")
Edge = tuple[int, int]
_ARGUMENT_COUNTS = {name: len(kind.arguments) for name, kind in KINDS.items()} | {
    "edge": 2,
    "stream": 1,
    "post": 1,
    "sync": 1,
    "launch": 0,
    "relaunch": 0,
}


@dataclass(frozen=True)
class Workload:
    """Operations, those with no predecessor leading, and edges `(before, after)` by index."""

    operations: tuple[Operation, ...]
    edges: tuple[Edge, ...]
    shape: Shape = "graph"
    steps: tuple[StreamStep, ...] = ()
    """In the shape `streams`, what the streams do, in the order of the calls."""
    is_relaunch: bool = False
    """Whether it is the task before it again, with other addresses, lengths and values."""
    later: tuple["Workload", ...] = ()
    """The further tasks of the same process."""

    @property
    def launches(self) -> list["Workload"]:
        """Each task by itself, this one first."""
        return [replace(self, later=()) if self.later else self, *self.later]

    @cached_property
    def order(self) -> tuple[Edge, ...]:
        """The edges, or those that the streams imply."""
        return streams.implied_edges(self.steps) if self.steps else self.edges

    @property
    def most_successors(self) -> int:
        return max(Counter(before for before, _ in self.order).values(), default=0)

    @property
    def most_predecessors(self) -> int:
        return max(Counter(after for _, after in self.order).values(), default=0)

    def lines(self) -> Iterator[Operation]:
        """The lines that a driver reads, each as a word and its numbers."""
        for number, task in enumerate(self.launches):
            if number:
                yield Operation("relaunch" if task.is_relaunch else "launch", ())
            selected = 0
            for stream, action, value in task.steps:
                if stream != selected:
                    yield Operation("stream", (selected := stream,))
                yield task.operations[value] if action == "run" else Operation(action, (value,))
            if selected:  # for a driver that keeps the selection from one task to the next
                yield Operation("stream", (0,))
            if not task.steps:
                yield from task.operations
            yield from (Operation("edge", edge) for edge in task.edges)

    def to_text(self) -> str:
        return "".join(
            " ".join([word, *map(str, numbers)]) + "\n" for word, numbers in self.lines()
        )


def in_one_process(tasks: Sequence[Workload]) -> Workload:
    return replace(tasks[0], is_relaunch=False, later=tuple(tasks[1:]))


def arranged(task: Workload, kept: Iterable[int] | None = None) -> Workload:
    """With only the operations `kept`, numbered afresh, roots first."""
    keys = list(range(len(task.operations)) if kept is None else kept)
    present = set(keys)
    edges = [edge for edge in dict.fromkeys(task.edges) if present.issuperset(edge)]
    followers = {after for _, after in edges}
    keys.sort(key=followers.__contains__)
    index = {key: number for number, key in enumerate(keys)}
    return replace(
        task,
        operations=tuple(task.operations[key] for key in keys),
        edges=tuple((index[a], index[b]) for a, b in edges),
        steps=streams.renumbered(task.steps, index),
    )


def is_valid(task: Workload) -> bool:
    count = len(task.operations)
    has_its_ends = all(max(edge) < count for edge in task.edges)
    is_in_order = not task.steps or (not task.edges and streams.are_valid(task.steps))
    return count > 0 and has_its_ends and is_in_order and are_valid(task.operations)


def parse_workload(lines: Iterable[str], shape: Shape = "graph") -> Workload:
    """The lines cannot tell a list from a graph with no edges, so `shape` does."""
    of_tasks: list[list[Operation]] = [[]]
    for number, text in enumerate(lines, 1):
        if text.strip():
            line = _parsed(text, number)
            if line.kind in ("launch", "relaunch"):
                of_tasks.append([])
            of_tasks[-1].append(line)
    if any(line.kind in ("stream", "post", "sync") for own in of_tasks for line in own):
        shape = "streams"
    tasks = [_task(own, shape) for own in of_tasks]
    if not all(map(is_valid, tasks)):
        raise InputError(
            "this is not a workload: a value, an edge or a sync is out of range, "
            "or operations overlap"
        )
    return in_one_process(tasks)


def _parsed(text: str, number: int) -> Operation:
    word, *values = text.lower().split()
    are_numbers = all(value.isdecimal() and len(value) <= 20 for value in values)
    if _ARGUMENT_COUNTS.get(word) != len(values) or not are_numbers:
        raise InputError(f"{quoted(text)} is not a line of a workload", line=number)
    return Operation(word, tuple(map(int, values)))


def _task(lines: list[Operation], shape: Shape) -> Workload:
    operations: list[Operation] = []
    edges, steps, stream = [], [], 0
    for line in lines:
        match line:
            case ("stream", (number,)):
                stream = number
            case ("edge", (before, after)):
                edges.append((before, after))
            case ("post", (id,)):
                steps.append(StreamStep(stream, "post", id))
            case ("sync", (id,)):
                steps.append(StreamStep(stream, "sync", id))
            case _ if line.kind in KINDS:
                steps.append(StreamStep(stream, "run", len(operations)))
                operations.append(line)
    is_relaunch = bool(lines) and lines[0].kind == "relaunch"
    return Workload(
        tuple(operations),
        tuple(edges),
        shape,
        tuple(steps if shape == "streams" else ()),
        is_relaunch,
    )
