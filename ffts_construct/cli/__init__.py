"""The `ffts` command. Each subcommand is a module, loaded only when it is run."""

import gc
import importlib
import signal
import sys
from typing import Any

import click

from ffts_construct.cli.output import say
from ffts_construct.errors import FftsError, TextFormError

COMMANDS = (
    "explain",
    "ranks",
    "decode",
    "check",
    "run",
    "replay",
    "diff",
    "graph",
    "report",
    "encode",
    "layout",
    "fuzz",
    "generate",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as in `| head`
            ctx.exit(0)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except FftsError as error:
            for each in error.errors if isinstance(error, TextFormError) else [error]:
                say(f"error: {each}", *getattr(each, "details", ()))
        except OSError as error:
            say("error: " + ": ".join(filter(None, [error.filename, error.strerror or str(error)])))
        except MemoryError:
            say("error: out of memory")
        raise click.exceptions.Exit(2)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ffts_construct", prog_name="ffts")
def ffts() -> None:
    """Explain failed Huawei Ascend jobs, and check and fuzz their FFTS+ descriptors.

    Exit status: 0 when done; 1 for check errors, differences or a fuzz failure; 2 for wrong usage
    or an input with nothing usable.

    \b
    Example:
      ffts explain ~/ascend/log

    \b
    Shell completion (or zsh_source, fish_source):
      eval "$(_FFTS_COMPLETE=bash_source ffts)"
    """


def main() -> None:
    gc.set_threshold(50_000)  # a run is short, and makes many objects but few cycles
    # An exit, so that clean-ups run.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        ffts(prog_name="ffts")
    finally:
        gc.freeze()  # spares the interpreter a last collection of all that is about to go
