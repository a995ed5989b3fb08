"""Tells from what stands before a payload which thread wrote it, and when."""

import re
from pathlib import PurePath

from ffts_construct.sources.logs.session import Session, Thread

TIME = rb"\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d(?:\.\d{3}){0,2}"
PLOG_HEAD = re.compile(rb"\((-?\d{1,10}),[^()\n]{0,80}\) ?: ?(%s)" % TIME)
"""`(pid,name):time`, which every variant of the plog prefix has."""
ROTATED_FILE = re.compile(r"(?:plog|device|host)-(\d{1,10})_(\d*)")

_PREFIX = re.compile(
    rb"(?s)(.*)%s(?:.{0,100}?:\d+ ?\] ?\[?(?:tid:)?(\d{1,10})(?![\w.]))?" % PLOG_HEAD.pattern
)
_LEVEL_AND_MODULE = len("[WARNING] ASCENDCL")
_GREP = re.compile(rb"(?<![^\s:])([^\s:]*/)?(?:plog|device)-(\d{1,10})_\d*\.log[:-]")
_HOST = re.compile(rb"\bip=[\d.]+|\bworker-\d+(?=:)")
_RANK = re.compile(rb"\[rank\d+\]")
_WRAPPER_PID = re.compile(rb"(?s).*\bpid=(\d{1,10})")
_TRACEBACK_PID = re.compile(rb"\[PID: (\d{1,10})\]")
_TIME = re.compile(TIME)


def host_directory(directory: PurePath) -> PurePath:
    """The directory that stands for a host: `log` for `log/debug/plog` and `log/run/plog` alike."""
    return (
        directory.parent.parent
        if directory.parent.name in ("debug", "run", "security")
        else directory
    )


class Speakers:
    """The threads of one file."""

    def __init__(self, session: Session, name: str) -> None:
        self._session = session
        named = ROTATED_FILE.match(PurePath(name).name)
        self._pid = int(named[1]) if named else None
        self._last_pid = self._pid or session.last_pid
        self._tracebacks: dict[bytes, int] = {}  # each names its pid on its first line alone
        self._last: Thread | None = None

    def thread(self, head: bytes, same_line: bool) -> Thread:
        """`same_line` says that `head` follows an earlier payload, whose prefix may be its own."""
        if plog := _PREFIX.match(head):
            wrapper, pid, time, tid = plog.groups()
            host = _host(wrapper) if len(wrapper) > _LEVEL_AND_MODULE else b""
            if pid.startswith(b"-"):  # the device's firmware, on behalf of the process beside it
                self._last = self._session.thread(host, self._last_pid, b"firmware")
            else:
                self._session.last_pid = self._last_pid = int(pid)
                self._last = self._session.thread(host, self._last_pid, tid)
            self._last.time = time
        elif not (same_line and self._last) or _WRAPPER_PID.match(head) or _RANK.search(head):
            self._last = self._unprefixed(head)
        assert self._last
        return self._last

    def _unprefixed(self, head: bytes) -> Thread:
        wrapped, grepped, rank = _WRAPPER_PID.match(head), _GREP.search(head), _RANK.search(head)
        label = wrapped[1] if wrapped else grepped[2] if grepped else rank[0] if rank else b""
        host = _host(head)
        if announced := _TRACEBACK_PID.search(head):
            self._tracebacks[host + label] = int(announced[1])
        pid = self._tracebacks.get(host + label) or (int(label) if label.isdigit() else self._pid)
        thread = self._session.thread(host, pid, label)
        if time := _TIME.search(head):
            thread.time = time[0]
        return thread


def _host(wrapper: bytes) -> bytes:
    """Containers reuse pids, so whatever in a wrapper names a host keeps them apart."""
    if (grepped := _GREP.search(wrapper)) and grepped[1]:
        return str(host_directory(PurePath(grepped[1].decode(errors="replace")))).encode()
    return named[0] if (named := _HOST.search(wrapper)) else b""
