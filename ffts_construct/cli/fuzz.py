import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from ffts_construct.cli.output import open_output, progress_bar
from ffts_construct.errors import InputError
from ffts_construct.fuzzing import defaults
from ffts_construct.fuzzing.workload import ARGUMENTS, DEFAULT_OPERATIONS, MAX_LENGTH

_POSITIVE = click.IntRange(min=1)
_SECONDS = click.FloatRange(0, 1e7, min_open=True)


@contextmanager
def hypothesis_leaving_no_files() -> Iterator[None]:
    """It would make a cache directory wherever the command is run."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", cache)
        yield


@click.command(context_settings={"show_default": True, "allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--seed", type=int, metavar="N", help="Repeat the run that had this seed.")
@click.option(
    "--operations", default=",".join(DEFAULT_OPERATIONS), help=f"Of {', '.join(ARGUMENTS)}."
)
@click.option(
    "--examples",
    type=_POSITIVE,
    metavar="N",
    default=defaults.EXAMPLES,
    help="Stop after N workloads.",
)
@click.option(
    "--seconds",
    type=_SECONDS,
    metavar="S",
    default=defaults.SECONDS,
    help="Stop searching after this long.",
)
@click.option(
    "--timeout",
    type=_SECONDS,
    metavar="S",
    default=defaults.TIMEOUT,
    help="One run that takes longer has hung.",
)
@click.option(
    "--max-operations",
    type=_POSITIVE,
    metavar="N",
    default=defaults.MAX_OPERATIONS,
    help="In one workload.",
)
@click.option(
    "--max-length", type=_POSITIVE, metavar="BYTES", default=MAX_LENGTH, help="Of one copy."
)
@click.option(
    "--replay",
    metavar="DIR",
    type=click.Path(exists=True),
    help="Run a saved failure's workload alone.",
)
@click.option("-o", "--output", metavar="DIR", default=".", help="Where to save a failure.")
def fuzz(
    command: tuple[str, ...], operations: str, replay: str | None, output: str, **options: Any
) -> None:
    """Find the smallest workload that a producer gets wrong.

    COMMAND runs once for each workload, without a shell. It reads lines such as "copy SOURCE
    DESTINATION BYTES" and "edge FROM TO", and writes the raw buffer, with or without its SQE
    behind it; or it exits 3 to decline. Exits 1 on a failure. Needs the fuzz extra.

    \b
    Example:
      ffts fuzz --seed 1 -- ./producer
    """
    with hypothesis_leaving_no_files(), progress_bar("Fuzzing") as progress:
        from ffts_construct.fuzzing import campaign, reproducer
        from ffts_construct.views.campaigns import failure_lines, summary_lines

        if replay:
            result = campaign.rerun(
                command, reproducer.load_workload(replay), timeout=options["timeout"]
            )
        else:
            kinds = operations.lower().replace(",", " ").split()
            result = campaign.fuzz(command, operations=kinds, progress=progress, **options)
    with open_output(None) as out:
        if result.failure:
            out.lines(failure_lines(result.failure))
        if result.failure and not replay:
            saved = reproducer.save_reproducer(result.failure, output)
            timeout = ["--timeout", str(options["timeout"])] * (
                options["timeout"] != defaults.TIMEOUT
            )
            again = shlex.join(["ffts", "fuzz", *timeout, "--replay", str(saved), "--", *command])
            out.lines([f"  saved in {saved}; to run it again:", f"    {again}"])
        out.lines(summary_lines(result))
    if not result and not result.failure:
        raise InputError("the producer declined every workload, so nothing was tested")
    raise SystemExit(0 if result else 1)
