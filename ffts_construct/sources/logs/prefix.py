"""Tells from what stands before a payload which thread wrote it, and when."""

import re
from pathlib import PurePosixPath

from ffts_construct.sources.logs.plog import PLOG_HEAD, ROTATED_FILE, TIME, log_root
from ffts_construct.sources.logs.session import Session, Thread
from ffts_construct.task.failure import ProcessKey

CONSOLE, FIRMWARE, AICPU = "console", "firmware", "aicpu"
"""The threads that are not the host's own."""

_PREFIX = re.compile(
    rb"(?s)(.*)%s(?:.{0,100}?:\d+ ?\] ?\[?(?:tid:)?(\d{1,10})(?![\w.]))?" % PLOG_HEAD.pattern
)
_LEVEL_AND_MODULE = len("[ERROR] ASCENDCL")
_GREP = re.compile(rb"(?<![^\s:])([^\s:]*/)?(?:plog|device)-(\d{1,10})_\d*\.log[:-]")
_HOST = re.compile(rb"\bip=[\d.]+|\bhost=[\w.-]+|\bworker-\d+(?=:)")
# As pdsh, srun, docker compose, kubectl and grep put it, at the very start of a line.
_LEADING_HOST = re.compile(
    rb"[a-z][\w.-]*\d(?=: | +\| )|\d+(?:\.\d+){3}(?=: )|\d{1,5}(?=: [^ ])"
    rb"|\[pod/[\w./-]+\]|[\w./-]+\.(?:log|out|err|txt)(?=:)"
)
_LABEL = re.compile(rb"\[(?:rank|default)\d+\]|\[\d+,\d+\](?=<std)")
_WRAPPER_PID = re.compile(rb"(?s).*\bpid=(\d{1,10})")
_CONSOLE_PID = re.compile(rb"[\[(]PID: ?(\d{1,10})[\],]")
_INTERNAL_CODE = re.compile(rb"\bE[0-9A-Z](?:9999|8888)\b")
_TIME = re.compile(TIME)


class Speakers:
    """The threads of one file."""

    def __init__(self, session: Session, name: str) -> None:
        self._session = session
        self._root = log_root(name)
        named = ROTATED_FILE.match(PurePosixPath(name).name)
        self._file_pid = int(named[1]) if named else None
        self.firmware_pid = session.last_pid
        """The firmware speaks for the process that it last named, or the one beside it."""
        self._threads: dict[object, Thread] = {}
        self._console_pids: dict[object, int] = {}  # a report names its pid on its first line alone
        self._last: Thread | None = None
        self._last_line = 0

    def thread(self, head: bytes, same_line: bool, continues: bool = False) -> Thread:
        """`same_line` says that `head` follows an earlier payload, whose prefix may be its own.
        `continues` says that the line goes on from the one before."""
        if plog := _PREFIX.match(head):
            wrapper, pid, program, time, tid = plog.groups()
            owner = _owner(wrapper, same_line) if len(wrapper) > _LEVEL_AND_MODULE else (b"", b"")
            self._last = self._of_plog(owner, pid, program, tid or b"")
            self._last.time = time
            self._last_line = 0
        else:
            self._last = self._unprefixed(head, same_line, continues)
        return self._last

    def passed(self, line: int) -> None:
        """The last thread's message ended on this line."""
        self._last_line = line

    def _of_plog(
        self, owner: tuple[bytes, bytes], pid: bytes, program: bytes, tid: bytes
    ) -> Thread:
        if pid.startswith(b"-"):
            return self._get(owner, self.firmware_pid, FIRMWARE)
        if b"aicpu" in program:  # the pid is the scheduler's, and the file is named for the host's
            return self._get(owner, self._file_pid or self._session.last_pid, AICPU)
        self._session.last_pid = self.firmware_pid = int(pid)
        return self._get(owner, int(pid), tid.decode())

    def _unprefixed(self, head: bytes, same_line: bool, continues: bool) -> Thread:
        host, label = _owner(head, same_line)
        wrapped, grepped = _WRAPPER_PID.match(head), _GREP.search(head)
        announced = _CONSOLE_PID.search(head)
        wrapper_pid = int(wrapped[1]) if wrapped else int(grepped[2]) if grepped else None
        speaker = (host, label, wrapper_pid)
        last = self._last
        if last and not announced:
            is_next = same_line or self._session.line() - self._last_line <= 1
            is_bare = speaker == (b"", b"", None) and not _INTERNAL_CODE.search(head)
            fits = (
                wrapper_pid in (None, last.process.pid)
                and (not host or last.process.host == host.decode(errors="replace"))
                and (not label or last.process.label in ("", label.decode()))
            )
            if (is_bare and is_next) or (continues and fits and (is_next or is_bare)):
                if last.name == CONSOLE:
                    _set_time(last, head)
                return last
        if announced:
            self._console_pids[speaker] = int(announced[1])
        pid = self._console_pids.get(speaker) or wrapper_pid or self._file_pid
        thread = self._get((host, label), pid, CONSOLE)
        _set_time(thread, head)
        return thread

    def _get(self, owner: tuple[bytes, bytes], pid: int | None, name: str) -> Thread:
        if (thread := self._threads.get((owner, pid, name))) is None:
            host, label = (part.decode(errors="replace") for part in owner)
            thread = self._session.thread(ProcessKey(self._root, host, label, pid), name)
            self._threads[owner, pid, name] = thread
        return thread


def _set_time(thread: Thread, head: bytes) -> None:
    """A console report has one time, that of its first message, which may be hours older than
    those in its traceback. An internal code's message may stand on the lines below its head."""
    if time := _TIME.search(head):
        thread.time, thread.time_lasts = time[0], bool(_INTERNAL_CODE.search(head))
    elif not thread.time_lasts or b"TraceBack" in head:
        thread.time, thread.time_lasts = None, False


def _owner(wrapper: bytes, same_line: bool) -> tuple[bytes, bytes]:
    """Containers reuse pids, so whatever in a wrapper names a host or a rank keeps them apart."""
    label = named[0] if (named := _LABEL.search(wrapper)) else b""
    if grepped := _GREP.search(wrapper):
        directory = (grepped[1] or b"").decode(errors="replace")
        return log_root(f"{directory}file").encode(), label
    named = _HOST.search(wrapper) or (None if same_line else _LEADING_HOST.match(wrapper))
    return named[0] if named else b"", label
