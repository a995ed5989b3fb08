from collections import Counter

import click

from ffts_construct.cli.inputs import Inputs, reads, ready_option
from ffts_construct.cli.options import ignore_option
from ffts_construct.cli.output import format_option, note, open_output, output_option
from ffts_construct.graph import check as rules
from ffts_construct.graph.tally import Tally
from ffts_construct.task.phrasing import plural
from ffts_construct.views import launches
from ffts_construct.views.contexts import title
from ffts_construct.views.graphs import finding_line
from ffts_construct.views.jsonl import line


@click.command()
@ready_option
@ignore_option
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
    tally = Tally(ready, ignore)
    with open_output(output, outlives_reader=True) as out:
        for task in inputs.tasks(usable=lambda task: task.ids or not task.origin.forms):
            totals["task"] += 1
            if task.origin.call:
                tally.add(task)
                continue
            verdict = rules.check(task, ready=ready, ignore=ignore)
            findings = [each for each in verdict.findings if everything or each.severity != "info"]
            totals.update(finding.severity for finding in verdict.findings)
            note(f"task {task.number}: {each}" for each in verdict.notes if each not in said)
            said.update(verdict.notes)
            if format == "jsonl":
                out.chunks(line(finding, task=task.number) for finding in findings)
            elif findings:
                out.lines([title(task), *(f"  {finding_line(finding)}" for finding in findings)])
        totals.update(each.finding.severity for each in tally.findings)
        note(f"task {number}: {text}" for text, number in tally.notes.items())
        if format == "jsonl":
            out.chunks(launches.tally_objects(tally, everything))
        else:
            out.lines(
                [*launches.tally_lines(tally, everything), _summary(totals, tally, everything)]
            )
    return 1 if totals["error"] else 0


def _summary(totals: Counter[str], tally: Tally, everything: bool) -> str:
    counts = launches.counts(
        totals["error"], totals["warning"], 0 if everything else totals["info"]
    )
    recorded = f"; recorded were {launches.extent(tally)}" if tally.launches else ""
    return f"{plural(totals['task'], 'task')} checked: {counts}{recorded}"
