from dataclasses import replace

import click

from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.output import format_option, note, open_output, output_option
from ffts_construct.graph import diff as comparing
from ffts_construct.task.model import Task
from ffts_construct.task.phrasing import phrases, plural
from ffts_construct.views.contexts import SIDES, title
from ffts_construct.views.graphs import difference_line
from ffts_construct.views.jsonl import line


@click.command()
@format_option("text", "jsonl")
@output_option
@reads(without=("--sqe",))
def diff(inputs: Inputs, format: str, output: str | None) -> int:
    """Compare two tasks field by field.

    Give two inputs, or one that holds two tasks. Where an input has more, give --task twice: for
    A, then for B. Exits 1 if they differ. Words that a dump lacks are not compared.

    \b
    Example:
      ffts diff examples/logs/launch-and-failure.log --failed
    """
    a, b = _pair(inputs)
    result = comparing.diff(a, b)
    note(result.notes)
    with open_output(output, outlives_reader=True) as out:
        if format == "jsonl":
            out.chunks(map(line, result.differences))
        else:
            for label, task in ("A", a), ("B", b):
                out.lines([phrases(f"{label}: {title(task)}", SIDES.get(task.origin.side or ""))])
            out.lines(
                [
                    *map(difference_line, result.differences),
                    plural(len(result.differences), "difference"),
                ]
            )
    return 1 if result.differences else 0


def _pair(inputs: Inputs) -> list[Task]:
    if len(inputs.paths) > 2 or len(inputs.numbers) not in (0, 2):
        raise click.UsageError("give one or two inputs, and --task twice or not at all")
    if len(inputs.paths) == 1:
        tasks = inputs.exactly(2, "give --task twice, or a second input")
        return tasks[::-1] if inputs.numbers[:1] == (tasks[1].number,) else tasks
    return [
        replace(inputs, paths=(path,), numbers=inputs.numbers[side : side + 1]).exactly(
            1, "give --task twice"
        )[0]
        for side, path in enumerate(inputs.paths)
    ]
