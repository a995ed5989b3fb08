"""Keeps an output from replacing an input. A log may be the only copy."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import click

from ffts_construct.errors import FftsError, InputError
from ffts_construct.sources.discover import Reader, files_in, identify, is_plainly_ours
from ffts_construct.sources.files import Source
from ffts_construct.sources.sniff import hides_a_log, is_our_report

Identity = tuple[int, int] | str

_OUTPUTS = ("--output", "--sqe-output", "--capture", "--junit")


def refuse_overwrites(ctx: click.Context, reads_stdin: bool = False) -> None:
    named = [
        (parameter, path)
        for parameter in ctx.command.params
        if isinstance(parameter.type, click.Path) and (value := ctx.params[parameter.name or ""])
        for path in (value if isinstance(value, tuple) else [value])
        if path != "-"
    ]
    for parameter, path in named:
        option = parameter.opts[0]
        if parameter.opts[-1] in _OUTPUTS and (ours := _identity(path)):
            others = [other for each, other in named if each is not parameter]
            is_stdin = reads_stdin and ours == _of_stdin()
            if is_stdin or ours in map(_identity, others) or _is_read_from(path, ours, others):
                raise InputError(
                    f"this command reads or writes it already; give {option} another name",
                    source=path,
                )


def refuse_replacing(outputs: Iterable[str | None], command: Sequence[str]) -> None:
    """A program's own file, or one that its arguments name, must not be replaced."""
    words = [shutil.which(command[0]) or command[0], *command[1:]]
    theirs = {_identity(word) for word in words if os.path.isfile(word)}
    for path in filter(None, outputs):
        if _identity(path) in theirs:
            raise InputError("the command to run names it too; choose another name", source=path)


def _identity(path: str) -> Identity | None:
    """What identifies a file. None for a device, pipe or directory, which is never replaced."""
    try:
        status = os.stat(path)
    except OSError:
        return os.path.realpath(path)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _of_stdin() -> Identity | None:
    with suppress(OSError, ValueError, AttributeError):
        status = os.fstat(sys.stdin.fileno())
        return status.st_dev, status.st_ino
    return None


def _is_read_from(path: str, ours: Identity, others: list[str]) -> bool:
    """Whether it is one of the inputs in a directory. An earlier report there is not."""
    directories = [other for other in others if os.path.isdir(other)]
    if isinstance(ours, str) or not directories:
        return False
    return any(_is_an_input(each) for each in _files(directories) if _identity(each) == ours)


def _files(directories: list[str]) -> Iterator[str]:
    for directory in directories:
        yield from files_in(directory, [], set())


def _is_an_input(path: str) -> bool:
    try:
        source = Source.at(path)
        head = source.peek()
        if not head or is_our_report(head) or not (found := identify(source, Reader())):
            return False
        if found.kind is None:
            return b"[ERROR]" in head or path.endswith(".log") or hides_a_log(source, head, "hex")
        return found.kind in ("log", "archive") or is_plainly_ours(found)
    except FftsError:  # what cannot be read now may be readable once it is mended
        return True
