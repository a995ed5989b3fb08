"""What a scan knows so far: for each thread, the dump and the failure that it is printing."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from ffts_construct.sources.logs.dump import Dump, Spool
from ffts_construct.sources.logs.incident import Facts, Incident
from ffts_construct.task.model import Launch, Origin

Ids = tuple[int, int]

_MOST_TO_MERGE = 1024  # contexts; a device prints a few, so merging stays cheap
_UNNAMED_LAUNCHES_KEPT = 256


@dataclass(eq=False)
class Process:
    pid: int | None
    label: str | None
    launches: dict[int, int] = field(default_factory=dict)
    """The latest launch dump for each stream and task id, the two packed in one key."""
    unnamed_launches: deque[int] = field(
        default_factory=lambda: deque(maxlen=_UNNAMED_LAUNCHES_KEPT)
    )
    """The latest ones in forms that have no ids."""
    open_incidents: dict[Ids, Incident] = field(default_factory=dict)
    incidents: dict[Incident, None] = field(default_factory=dict)

    def incident(self, ids: Ids | None) -> Incident:
        if ids in self.open_incidents:
            return self.open_incidents[ids]
        incident = Incident(ids)
        self.incidents[incident] = None
        if ids:
            self.open_incidents[ids] = incident
            if (launch := self.launches.get(packed(ids))) is not None:
                incident.host_dumps.append(launch)
        return incident

    def launched(self, ids: Ids, serial: int) -> None:
        """Task ids wrap, so a launch also ends what was said of its ids before."""
        self.launches[packed(ids)] = serial
        self.open_incidents.pop(ids, None)

    def rename(self, dump: Dump, ids: Ids) -> None:
        stream, task = dump.origin.stream_id, dump.origin.task_id
        if stream is not None and task is not None:
            self.launches.pop(packed((stream, task)), None)
        dump.origin.stream_id, dump.origin.task_id = ids
        self.launched(ids, dump.serial)


def packed(ids: Ids) -> int:
    return ids[0] << 16 | ids[1]


class Thread:
    """Each dump is one loop on one thread, so a thread prints one thing of a kind at a time."""

    def __init__(self, session: "Session", process: Process) -> None:
        self.session = session
        self.spool = session.spool
        self.process = process
        self.time: bytes | None = None

        self.host: Dump | None = None
        self.host_cursor = (0, 0)  # the context and word that would come next
        self.announced = Launch()  # by lines that come before the dump
        self.last_launch: int | None = None
        self.next_side: Literal["host", "device"] = "host"
        self.rows: tuple[int, list[bytes]] | None = None  # of an H2 context
        self.sqe: Dump | None = None
        self.sqe_words: dict[int, bytes] = {}

        self.incident: Incident | None = None
        self.context: int | None = None  # the one that lines without an id speak of
        self.core: Facts | None = None  # a core's error, until the next line names its context
        self.expected_forms: set[str] = set()  # whose words would be of the task last named
        self.tensor: dict[str, object] | None = None
        self.device: Dump | None = None
        self.piece: Dump | None = None  # the device context being printed
        self.piece_cursor = (0, 0)

    def new_dump(self, form: str, side: Literal["host", "device"]) -> Dump:
        origin = Origin(
            source=self.session.source,
            line=self.session.line(),
            time=self.time.decode() if self.time else None,
            forms=[form],
            side=side,
            pid=self.process.pid,
        )
        return Dump(self.spool.reserve(), origin)

    def evidence(self, wording: str) -> Facts:
        time = self.time.decode() if self.time else None
        seen = (next(self.session.clock), self.session.source, self.session.line(), time)
        return {"evidence": {wording: seen}}

    # The host's side: one dump at a time, which its end line or the next one's start closes.

    def begin_host(self, form: str) -> Dump:
        self.close_host()
        self.host = self.new_dump(form, self.next_side)
        self.host.logged, self.announced = self.announced, Launch()
        self.host_cursor, self.next_side = (0, 0), "host"
        return self.host

    def name_host(self, dump: Dump, ids: Ids) -> None:
        dump.origin.stream_id, dump.origin.task_id = ids
        if dump.origin.forms != ["H1"]:  # which is printed after the failure
            self.process.launched(ids, dump.serial)

    def close_host(self) -> None:
        self.close_rows()
        dump, self.host = self.host, None
        if dump is None or dump.is_empty:
            return
        stream, task = dump.origin.stream_id, dump.origin.task_id
        if dump.origin.forms == ["H1"] and stream is not None and task is not None:
            self.file(dump, self.process.incident((stream, task)).host_dumps)
            return
        self.spool[dump.serial] = dump
        self.last_launch = dump.serial
        if stream is None and dump.origin.side == "host":
            self.process.unnamed_launches.append(dump.serial)

    def close_rows(self) -> None:
        """H2 has no word index: with a row lost or gained, none can be placed."""
        if self.rows and self.host:
            id, rows = self.rows
            if len(rows) == 32:
                self.host.put(id, 0, b"".join(rows))
            else:
                note = (
                    f"context {id} has {len(rows)} rows, not 32, so none of its words can be placed"
                )
                self.host.warnings.append(note)
        self.rows = None
        self.session.awaiting_rows.discard(self)

    # The device's side: contexts printed one by one, which join while they agree.

    def close_piece(self) -> None:
        piece, self.piece = self.piece, None
        if piece is None:
            return
        # What follows a whole R3 dump may lead up to the next. If it does not, `file` joins them.
        is_past_end = self.device and self.device.opened and piece.origin.forms != ["R3"]
        if self.device and not is_past_end and _joinable(self.device, piece):
            self.device.absorb(piece)
        else:
            self.file_device()
            self.device = piece

    def file_device(self) -> None:
        dump, self.device = self.device, None
        if dump and self.incident and not dump.is_empty:
            dump.origin.stream_id, dump.origin.task_id = self.incident.ids or (None, None)
            self.file(dump, self.incident.device_dumps)

    def file(self, dump: Dump, siblings: list[int]) -> None:
        """Store a dump of a failure, as part of the one before it if the two agree."""
        if siblings and siblings[-1] in self.spool:
            last = self.spool[siblings[-1]]
            repeats = last.origin.forms == dump.origin.forms == ["H1"] and last.agrees_with(dump)
            is_small = len(last.contexts) <= _MOST_TO_MERGE
            if repeats or (dump.origin.side == "device" and is_small and _joinable(last, dump)):
                last.absorb(dump)
                last.origin.stream_id, last.origin.task_id = (
                    dump.origin.stream_id,
                    dump.origin.task_id,
                )
                self.spool[last.serial] = last
                return
        self.spool[dump.serial] = dump
        siblings.append(dump.serial)

    # Failures.

    def turn_to(self, incident: Incident | None) -> None:
        self.settle_core(None)
        self.close_piece()
        if incident is not self.incident:
            self.file_device()
            self.incident, self.context, self.tensor = incident, None, None
            self.expected_forms = set()

    def unnamed_incident(self) -> Incident:
        """The one for a line that comes before the line with the ids."""
        if self.incident is None or self.incident.ids:
            self.turn_to(self.process.incident(None))
        assert self.incident
        return self.incident

    def named_incident(self, ids: Ids, adopt: bool) -> Incident:
        """The one with these ids. With `adopt`, the unnamed lines before were about it."""
        self.settle_core(None)
        self.close_piece()
        named, unnamed = self.process.incident(ids), self.incident
        if adopt and unnamed and not unnamed.ids:
            named.absorb(unnamed)
            unnamed.facts = {}
            if not unnamed.device_dumps:
                self.process.incidents.pop(unnamed, None)
            self.incident = named
        self.turn_to(named)
        self.expected_forms = {"R2", "R3"}
        return named

    def settle_core(self, context: int | None) -> None:
        if self.core and self.incident:
            self.incident.note(context, self.core)
        self.core = None


def _joinable(ours: Dump, theirs: Dump) -> bool:
    return not (ours.opened and theirs.opened) and ours.agrees_with(theirs)


class Session:
    """The scan of the files that one process left."""

    def __init__(self) -> None:
        self.spool = Spool()
        self.processes: dict[object, Process] = {}
        self.threads: dict[object, Thread] = {}
        self.awaiting_rows: set[Thread] = set()
        self.clock = count()
        self.last_pid: int | None = None
        self.source = ""
        self.line: Callable[[], int] = lambda: 0

    def thread(self, host: bytes, pid: int | None, tid: bytes | None) -> Thread:
        """A line with no plog prefix has, in place of a thread id, what its wrapper calls it."""
        key = (host, pid, tid)
        if key not in self.threads:
            owner = (host, tid if pid is None else pid)
            if owner not in self.processes:
                rank = tid if tid and tid.startswith(b"[") else b""
                label = (host + rank).decode(errors="replace")
                self.processes[owner] = Process(pid, label or None)
            self.threads[key] = Thread(self, self.processes[owner])
        return self.threads[key]
