"""What a scan has so far: its events, and for each thread the dump that it is printing."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ffts_construct.sources.logs.dumps.dump import Dump, Spool
from ffts_construct.sources.logs.events import Dumped, Event, Where
from ffts_construct.sources.logs.strays import Strays
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.failure import ProcessKey
from ffts_construct.task.model import Launch, Origin

Ids = tuple[int, int]

_UNNAMED_LAUNCHES_KEPT = 256


@dataclass
class Launches:
    """A process's launch dumps. A log may have millions, so one is an event only once a failure
    names its ids."""

    latest: dict[int, int] = field(default_factory=dict)
    """The serial number for each stream and task id, the two packed in one key."""
    unnamed: deque[int] = field(default_factory=lambda: deque(maxlen=_UNNAMED_LAUNCHES_KEPT))
    """The latest ones in forms that have no ids."""

    def find(self, ids: Ids) -> int | None:
        return self.latest.get(_packed(ids))

    def name(self, dump: Dump, ids: Ids) -> None:
        if earlier := dump.ids:
            self.latest.pop(_packed(earlier), None)
        dump.origin.stream_id, dump.origin.task_id = ids
        self.latest[_packed(ids)] = dump.serial


def _packed(ids: Ids) -> int:
    return ids[0] << 16 | ids[1]


class Thread:
    """Each dump is one loop on one thread, so a thread prints one thing of a kind at a time."""

    def __init__(self, session: "Session", process: ProcessKey, name: str) -> None:
        self.session = session
        self.spool = session.spool
        self.process = process
        self.name = name
        self.launches = session.launches.setdefault(process, Launches())
        self.time: bytes | None = None
        self.time_lasts = False  # whether the console's next line has it too

        self.host: Dump | None = None
        self.host_cursor = (0, 0)  # the context and word that would come next
        self.announced = Launch()  # by lines that come before the dump
        self.last_launch: int | None = None
        self.next_side: Literal["host", "device"] = "host"
        self.rows: tuple[int, list[bytes]] | None = None  # of an H2 context
        self.sqe: Dump | None = None
        self.sqe_words: dict[int, bytes] = {}
        self.piece: Dump | None = None  # the device context being printed
        self.piece_cursor = (0, 0)

    def where(self, text: str = "", is_repeat: bool = False) -> Where:
        return Where(
            source=self.session.source,
            line=self.session.place(),
            time=self.time.decode() if self.time else None,
            thread=self.name,
            process=self.process,
            in_plog=not self.name.isalpha(),
            is_repeat=is_repeat,
            text=text,
        )

    def new_dump(self, form: str, side: Literal["host", "device"]) -> Dump:
        origin = Origin(
            source=self.session.source,
            line=self.session.place(),
            time=self.time.decode() if self.time else None,
            forms=[form],
            side=side,
            pid=self.process.pid,
        )
        return Dump(self.spool.reserve(), origin)

    def report(
        self,
        form: str,
        dump: int | None,
        ids: Ids | None,
        holds: int | None = None,
        is_launch: bool = False,
    ) -> None:
        """Records a dump as an event, in its place among the error lines."""
        stream_id, task_id = ids or (None, None)
        event = Dumped(
            where=self.where(),
            wording=form,
            stream_id=stream_id,
            task_id=task_id,
            dump=dump,
            holds=holds,
            is_launch=is_launch,
        )
        self.session.events.append(event)

    def report_launch(self, ids: Ids) -> None:
        """The latest with these ids, which the line about to be reported names."""
        if (serial := self.launches.find(ids)) is not None:
            self.report("launch", serial, ids, is_launch=True)

    # The host's side: one dump at a time, which its end line or the next one's start closes.

    def begin_host(self, form: str) -> Dump:
        self.close_host()
        self.host = self.new_dump(form, self.next_side)
        self.host.logged, self.announced = self.announced, Launch()
        self.host_cursor, self.next_side = (0, 0), "host"
        return self.host

    def name_host(self, dump: Dump, ids: Ids) -> None:
        if dump.origin.forms == ["H1"]:  # which is printed after the failure
            dump.origin.stream_id, dump.origin.task_id = ids
            self.report("H1", dump.serial, ids)
        else:
            self.launches.name(dump, ids)

    def close_host(self) -> None:
        self.close_rows()
        dump, self.host = self.host, None
        if dump is None or dump.is_empty:
            return
        self.spool[dump.serial] = dump
        self.last_launch = dump.serial
        if dump.ids is None and dump.origin.side == "host":
            self.launches.unnamed.append(dump.serial)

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

    # The device's side: contexts printed one by one, each a dump until its failure is known.

    def begin_piece(self, form: str, ids: Ids | None, holds: int | None) -> Dump:
        self.close_piece()
        self.piece = self.new_dump(form, "device")
        self.report(form, self.piece.serial, ids, holds)
        return self.piece

    def close_piece(self) -> None:
        if self.piece:
            self.spool[self.piece.serial] = self.piece
        self.piece = None


class Session:
    """The scan of the files that one worker reads together."""

    def __init__(self, wants_words: bool = True) -> None:
        self.wants_words = wants_words
        self.spool = Spool()
        self.events: list[Event] = []
        self.threads: dict[tuple[ProcessKey, str], Thread] = {}
        self.launches: dict[ProcessKey, Launches] = {}
        self.awaiting_rows: set[Thread] = set()
        self.strays = Strays()
        self.coverage = Coverage()
        self.serials: dict[str, range] = {}
        """The serial numbers of the dumps that begin in each file."""
        self.last_times: dict[str, str] = {}
        """The time of each file's last line."""
        self.last_pid: int | None = None
        self.source = ""
        self.line: Callable[[], int] = lambda: 0
        """The line number of the current payload, after wrapped lines are joined."""
        self.place: Callable[[], int] = lambda: 0
        """Its line number in the file."""

    def thread(self, process: ProcessKey, name: str) -> Thread:
        if (process, name) not in self.threads:
            self.threads[process, name] = Thread(self, process, name)
        return self.threads[process, name]
