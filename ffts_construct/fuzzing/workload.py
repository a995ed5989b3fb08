"""What a producer is asked to build, and the lines that ask it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ffts_construct.errors import InputError, quoted

ADDRESS_LIMIT = 1 << 48
MAX_LENGTH = 1 << 34

_ADDRESS = range(ADDRESS_LIMIT)
ARGUMENTS: dict[str, dict[str, range]] = {
    "copy": {"source": _ADDRESS, "destination": _ADDRESS, "length": range(1, MAX_LENGTH + 1)},
    "wait": {"notify_id": range(1 << 16)},
    "record": {"address": range(0, ADDRESS_LIMIT, 4)},
    "kernel": {"pc": _ADDRESS, "arguments": _ADDRESS, "blocks": range(1, 1 << 16)},
}
DEFAULT_OPERATIONS = ("copy", "wait", "record")


class Operation(NamedTuple):
    """`copy` (source, destination, length), `wait` (notify id), `record` (address) or `kernel`
    (pc, arguments, blocks)."""

    kind: str
    arguments: tuple[int, ...]

    def __str__(self) -> str:
        return " ".join([self.kind, *(hex(n) if n > 0xFFFF else str(n) for n in self.arguments)])


@dataclass(frozen=True)
class Workload:
    """Operations, those with no predecessor leading, and edges `(before, after)` by index."""

    operations: tuple[Operation, ...]
    edges: tuple[tuple[int, int], ...]

    def to_text(self) -> str:
        lines = [(kind, *arguments) for kind, arguments in self.operations]
        lines += [("edge", *edge) for edge in self.edges]
        return "".join(" ".join(map(str, line)) + "\n" for line in lines)

    @property
    def most_successors(self) -> int:
        return max(Counter(before for before, _ in self.edges).values(), default=0)

    @property
    def most_predecessors(self) -> int:
        return max(Counter(after for _, after in self.edges).values(), default=0)


def arranged(operations: dict[int, Operation], edges: Iterable[tuple[int, int]]) -> Workload:
    """Numbers the operations afresh, roots first, and drops the edges of those that are gone."""
    kept = [
        edge for edge in dict.fromkeys(edges) if edge[0] in operations and edge[1] in operations
    ]
    followers = {after for _, after in kept}
    order = sorted(operations, key=lambda key: key in followers)
    index = {key: number for number, key in enumerate(order)}
    return Workload(
        tuple(operations[key] for key in order), tuple((index[a], index[b]) for a, b in kept)
    )


def is_valid(operations: Sequence[Operation]) -> bool:
    """Whether the values are in range, and no two operations share memory or an identity."""
    ranges, identities = [], []
    for kind, values in operations:
        allowed = ARGUMENTS[kind].values()
        if len(values) != len(allowed) or any(
            v not in r for v, r in zip(values, allowed, strict=True)
        ):
            return False
        if kind == "copy":
            ranges += [(start, start + values[2]) for start in values[:2]]
        elif kind == "record":
            ranges.append((values[0], values[0] + 4))
        else:
            identities.append((kind, *values[:2]))
    ranges = [*sorted(ranges), (ADDRESS_LIMIT - 1, 0)]
    return len(set(identities)) == len(identities) and all(
        a[1] <= b[0] for a, b in pairwise(ranges)
    )


def parse_workload(lines: Iterable[str]) -> Workload:
    operations, edges = [], []
    for number, line in enumerate(lines, 1):
        kind, *words = line.lower().split() or ["", ""]
        count = len(ARGUMENTS.get(kind, "ab"))
        if kind and not (
            kind in (*ARGUMENTS, "edge")
            and len(words) == count
            and all(w.isdecimal() and len(w) < 20 for w in words)
        ):
            raise InputError(f"{quoted(line)} is neither an operation nor an edge", line=number)
        if kind == "edge":
            edges.append((int(words[0]), int(words[1])))
        elif kind:
            operations.append(Operation(kind, tuple(map(int, words))))
    if not operations or not is_valid(operations) or any(max(e) >= len(operations) for e in edges):
        raise InputError(
            "this is no workload: a value or an edge is out of range, or operations overlap"
        )
    return Workload(tuple(operations), tuple(edges))
