"""Runs a producer once: a command, or a Python callable."""

import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from ffts_construct.codec.buffers import MAX_CONTEXTS, encode
from ffts_construct.errors import InputError
from ffts_construct.fuzzing.workload import Workload
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.sources.files import StrPath
from ffts_construct.task.model import Task

Function = Callable[[Workload], Task | bytes | None]
Producer = Function | Sequence[StrPath]

DECLINED = 3
MAX_OUTPUT = 2 * (MAX_CONTEXTS + 1) * CONTEXT_BYTES
"""On either stream. More is a flood."""


class Outcome(NamedTuple):
    output: bytes = b""
    stderr: str = ""
    fault: str | None = None
    declined: bool = False


def run(producer: Producer, workload: Workload, timeout: float) -> Outcome:
    if callable(producer):
        return _call(producer, workload, timeout)
    if isinstance(producer, str) or not producer:
        raise InputError("a command is a list of words, as it runs without a shell")
    return _spawn([os.fspath(word) for word in producer], workload, timeout)


def _spawn(command: list[str], workload: Workload, timeout: float) -> Outcome:
    with tempfile.TemporaryFile() as stdin:
        stdin.write(workload.to_text().encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot be run: {error.strerror}", source=command[0]) from None
    assert process.stdout and process.stderr
    streams = {process.stdout: bytearray(), process.stderr: bytearray()}
    with process:
        try:
            fault = _collect(process, streams, timeout)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # and whatever it started
    output, errors = streams.values()
    status = process.returncode
    if not fault and status < 0:
        fault = f"the producer crashed with signal {-status} ({signal.strsignal(-status)})"
    elif not fault and status not in (0, DECLINED):
        fault = f"the producer exited with status {status}"
    stderr = errors[-4096:].decode(errors="replace")
    return Outcome(bytes(output), stderr, fault, declined=not fault and status == DECLINED)


def _collect(
    process: "subprocess.Popen[bytes]", streams: dict[IO[bytes], bytearray], timeout: float
) -> str | None:
    """Reads until the producer ends. A child of its own may keep the pipes open beyond that."""
    deadline = time.monotonic() + timeout
    with selectors.DefaultSelector() as selector:
        for stream, data in streams.items():
            selector.register(stream, selectors.EVENT_READ, data)
        while time.monotonic() < deadline:
            has_ended = process.poll() is not None
            events = selector.select(0 if has_ended else 0.02 if selector.get_map() else 0.001)
            if has_ended and not events:
                return None
            for key, _ in events:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
                if len(key.data) > MAX_OUTPUT:
                    return f"the producer flooded its output with over {MAX_OUTPUT >> 20} MiB"
    return _hung(timeout)


class _Hung(BaseException):
    """Not an `Exception`, so that the producer's own handlers let it through."""


def _call(function: Function, workload: Workload, timeout: float) -> Outcome:
    try:
        with _alarm(timeout):
            made = function(workload)
        if made is None:
            return Outcome(declined=True)
        if isinstance(made, Task):
            return Outcome(made.to_bytes() + encode([made.sqe] if made.sqe else []))
        if len(output := bytes(memoryview(made))) > MAX_OUTPUT:
            return Outcome(fault=f"the producer returned over {MAX_OUTPUT >> 20} MiB")
        return Outcome(output)
    except _Hung:
        return Outcome(fault=_hung(timeout))
    except Exception as error:
        return Outcome(stderr=traceback.format_exc(), fault=f"the producer raised {error!r}")


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Only the main thread can be interrupted. Elsewhere a callable has no timeout."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise _Hung

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def _hung(timeout: float) -> str:
    return f"the producer hung: no result within the timeout of {timeout:g} s"
