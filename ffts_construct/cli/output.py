"""Where results, messages and progress go."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from time import monotonic
from typing import IO, Any, TypeVar

import click

from ffts_construct.errors import InputError
from ffts_construct.views.plain import WIDTH, line_width, printable

F = TypeVar("F", bound=Callable[..., Any])

_STYLES: dict[str, dict[str, Any]] = {
    r"\s*(?:error|FAILED|failed|contradiction)\b": {"fg": "red", "bold": True},
    r"\s*warning\b": {"fg": "yellow", "bold": True},
    r"\s*(?:note|info)\b": {"fg": "cyan"},
    r"passed\b": {"fg": "green", "bold": True},
    r"(?:task \d+|context \d+|Verdict: |An? (?:\w+ ){1,3}(?:failed|hung|timed out)).*": {
        "bold": True
    },
    r"  [A-Z]\w+(?: PC| as)?(?=  )": {"bold": True},
}
_MOST_WARNINGS = 12
_PROGRESS_AFTER = 0.7  # seconds


def output_option(command: F) -> F:
    help = "Write here, not to standard output. The file is replaced only on success."
    return click.option("-o", "--output", metavar="FILE", type=click.Path(), help=help)(command)


def _is_special(path: str) -> bool:
    """Whether it is not a regular file: a device or a pipe cannot be replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def format_option(*formats: str) -> Callable[[F], F]:
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", type=choice, default=formats[0], show_default=True)


def say(*lines: str) -> None:
    """Messages, on standard error."""
    for line in lines:
        text = printable(line)
        if sys.stderr is not None:
            with suppress(BrokenPipeError):
                click.echo(_coloured(text) if _wants_colour(sys.stderr) else text, err=True)


def warn(warnings: Iterable[str]) -> None:
    """Prints a screenful of warnings and counts the rest, unless `--all` is given."""
    ctx = click.get_current_context()
    for warning in warnings:
        count = ctx.meta["warnings"] = ctx.meta.get("warnings", 0) + 1
        if count <= _MOST_WARNINGS or ctx.params.get("everything"):
            say(f"warning: {warning}")
        elif count == _MOST_WARNINGS + 1:
            ctx.call_on_close(lambda: _count_warnings(ctx))


def _count_warnings(ctx: click.Context) -> None:
    hint = " (--all shows each)" if "everything" in ctx.params else ""
    say(f"warning: and {ctx.meta['warnings'] - _MOST_WARNINGS} more warnings{hint}")


def note(notes: Iterable[str]) -> None:
    width = line_width.set(sys.maxsize)  # a message is one line
    say(*(each if each.startswith(" ") else f"note: {each}" for each in notes))
    line_width.reset(width)


def _wants_colour(stream: IO[Any]) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR")


def _coloured(line: str) -> str:
    for pattern, style in _STYLES.items():
        if match := re.match(pattern, line):
            return click.style(match[0], **style) + line[match.end() :]
    return line


class Output:
    def __init__(self, stream: IO[bytes], outlives_reader: bool = False) -> None:
        self.stream = stream
        self._colour = _wants_colour(stream)
        self._outlives_reader = outlives_reader
        line_width.set(_width_of(stream))

    def lines(self, lines: Iterable[str]) -> None:
        safe: Iterator[str] = map(printable, lines)
        self.chunks(
            f"{line}\n".encode() for line in (map(_coloured, safe) if self._colour else safe)
        )

    def chunks(self, chunks: Iterable[bytes]) -> None:
        chunks = iter(chunks)
        try:
            while data := b"".join(islice(chunks, 256)):
                while data:  # an unbuffered stream may take a part
                    data = data[self.stream.write(data) :]
            self.stream.flush()
        except BrokenPipeError:  # as in `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())
            if not self._outlives_reader:
                raise

    def binary(self, data: bytes) -> None:
        if self.stream.isatty():
            raise InputError("the output is binary: name a file with -o, or use a pipe")
        self.chunks([data])


def _width_of(stream: IO[Any]) -> int:
    if not stream.isatty():
        columns = os.environ.get("COLUMNS", "")
        return min(int(columns), WIDTH) if columns.isdecimal() and int(columns) else WIDTH
    return min(shutil.get_terminal_size((WIDTH, 24)).columns, WIDTH)


def _descriptor(path: str) -> int | None:
    """`/dev/stdout` and the like name an open file, which is written to and never replaced."""
    for _ in range(8):
        path = os.path.abspath(path)
        if named := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", path):
            return int(named[1])
        if not os.path.islink(path):
            break
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    return None


def refuse_read_only(path: str) -> None:
    """Goes by the mode bits: a rename would replace a read-only file, and so could root."""
    if os.path.exists(path) and not (os.access(path, os.W_OK) and os.stat(path).st_mode & 0o222):
        raise InputError("it is read-only, so it is not replaced", source=path)


@contextmanager
def open_output(path: str | None, *, outlives_reader: bool = False) -> Iterator[Output]:
    """Standard output, or a file that takes the place of `path` once all is written.

    A command whose exit status is a result `outlives_reader`: it goes on when a pipe closes.
    """
    if path is None or path == "-":
        if sys.stdout is None:
            raise InputError("standard output is closed: name a file with -o")
        yield Output(sys.stdout.buffer, outlives_reader)
        return
    descriptor = _descriptor(path)
    if descriptor is not None or _is_special(path):
        with open(
            path if descriptor is None else descriptor, "wb", closefd=descriptor is None
        ) as device:
            yield Output(device, outlives_reader)
        return
    target = os.path.realpath(path)
    refuse_read_only(path)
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
def open_messages() -> Iterator[Output]:
    """Standard error, for the results of a command whose standard output is another's."""
    with open(os.devnull, "wb") as nowhere:
        yield Output(sys.stderr.buffer if sys.stderr else nowhere, outlives_reader=True)


@contextmanager
def c_libraries_silenced() -> Iterator[None]:
    """Graphviz's own copy of fontconfig warns of what is new in the system's configuration."""
    if sys.stderr is None:
        yield
        return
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
    if sys.stderr is None or not sys.stderr.isatty():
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
