"""Hypothesis strategies for contexts, tasks and workloads. Needs the `fuzz` extra."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from ffts_construct.codec.record import CLASSES, Fields
from ffts_construct.codec.values import checked
from ffts_construct.errors import FftsError, did_you_mean, quoted, require
from ffts_construct.fuzzing import defaults, graphs, streams
from ffts_construct.fuzzing.boundaries import FAN_INS, FAN_OUTS
from ffts_construct.fuzzing.graphs import Part
from ffts_construct.fuzzing.operations import DEFAULT_OPERATIONS, KINDS, MAX_LENGTH, Values
from ffts_construct.fuzzing.recipes import Limits, Recipe, workload_of
from ffts_construct.fuzzing.scenes import CONTROL, FAULTS, PLAIN, SQE_FAULTS, Scene, add_shape
from ffts_construct.fuzzing.workload import Shape, Workload
from ffts_construct.layout.enums import TYPE_NAMES
from ffts_construct.layout.table import BY_TYPE, COMMON, SQE, Field, Layout, find_layout, find_type
from ffts_construct.task.model import Task

if TYPE_CHECKING:
    import hypothesis.errors
    from hypothesis import strategies as st
else:
    hypothesis, st = require("hypothesis", "fuzz"), require("hypothesis.strategies", "fuzz")

_SMALL = st.integers(0, 4095)


class FaultyTask(NamedTuple):
    task: Task
    rule: str
    """The one rule of `check` that it breaks."""


def contexts(type: int | str | None = None, **fields: Any) -> st.SearchStrategy[Any]:
    """Records of a type, of a layout by name, or of any type, over every field's whole range.

    Each of `fields` is a value or a strategy for a field or a whole address. With no type, only
    the layouts that have all those fields are drawn.
    """
    with _as_invalid_argument():
        choices = _choices(type, fields)
        return st.one_of(
            [_records(layout, {"context_type": codes} | fields) for layout, codes in choices]
        )


def sqes(**fields: Any) -> st.SearchStrategy[Any]:
    """SQEs over every field's whole range, but for `fields`."""
    with _as_invalid_argument():
        return _records(SQE, fields)


def tasks(*, control_flow: bool = True, max_size: int = 300) -> st.SearchStrategy[Task]:
    """Sound tasks with their SQE. `max_size` bounds each fan-out, fan-in and chain."""
    return _scenes(control_flow, max_size).map(Scene.build)


def faulty_tasks(
    *, rules: Collection[str] | None = None, max_size: int = 300
) -> st.SearchStrategy[FaultyTask]:
    """Tasks with one planted fault: of one of `rules`, or of any that can be planted."""
    plantable = FAULTS | SQE_FAULTS
    for rule in set(rules or ()) - plantable.keys():
        raise hypothesis.errors.InvalidArgument(
            f"cannot plant {quoted(rule)}{did_you_mean(rule, plantable)}"
        )

    def plant(rule: str, n: int, scene: Scene) -> FaultyTask:
        plantable[rule](scene, n)
        return FaultyTask(scene.build(), rule)

    names = st.sampled_from(list(plantable) if rules is None else sorted(rules))
    return st.builds(plant, names, _SMALL, _scenes(False, max_size))


def workloads(
    *,
    operations: Sequence[str] = DEFAULT_OPERATIONS,
    max_operations: int | None = None,
    max_length: int = MAX_LENGTH,
    shape: Shape = "graph",
    max_streams: int = defaults.MAX_STREAMS,
    launches: int = 1,
) -> st.SearchStrategy[Workload]:
    """Requests for a producer: acyclic, free of races, and leaning toward where producers break."""
    with _as_invalid_argument():
        limits = Limits(tuple(operations), max_operations, max_length, shape, max_streams, launches)
    return drawn_workloads(limits)


def drawn_workloads(limits: Limits) -> st.SearchStrategy[Workload]:
    fields: dict[str, Any] = {}
    for name in limits.operations:
        fields |= KINDS[name].strategies(st)
    values = st.builds(Values, **fields)
    recipes = st.builds(
        Recipe,
        parts=_parts_of(limits),
        kinds=st.lists(st.sampled_from(limits.operations), min_size=1, max_size=5),
        values=values,
        in_series=st.booleans(),
        relaunches=st.lists(values, max_size=limits.launches - 1),
    )
    processes = st.lists(recipes, min_size=1, max_size=limits.launches)
    return processes.map(partial(workload_of, limits=limits))


def _parts_of(limits: Limits) -> st.SearchStrategy[list[Part]]:
    most = limits.most_operations
    apart = _parts(most, ["apart"]).map(lambda part: [part])
    if limits.shape == "list":
        return apart
    if limits.shape == "streams":
        return st.lists(
            _parts(min(most, limits.max_streams), streams.PATTERNS), min_size=1, max_size=3
        )
    return st.lists(_parts(most, graphs.PATTERNS), min_size=1, max_size=3) | apart


@contextmanager
def _as_invalid_argument() -> Iterator[None]:
    try:
        yield
    except FftsError as error:
        raise hypothesis.errors.InvalidArgument(str(error)) from None


def _parts(max_size: int, patterns: Iterable[str]) -> st.SearchStrategy[Part]:
    """A large graph is drawn as a shape and a size, so that it shrinks."""
    if max_size < 1:
        raise hypothesis.errors.InvalidArgument(f"max_size is {max_size}, below 1")
    edges = [size for size in (*FAN_OUTS, *FAN_INS) if size <= max_size]
    sizes = st.integers(1, min(8, max_size)) | st.integers(1, min(300, max_size))
    return st.tuples(
        st.sampled_from(list(patterns)), sizes | st.sampled_from(edges) if edges else sizes
    )


def _scenes(control_flow: bool, max_size: int) -> st.SearchStrategy[Scene]:
    special = PLAIN | CONTROL if control_flow else PLAIN

    def stage(steps: list[tuple[Part | str, int]]) -> Scene:
        scene = Scene()
        for step, n in steps:
            if isinstance(step, str):
                scene.last = special[step](scene, n)
            else:
                add_shape(scene, step, n)
        return scene

    patterns = [name for name in graphs.PATTERNS if name != "apart"]
    step = st.tuples(_parts(max_size, patterns) | st.sampled_from(list(special)), _SMALL)
    return st.lists(step, min_size=1, max_size=3).map(stage)


def _choices(type: int | str | None, fields: Collection[str]) -> list[tuple[Layout, Any]]:
    unknown = _whole_range(0xFFFF).filter(lambda code: code not in TYPE_NAMES)
    if type is None:
        every = [*((layout, code) for code, layout in BY_TYPE.items()), (COMMON, unknown)]
        fitting = [each for each in every if _has_all(each[0], fields)]
        if not fitting:
            raise hypothesis.errors.InvalidArgument(f"no layout has all of {', '.join(fields)}")
        return fitting
    if isinstance(type, int):
        return [(BY_TYPE.get(type, COMMON), type)]
    layout = find_layout(type)
    if "context_type" not in layout.fields:
        raise hypothesis.errors.InvalidArgument(f"{layout.name} is not a context")
    if type.upper() in TYPE_NAMES.values():
        return [(layout, find_type(type))]
    codes = layout.types or [layout.fields["context_type"].default]
    return [(layout, unknown if layout is COMMON else st.sampled_from(codes))]


def _has_all(layout: Layout, names: Collection[str]) -> bool:
    try:
        return all(layout.find(name) for name in names)
    except FftsError:
        return False


def _records(layout: Layout, overrides: dict[str, Any]) -> st.SearchStrategy[Fields]:
    drawn = {name: _values(field) for name, field in layout.fields.items()}
    for name, value in overrides.items():
        field = layout.find(name)
        # It is set last, over any field that it shares bits with.
        drawn.pop(field.name, None)
        drawn[field.name] = (
            value if isinstance(value, st.SearchStrategy) else st.just(checked(field, value))
        )
    names = list(drawn)
    return st.tuples(*drawn.values()).map(
        lambda values: CLASSES[layout](**dict(zip(names, values, strict=True)))
    )


def _values(field: Field) -> st.SearchStrategy[Any]:
    one = _whole_range(field.maximum)
    return one if field.count == 1 else st.lists(one, min_size=field.count, max_size=field.count)


@cache
def _whole_range(maximum: int) -> st.SearchStrategy[int]:
    """`integers` alone seldom draws the top of a wide range."""
    anywhere = st.integers(0, maximum)
    return anywhere if maximum < 4 else anywhere | st.sampled_from([0, maximum])
