"""Times that a profiler measured."""

from decimal import Decimal
from typing import NamedTuple


class Timing(NamedTuple):
    """One context in one run, in microseconds, with the digits that the profiler wrote."""

    name: str
    start: Decimal | None
    duration: Decimal | None
    wait: Decimal | None

    @property
    def end(self) -> Decimal | None:
        return None if self.start is None or self.duration is None else self.start + self.duration


Run = dict[int, Timing]
"""One run of a task: the contexts that were measured, by id."""
