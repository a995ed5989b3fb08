"""Runs a program as it is, and checks every launch that it makes."""

import os
import shutil
import signal
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ffts_construct.errors import InputError
from ffts_construct.graph.tally import Tally
from ffts_construct.recording.preload import DEFAULT_LIMIT, recording
from ffts_construct.sources.capture import read_capture
from ffts_construct.sources.files import Source, StrPath

_PASSED_ON = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT}
_FROM_THE_KERNEL = 0x80  # the si_code of a terminal's signal


@dataclass
class RunResult:
    status: int
    """The program's exit status, or minus the signal that ended it."""
    tally: Tally
    warnings: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether the program succeeded, and launched contexts that have no error."""
        return self.status == 0 and self.tally.contexts > 0 and not self.tally.count("error")


@dataclass
class Recorded:
    """A program that has ended, and its capture."""

    status: int
    path: Path

    def save(self, file: IO[bytes]) -> None:
        with self.path.open("rb") as capture:
            shutil.copyfileobj(capture, file)

    def check(self, tally: Tally) -> RunResult:
        source = Source("the capture", str(self.path), self.path.stat().st_size)
        for number, task in enumerate(read_capture(source)):
            task.number, task.origin.source = number, None
            tally.add(task)
        return RunResult(self.status, tally, source.warnings)


def run(
    command: Sequence[StrPath],
    *,
    capture: IO[bytes] | None = None,
    ignore: Collection[str] = (),
    limit: int = DEFAULT_LIMIT,
) -> RunResult:
    """Run a command, without a shell, and check each FFTS+ task that it or its children launch.

    The launches are also written to the open file `capture`, for `read`. Recording stops at
    `limit` bytes, and the program goes on.
    """
    tally = Tally(ignore=ignore)
    with recorded(command, limit) as program:
        if capture:
            program.save(capture)
        return program.check(tally)


@contextmanager
def recorded(command: Sequence[StrPath], limit: int) -> Iterator[Recorded]:
    if isinstance(command, str) or not command:
        raise InputError("a command is a list of words, as it runs without a shell")
    with recording(limit) as (path, environment):
        yield Recorded(_run_to_its_end([os.fspath(word) for word in command], environment), path)


def _run_to_its_end(command: list[str], environment: dict[str, str]) -> int:
    """A signal to us goes on to the program, unless the terminal has sent it to both."""
    awaited = {*_PASSED_ON, signal.SIGCHLD}
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    try:
        pid = _start(command, environment, mask)
        while not (ended := os.waitpid(pid, os.WNOHANG))[0]:
            got = signal.sigtimedwait(awaited, 0.2)
            if got and got.si_signo in _PASSED_ON and got.si_code != _FROM_THE_KERNEL:
                os.kill(pid, got.si_signo)
        while signal.sigtimedwait(_PASSED_ON, 0):  # they were meant for the program
            pass
        return os.waitstatus_to_exitcode(ended[1])
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start(command: list[str], environment: dict[str, str], mask: Collection[int]) -> int:
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        return os.posix_spawnp(
            command[0], command, environment, setsigmask=mask, setsigdef=ignored_by_python
        )
    except OSError as error:
        raise InputError(f"cannot be run: {error.strerror}", source=command[0]) from None
