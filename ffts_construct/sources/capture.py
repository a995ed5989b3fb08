"""Reads a capture, a launch at a time."""

import struct
from collections.abc import Iterator
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any

from construct import ConstructError

from ffts_construct.codec.buffers import decode_as
from ffts_construct.codec.records import Sqe
from ffts_construct.errors import InputError
from ffts_construct.layout.capture import (
    ENTRY_POINTS,
    FRAME_BEGINS,
    FRAME_ENDS,
    MAX_RECORDED_BYTES,
    VERSION,
    CallFlags,
    CaptureHeader,
    FrameHead,
)
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.sources.files import Source
from ffts_construct.task.model import Call, Origin, Task
from ffts_construct.task.phrasing import plural

# construct would take longer to parse a frame than all the rest takes.
_FIELDS: list[Any] = FrameHead.subcons
_HEAD = struct.Struct("<" + "".join(field.subcon.fmtstr[1:] for field in _FIELDS))
_NAMES = [field.name for field in _FIELDS]
_SQE_AT = len(FRAME_BEGINS) + _HEAD.size
_BUFFER_AT = _SQE_AT + SQE_BYTES
_DEVICE = 1
_FAULTS = {
    CallFlags.NULL_CONTROL: "the argument array of rtGeneralCtrl is null",
    CallFlags.WRONG_COUNT: "rtGeneralCtrl has the wrong number of arguments for its type",
    CallFlags.NULL_INFO: "the task info is null",
    CallFlags.NULL_SQE: "fftsPlusSqe is null",
    CallFlags.NULL_BUFFER: "descBuf is null",
    CallFlags.BAD_SQE: "fftsPlusSqe points at memory that cannot be read",
}
_NO_SQE = CallFlags.NULL_CONTROL | CallFlags.NULL_INFO | CallFlags.NULL_SQE | CallFlags.BAD_SQE


def read_capture(source: Source) -> Iterator[Task]:
    """A bad header is an error at once. Damage further on is a warning on `source`."""
    try:
        header = CaptureHeader.parse(source.peek(CaptureHeader.sizeof()))
    except ConstructError:
        raise InputError("it lacks the header of a capture") from None
    if header.version != VERSION:
        raise InputError(f"it is a capture of version {header.version}: upgrade ffts to read it")
    if header.unrecorded:
        limit = f"the limit of {header.limit >> 20} MiB was reached"
        why = limit if header.end > header.limit else "its disk was full"
        missing = plural(header.unrecorded, "launch", "launches")
        source.warnings.append(f"{source.name}: {missing} went unrecorded, as {why}")
    return (_task(frame, source.name) for frame in _frames(source))


def _frames(source: Source) -> Iterator[bytes]:
    """A process that is killed as it writes leaves a gap, and the others write on behind it."""
    chunks, data = source.chunks(), bytearray()

    def has(size: int) -> bool:
        while len(data) < size and (chunk := next(chunks, None)) is not None:
            data.extend(chunk)
        return len(data) >= size

    has(offset := CaptureHeader.sizeof())
    del data[:offset]
    gap_at = None
    while has(1):
        room = _HEAD.unpack_from(data, len(FRAME_BEGINS))[0] if has(_BUFFER_AT) else 0
        size = _BUFFER_AT + room + len(FRAME_ENDS)
        is_begun = data.startswith(FRAME_BEGINS) and room <= MAX_RECORDED_BYTES
        if is_begun and has(size) and data.endswith(FRAME_ENDS, 0, size):
            if gap_at is not None:
                source.warnings.append(
                    f"{source.name}: bytes {gap_at} to {offset} are not a whole launch, "
                    "and are left out"
                )
            gap_at = None
            yield bytes(data[:size])
        else:
            gap_at = offset if gap_at is None else gap_at
            found = data.find(FRAME_BEGINS, 1)
            size = found if found > 0 else max(len(data) - len(FRAME_BEGINS), 1)
        del data[:size]
        offset += size
    if gap_at is not None:
        source.warnings.append(
            f"{source.name}: its last launch, at byte {gap_at}, is cut off, and is left out"
        )


def _task(frame: bytes, name: str) -> Task:
    head = dict(zip(_NAMES, _HEAD.unpack_from(frame, len(FRAME_BEGINS)), strict=True))
    flags, entry_point = head["flags"], head["entry_point"]
    is_whole = head["held"] == head["length"] == head["room"]
    call = Call(
        entry_point=ENTRY_POINTS[entry_point] if entry_point < len(ENTRY_POINTS) else "unknown",
        thread=head["thread"],
        stream_handle=head["stream"],
        flag=head["launch_flag"],
        result=head["result"] if flags & CallFlags.RETURNED.value else None,
        had_runtime=not flags & CallFlags.NO_RUNTIME.value,
        may_be_stale=head["address_type"] == _DEVICE,
        faults=_faults(flags) + (() if is_whole else _why_unread(head)),
        has_buffer=is_whole and not flags & CallFlags.NULL_BUFFER.value,
    )
    seconds, nanoseconds = divmod(head["time"], 10**9)
    time = f"{_utc(seconds)}.{nanoseconds // 10**6:03}.{nanoseconds // 1000 % 1000:03}"
    sqe = frame[_SQE_AT:_BUFFER_AT]
    has_sqe = not flags & _NO_SQE.value and (any(sqe) or not call.faults)
    return Task(
        frame[_BUFFER_AT : -len(FRAME_ENDS)] if is_whole else b"",
        sqe=decode_as(Sqe, sqe) if has_sqe else None,
        origin=Origin(source=name, time=time, side="host", pid=head["pid"], call=call),
    )


@lru_cache(maxsize=16)
def _faults(flags: int) -> tuple[str, ...]:
    return tuple(text for flag, text in _FAULTS.items() if flags & flag)


def _why_unread(head: dict[str, int]) -> tuple[str, ...]:
    """What is wrong with a call's arguments. A device buffer that was not read is not a fault."""
    length, address_type = head["length"], head["address_type"]
    if address_type > _DEVICE:
        return (f"descAddrType is {address_type}, neither host (0) nor device (1)",)
    if length > MAX_RECORDED_BYTES:
        return (f"descBufLen is {length}, far more than 65,535 contexts take",)
    if address_type == _DEVICE or head["flags"] & CallFlags.NULL_BUFFER:
        return ()
    return (f"descBufLen is {length}, but the memory at descBuf ends before that",)


@lru_cache(maxsize=1)
def _utc(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, timezone.utc):%Y-%m-%d-%H:%M:%S}"
