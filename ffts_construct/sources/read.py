"""Reads any inputs, told apart by content, as one numbered series of tasks."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ffts_construct.codec.buffers import decode_as
from ffts_construct.codec.records import Sqe
from ffts_construct.errors import FftsError, InputError, quoted
from ffts_construct.sources.batch import read_batch, read_batch_whole
from ffts_construct.sources.discover import Batch, Reader, discover
from ffts_construct.sources.files import StrPath
from ffts_construct.sources.hexdump import ByteOrder
from ffts_construct.sources.logs.process import Process
from ffts_construct.sources.logs.roster import Roster
from ffts_construct.sources.request import Request, Result
from ffts_construct.sources.selection import Selection
from ffts_construct.sources.sniff import FORMATS, Format
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Task

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Reading:
    """An iterator over the selected tasks. Its attributes fill as it goes."""

    def __init__(
        self, results: Callable[["Reading"], Iterator[Result]], selection: Selection
    ) -> None:
        self.task_count = 0
        """How many tasks there were, selected or not."""
        self.failures: list[Failure] = []
        """The failures with the selected ids, whether or not the log has their contexts."""
        self.warnings: list[str] = []
        """Warnings about files. Each task has its own as well."""
        self.unread: list[FftsError] = []
        """Why each file that was named could not be read at all. They are among the warnings."""
        self.coverage = Coverage()
        """How much of the logs was read, and the errors that no failure accounts for."""
        self._roster = Roster()
        self._tasks = self._number(results(self), selection)

    def __iter__(self) -> Iterator[Task]:
        return self

    def __next__(self) -> Task:
        return next(self._tasks)

    def _number(self, results: Iterator[Result], selection: Selection) -> Iterator[Task]:
        problems: list[FftsError] = []
        usable = False
        for result in results:
            first = self.task_count
            self.task_count += result.task_count
            for process in result.processes:
                for failure in process.failures:
                    failure.tasks = [first + number for number in failure.tasks]
            self.failures += filter(selection.wants_ids, self._roster.add(result.processes))
            self.coverage.add(result.coverage)
            self.unread += result.unread
            self.warnings += [*result.warnings, *map(str, result.problems)]
            told = len(result.warnings)
            problems += result.problems
            usable |= not result.problems or bool(result.task_count or result.processes)
            for task in result.tasks:
                task.number += first
                task.failures = [self._roster.repeated.get(id(f), f) for f in task.failures]
                yield task
            self.task_count = first + result.task_count
            self.warnings += result.warnings[told:]
        self.failures += filter(selection.wants_ids, self._roster.unexplained_codes())
        if problems and not usable:
            self.warnings.remove(str(problems[0]))
            raise problems[0]


def processes_in(reading: Reading) -> list[Process]:
    """What the logs say of each process, failed or not. It is not part of the public API."""
    return reading._roster.processes


def read(
    *paths: StrPath,
    format: Format | None = None,
    byte_order: ByteOrder | None = None,
    numbers: Collection[int] | None = None,
    pid: int | None = None,
    stream_id: int | None = None,
    task_id: int | None = None,
    failed: bool = False,
    executor: "Executor | None" = None,
    progress: Callable[[int, int], object] | None = None,
) -> Reading:
    """The tasks in files, directories or `-`, whatever their form.

    An input that cannot be read is a warning, or an `InputError` if no other can. With an
    `executor`, each process's logs are scanned in a worker; the result is the same.
    `progress(done, total)` is told of the bytes scanned.
    """
    selection = Selection(
        None if numbers is None else frozenset(numbers), pid, stream_id, task_id, failed
    )
    return start_reading(paths, Request(Reader(format), selection, byte_order), executor, progress)


def start_reading(
    paths: Iterable[StrPath],
    request: Request,
    executor: "Executor | None",
    progress: Callable[[int, int], object] | None,
) -> Reading:
    if (format := request.reader.format) not in (None, *FORMATS):
        raise InputError(f"format is {quoted(format)}, not one of {', '.join(FORMATS)}")
    found = discover(paths, request.reader)
    batches, selection = found.batches, request.selection
    done, total = 0, sum(batch.size for batch in batches)

    def advance(size: int) -> None:
        nonlocal done
        done += size
        if progress:
            progress(done, total)

    def results(reading: Reading) -> Iterator[Result]:
        if found.problems:
            yield Result(problems=found.problems, unread=found.unread)
        remote = _start(executor, batches, request)
        for batch in batches:
            wanted = selection.after(reading.task_count)
            if executor and _can_travel(batch):
                result = next(remote)
                advance(batch.size)
                # A worker cannot know its tasks' numbers, so it only counts when those select.
                if not any(number < result.task_count for number in wanted.numbers or ()):
                    yield result
                    continue
            yield read_batch(batch, replace(request, selection=wanted), advance)

    return Reading(results, selection)


def read_sqe(path: StrPath, byte_order: ByteOrder | None = None) -> Sqe:
    """A launch record: 64 bytes, raw or as a hex dump."""
    tasks = list(read(path, byte_order=byte_order))
    if len(tasks) == 1 and tasks[0].sqe:
        return tasks[0].sqe
    if len(tasks) != 1 or len(tasks[0].stored_bytes) != Sqe.layout.size:
        raise InputError(
            f"this is not an SQE, which has {Sqe.layout.size} bytes", source=os.fspath(path)
        )
    return decode_as(Sqe, tasks[0].stored_bytes)


def _can_travel(batch: Batch) -> bool:
    is_file = all(source.size is not None for source in batch.sources)
    return batch.kind in ("log", "archive") and is_file


def _start(executor: "Executor | None", batches: list[Batch], request: Request) -> Iterator[Result]:
    if executor is None:
        return iter(())
    from ffts_construct.sources.workers import in_order  # multiprocessing is slow to load

    if request.selection.numbers is not None:
        request = replace(request, selection=replace(request.selection, numbers=frozenset()))
    task = partial(read_batch_whole, request=request)
    return in_order(executor, task, list(filter(_can_travel, batches)))
