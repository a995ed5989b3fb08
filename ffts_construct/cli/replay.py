import re
from typing import Any

import click

from ffts_construct.cli.inputs import Inputs, reads, ready_option
from ffts_construct.cli.options import ids, measured_runs, timing_options
from ffts_construct.cli.output import format_option, note, open_output, output_option
from ffts_construct.graph import replay as model
from ffts_construct.graph.probes import traffic_probes
from ffts_construct.graph.schedule import schedule
from ffts_construct.views import graphs as view
from ffts_construct.views.contexts import title
from ffts_construct.views.jsonl import line


def _branches(_: Any, __: Any, values: tuple[str, ...]) -> dict[int, list[int]]:
    picks = {}
    for value in values:
        text = value.lower().replace("true", "0").replace("false", "1").replace(" ", "")
        if not re.fullmatch(r"\d{1,5}=\d{1,3}(,\d{1,3})*", text):
            raise click.BadParameter(f"{value!r} is not like 4=1, 4=true or 4=0,0,1")
        id, *branches = map(int, re.split("[=,]", text))
        picks[id] = branches
    return picks


@click.command()
@ready_option
@click.option(
    "--branch",
    "branches",
    metavar="ID=N,...",
    multiple=True,
    callback=_branches,
    help="The branch that a switch takes on each visit; the last repeats.",
)
@click.option(
    "--hold", metavar="IDS", multiple=True, callback=ids, help="Contexts that never finish."
)
@click.option(
    "--max-steps",
    type=click.IntRange(min=1),
    metavar="N",
    default=model.MAX_STEPS,
    show_default=True,
)
@click.option("--traffic", is_flag=True, help="Add up the bytes moved and the kernel blocks.")
@timing_options
@format_option("text", "jsonl")
@output_option
@reads()
def replay(
    inputs: Inputs,
    traffic: bool,
    timings: str | None,
    run: int | None,
    format: str,
    output: str | None,
    **options: Any,
) -> None:
    """Show the order of running, and what never runs.

    This is a model of the scheduler's counters, derived without the hardware.

    \b
    Example:
      ffts replay examples/logs/hang.log --hold 5
    """
    is_specific = timings or options["hold"] or options["branches"]
    with open_output(output) as out:
        for count, task in enumerate([inputs.one_task()] if is_specific else inputs.tasks()):
            totals: dict[str, int] = {}
            result = model.replay(task, probes=traffic_probes(totals) if traffic else (), **options)
            runs = {
                n: schedule(task, each)
                for n, each in measured_runs(inputs, task, timings, run).items()
            }
            preface = [view.MODEL] if count == 0 else []
            note(preface + result.notes if format == "jsonl" else result.notes)
            if format == "jsonl":
                out.chunks([line(view.replay_object(result, totals, runs), task=task.number)])
                continue
            out.lines([*preface, title(task)])
            out.lines(view.replay_lines(result, options["hold"]))
            out.lines(view.traffic_lines(totals) if traffic else ())
            for number, measured in runs.items():
                out.lines(view.schedule_lines(task, measured, f"run {number}"))
