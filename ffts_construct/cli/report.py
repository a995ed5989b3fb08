from collections.abc import Iterable
from typing import Any

import click

from ffts_construct.cli.inputs import Inputs, reads, ready_option
from ffts_construct.cli.options import kernel_options, measured_run, timing_options
from ffts_construct.cli.output import c_libraries_silenced, note, open_output, output_option, warn
from ffts_construct.errors import InputError
from ffts_construct.graph.check import check
from ffts_construct.graph.tally import Tally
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
    """Write one HTML page to attach to a ticket.

    It opens on the answer: the rank to look at, why a task failed, or what is wrong with a
    descriptor. It needs no network. Drawing contexts needs the graph extra.

    \b
    Example:
      ffts report examples/job -o report.html
    """
    kernels = Kernels(inputs.paths, files["descriptions"], files["kernel_json"])
    with inputs.reading() as (reading, tasks):
        failed, others, count = _sift((task for task in tasks if task.ids), ready)
        is_a_log = reading.failures or reading.coverage.error_count or reading.coverage.has_plog
        if not count and (inputs.numbers or not is_a_log):
            raise inputs.nothing_in(reading)
    diagnosis = diagnose(reading, failed.values(), kernels)
    diagnosis.warnings = [*reading.warnings, *kernels.warnings]
    warn(kernels.warnings)
    if inputs.numbers:
        diagnosis.explanations = [
            each for each in diagnosis.explanations if failed.keys() & each.failure.tasks
        ]
    numbers = (n for each in diagnosis.explanations for n in each.failure.tasks if n in failed)
    shown = [*(failed[number] for number in dict.fromkeys(numbers)), *others][:MAX_TASKS]
    notes = []
    if count > len(shown):
        notes.append(
            f"the page has the contexts of {len(shown)} of {count} tasks: "
            "first those that failed, then those with errors"
        )
        note([f"{notes[0]}; --task picks others"])
    if timings and len({(task.origin.stream_id, task.origin.task_id) for task in shown}) != 1:
        raise InputError(
            "--timings is for one task: pick it with --task, or --stream and --task-id"
        )
    measured = measured_run(inputs, shown[0], timings, run) if shown else None
    with c_libraries_silenced():
        page = view.report(
            shown, diagnosis, ready=ready, timings=measured, notes=notes, inputs=inputs.paths
        )
    with open_output(output) as out:
        out.chunks([page.encode()])


def _sift(tasks: Iterable[Task], ready: int | None) -> tuple[dict[int, Task], list[Task], int]:
    """The failed tasks by number; a page of others, those with errors first; and the count."""
    failed: dict[int, Task] = {}
    broken: list[Task] = []
    sound: list[Task] = []
    launches = Tally(ready)  # a capture repeats a few graphs, so these are checked once each
    count = 0
    for task in tasks:
        count += 1
        if task.failures:
            failed[task.number] = task
        elif len(broken) < MAX_TASKS:
            if task.origin.call:
                before = launches.count("error")
                launches.add(task)
                is_broken = launches.count("error") > before
            else:
                is_broken = not check(task, ready=ready).ok
            if is_broken:
                broken.append(task)
            elif len(sound) < MAX_TASKS:
                sound.append(task)
    return failed, broken + sound, count
