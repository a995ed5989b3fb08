"""The patterns that graphs are drawn from."""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise

Edges = list[tuple[int, int]]
Part = tuple[str, int]
"""A pattern and its size."""


def _scatter(size: int) -> Edges:
    """An irregular pattern that depends only on the size."""
    rng = random.Random(size)
    return [
        (a, b) for b in range(1, size + 1) for a in rng.sample(range(b), min(b, rng.randrange(4)))
    ]


def _grid(size: int, crossed: bool) -> Edges:
    """Lanes four deep. Crossed, each step also waits for the lane beside it: a true join."""
    steps = [(at, at + size) for at in range(3 * size)]
    return steps + [(at, at + size + 1) for at in range(3 * size) if crossed and (at + 1) % size]


PATTERNS: dict[str, Callable[[int], Edges]] = {
    "chain": lambda n: list(pairwise(range(n + 1))),
    "fan-out": lambda n: [(0, i) for i in range(1, n + 1)],
    "fan-in": lambda n: [(i, n) for i in range(n)],
    "diamond": lambda n: [edge for i in range(1, n + 1) for edge in ((0, i), (i, n + 1))],
    "lanes": lambda n: _grid(n, crossed=False),
    "crossed lanes": lambda n: _grid(n, crossed=True),
    "broom": lambda n: [edge for i in range(1, n + 1) for edge in ((0, i), (i, n + i))],
    "mesh": lambda n: [(a, 3 + b) for a in range(3) for b in range(n)],
    "scatter": _scatter,
    "apart": lambda n: [],
}


def graph_of(parts: Sequence[Part], in_series: bool) -> tuple[int, Edges]:
    count, edges = 0, []
    for pattern, size in parts:
        part = PATTERNS[pattern](size)
        if in_series and count:
            edges.append((count - 1, count))
        edges += [(count + a, count + b) for a, b in part]
        count += 1 + max((b for _, b in part), default=size)
    return count, edges
