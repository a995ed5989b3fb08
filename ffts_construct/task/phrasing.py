"""Numbers, sizes and ids as a sentence has them. An unknown value is a question mark."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

_UNITS = ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB"))
_MOST_SPANS = 12


def number(value: int | None) -> str:
    return "?" if value is None else str(value)


def address(value: int | None) -> str:
    return "?" if value is None else hex(value)


def size(value: int | None) -> str:
    """An exact size, in the largest unit that divides it."""
    for shift, unit in _UNITS:
        if value and value % (1 << shift) == 0:
            return f"{value >> shift} {unit}"
    return f"{number(value)} B"


def plural(count: int | None, noun: str, several: str = "") -> str:
    return f"{number(count)} {inflected(count, noun, several)}"


def inflected(count: int | None, noun: str, several: str = "") -> str:
    return noun if count == 1 else several or f"{noun}s"


def phrases(*parts: str | None) -> str:
    """The parts that are not empty, with commas between."""
    return ", ".join(filter(None, parts))


def spans(ids: Iterable[int]) -> str:
    """`0-3, 7` for 0, 1, 2, 3, 7. The order stays, and a long list is cut."""
    runs: list[list[int]] = []
    for id in ids:
        if runs and runs[-1][1] == id - 1:
            runs[-1][1] = id
        else:
            runs.append([id, id])
    return _join(runs)


def contexts(ids: Sequence[int]) -> str:
    return f"{inflected(len(ids), 'context')} {spans(ids)}"


def spans_missing(ids: Sequence[int], total: int | None) -> str:
    """The gaps in sorted ids, up to `total`, without counting through them."""
    edges = [-1, *ids] if total is None else [-1, *ids, total]
    return _join([[a + 1, b - 1] for a, b in pairwise(edges) if b > a + 1])


def _join(runs: list[list[int]]) -> str:
    shown = (
        str(first) if first == last else f"{first}{', ' if last == first + 1 else '-'}{last}"
        for first, last in runs[:_MOST_SPANS]
    )
    more = sum(last - first + 1 for first, last in runs[_MOST_SPANS:])
    return ", ".join(shown) + (f" and {more} more" if more else "")
