"""Runs a producer once: a command, or a Python callable."""

import os
import re
import selectors
import signal
import subprocess
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import IO, Any, NamedTuple

from ffts_construct.codec.buffers import MAX_CONTEXTS, as_buffer, encode
from ffts_construct.codec.record import Record
from ffts_construct.errors import InputError
from ffts_construct.fuzzing.judge import Wrong
from ffts_construct.fuzzing.workload import Workload
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.recording.preload import recording
from ffts_construct.sources.capture import read_capture
from ffts_construct.sources.files import Source, StrPath
from ffts_construct.task.model import Task, TaskLike

Function = Callable[[Workload], TaskLike | Sequence[TaskLike] | None]
Producer = Function | Sequence[StrPath]

DECLINED = 3
MAX_OUTPUT = 2 * (MAX_CONTEXTS + 1) * CONTEXT_BYTES
"""Bytes on standard output or error. A producer that writes more has failed."""
_OPERATIONS_A_TIMEOUT = 8192
_UNDEFINED_BEHAVIOUR = r"\S+(?::\d+|>): runtime error: .*"
_SANITIZER_REPORTS = (
    r"(?<=SUMMARY: )\w+Sanitizer: .*",
    r"(?:ERROR|WARNING|FATAL): \w+Sanitizer: .*",
)


class Outcome(NamedTuple):
    tasks: Sequence[Task] = ()
    stderr: str = ""
    fault: Wrong | None = None
    declined: bool = False


def run(producer: Producer, workload: Workload, timeout: float, record: bool = False) -> Outcome:
    """With `record`, a command's tasks are those that it launches, and not what it prints."""
    size = sum(len(task.operations) for task in workload.launches)
    timeout *= 1 + size // _OPERATIONS_A_TIMEOUT
    if callable(producer):
        return _call(producer, workload, timeout)
    if isinstance(producer, str) or not producer:
        raise InputError("a command is a list of words, as it runs without a shell")
    command = [os.fspath(word) for word in producer]
    if not record:
        return _spawn(command, workload, timeout, None)
    with recording(limit=4 * MAX_OUTPUT) as (capture, environment):
        outcome = _spawn(command, workload, timeout, environment)
        launched = islice(read_capture(Source.at(capture)), len(workload.launches) + 1)
        return outcome._replace(tasks=list(launched))


def split_output(output: bytes) -> Task:
    """A producer writes its buffer, and maybe its SQE behind that."""
    if len(output) % CONTEXT_BYTES == SQE_BYTES:
        return Task(output[:-SQE_BYTES], sqe=output[-SQE_BYTES:])
    return Task(output)


def joined_output(task: Task) -> bytes:
    return task.stored_bytes + encode([task.sqe] if task.sqe else [])


def _spawn(
    command: list[str], workload: Workload, timeout: float, recorded: dict[str, str] | None
) -> Outcome:
    with tempfile.TemporaryFile() as stdin:
        stdin.write(workload.to_text().encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=subprocess.DEVNULL if recorded else subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=recorded,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot be run: {error.strerror}", source=command[0]) from None
    output, errors = bytearray(), bytearray()
    streams = {
        pipe: data for pipe, data in ((process.stdout, output), (process.stderr, errors)) if pipe
    }
    with process:
        try:
            fault = _collect(process, streams, timeout)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)  # and whatever it started
    stderr = errors.decode(errors="replace")
    fault = _sanitizer_report(stderr) or fault or _bad_ending(process.returncode)
    declined = not fault and process.returncode == DECLINED
    return Outcome([split_output(bytes(output))], stderr[-4096:], fault, declined)


def _sanitizer_report(stderr: str) -> Wrong | None:
    """UBSan lets the program go on, and exit 0."""
    for line in (line for line in stderr.splitlines() if ": runtime error: " in line):
        if report := re.search(_UNDEFINED_BEHAVIOUR, line[:600]):
            return Wrong("sanitizer", report[0], report[0].partition(": runtime")[0])
    if "Sanitizer: " not in stderr:
        return None
    for pattern in _SANITIZER_REPORTS:
        if report := re.search(pattern, stderr):
            return Wrong("sanitizer", report[0], re.sub(r"(?<![:\d])\d\w*", "", report[0]))
    return None


def _bad_ending(status: int) -> Wrong | None:
    if status < 0:
        text = f"the producer crashed with signal {-status} ({signal.strsignal(-status)})"
        return Wrong("crash", text, text)
    text = f"the producer exited with status {status}"
    return None if status in (0, DECLINED) else Wrong("exit-status", text, text)


def _collect(
    process: "subprocess.Popen[bytes]", streams: dict[IO[bytes], bytearray], timeout: float
) -> Wrong | None:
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
                    text = f"the producer flooded its output with over {MAX_OUTPUT >> 20} MiB"
                    return Wrong("flood", text)
    return _hung(timeout)


class _Hung(BaseException):
    """Not an `Exception`, so that the producer's own handlers let it through."""


def _call(function: Function, workload: Workload, timeout: float) -> Outcome:
    try:
        with _alarm(timeout):
            made = function(workload)
        if made is None:
            return Outcome(declined=True)
        outputs = list(map(_output, _launches(made)))
        if max(map(len, outputs), default=0) > MAX_OUTPUT:
            return Outcome(
                fault=Wrong("flood", f"the producer returned over {MAX_OUTPUT >> 20} MiB")
            )
        return Outcome([split_output(output) for output in outputs])
    except _Hung:
        return Outcome(fault=_hung(timeout))
    except Exception as error:
        fault = Wrong("exception", f"the producer raised {error!r}", type(error).__name__)
        return Outcome(stderr=traceback.format_exc(), fault=fault)


def _launches(made: object) -> Sequence[object]:
    """A list of records is one task. Any other list has a task for each launch."""
    if isinstance(made, list | tuple) and not any(isinstance(each, Record) for each in made):
        return made
    return [made]


def _output(made: Any) -> bytes:
    if isinstance(made, Task):
        return made.to_bytes() + encode([made.sqe] if made.sqe else [])
    return bytes(as_buffer(made))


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


def _hung(timeout: float) -> Wrong:
    return Wrong("hang", f"the producer hung: no result within the timeout of {timeout:g} s")
