"""Options that several commands share, beside those that select tasks."""

import re
from collections.abc import Callable
from typing import Any

import click

from ffts_construct.cli.inputs import INPUT, NUMBER, Command, Inputs
from ffts_construct.cli.output import note
from ffts_construct.errors import InputError
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import plural
from ffts_construct.task.timing import Run


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def split_commas(_: Any, __: Any, values: tuple[str, ...]) -> list[str]:
    """Splits the values of a repeatable option at commas."""
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def id_ranges(ctx: Any, parameter: Any, values: tuple[str, ...]) -> list[range]:
    ranges = []
    for item in split_commas(ctx, parameter, values):
        match = re.fullmatch(r"(\d{1,7})(?:(-|\.\.)(\d{1,7})?)?", item)
        if not match or int(match[3] or match[1]) < int(match[1]):
            raise click.BadParameter(f"{item!r} is neither an id nor a range such as 3-7")
        last = int(match[3] or (1 << 21 if match[2] else match[1]))
        ranges.append(range(int(match[1]), last + 1))
    return ranges


def ids(ctx: Any, parameter: Any, values: tuple[str, ...]) -> list[int]:
    return [id for each in id_ranges(ctx, parameter, values) for id in each]


ignore_option = click.option(
    "--ignore", metavar="RULE", multiple=True, callback=split_commas, help="Leave out this rule."
)
timing_options = together(
    click.option(
        "--timings", metavar="CSV", type=INPUT, help="msprof's op_summary or kernel_details export."
    ),
    click.option(
        "--run", type=NUMBER, metavar="N", help="Which of the task's measured runs, from 0."
    ),
    click.option(
        "--device",
        type=NUMBER,
        metavar="N",
        expose_value=False,
        callback=lambda ctx, _, device: ctx.meta.update(device=device),
        help="Which device's times, if the profile has several.",
    ),
)

kernel_options = together(
    click.option(
        "--kernel",
        "descriptions",
        metavar="TOML",
        multiple=True,
        type=click.Path(exists=True),
        help="A kernel description, which names arguments and tiling fields.",
    ),
    click.option(
        "--kernel-json",
        metavar="JSON",
        multiple=True,
        type=click.Path(exists=True),
        help="A kernel's JSON, if it does not lie beside the logs.",
    ),
)


def measured_runs(
    inputs: Inputs, task: Task, timings: str | None, run: int | None
) -> dict[int, Run]:
    """The task's runs by number: all, or the one asked for."""
    if timings is None:
        if run is not None:
            raise click.UsageError("--run picks among the runs in --timings")
        return {}
    from ffts_construct.sources.profile import read_timings

    stream = task.origin.stream_id if inputs.stream_id is None else inputs.stream_id
    id = task.origin.task_id if inputs.task_id is None else inputs.task_id
    if stream is None or id is None:
        raise InputError("the input has no ids to look up: give --stream and --task-id")
    device = click.get_current_context().meta.get("device")
    if device is None:
        device = next((failure.device for failure in task.failures), None)
    runs = dict(enumerate(read_timings(timings, stream_id=stream, task_id=id, device=device)))
    if run is not None and run not in runs:
        raise InputError(
            f"it has {plural(len(runs), 'run')} of this task, counted from 0", source=timings
        )
    return runs if run is None else {run: runs[run]}


def measured_run(inputs: Inputs, task: Task, timings: str | None, run: int | None) -> Run | None:
    runs = measured_runs(inputs, task, timings, run)
    if len(runs) > 1:
        note([f"showing the first of {len(runs)} measured runs; --run N picks another"])
    return next(iter(runs.values()), None)
