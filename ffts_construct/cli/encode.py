from contextlib import ExitStack

import click

from ffts_construct.authoring.derive import derive_sqe
from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.output import open_output, output_option, warn
from ffts_construct.codec import buffers
from ffts_construct.graph.check import check


@click.command()
@output_option
@click.option(
    "--sqe-output", metavar="FILE", type=click.Path(), help="Write the 64-byte SQE here too."
)
@reads(without=("--sqe",))
def encode(inputs: Inputs, output: str | None, sqe_output: str | None) -> None:
    """Turn the text form or JSON Lines into a buffer.

    What check calls an error is a warning here: a wrong buffer may be what you want.

    \b
    Example:
      ffts encode examples/ring-step.ffts -o task.bin --sqe-output task.sqe
    """
    task = inputs.one_task()
    data = task.to_bytes()
    warn(f"[{finding.rule}] {finding.message}" for finding in check(task).errors)
    with ExitStack() as stack:
        if sqe_output:
            sqe = task.sqe or derive_sqe(list(task.contexts.values()))
            stack.enter_context(open_output(sqe_output)).binary(buffers.encode([sqe]))
        stack.enter_context(open_output(output)).binary(data)
