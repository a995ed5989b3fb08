import os
from typing import Any

import click

from ffts_construct.cli.inputs import NUMBER, Inputs, reads, ready_option
from ffts_construct.cli.options import ids, measured_run, timing_options
from ffts_construct.cli.output import c_libraries_silenced, open_output, output_option
from ffts_construct.graph.outline import FOLD_ABOVE
from ffts_construct.views.report import draw

_SUFFIXES: dict[str, Any] = {"": "dot", ".dot": "dot", ".gv": "dot", ".svg": "svg", ".png": "png"}


@click.command()
@output_option
@click.option(
    "--around", metavar="IDS", multiple=True, callback=ids, help="Only what is near these contexts."
)
@click.option(
    "--radius",
    type=NUMBER,
    metavar="N",
    default=3,
    show_default=True,
    help="How many edges away is near.",
)
@click.option(
    "--fold/--no-fold",
    default=None,
    help=f"Draw chains, and like siblings, as one box.  [default: above {FOLD_ABOVE} contexts]",
)
@ready_option
@timing_options
@reads()
def graph(
    inputs: Inputs, output: str | None, timings: str | None, run: int | None, **options: Any
) -> None:
    """Draw a task: as DOT, or as SVG or PNG by the output's suffix.

    SVG and PNG need the graph extra.

    \b
    Example:
      ffts graph examples/logs/hang.log -o hang.svg
    """
    format = _SUFFIXES.get(os.path.splitext(output or "")[1].lower())
    if format is None:
        raise click.BadParameter("name a .dot, .svg or .png file", param_hint="--output")
    task = inputs.one_task()
    measured = measured_run(inputs, task, timings, run)
    with c_libraries_silenced():
        picture = draw(task, format, timings=measured, **options)
    with open_output(output) as out:
        out.chunks([picture])
