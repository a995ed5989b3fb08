import signal
from contextlib import ExitStack

import click

from ffts_construct.cli.guard import refuse_overwrites, refuse_replacing
from ffts_construct.cli.options import ignore_option
from ffts_construct.cli.output import format_option, note, open_messages, open_output, say, warn
from ffts_construct.errors import InputError
from ffts_construct.graph.tally import Tally
from ffts_construct.recording.preload import DEFAULT_LIMIT
from ffts_construct.recording.run import recorded
from ffts_construct.views import launches as view


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option(
    "--capture", metavar="FILE", type=click.Path(), help="Keep the launches in this file."
)
@click.option(
    "--limit",
    metavar="MIB",
    type=click.IntRange(1, 1 << 30),
    default=DEFAULT_LIMIT >> 20,
    show_default=True,
    help="Stop recording at this size. The program goes on.",
)
@ignore_option
@click.option("--all", "everything", is_flag=True, help="Show every finding, and info ones too.")
@format_option("text", "jsonl")
@click.option(
    "-o", "--output", metavar="FILE", type=click.Path(), help="Write here, not to standard error."
)
def run(
    command: tuple[str, ...],
    capture: str | None,
    limit: int,
    ignore: list[str],
    everything: bool,
    format: str,
    output: str | None,
) -> None:
    """Run a program unchanged, and check every task that it launches.

    Exits 1 if a launch has an error; else 2 if the program failed or launched nothing. Needs a C
    compiler the first time.

    \b
    Example:
      ffts run --capture launches.ffcap -- ./lanes < examples/copies.txt
    """
    refuse_overwrites(click.get_current_context())
    refuse_replacing([capture, output], command)
    tally = Tally(ignore=ignore)
    with ExitStack() as stack:
        out = stack.enter_context(open_output(output) if output else open_messages())
        with ExitStack() as saving:  # the capture is kept even if checking it is interrupted
            kept = saving.enter_context(open_output(capture)) if capture else None
            program = stack.enter_context(recorded(command, limit << 20))
            if kept:
                program.save(kept.stream)
        result = program.check(tally)
        warn(result.warnings)
        note(f"task {number}: {text}" for text, number in tally.notes.items())
        hidden = 0 if everything else tally.count("info")
        summary = f"{view.extent(tally)} checked: "
        summary += view.counts(tally.count("error"), tally.count("warning"), hidden)
        if format == "jsonl":
            out.chunks(view.tally_objects(tally, everything))
        else:
            out.lines([*view.tally_lines(tally, everything), summary])
        if format == "jsonl" or output:
            say(summary)
    if result.status:
        say(f"error: {command[0]} {_ending(result.status)}")
    if not tally.launches:
        say("error: no launch was seen, so nothing was checked", *view.WHY_NONE_IS_SEEN)
    elif not tally.contexts and not tally.count("error"):
        raise InputError("no launch's contexts could be read, so nothing was checked")
    raise click.exceptions.Exit(1 if tally.count("error") else 0 if result.ok else 2)


def _ending(status: int) -> str:
    if status > 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"
