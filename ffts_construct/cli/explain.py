from typing import Any

import click

from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.options import kernel_options
from ffts_construct.cli.output import format_option, note, open_output, output_option, warn
from ffts_construct.task.words import plural
from ffts_construct.triage import explain as triage
from ffts_construct.triage.advice import PLOG
from ffts_construct.views.explanations import explanation_lines, explanation_object
from ffts_construct.views.jsonl import line


@click.command()
@kernel_options
@click.option("--all", "everything", is_flag=True, help="Fold nothing: every rank, slot and word.")
@format_option("text", "jsonl")
@output_option
@reads(without=("--sqe", "--task", "--failed", "--byte-order"))
def explain(
    inputs: Inputs, everything: bool, format: str, output: str | None, **kernels: Any
) -> None:
    """Say what failed in a job's logs, and what to do next.

    Give a plog directory, the logs of many ranks, or a paste of the error.

    \b
    Example:
      ffts explain examples/logs/crash.log --kernel examples/matmul_add.toml
    """
    with inputs.read_options() as options:
        diagnosis = triage.explain(*inputs.paths, **kernels, **options)
    warn(diagnosis.warnings)
    count = diagnosis.task_count
    hint = (
        f"ffts decode shows its {plural(count, 'task')}."
        if count
        else f"The plog files are in {PLOG}."
    )
    nothing = (
        []
        if diagnosis.explanations
        else [f"No failure of a task or a kernel is in {inputs.name}.", hint]
    )
    with open_output(output) as out:
        if format == "jsonl":
            note(nothing)
            out.chunks(line(explanation_object(each)) for each in diagnosis.explanations)
        else:
            out.lines(nothing or explanation_lines(diagnosis.explanations, everything=everything))
