"""What a batch is read for, and what it gives."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ffts_construct.errors import BuildError, FftsError, FieldError, InputError, TextFormError
from ffts_construct.sources.discover import (
    Reader,
)
from ffts_construct.sources.files import Source
from ffts_construct.sources.hexdump import ByteOrder
from ffts_construct.sources.logs.process import Process
from ffts_construct.sources.selection import Selection
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.model import Origin, Task

INPUT_FAULTS = (InputError, FieldError, BuildError)


@dataclass(frozen=True)
class Request:
    reader: Reader
    selection: Selection
    byte_order: ByteOrder | None
    wants_words: bool = True


@dataclass
class Result:
    """Its tasks are numbered from 0. A capture's count and warnings grow as it is read."""

    task_count: int = 0
    tasks: Iterator[Task] | list[Task] = field(default_factory=list)
    processes: list[Process] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    warnings: list[str] = field(default_factory=list)
    problems: list[FftsError] = field(default_factory=list)
    unread: list[FftsError] = field(default_factory=list)
    """The problems that kept a file that the user named from being read."""

    def note(self, error: FftsError, source: Source) -> None:
        if not isinstance(error, TextFormError):  # each of whose errors has its own
            error.source = source.name
        self.problems.append(error)
        if source.is_named:
            self.unread.append(error)


def take(tasks: Iterator[Task], request: Request, result: Result) -> None:
    result.tasks = list(selected(tasks, request, result))


def selected(tasks: Iterator[Task], request: Request, result: Result) -> Iterator[Task]:
    for task in tasks:
        task.number = result.task_count
        result.task_count += 1
        if _is_selected(task, request.selection):
            yield task


def _is_selected(task: Task, selection: Selection) -> bool:
    """A bare buffer has no ids to select by: given with one, they say which task it is."""
    is_bare = task.origin == Origin(source=task.origin.source)
    has_ids = is_bare or selection.wants_ids(task.origin)
    return has_ids and selection.wants_number(task.number) and not selection.failed
