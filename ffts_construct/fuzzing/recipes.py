"""Workloads from a few parameters, and the boundaries at which producers break."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, pairwise, product

from ffts_construct.errors import InputError, quoted
from ffts_construct.fuzzing import defaults
from ffts_construct.fuzzing.workload import (
    ARGUMENTS,
    DEFAULT_OPERATIONS,
    MAX_LENGTH,
    Operation,
    Workload,
    arranged,
)

Edges = list[tuple[int, int]]
Part = tuple[str, int]
"""A shape and its size."""

MAX_OPERATIONS = 2000

FAN_OUTS = (25, 26, 27, 51, 52)
FAN_INS = (254, 255, 256, 257)
LENGTHS = (1, *(2**bits + step for bits in (16, 31, 32) for step in (-1, 0, 1)), MAX_LENGTH)
NOTIFY_IDS = (0, 255, 256, 1023, 1024, 32767, 32768, 65535)
BLOCKS = (1, 255, 256, 65535)
USUAL_BASE = 0x12C0_8000_0000
BASES = (0x1000, (1 << 32) - 128, 0x12C1_0000_0000 - 128, 1 << 47, (1 << 48) - 1)

_QUARTER = 1 << 45  # sources, destinations, records and kernels each have one to themselves


def _scatter(size: int) -> Edges:
    """Irregular, but a function of the size alone."""
    rng = random.Random(size)
    return [
        (a, b) for b in range(1, size + 1) for a in rng.sample(range(b), min(b, rng.randrange(4)))
    ]


def _grid(size: int, crossed: bool) -> Edges:
    """Lanes four deep. Crossed, each step also waits for the lane beside it: a true join."""
    steps = [(at, at + size) for at in range(3 * size)]
    return steps + [(at, at + size + 1) for at in range(3 * size) if crossed and (at + 1) % size]


SHAPES: dict[str, Callable[[int], Edges]] = {
    "chain": lambda n: list(pairwise(range(n + 1))),
    "fan-out": lambda n: [(0, i) for i in range(1, n + 1)],
    "fan-in": lambda n: [(i, n) for i in range(n)],
    "diamond": lambda n: [edge for i in range(1, n + 1) for edge in ((0, i), (i, n + 1))],
    "lanes": lambda n: _grid(n, crossed=False),
    "crossed lanes": lambda n: _grid(n, crossed=True),
    "broom": lambda n: [edge for i in range(1, n + 1) for edge in ((0, i), (i, n + i))],
    "mesh": lambda n: [(a, 3 + b) for a in range(3) for b in range(n)],
    "scatter": _scatter,
}


@dataclass(frozen=True)
class Limits:
    operations: Sequence[str] = DEFAULT_OPERATIONS
    max_operations: int = defaults.MAX_OPERATIONS
    max_length: int = MAX_LENGTH

    def __post_init__(self) -> None:
        if not self.operations or not set(self.operations) <= ARGUMENTS.keys():
            raise InputError(
                f"operations is {quoted(self.operations)}; choose from {', '.join(ARGUMENTS)}"
            )
        for name, most in ("max_operations", MAX_OPERATIONS), ("max_length", MAX_LENGTH):
            if not 1 <= getattr(self, name) <= most:
                raise InputError(f"{name} is {getattr(self, name)}, outside 1..{most}")


@dataclass(frozen=True)
class Recipe:
    parts: Sequence[Part]
    kinds: Sequence[str]
    """Given to the operations in turn."""
    in_series: bool = False
    """Whether each part waits for the last operation of the one before."""
    base: int = USUAL_BASE
    length: int = 4096
    notify_id: int = 1
    blocks: int = 8


def graph_of(parts: Sequence[Part], in_series: bool) -> tuple[int, Edges]:
    count, edges = 0, []
    for shape, size in parts:
        part = SHAPES[shape](size)
        edges += [(count - 1, count)] * (in_series and count > 0)
        edges += [(count + a, count + b) for a, b in part]
        count += 1 + max((b for _, b in part), default=0)
    return count, edges


def workload_of(recipe: Recipe, limits: Limits) -> Workload:
    count, edges = graph_of(recipe.parts, recipe.in_series)
    kinds = list(islice(cycle(recipe.kinds), min(count, limits.max_operations)))
    # Neighbours differ in length, so that a producer which mixes them up is caught.
    lengths = [
        min(recipe.length if i % 2 == 0 else 64 + i, limits.max_length)
        for i in range(kinds.count("copy"))
    ]
    span = sum(lengths) + 64 * len(kinds) + 0x2000
    start = recipe.base - max(0, recipe.base % _QUARTER + span - _QUARTER)
    operations, copied = {}, 0
    seen = dict.fromkeys(ARGUMENTS, 0)
    for key, kind in enumerate(kinds):
        i = seen[kind]
        if kind == "copy":
            values: tuple[int, ...] = (start + copied, (start ^ _QUARTER) + copied + 64, lengths[i])
            copied += lengths[i]
        elif kind == "wait":
            values = ((recipe.notify_id + i) % (1 << 16),)
        elif kind == "record":
            values = ((start ^ 2 * _QUARTER) // 4 * 4 + 4 * (i + 1),)
        else:
            code = (start ^ 3 * _QUARTER) // 32 * 32 + 64 * i
            values = (code + 32, code + 0x1000, recipe.blocks)
        operations[key], seen[kind] = Operation(kind, values), i + 1
    return arranged(operations, edges)


def boundary_recipes(limits: Limits) -> Iterator[Recipe]:
    """One boundary at a time, the small first, so that declining one hides no other."""
    kinds = limits.operations
    alone = {kind: Recipe([("chain", 0)], [kind]) for kind in kinds}
    yield from alone.values()
    yield from (Recipe([(shape, size)], kinds) for size in (2, 3) for shape in SHAPES)
    values = {
        "copy": ("length", LENGTHS),
        "wait": ("notify_id", NOTIFY_IDS),
        "kernel": ("blocks", BLOCKS),
    }
    for kind in kinds:
        name, boundaries = values.get(kind, ("", ()))
        yield from (replace(alone[kind], **{name: value}) for value in boundaries)  # type: ignore[arg-type]
        yield from (replace(alone[kind], base=base) for base in BASES if kind != "wait")
    for shape, sizes in ("fan-out", FAN_OUTS), ("fan-in", FAN_INS):
        yield from (Recipe([(shape, size)], [kind]) for size, kind in product(sizes, kinds))
    for shape, size in (
        ("broom", 27),
        ("mesh", 27),
        ("diamond", 52),
        ("diamond", 257),
        ("chain", 299),
    ):
        yield Recipe([(shape, size)], kinds)
    yield Recipe([("chain", 2)], kinds, length=(1 << 32) + 1)


def boundaries_in(workload: Workload) -> set[tuple[str, int | str]]:
    """The boundaries that a workload is on, each as a topic and a value."""
    found: set[tuple[str, int | str]] = set()
    if workload.most_successors in FAN_OUTS:
        found.add(("successors", workload.most_successors))
    if workload.most_predecessors in FAN_INS:
        found.add(("predecessors", workload.most_predecessors))
    for kind, values in workload.operations:
        if kind == "wait" and values[0] in NOTIFY_IDS:
            found.add(("notify ids", values[0]))
        if kind != "wait" and values[0] >> 47:
            found.add(("addresses", "all 48 bits"))
        if kind == "kernel" and values[2] in BLOCKS:
            found.add(("blocks", values[2]))
        if kind == "copy" and values[2] in LENGTHS:
            found.add(("lengths", values[2]))
        if kind == "copy" and values[0] >> 32 != values[0] + values[2] - 1 >> 32:
            found.add(("addresses", "across 4 GiB"))
    return found
