"""Which of an input's tasks are wanted."""

from dataclasses import dataclass, replace

from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Origin


@dataclass(frozen=True)
class Selection:
    numbers: frozenset[int] | None = None
    pid: int | None = None
    stream_id: int | None = None
    task_id: int | None = None
    failed: bool = False

    def wants_number(self, number: int) -> bool:
        return self.numbers is None or number in self.numbers

    def wants_ids(self, of: Origin | Failure) -> bool:
        pairs = ((self.pid, of.pid), (self.stream_id, of.stream_id), (self.task_id, of.task_id))
        return all(wanted in (None, found) for wanted, found in pairs)

    def after(self, count: int) -> "Selection":
        """The selection for a part of the input that follows `count` tasks and counts from 0."""
        if self.numbers is None:
            return self
        return replace(self, numbers=frozenset(n - count for n in self.numbers if n >= count))
