"""The options that all reading commands share, and the tasks that they select."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, fields
from functools import wraps
from itertools import islice
from typing import Any

import click

from ffts_construct.cli.guard import refuse_overwrites
from ffts_construct.cli.output import progress_bar, say, warn
from ffts_construct.errors import FftsError, InputError
from ffts_construct.sources.hexdump import ByteOrder
from ffts_construct.sources.read import Reading, read, read_sqe
from ffts_construct.sources.sniff import FORMATS, Format
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import phrases, plural
from ffts_construct.triage.advice import HOW_TO_GET_WORDS
from ffts_construct.views.contexts import failure_line, identity, listing

Command = Callable[..., Any]

NUMBER = click.IntRange(min=0)
INPUT = click.Path(readable=False)  # its reader says why it cannot be read
_MOST_LISTED = 10

_OPTIONS: dict[str, dict[str, Any]] = {
    "--from form": {
        "type": click.Choice(FORMATS, case_sensitive=False),
        "help": "The input's form, if its content misleads.",
    },
    "--byte-order": {
        "type": click.Choice(["little", "big"]),
        "help": "Of a hex dump's groups, where the dump does not show it.",
    },
    "--sqe": {
        "type": INPUT,
        "metavar": "FILE",
        "help": "The launch record of the input's one task.",
    },
    "--task numbers": {
        "type": NUMBER,
        "metavar": "N",
        "multiple": True,
        "help": "Only the input's Nth task, from 0.",
    },
    "--pid": {"type": NUMBER, "metavar": "N", "help": "Only this process."},
    "--stream stream_id": {"type": NUMBER, "metavar": "N", "help": "Only this stream id."},
    "--task-id": {"type": NUMBER, "metavar": "N", "help": "Only this task id."},
    "--failed": {"is_flag": True, "help": "Only tasks that failed."},
    "--jobs -j": {
        "type": click.IntRange(1, 1024),
        "metavar": "N",
        "help": "Scan logs in N processes.",
    },
    "--scheduler": {
        "metavar": "ADDRESS",
        "help": "Scan logs on this Dask cluster, over a shared file system.",
    },
}

ready_option = click.option(
    "--ready", type=NUMBER, metavar="N", help="How many leading contexts the launch starts."
)


class Unusable(InputError):
    """An error with lines of detail to print below it."""

    def __init__(self, message: str, details: list[str]) -> None:
        super().__init__(message)
        self.details = details


@dataclass
class Inputs:
    paths: tuple[str, ...]
    form: Format | None = None
    byte_order: ByteOrder | None = None
    sqe: str | None = None
    numbers: tuple[int, ...] = ()
    pid: int | None = None
    stream_id: int | None = None
    task_id: int | None = None
    failed: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    unread: list[FftsError] = field(default_factory=list)
    """Files that were named and could not be read. They make the exit status 2."""

    @property
    def name(self) -> str:
        return "the input" if len(self.paths) > 1 or self.paths == ("-",) else self.paths[0]

    @contextmanager
    def read_options(self) -> Iterator[dict[str, Any]]:
        with ExitStack() as stack:
            yield {
                "format": self.form,
                "byte_order": self.byte_order,
                "numbers": self.numbers or None,
                "pid": self.pid,
                "stream_id": self.stream_id,
                "task_id": self.task_id,
                "failed": self.failed,
                "executor": self._executor(stack),
                "progress": stack.enter_context(progress_bar("Scanning")),
            }

    def _executor(self, stack: ExitStack) -> Any:
        if self.scheduler and self.jobs:
            raise click.UsageError("--jobs and --scheduler exclude each other")
        if self.scheduler:
            from ffts_construct.sources.cluster import cluster

            stack.push(_say_if_interrupted)
            return stack.enter_context(cluster(self.scheduler))
        if self.jobs and self.jobs > 1:
            from ffts_construct.sources.workers import process_pool

            stack.push(_say_if_interrupted)
            return stack.enter_context(process_pool(self.jobs))
        return None

    @contextmanager
    def reading(self) -> Iterator[tuple[Reading, Iterator[Task]]]:
        """The reading, and its tasks with their SQE attached and their warnings printed."""
        with self.read_options() as options:
            reading = read(*self.paths, **options)
            try:
                yield reading, self._announced(reading)
            finally:
                self.unread += reading.unread
                warn(reading.warnings)

    def _announced(self, reading: Reading) -> Iterator[Task]:
        for count, task in enumerate(reading):
            if self.sqe and count:
                raise InputError(
                    "--sqe is for one task, and the input has more: pick one with --task"
                )
            if self.sqe:
                task.sqe = read_sqe(self.sqe, self.byte_order)
            warn(task.warnings)
            yield task

    def tasks(self, usable: Callable[[Task], object] = lambda task: task.ids) -> Iterator[Task]:
        """The selected tasks, of which there is at least one."""
        with self.reading() as (reading, tasks):
            found = False
            for task in filter(usable, tasks):
                found = True
                yield task
            if not found:
                raise self.nothing_in(reading)

    def one_task(self) -> Task:
        return self.exactly(1, "pick one with --task N")[0]

    def exactly(self, count: int, hint: str) -> list[Task]:
        tasks = list(islice(self.tasks(), _MOST_LISTED + 1))
        if len(tasks) != count:
            lines = list(listing(tasks[:_MOST_LISTED]))
            if len(tasks) > _MOST_LISTED:
                lines.append("...")
            found = "one task" if len(tasks) == 1 else "several tasks"
            raise Unusable(f"{self.name} has {found}: {hint}", [f"  {line}" for line in lines])
        return tasks

    def refuse_empty_selection(self, count: int) -> None:
        raise InputError(f"none of the failures in {self.name} has those ids; it has {count}")

    def nothing_in(self, reading: Reading) -> InputError:
        selects = self.numbers or self.failed or {self.pid, self.stream_id, self.task_id} != {None}
        if reading.task_count and selects:
            count = plural(reading.task_count, "task")
            return InputError(f"the options select no task with contexts; {self.name} has {count}")
        failures = [
            f"  {each.source}:{each.line}: {phrases(identity(each), failure_line(each))}"
            for each in reading.failures[:_MOST_LISTED]
        ]
        if failures:
            seen = f"it reports {plural(len(reading.failures), 'failure')} (see ffts explain):"
            return Unusable(
                f"no context words in {self.name}; {seen}", [*failures, HOW_TO_GET_WORDS]
            )
        if reading.task_count:
            return InputError(f"{self.name} is empty, or holds less than one context")
        forms = (
            "it is not a buffer, hex dump, JSON Lines or text form, and has no log line with words"
        )
        return Unusable(f"no contexts in {self.name}: {forms}", [HOW_TO_GET_WORDS])


def _say_if_interrupted(kind: type[BaseException] | None, *_: object) -> None:
    if kind is KeyboardInterrupt:
        say("error: interrupted; the workers were stopped")


def reads(*, without: tuple[str, ...] = (), unless: str = "") -> Callable[[Command], Command]:
    """Gives a command its PATH arguments and the shared options, as one `Inputs`.

    The option `unless` takes the place of an input.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**options: Any) -> None:
            shared = {f.name: options.pop(f.name) for f in fields(Inputs) if f.name in options}
            needs_none = options.get(unless) is not None
            if needs_none and shared["paths"]:
                raise click.UsageError(f"--{unless} takes no PATH")
            if not (shared["paths"] or needs_none) and sys.stdin and sys.stdin.isatty():
                raise click.UsageError("name a file or a directory, or pipe one in")
            shared["paths"] = shared["paths"] or ("-",)
            inputs = Inputs(**shared)
            refuse_overwrites(click.get_current_context(), reads_stdin="-" in inputs.paths)
            status = 0
            with suppress(BrokenPipeError):  # as in `| head`
                status = command(inputs, **options) or 0
            if inputs.unread and not status:
                say(f"error: {plural(len(inputs.unread), 'named input')} could not be read")
                status = 2
            raise click.exceptions.Exit(status)

        for names, settings in reversed(_OPTIONS.items()):
            if names.split()[0] not in without:
                click.option(*names.split(), **settings)(run)
        return click.argument("paths", nargs=-1, metavar="PATH...", type=INPUT)(run)

    return decorate
