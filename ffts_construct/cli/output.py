"""Where results, messages and progress go."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from time import monotonic
from typing import IO, Any, TypeVar

import click

from ffts_construct.errors import InputError
from ffts_construct.views.plain import printable

F = TypeVar("F", bound=Callable[..., Any])

_STYLES: dict[str, dict[str, Any]] = {
    r"\s*(?:error|FAILED|failed|contradiction)\b": {"fg": "red", "bold": True},
    r"\s*warning\b": {"fg": "yellow", "bold": True},
    r"\s*(?:note|info)\b": {"fg": "cyan"},
    r"passed\b": {"fg": "green", "bold": True},
    r"(?:task \d+|context \d+|A \w+ (?:failed|hung)).*|  [A-Z]\w+(?: PC)?(?=  )": {"bold": True},
}
_PROGRESS_AFTER = 0.7  # seconds


def output_option(command: F) -> F:
    help = "Write here, not to standard output. The file is replaced only on success."
    return click.option("-o", "--output", metavar="FILE", type=click.Path(), help=help)(command)


def refuse_overwrites(ctx: click.Context) -> None:
    """An output must not replace another file of the command line: a log may be the only copy."""
    named = [
        (parameter, path)
        for parameter in ctx.command.params
        if isinstance(parameter.type, click.Path) and (value := ctx.params[parameter.name or ""])
        for path in (value if isinstance(value, tuple) else [value])
        if path != "-" and not _is_special(path)
    ]
    uses = Counter(os.path.realpath(path) for _, path in named)
    for parameter, path in named:
        if parameter.opts[-1].endswith("-output") and uses[os.path.realpath(path)] > 1:
            raise InputError(
                f"this command reads or writes it already; give {parameter.opts[0]} another name",
                source=path,
            )


def _is_special(path: str) -> bool:
    """Such as a device or a pipe, which cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def format_option(*formats: str) -> Callable[[F], F]:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", type=choice, default=formats[0], show_default=True)


def say(*lines: str) -> None:
    """Messages, on standard error."""
    for line in lines:
        text = printable(line)
        click.echo(_coloured(text) if _wants_colour(sys.stderr) else text, err=True)


def warn(warnings: Iterable[str]) -> None:
    say(*(f"warning: {warning}" for warning in warnings))


def note(notes: Iterable[str]) -> None:
    say(*(f"note: {each}" for each in notes))


def _wants_colour(stream: IO[Any]) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def _coloured(line: str) -> str:
    for pattern, style in _STYLES.items():
        if match := re.match(pattern, line):
            return click.style(match[0], **style) + line[match.end() :]
    return line


class Output:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._colour = _wants_colour(stream)

    def lines(self, lines: Iterable[str]) -> None:
        safe: Iterator[str] = map(printable, lines)
        self.chunks(
            f"{line}\n".encode() for line in (map(_coloured, safe) if self._colour else safe)
        )

    def chunks(self, chunks: Iterable[bytes]) -> None:
        chunks = iter(chunks)
        while data := b"".join(islice(chunks, 256)):
            while data:  # an unbuffered stream may take a part
                data = data[self._stream.write(data) :]
        self._stream.flush()

    def binary(self, data: bytes) -> None:
        if self._stream.isatty():
            raise InputError("the output is binary: name a file with -o, or use a pipe")
        self.chunks([data])


@contextmanager
def open_output(path: str | None) -> Iterator[Output]:
    """Standard output, or a file that takes the place of `path` once all is written."""
    if path in (None, "-"):
        yield Output(sys.stdout.buffer)
        return
    assert path is not None
    if _is_special(path):
        with open(path, "wb") as device:
            yield Output(device)
        return
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".ffts-{os.urandom(6).hex()}")
    try:
        with open(scratch, "xb") as file:
            yield Output(file)
        if os.path.exists(target):
            os.chmod(scratch, os.stat(target).st_mode)
        os.replace(scratch, target)
    except OSError as error:
        error.filename = path if error.filename in (None, scratch) else error.filename
        raise
    finally:
        if os.path.exists(scratch):
            os.unlink(scratch)


@contextmanager
def c_libraries_silenced() -> Iterator[None]:
    """Graphviz's own copy of fontconfig warns of what is new in the system's configuration."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A bar that appears on a terminal, once the work has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    started = monotonic()
    bars: list[tuple[Any, Any]] = []

    def update(done: int, total: int) -> None:
        if not bars and done < total and monotonic() - started > _PROGRESS_AFTER:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bars.append((stack.enter_context(bar), bar.add_task(label)))
        for bar, task in bars:
            bar.update(task, completed=done, total=total)
            if done >= total:
                stack.close()

    with ExitStack() as stack:
        yield update
