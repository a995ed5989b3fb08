from typing import Any

import click

from ffts_construct.cli.inputs import Inputs, reads, ready_option
from ffts_construct.cli.options import kernel_options, measured_run, timing_options
from ffts_construct.cli.output import c_libraries_silenced, note, open_output, output_option, warn
from ffts_construct.errors import InputError
from ffts_construct.task.model import Task
from ffts_construct.triage.explain import diagnose
from ffts_construct.triage.kernels import Kernels
from ffts_construct.views import report as view

MAX_TASKS = 30


@click.command()
@output_option
@ready_option
@kernel_options
@timing_options
@reads()
def report(
    inputs: Inputs,
    output: str | None,
    ready: int | None,
    timings: str | None,
    run: int | None,
    **files: Any,
) -> None:
    """Write one HTML page to explore a failure in.

    It has the explanation, the findings and the graph. It needs no network, and can be
    attached to a bug report. Needs the graph extra.

    \b
    Example:
      ffts report examples/logs/hang.log -o report.html
    """
    kernels = Kernels(inputs.paths, files["descriptions"], files["kernel_json"])
    failed: dict[int, Task] = {}
    others: list[Task] = []
    count = 0
    with inputs.reading() as (reading, tasks):
        for task in filter(lambda task: task.ids, tasks):
            count += 1
            if task.failures:
                failed[task.number] = task
            elif len(others) < MAX_TASKS:
                others.append(task)
        if not count and (inputs.numbers or not reading.failures):
            raise inputs.nothing_in(reading)
    explanations = diagnose(reading, failed.values(), kernels).explanations
    warn(kernels.warnings)
    order = dict.fromkeys(n for each in explanations for n in each.failure.tasks if n in failed)
    shown = [*(failed[number] for number in order), *others][:MAX_TASKS]
    notes = [
        f"the page has {len(shown)} of {count} tasks, the failed ones first; --task picks others"
    ]
    notes *= count > len(shown)
    note(notes)
    if timings and len({(task.origin.stream_id, task.origin.task_id) for task in shown}) != 1:
        raise InputError(
            "--timings is for one task: pick it with --task, or --stream and --task-id"
        )
    measured = measured_run(inputs, shown[0], timings, run) if shown else None
    with c_libraries_silenced():
        page = view.report(shown, explanations, ready=ready, timings=measured, notes=notes)
    with open_output(output) as out:
        out.chunks([page.encode()])
