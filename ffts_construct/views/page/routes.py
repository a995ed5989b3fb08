"""Which rank, failure and task belong together, so that a link need name only one."""

from collections.abc import Sequence

import msgspec

from ffts_construct.views.page.failures import FailurePanel
from ffts_construct.views.page.job import Cell
from ffts_construct.views.page.tasks import TaskPanel


class Routes(msgspec.Struct):
    failures_of_rank: dict[str, list[int]]
    rank_of_failure: list[str | None]
    tasks_of_failure: list[list[int]]
    first_of_task: list[int]
    opening: dict[str, str]
    """The rank, failure and task that an empty fragment stands for."""


def routes(
    cells: Sequence[Cell], failures: Sequence[FailurePanel], tasks: Sequence[TaskPanel]
) -> Routes:
    owners = {id(failure): cell.key for cell in cells for failure in cell.failures}
    ranks = [owners.get(id(panel.failures[0])) for panel in failures]
    of_rank: dict[str, list[int]] = {cell.key: [] for cell in cells}
    for panel, rank in zip(failures, ranks, strict=True):
        if rank is not None:
            of_rank[rank].append(panel.key)

    opening: dict[str, object] = {}
    if failures:
        opening = {"rank": ranks[0], "failure": 0, "task": next(iter(failures[0].tasks), None)}
    elif tasks:
        opening = {"task": next((each.key for each in tasks if each.errors), 0)}
    return Routes(
        of_rank,
        ranks,
        [panel.tasks for panel in failures],
        [panel.first for panel in tasks],
        {kind: str(key) for kind, key in opening.items() if key is not None},
    )
