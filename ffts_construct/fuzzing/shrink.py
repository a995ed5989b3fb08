"""Makes a failing workload as small as it can be while it still fails.

It works on the workload and not on Hypothesis's choices: the boundary cases are not drawn, and
a producer that hangs costs a whole timeout for each failing try, so those must be few.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ffts_construct.fuzzing import streams
from ffts_construct.fuzzing.operations import KINDS, Operation
from ffts_construct.fuzzing.workload import Workload, arranged, in_one_process, is_valid

T = TypeVar("T")
Family = list[Workload]
"""A task and its relaunches, which keep the same lines."""
Fails = Callable[[Family], bool]

_BISECT_UP_TO = 3  # operations; in a larger case the shape is what matters
_HALVE_ABOVE = 16  # operations with no order, of which the number is what matters
_PICK_UP_TO = 600


def shrink(workload: Workload, fails: Callable[[Workload], bool]) -> Workload:
    def fail_together(families: Sequence[Family]) -> bool:
        tasks = [task for family in families for task in family]
        return bool(tasks) and all(map(is_valid, tasks)) and fails(in_one_process(tasks))

    def fails_as(index: int, family: Family) -> bool:
        return bool(family) and fail_together([*families[:index], family, *families[index + 1 :]])

    families = _fewest(_families(workload), fail_together)
    for index, family in enumerate(families):
        steps = [_fewer_launches, _plain_values, _fewer_operations, _less_order, _least_values]
        if family[0].steps:  # a stream can go only once its syncs have
            steps.insert(-1, _fewer_operations)
        for step in steps:
            families[index] = family = step(family, partial(fails_as, index))
    return in_one_process([task for family in families for task in family])


def _families(workload: Workload) -> list[Family]:
    families: list[Family] = []
    for task in workload.launches:
        if not task.is_relaunch:
            families.append([])
        families[-1].append(task)
    return families


def _fewer_launches(family: Family, fails: Fails) -> Family:
    def relaunched(tasks: Family) -> Family:
        return [replace(task, is_relaunch=number > 0) for number, task in enumerate(tasks)]

    return relaunched(_fewest(family, lambda tasks: fails(relaunched(tasks))))


def _simplest(family: Family, launch: int, key: int) -> Operation:
    kind, arguments = family[launch].operations[key]
    apart = launch * len(family[0].operations) if KINDS[kind].is_refreshed else 0
    return Operation(kind, KINDS[kind].simplest(arguments, key + apart))


def _plain_values(family: Family, fails: Fails) -> Family:
    keys = range(len(family[0].operations))
    if len(keys) > _PICK_UP_TO:
        return family
    plain = [
        replace(task, operations=tuple(_simplest(family, launch, key) for key in keys))
        for launch, task in enumerate(family)
    ]
    return plain if plain != family and fails(plain) else family


def _fewer_operations(family: Family, fails: Fails) -> Family:
    def keeping(keys: Sequence[int]) -> Family:
        return [arranged(task, keys) for task in family]

    if family[0].steps:
        family = _fewer_streams(family, fails)
    keys = range(len(family[0].operations))
    if len(keys) > _HALVE_ABOVE and not family[0].order:
        keys = keys[: _least(range(1, len(keys) + 1), lambda count: fails(keeping(keys[:count])))]
    if len(keys) > _PICK_UP_TO:
        return keeping(keys)
    return keeping(_fewest(list(keys), lambda kept: fails(keeping(kept))))


def _fewer_streams(family: Family, fails: Fails) -> Family:
    steps = family[0].steps

    def keeping(sides: Sequence[int]) -> Family:
        kept = {0, *sides}
        ids = {value for stream, action, value in steps if action != "run" and stream not in kept}
        keys = [value for stream, action, value in steps if action == "run" and stream in kept]
        fewer = streams.without_ids(steps, ids)
        return [arranged(replace(task, steps=fewer), keys) for task in family]

    sides = sorted({step.stream for step in steps} - {0})
    return keeping(_fewest(sides, lambda kept: fails(keeping(kept))))


def _less_order(family: Family, fails: Fails) -> Family:
    task = family[0]

    def with_edges(edges: Sequence[tuple[int, int]]) -> Family:
        return [arranged(replace(each, edges=tuple(edges))) for each in family]

    def with_ids(kept: Sequence[int]) -> Family:
        steps = streams.without_ids(task.steps, set(ids).difference(kept))
        return [arranged(replace(each, steps=steps)) for each in family]

    if ids := [step.value for step in task.steps if step.action == "post"]:
        return with_ids(_fewest(ids, lambda kept: fails(with_ids(kept))))
    if len(task.edges) >= len(task.operations) or len(task.operations) <= _BISECT_UP_TO:
        return with_edges(_fewest(list(task.edges), lambda kept: fails(with_edges(kept))))
    return family


def _least_values(family: Family, fails: Fails) -> Family:
    if len(family[0].operations) > _BISECT_UP_TO:
        return family
    for launch, task in enumerate(family):
        for key, (kind, arguments) in enumerate(task.operations):
            if KINDS[kind].is_refreshed or not launch:
                for position in reversed(range(len(arguments))):
                    family = _least_value(family, launch, key, position, fails)
    return family


def _least_value(family: Family, launch: int, key: int, position: int, fails: Fails) -> Family:
    name, arguments = family[launch].operations[key]
    kind, plain = KINDS[name], _simplest(family, launch, key).arguments[position]

    def with_value(value: int) -> Family:
        changed = Operation(name, (*arguments[:position], value, *arguments[position + 1 :]))
        return [
            replace(task, operations=(*task.operations[:key], changed, *task.operations[key + 1 :]))
            if number == launch or not kind.is_refreshed
            else task
            for number, task in enumerate(family)
        ]

    if arguments[position] == plain or fails(with_value(plain)):
        return with_value(plain)
    allowed = list(kind.arguments.values())[position]
    if not isinstance(allowed, range) or not plain < arguments[position] < 1 << 62:
        return family
    between = range(plain + allowed.step, arguments[position] + 1, allowed.step)
    return with_value(_least(between, lambda value: fails(with_value(value))))


def _fewest(items: list[T], fails: Callable[[list[T]], bool]) -> list[T]:
    """Drops ever smaller runs of items, from the end."""
    size = 1 << len(items).bit_length() >> 1
    while size:
        for end in range(len(items), 0, -size):
            if fails(fewer := items[: max(end - size, 0)] + items[end:]):
                items = fewer
        size //= 2
    return items


def _least(values: range, fails: Callable[[int], bool]) -> int:
    """The last value fails. Faults tend to begin at a power of two, so those are tried first."""
    powers = (1 << bits for bits in range(values[-1].bit_length()))
    first = next((power for power in powers if power in values and fails(power)), values[-1])
    values = values[: values.index(first) + 1]
    if len(values) == 1 or not fails(values[-2]):
        return first
    return values[bisect_left(values, True, hi=len(values) - 2, key=fails)]
