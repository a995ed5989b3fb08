"""Compares two tasks field by field."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ffts_construct.codec.partial import AnyContext, PartialContext, known, under
from ffts_construct.layout.table import COMMON, Layout
from ffts_construct.task.model import TaskLike, as_task
from ffts_construct.task.phrasing import contexts


class Difference(msgspec.Struct):
    """One value that differs. `context` is None for the SQE and for the number of contexts."""

    context: int | None
    field: str
    a: int | str | None
    b: int | str | None


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What could not be compared. An unknown word does not count as a difference."""


def diff(a: TaskLike, b: TaskLike) -> Comparison:
    a, b = as_task(a), as_task(b)
    result = Comparison()
    if a.total is not None and b.total is not None and a.total != b.total:
        result.differences.append(Difference(None, "total", a.total, b.total))
    if a.sqe and b.sqe:
        result.differences += _fields(None, a.sqe.layout, a.sqe, b.sqe)
    one_sided, partial = [], []
    for id in sorted({*a.ids, *b.ids}):
        ours, theirs = a.contexts.get(id), b.contexts.get(id)
        if ours is not None and theirs is not None:
            result.differences += _context(id, ours, theirs)
            if isinstance(ours, PartialContext) or isinstance(theirs, PartialContext):
                partial.append(id)
        elif (total := (a if ours is None else b).total) is not None and id >= total:
            names = [each and (each.type_name or "?") for each in (ours, theirs)]
            result.differences.append(Difference(id, "context", *names))
        else:
            one_sided.append(id)
    if one_sided:
        result.notes.append(f"not compared, as only one dump has them: {contexts(one_sided)}")
    if partial:
        result.notes.append(f"compared only in the words that both dumps have: {contexts(partial)}")
    return result


def _context(id: int, a: AnyContext, b: AnyContext) -> Iterator[Difference]:
    """Where the types differ, both are read under the layout that names more fields."""
    if a == b:
        return
    layout = max(a.layout, b.layout, key=lambda each: (each is not COMMON, len(each.fields)))
    yield from _fields(id, layout, under(layout, a), under(layout, b))


def _fields(id: int | None, layout: Layout, a: Any, b: Any) -> Iterator[Difference]:
    for each in layout.whole_fields:
        ours, theirs = known(a, each.name), known(b, each.name)
        if each.count == 1:
            pairs = {each.name: (ours, theirs)}
        else:
            pairs = {
                f"{each.name}[{i}]": pair for i, pair in enumerate(zip(ours, theirs, strict=True))
            }
        for name, (x, y) in pairs.items():
            if x != y and x is not None and y is not None:
                yield Difference(id, name, x, y)
