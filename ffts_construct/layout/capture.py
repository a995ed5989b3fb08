"""The capture: a header, and a frame for each launch. `recording/recorder.c` writes the frames."""

from enum import IntFlag

from construct import Bytes, Const, Default, Int32sl, Padding, Struct, this
from construct import Int32ul as u32
from construct import Int64ul as u64

from ffts_construct.layout.sqe import SQE_BYTES

MAGIC = b"\x89FFTSCAP"
VERSION = 1
FRAME_BEGINS, FRAME_ENDS = b"\nRUN", b"\nEND"
MAX_RECORDED_BYTES = 16 << 20
"""The most that is recorded of one buffer: twice what the hardware takes."""
ENTRY_POINTS = ("rtFftsPlusTaskLaunch", "rtFftsPlusTaskLaunchWithFlag", "rtGeneralCtrl")


class CallFlags(IntFlag):
    RETURNED = 1
    NO_RUNTIME = 2
    NULL_CONTROL = 4
    WRONG_COUNT = 8
    NULL_INFO = 16
    NULL_SQE = 32
    NULL_BUFFER = 64
    BAD_SQE = 128


CaptureHeader = Struct(
    Const(MAGIC),
    "version" / Default(u32, VERSION),
    Padding(4),
    "limit" / u64,  # the size at which recording stops
    "end" / u64,  # where the next frame would go
    "unrecorded" / Default(u64, 0),  # launches that found no room
)

FrameHead = Struct(
    "room" / u32,  # for the buffer
    "held" / u32,  # how much of that could be read
    "result" / Int32sl,
    "flags" / u32,
    "entry_point" / u32,
    "pid" / u32,
    "thread" / u32,
    "address_type" / u32,
    "launch_flag" / u32,
    "time" / u64,  # nanoseconds since 1970
    "stream" / u64,
    "length" / u64,  # as the caller gave it
)

CaptureFrame = Struct(
    Const(FRAME_BEGINS),
    *FrameHead.subcons,
    "sqe" / Bytes(SQE_BYTES),
    "buffer" / Bytes(this.room),
    Const(FRAME_ENDS),
)
