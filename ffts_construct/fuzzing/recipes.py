"""Workloads from a few parameters, so that a large one is quick to draw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

from ffts_construct.errors import InputError, quoted
from ffts_construct.fuzzing import defaults, streams
from ffts_construct.fuzzing.graphs import Part, graph_of
from ffts_construct.fuzzing.operations import (
    DEFAULT_OPERATIONS,
    KINDS,
    MAX_LENGTH,
    Operation,
    Values,
    are_valid,
    refreshed,
)
from ffts_construct.fuzzing.workload import SHAPES, Shape, Workload, arranged, in_one_process

MAX_OPERATIONS = 2000
"""The most operations in a graph or in streams."""


@dataclass(frozen=True)
class Limits:
    operations: Sequence[str] = DEFAULT_OPERATIONS
    max_operations: int | None = None
    max_length: int = MAX_LENGTH
    shape: Shape = "graph"
    max_streams: int = defaults.MAX_STREAMS
    launches: int = 1

    def __post_init__(self) -> None:
        if not self.operations or not set(self.operations) <= KINDS.keys():
            raise InputError(
                f"operations is {quoted(self.operations)}; choose from {', '.join(KINDS)}"
            )
        if self.shape not in SHAPES:
            raise InputError(f"shape is {quoted(self.shape)}; choose from {', '.join(SHAPES)}")
        for name, most in {
            "max_operations": defaults.MAX_LIST if self.shape == "list" else MAX_OPERATIONS,
            "max_length": MAX_LENGTH,
            "max_streams": 1024,
            "launches": 64,
        }.items():
            if (value := getattr(self, name)) is not None and not 1 <= value <= most:
                raise InputError(f"{name} is {value}, outside 1..{most}")

    @property
    def most_operations(self) -> int:
        usual = defaults.MAX_LIST if self.shape == "list" else defaults.MAX_OPERATIONS
        has_ids_alone = set(self.operations) == {"wait"}
        return min(self.max_operations or usual, 1 << 16 if has_ids_alone else defaults.MAX_LIST)


@dataclass(frozen=True)
class Recipe:
    """A task, and its relaunches."""

    parts: Sequence[Part]
    kinds: Sequence[str]
    """The kinds of operation, which are dealt out in turn."""
    values: Values = field(default_factory=Values)
    in_series: bool = False
    """Whether each part waits for the one before. On streams, whether work follows the joins."""
    relaunches: Sequence[Values] = ()


def workload_of(recipes: Sequence[Recipe], limits: Limits) -> Workload:
    doorbell = recipes[0].values.doorbell  # a process has one chip
    tasks = (
        task
        for recipe in recipes
        for task in _tasks(
            replace(recipe, values=replace(recipe.values, doorbell=doorbell)), limits
        )
    )
    return in_one_process(list(islice(tasks, limits.launches)))


def _tasks(recipe: Recipe, limits: Limits) -> Iterator[Workload]:
    count, task = _structure(recipe, limits)
    kinds = list(islice(cycle(recipe.kinds), min(count, limits.most_operations)))
    values, first = recipe.values, _operations(kinds, recipe.values, limits)
    yield arranged(replace(task, operations=first))
    for other in recipe.relaunches:
        values = refreshed(values, other.base, other.length, other.doorbell_value)
        operations = tuple(
            new if KINDS[new.kind].is_refreshed else old
            for old, new in zip(first, _operations(kinds, values, limits), strict=True)
        )
        if are_valid(operations):  # a copy may have come to lie on a record's address
            yield arranged(replace(task, operations=operations, is_relaunch=True))


def _structure(recipe: Recipe, limits: Limits) -> tuple[int, Workload]:
    """How many operations it takes, and a task that lacks them."""
    if limits.shape != "streams":
        count, edges = graph_of(recipe.parts, recipe.in_series)
        return count, Workload((), tuple(edges), limits.shape)
    script = streams.Script(limits.max_streams, first_id=recipe.values.notify_id)
    for pattern, size in recipe.parts:
        streams.PATTERNS[pattern](script, size)
    steps = script.finished(ends_with_work=recipe.in_series)
    return script.operation_count, Workload((), (), "streams", steps)


def _operations(kinds: list[str], values: Values, limits: Limits) -> tuple[Operation, ...]:
    made = {
        name: KINDS[name].make(values, kinds.count(name), limits.max_length) for name in set(kinds)
    }
    return tuple(Operation(name, next(made[name])) for name in kinds)
