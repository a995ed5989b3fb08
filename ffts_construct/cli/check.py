from collections import Counter

import click

from ffts_construct.cli.inputs import Inputs, reads, ready_option
from ffts_construct.cli.options import split_commas
from ffts_construct.cli.output import format_option, note, open_output, output_option
from ffts_construct.graph import check as rules
from ffts_construct.task.words import plural
from ffts_construct.views.contexts import title
from ffts_construct.views.graphs import finding_line
from ffts_construct.views.jsonl import line


@click.command()
@ready_option
@click.option(
    "--ignore", metavar="RULE", multiple=True, callback=split_commas, help="Leave out this rule."
)
@click.option("--all", "everything", is_flag=True, help="Show info findings too.")
@format_option("text", "jsonl")
@output_option
@reads()
def check(
    inputs: Inputs,
    ready: int | None,
    ignore: list[str],
    everything: bool,
    format: str,
    output: str | None,
) -> int:
    """Find wrong counts, cycles, races and bad fields.

    Exits 1 if it finds an error. What a fault does on the device is inferred.

    \b
    Example:
      ffts check examples/ring-step.ffts
    """
    totals: Counter[str] = Counter()
    said = set()
    with open_output(output, outlives_reader=True) as out:
        for task in inputs.tasks(usable=lambda task: task.ids or not task.origin.forms):
            verdict = rules.check(task, ready=ready, ignore=ignore)
            findings = [each for each in verdict.findings if everything or each.severity != "info"]
            totals.update(["task", *(finding.severity for finding in verdict.findings)])
            note(f"task {task.number}: {each}" for each in verdict.notes if each not in said)
            said.update(verdict.notes)
            if format == "jsonl":
                out.chunks(line(finding, task=task.number) for finding in findings)
            elif findings:
                out.lines([title(task), *(f"  {finding_line(finding)}" for finding in findings)])
        if format == "text":
            counts = f"{plural(totals['error'], 'error')}, {plural(totals['warning'], 'warning')}"
            if totals["info"] and not everything:
                counts += f" ({plural(totals['info'], 'minor finding')} hidden; see --all)"
            out.lines([f"{plural(totals['task'], 'task')} checked: {counts}"])
    return 1 if totals["error"] else 0
