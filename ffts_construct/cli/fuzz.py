import os
import shlex
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from ffts_construct.cli.guard import refuse_replacing
from ffts_construct.cli.options import ignore_option
from ffts_construct.cli.output import format_option, open_output, progress_bar, say
from ffts_construct.errors import InputError
from ffts_construct.fuzzing import defaults
from ffts_construct.fuzzing.operations import DEFAULT_OPERATIONS, KINDS, MAX_LENGTH
from ffts_construct.fuzzing.workload import SHAPES

_POSITIVE = click.IntRange(min=1)
_SECONDS = click.FloatRange(0, 1e7, min_open=True)


@contextmanager
def hypothesis_leaving_no_files() -> Iterator[None]:
    """Keeps Hypothesis from making a cache directory wherever the command is run."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", cache)
        yield


@click.command(context_settings={"show_default": True, "allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--seed", type=int, metavar="N", help="Repeat the run that had this seed.")
@click.option(
    "--shape",
    type=click.Choice(SHAPES, case_sensitive=False),
    default=SHAPES[0],
    help="How the producer is told the order of its operations.",
)
@click.option("--record", is_flag=True, help="Take tasks from the launch call, as ffts run does.")
@click.option(
    "--launches",
    type=_POSITIVE,
    metavar="N",
    default=1,
    help="Tasks from one process, with --record.",
)
@click.option("--operations", default=",".join(DEFAULT_OPERATIONS), help=f"Of {', '.join(KINDS)}.")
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
    show_default=f"{defaults.MAX_OPERATIONS}; of a list, {defaults.MAX_LIST}",
    help="In one task.",
)
@click.option(
    "--max-length", type=_POSITIVE, metavar="BYTES", default=MAX_LENGTH, help="Of one copy."
)
@click.option(
    "--max-streams", type=_POSITIVE, metavar="N", default=defaults.MAX_STREAMS, help="In one task."
)
@click.option("--strict", is_flag=True, help="Fail on the warnings of check too.")
@ignore_option
@click.option("--keep-going", is_flag=True, help="Look for further, distinct failures.")
@format_option("text", "jsonl")
@click.option("--junit", metavar="FILE", type=click.Path(), help="Write JUnit's XML here too.")
@click.option(
    "--replay",
    metavar="DIR",
    type=click.Path(exists=True),
    help="Run a saved failure's workload alone.",
)
@click.option("-o", "--output", metavar="DIR", default=".", help="Where to save a failure.")
def fuzz(
    command: tuple[str, ...],
    operations: str,
    replay: str | None,
    output: str,
    format: str,
    junit: str | None,
    **options: Any,
) -> None:
    """Find the smallest workload that a producer gets wrong.

    COMMAND runs once for each workload, without a shell. It reads lines such as "copy SOURCE
    DESTINATION BYTES" and "edge FROM TO", and writes the raw buffer, with or without its SQE
    behind it; or it exits 3 to decline. Exits 1 on a failure. Needs the fuzz extra.

    \b
    Example:
      ffts fuzz --seed 1 -- ./producer
    """
    replayed = [replay, *map(str, Path(replay).glob("*"))] if replay else []
    refuse_replacing([junit], [*command, *replayed])
    with ExitStack() as stack:
        xml = stack.enter_context(open_output(junit)) if junit else None
        with hypothesis_leaving_no_files(), progress_bar("Fuzzing") as progress:
            from ffts_construct.fuzzing import campaign, reproducer
            from ffts_construct.views import campaigns as view

            if replay:
                options["record"] |= reproducer.load_saved(replay).record
                judging = {
                    name: options[name] for name in ("timeout", "record", "strict", "ignore")
                }
                result = campaign.rerun(command, reproducer.load_workload(replay), **judging)
            else:
                kinds = operations.lower().replace(",", " ").split()
                result = campaign.fuzz(command, operations=kinds, progress=progress, **options)
        saved = [
            Path(replay) if replay else reproducer.save_reproducer(failure, output)
            for failure in result.failures
        ]
        if xml:
            xml.chunks([view.junit(result, command[0], saved)])
    with open_output(None, outlives_reader=True) as out:
        for failure, directory in zip(result.failures, saved, strict=True):
            if format == "jsonl":
                out.chunks([view.failure_object(failure, directory)])
            else:
                again = [] if replay else _how_to_replay(directory, command, options)
                out.lines([*view.failure_lines(failure), *again])
        if format == "jsonl":
            say(*view.summary_lines(result))
        else:
            out.lines(view.summary_lines(result))
    if not result and not result.failure:
        raise InputError(result.why_no_pass)
    raise SystemExit(0 if result else 1)


def _how_to_replay(directory: Path, command: tuple[str, ...], options: dict[str, Any]) -> list[str]:
    words = ["ffts", "fuzz"]
    if options["timeout"] != defaults.TIMEOUT:
        words += ["--timeout", str(options["timeout"])]
    if options["strict"]:
        words.append("--strict")
    if options["ignore"]:
        words += ["--ignore", ",".join(options["ignore"])]
    words += ["--replay", str(directory), "--", *command]
    return [f"  saved in {directory}; to run it again:", f"    {shlex.join(words)}"]
