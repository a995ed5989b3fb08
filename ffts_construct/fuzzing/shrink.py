"""Makes a failing workload as small as it can be while it still fails.

It works on the workload and not on Hypothesis's choices: the boundary cases are not drawn, and
a producer that hangs costs a whole timeout for each failing try, so those must be few.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ffts_construct.fuzzing.workload import ARGUMENTS, Operation, Workload, arranged, is_valid

T = TypeVar("T")

_BISECT_UP_TO = 3  # operations; in a larger case the shape is what matters


def shrink(workload: Workload, fails: Callable[[Workload], bool]) -> Workload:
    operations, edges = dict(enumerate(workload.operations)), list(workload.edges)

    def fails_with(operations: dict[int, Operation], edges: list[tuple[int, int]]) -> bool:
        return (
            bool(operations)
            and is_valid([*operations.values()])
            and fails(arranged(operations, edges))
        )

    for simplify in (_short, _low):
        simpler = {key: simplify(key, operation) for key, operation in operations.items()}
        if simpler != operations and fails_with(simpler, edges):
            operations = simpler
    keys = _fewest(
        list(operations), lambda keys: fails_with({k: operations[k] for k in keys}, edges)
    )
    operations = {key: operations[key] for key in keys}
    edges = [(a, b) for a, b in edges if a in operations and b in operations]
    if len(edges) >= len(operations) or len(operations) <= _BISECT_UP_TO:
        edges = _fewest(edges, lambda edges: fails_with(operations, edges))
    for key in keys if len(keys) <= _BISECT_UP_TO else ():
        operations[key] = _least_values(key, operations, lambda each: fails_with(each, edges))
    return arranged(operations, edges)


def _least_values(
    key: int, operations: dict[int, Operation], fails: Callable[[dict[int, Operation]], bool]
) -> Operation:
    kind, values = operations[key].kind, list(operations[key].arguments)
    plain = _low(key, _short(key, operations[key])).arguments

    def fails_at(index: int, value: int) -> bool:
        changed = Operation(kind, (*values[:index], value, *values[index + 1 :]))
        return fails(operations | {key: changed})

    for index, allowed in reversed(list(enumerate(ARGUMENTS[kind].values()))):
        if values[index] == plain[index] or fails_at(index, plain[index]):
            values[index] = plain[index]
        elif values[index] > plain[index]:
            between = allowed[allowed.index(plain[index]) + 1 : allowed.index(values[index]) + 1]
            values[index] = _least(between, partial(fails_at, index))
    return Operation(kind, tuple(values))


def _short(key: int, operation: Operation) -> Operation:
    """With the least length, or block count."""
    kind, values = operation
    return Operation(kind, (*values[:2], 1)) if len(values) == 3 else operation


def _low(key: int, operation: Operation) -> Operation:
    """With small addresses and ids, which the key keeps apart."""
    kind, values = operation
    if kind == "wait":
        return Operation(kind, (key,))
    return Operation(
        kind, (0x1000_0000 + 0x10000 * key, 0x2000_0000 + 0x10000 * key, *values[2:])[: len(values)]
    )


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
