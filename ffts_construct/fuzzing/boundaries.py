"""The cases at which producers break. Each has one boundary, so declining it hides no other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ffts_construct.fuzzing import graphs, streams
from ffts_construct.fuzzing.operations import BASES, KINDS, USUAL_BASE, Boundary, Values
from ffts_construct.fuzzing.recipes import Limits, Recipe, workload_of
from ffts_construct.fuzzing.workload import Workload

FAN_OUTS = (25, 26, 27, 51, 52)
FAN_INS = (254, 255, 256, 257)
LIST_LENGTHS = (*range(1, 18), 127, 128, 129, 255, 256, 257)
LONGEST_LISTS = (65_535, 65_536, 65_537)
_STREAM_COUNTS = (26, 27, 28, 255, 256, 257)


class Case(NamedTuple):
    recipes: list[Recipe]
    is_next_up: bool = False
    """Whether it is the case before, but for one number that is greater by one."""


def planned(limits: Limits) -> Iterator[tuple[Workload, bool]]:
    """The boundary workloads, smallest first, each with its `is_next_up`."""
    seen: set[Workload] = set()
    is_repeat = False
    for recipes, is_next_up in _cases(limits):
        workload, follows_a_repeat = workload_of(recipes, limits), is_repeat
        if not (is_repeat := workload in seen):
            seen.add(workload)
            yield workload, is_next_up and not follows_a_repeat


def _cases(limits: Limits) -> Iterator[Case]:
    kinds = limits.operations
    yield from (Case([_alone(kind)]) for kind in kinds)
    small, large = _BY_SHAPE[limits.shape]
    yield from small(kinds)
    for kind in kinds:
        for name, numbers in KINDS[kind].boundaries():
            for number in numbers:
                recipe = replace(_alone(kind), values=Values(**{name: number}))
                yield Case([recipe], number - 1 in numbers)
    if limits.launches > 1:
        yield from _of_state(limits)
    yield from large(kinds)


def _alone(kind: str) -> Recipe:
    return Recipe([("chain", 0)], [kind])


def _sized(
    pattern: str, counts: Sequence[int], kinds: Sequence[str], less: int = 0
) -> Iterator[Case]:
    """`less` is how many operations the pattern adds to its size."""
    for count in counts:
        recipe = Recipe([(pattern, count - less)], kinds, in_series=True)
        yield Case([recipe], count - 1 in counts)


def _each_and_all(kinds: Sequence[str]) -> list[Sequence[str]]:
    """Tries each kind of operation alone, since a producer may support only one."""
    return [*([kind] for kind in kinds), kinds]


def _small_graphs(kinds: Sequence[str]) -> Iterator[Case]:
    for chosen in (kinds, kinds[:1]):
        for size in (2, 3):
            yield from (Case([Recipe([(pattern, size)], chosen)]) for pattern in graphs.PATTERNS)
    for kind in kinds:
        yield from _sized("apart", (2, 8, 9, 17), [kind], less=1)


def _large_graphs(kinds: Sequence[str]) -> Iterator[Case]:
    for kind in kinds:
        yield from _sized("fan-out", FAN_OUTS, [kind])
    for kind in kinds:
        yield from _sized("fan-in", FAN_INS, [kind])
    yield from _sized("apart", (128, 129, 257), _most_usual(kinds), less=1)
    for part in ("broom", 27), ("mesh", 27), ("diamond", 52), ("diamond", 257), ("chain", 299):
        yield Case([Recipe([part], kinds)])
    yield Case([Recipe([("chain", 2)], kinds, Values(length=(1 << 32) + 1))])


def _small_lists(kinds: Sequence[str]) -> Iterator[Case]:
    for chosen in _each_and_all(kinds):
        yield from _sized("apart", LIST_LENGTHS, chosen, less=1)


def _large_lists(kinds: Sequence[str]) -> Iterator[Case]:
    yield Case([Recipe([("apart", 9)], _most_usual(kinds), Values(length=(1 << 32) + 1))])
    yield from _sized("apart", LONGEST_LISTS, _most_usual(kinds), less=1)


def _most_usual(kinds: Sequence[str]) -> list[str]:
    """The kind for a long list: copies if allowed, and waits last, as they have only 65,536 ids."""
    return [min(kinds, key=lambda kind: (kind != "copy", kind == "wait"))]


def _small_streams(kinds: Sequence[str]) -> Iterator[Case]:
    for chosen in (kinds[:1], kinds):
        for size in (1, 2, 3):
            for pattern in streams.PATTERNS:
                yield Case([Recipe([(pattern, size)], chosen, in_series=True)])
        yield Case([Recipe([("fork", 2)], chosen)])
    for first_id in (0, 1022, 65_533):
        yield Case([Recipe([("fork", 2)], kinds[:1], Values(notify_id=first_id), in_series=True)])


def _large_streams(kinds: Sequence[str]) -> Iterator[Case]:
    usual = _most_usual(kinds)
    yield from _sized("spread", (*FAN_OUTS, 53), usual, less=1)
    yield from _sized("gather", FAN_INS, usual, less=1)
    yield from _sized("fork", _STREAM_COUNTS, usual, less=1)
    for part in ("syncs", 27), ("ring", 257), ("fork", 52):
        yield Case([Recipe([part], kinds, in_series=True)])
    yield Case([Recipe([("fork", 2)], kinds, Values(length=(1 << 32) + 1), in_series=True)])


_BY_SHAPE = {
    "graph": (_small_graphs, _large_graphs),
    "list": (_small_lists, _large_lists),
    "streams": (_small_streams, _large_streams),
}
_WIDE = {"graph": "diamond", "list": "apart", "streams": "fork"}


def _of_state(limits: Limits) -> Iterator[Case]:
    kinds, pattern = limits.operations, _WIDE[limits.shape]
    near = Values(base=USUAL_BASE + (1 << 20), length=8192, doorbell_value=5)
    long = replace(near, length=(1 << 32) + 4096)
    changes = [near, replace(near, length=64), long, replace(near, length=1 << 32)]
    changes += [replace(near, base=USUAL_BASE + (1 << 32)), replace(near, base=BASES[0])]
    for kind in (kind for kind in kinds if KINDS[kind].is_refreshed):
        yield from (Case([replace(_alone(kind), relaunches=[values])]) for values in changes)
        yield Case([replace(_alone(kind), values=long, relaunches=[Values()])])
    for chosen in _each_and_all(kinds):
        wide, narrow = (Recipe([(pattern, size)], chosen, in_series=True) for size in (19, 2))
        other = replace(narrow, kinds=chosen[::-1], values=replace(near, notify_id=300))
        yield Case([replace(narrow, relaunches=[near, Values()] * limits.launches)])
        yield Case([wide, other])
        yield Case([other, wide, narrow, replace(wide, relaunches=[near])])
        yield Case([narrow, other])
    for before, after in zip(kinds, [*kinds[1:], kinds[0]], strict=True):
        yield Case([_alone(before), replace(_alone(after), values=near)])


def boundaries_in(workload: Workload) -> set[Boundary]:
    found: set[Boundary] = set()
    for before, task in zip([workload, *workload.launches], workload.launches, strict=False):
        found.update(_of_structure(task))
        for kind, arguments in task.operations[:600]:
            found.update(KINDS[kind].boundaries_of(arguments))
        if task.is_relaunch:
            found.update(_of_relaunch(before, task))
    if any(not task.is_relaunch for task in workload.later):
        found.add(("launches", "an unrelated task"))
    return found


def _of_structure(task: Workload) -> Iterator[Boundary]:
    if task.most_successors in FAN_OUTS:
        yield "successors", task.most_successors
    if task.most_predecessors in FAN_INS:
        yield "predecessors", task.most_predecessors
    if task.shape == "list" and len(task.operations) in (*LIST_LENGTHS, *LONGEST_LISTS):
        yield "operations", len(task.operations)
    if streams.count(task.steps) in _STREAM_COUNTS:
        yield "streams", streams.count(task.steps)
    if streams.has_relay(task.steps):
        yield "order", "a relay"


def _of_relaunch(before: Workload, task: Workload) -> Iterator[Boundary]:
    yield "launches", "a relaunch"
    for old, new in zip(before.operations, task.operations, strict=True):
        if old.kind in ("copy", "reduce"):
            if old.arguments[0] >> 32 != new.arguments[0] >> 32:
                yield "launches", "another high address word"
            if old.arguments[2] <= 1 << 32 < new.arguments[2]:
                yield "launches", "a length that passes 4 GiB"
