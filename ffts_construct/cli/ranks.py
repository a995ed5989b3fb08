import click

from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.output import format_option, note, open_output, output_option, warn
from ffts_construct.triage.ranks import verdict as judging
from ffts_construct.views.jsonl import line
from ffts_construct.views.ranks import finding_object, verdict_lines

_NOT_FOR_JOBS = ("--from", "--byte-order", "--sqe", "--task", "--pid", "--stream", "--task-id")


@click.command()
@click.option("--all", "everything", is_flag=True, help="List each rank and each finding.")
@format_option("text", "jsonl")
@output_option
@reads(without=(*_NOT_FOR_JOBS, "--failed"))
def ranks(inputs: Inputs, everything: bool, format: str, output: str | None) -> None:
    """Name the rank that a hung job's other ranks wait for.

    Give the run/ and debug/ logs of all ranks, as directories or archives. Exits 0 whenever it
    could read them.

    \b
    Example:
      ffts ranks examples/job
    """
    with inputs.read_options() as options:
        verdict = judging.ranks(
            *inputs.paths, executor=options["executor"], progress=options["progress"]
        )
    inputs.unread += verdict.unread
    warn(verdict.warnings)
    with open_output(output) as out:
        if format == "jsonl":
            note(verdict.notes if verdict.findings else verdict_lines(verdict))
            out.chunks(line(finding_object(finding)) for finding in verdict.findings)
        else:
            out.lines(verdict_lines(verdict, everything=everything))
