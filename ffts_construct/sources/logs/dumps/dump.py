"""The words of one task as a log gives them, and a place on disk for many of those."""

import tempfile
from array import array
from contextlib import suppress

import msgspec

from ffts_construct.codec.buffers import decode_as
from ffts_construct.codec.partial import ALL_WORDS, WORDS
from ffts_construct.codec.records import Sqe
from ffts_construct.errors import FftsError, place
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.layout.table import COMMON
from ffts_construct.task.model import Hole, Launch, Origin, Task

# The device may change these between two prints of one context, or since the launch.
_VOLATILE = {
    byte
    for field in (COMMON.fields["pred_cnt"], COMMON.fields["thread_id"])
    for byte in range(field.offset // 8, field.end // 8)
}


class Dump(msgspec.Struct):
    serial: int
    """Its place in the order in which dumps began."""
    origin: Origin
    contexts: dict[int, bytearray] = {}
    missing: dict[int, int] = {}
    """For each context that lacks words, their bit mask."""
    layouts: dict[int, str] = {}
    """What the wording says of a context's layout, for when its type word is lost."""
    total: int | None = None
    logged: Launch = Launch()
    sqe: bytes | None = None
    opened: bool = False
    """Whether the log's own begin line was seen, of which one dump has one."""
    warnings: list[str] = []

    @property
    def ids(self) -> tuple[int, int] | None:
        stream, task = self.origin.stream_id, self.origin.task_id
        return None if stream is None or task is None else (stream, task)

    def put(self, id: int, first: int, data: bytes) -> None:
        if len(data) == CONTEXT_BYTES:
            self.contexts[id] = bytearray(data)
            self.missing.pop(id, None)
            return
        if id not in self.contexts:
            self.contexts[id], self.missing[id] = bytearray(CONTEXT_BYTES), ALL_WORDS
        self.contexts[id][4 * first : 4 * first + len(data)] = data
        if missing := self.missing.pop(id, 0) & ~((1 << len(data) // 4) - 1 << first):
            self.missing[id] = missing

    def agrees_with(self, other: "Dump") -> bool:
        """Whether the two can be prints of one buffer."""
        if any(
            None not in pair and pair[0] != pair[1]
            for pair in [(self.total, other.total), (self.sqe, other.sqe)]
        ):
            return False
        for id, theirs in other.contexts.items():
            if (ours := self.contexts.get(id, theirs)) != theirs:
                unknown = self.missing.get(id, 0) | other.missing.get(id, 0)
                differing = {i for i in range(CONTEXT_BYTES) if ours[i] != theirs[i]}
                if any(not unknown >> i // 4 & 1 for i in differing - _VOLATILE):
                    return False
        return True

    def absorb(self, other: "Dump") -> None:
        for id, data in other.contexts.items():
            if id not in other.missing:
                self.put(id, 0, bytes(data))
                continue
            for j in range(WORDS):
                if not other.missing[id] >> j & 1:
                    self.put(id, j, bytes(data[4 * j : 4 * j + 4]))
        self.layouts |= other.layouts
        self.total = other.total if self.total is None else self.total
        self.logged = other.logged if self.logged == Launch() else self.logged
        self.sqe = self.sqe or other.sqe
        self.opened |= other.opened
        self.warnings += other.warnings
        forms = sorted({*self.origin.forms, *other.origin.forms})
        self.origin = other.origin if other.serial < self.serial else self.origin
        self.origin.forms = forms

    @property
    def is_empty(self) -> bool:
        return not self.contexts and self.sqe is None and self.logged.ready is None

    def to_task(self, number: int) -> Task:
        ids = sorted(self.contexts)
        if self.total is not None and self.logged.total not in (None, self.total):
            self.logged = Launch()  # they were announced for a launch that printed no dump
        total = self.logged.total if self.total is None else self.total
        if ids and total is not None and total <= ids[-1]:
            self.warnings.append(f"the log says {total} contexts, yet prints context {ids[-1]}")
            total = None
        if self.sqe and len(self.sqe) < SQE_BYTES:
            self.warnings.append("the SQE lacks its second line")
        task = Task(
            b"".join([self.contexts[id] for id in ids]),
            sqe=decode_as(Sqe, self.sqe) if self.sqe and len(self.sqe) == SQE_BYTES else None,
            total=total,
            number=number,
            origin=self.origin,
            _ids=ids,
            _holes={
                id: Hole(self.missing[id], self.layouts.get(id, COMMON.name))
                for id in sorted(self.missing)
            },
            _logged=self.logged,
        )
        # A device dump prints a few contexts by design; from the host's, none should be absent.
        if self.missing or (self.origin.side == "host" and ids and not task.is_whole):
            self.warnings.append("; ".join(task.missing()))
        where = place(self.origin.source, self.origin.line)
        task.warnings = [f"{where}: {warning}" for warning in self.warnings]
        return task


class NoScratchSpaceError(FftsError):
    """Not the input's fault, so no file is blamed or skipped for it."""


class Spool:
    """Dumps by serial number. A failure may name any earlier launch, and a log has any number."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(max_size=8 << 20)  # noqa: SIM115
        self._offsets = array("q")
        self._end = 0
        self._encode = msgspec.msgpack.Encoder().encode
        self._decode = msgspec.msgpack.Decoder(Dump).decode

    def reserve(self) -> int:
        self._offsets.append(-1)
        return len(self._offsets) - 1

    def __contains__(self, serial: int) -> bool:
        return self._offsets[serial] >= 0

    def __setitem__(self, serial: int, dump: Dump) -> None:
        data = self._encode(dump)
        try:
            self._offsets[serial] = self._file.seek(self._end)
            self._end += self._file.write(len(data).to_bytes(4, "little") + data)
            self._file.flush()
        except OSError as error:
            raise NoScratchSpaceError(
                f"no room for a log's contexts in {tempfile.gettempdir()} ({error.strerror}): "
                "free some there, or set TMPDIR to another directory"
            ) from None

    def __getitem__(self, serial: int) -> Dump:
        self._file.seek(self._offsets[serial])
        return self._decode(self._file.read(int.from_bytes(self._file.read(4), "little")))

    def __delitem__(self, serial: int) -> None:
        self._offsets[serial] = -1

    def __len__(self) -> int:
        """How many serial numbers have been given out."""
        return len(self._offsets)

    def close(self) -> None:
        with suppress(OSError):  # what could not be written is no longer wanted
            self._file.close()
