import click

from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.options import kernel_options
from ffts_construct.cli.output import format_option, note, open_output, output_option, warn
from ffts_construct.triage import explain as triage
from ffts_construct.triage.codes import look_up
from ffts_construct.views.coverage import coverage_lines
from ffts_construct.views.explanations import diagnosis_lines, explanation_object
from ffts_construct.views.jsonl import line
from ffts_construct.views.plain import paragraph


@click.command()
@kernel_options
@click.option("--code", metavar="CODE", help="Look up a code, such as 507015, 0x31 or EI0002.")
@click.option("--all", "everything", is_flag=True, help="Fold nothing: every rank, slot and word.")
@format_option("text", "jsonl")
@output_option
@reads(without=("--sqe", "--task", "--failed", "--byte-order"), unless="code")
def explain(
    inputs: Inputs,
    descriptions: tuple[str, ...],
    kernel_json: tuple[str, ...],
    code: str | None,
    everything: bool,
    format: str,
    output: str | None,
) -> None:
    """Say what failed in a job's logs, why, and what to do next.

    Give a plog directory, the logs or archives of many ranks, or a paste of the error.

    \b
    Example:
      ffts explain examples/logs/crash.log --kernel examples/matmul_add.toml
    """
    if code is not None:
        _look_up(code, format, output)
        return
    with inputs.read_options() as options:
        diagnosis = triage.explain(
            *inputs.paths, descriptions=descriptions, kernel_json=kernel_json, **options
        )
    inputs.unread += diagnosis.unread
    warn(diagnosis.warnings)
    explanations = diagnosis.explanations
    with open_output(output) as out:
        if not explanations and diagnosis.unselected:
            inputs.refuse_empty_selection(diagnosis.unselected)
        if format == "jsonl":
            note(coverage_lines(diagnosis.coverage, bool(explanations), everything))
            out.chunks(line(explanation_object(each)) for each in explanations)
        else:
            out.lines(diagnosis_lines(diagnosis, everything=everything))


def _look_up(code: str, format: str, output: str | None) -> None:
    meanings = look_up(code)
    with open_output(output) as out:
        if format == "jsonl":
            out.chunks(line(each._asdict()) for each in meanings)
        else:
            out.lines(text for each in meanings for text in paragraph(str(each), hang=2))
