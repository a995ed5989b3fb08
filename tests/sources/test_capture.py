import gzip

import construct
from support import DATA, buffer, ffts, write

from ffts_construct import Sqe, encode, read
from ffts_construct.layout.capture import CaptureFrame, CaptureHeader

STORED = DATA / "stored" / "1" / "launches.ffcap"
DATA_BYTES = STORED.read_bytes()
FRAME = (len(DATA_BYTES) - CaptureHeader.sizeof()) // 4


def test_the_declaration_parses_and_builds_what_the_recorder_wrote():
    whole = construct.Sequence(CaptureHeader, construct.GreedyRange(CaptureFrame))
    _, frames = parsed = whole.parse(DATA_BYTES)
    assert whole.build(parsed) == DATA_BYTES
    assert [(f.buffer, f.sqe, f.pid) for f in frames] == [
        (task.to_bytes(), encode([task.sqe]), task.origin.pid) for task in read(STORED)
    ]


def test_the_stored_capture_opens_whole():
    found = [(task.total, task.ready, task.origin.call.result) for task in read(STORED)]
    assert found == [(24, 1, 107003), (24, 1, 0), (24, 1, 0), (24, 1, 0)]


def test_every_command_takes_a_capture(here):
    write("c.gz", gzip.compress(DATA_BYTES))
    for command in ("decode", "check", "replay", "graph --task 1", "report", "explain"):
        assert ffts(*command.split(), "c.gz").status == 0
    assert ffts("diff", "c.gz", "--task", 0, "--task", 3).out.endswith("0 differences\n")
    assert "rtGeneralCtrl on thread" in ffts("decode", ".", "--task", 3).out


def test_a_cut_frame_is_a_warning(here):
    for lost in (1, 100, FRAME - 2):
        reading = read(write("c", DATA_BYTES[:-lost]))
        assert (len(list(reading)), reading.task_count) == (3, 3)
        assert reading.warnings == ["c: its last launch, at byte 9652, is cut off, and is left out"]


def test_frames_behind_a_torn_one_are_read(here):
    torn = 40 + FRAME + 500
    reading = read(
        write("c", DATA_BYTES[:torn] + bytes(FRAME - 500) + DATA_BYTES[40 + 2 * FRAME :])
    )
    assert len(list(reading)) == 3
    assert reading.warnings == ["c: bytes 3244 to 6448 are not a whole launch, and are left out"]


def test_a_later_version_is_refused(here):
    result = ffts("check", write("c", DATA_BYTES[:8] + b"\2" + DATA_BYTES[9:]))
    assert result.status == 2 and "version 2" in result.err


def test_a_buffer_with_its_sqe_behind_it(here):
    sqe = Sqe(total_context_num=5, ready_context_num=1)
    [task] = read(write("a.bin", buffer("diamond") + encode([sqe])))
    assert (task.to_bytes(), task.sqe, task.warnings) == (buffer("diamond"), sqe, [])
    [cut] = read(write("a.bin", buffer("diamond")[:-64]))
    assert (cut.sqe, cut.stray_bytes) == (None, 64)


def test_a_reproducers_directory():
    [task] = read(DATA / "stored" / "1" / "reproducer")
    assert (task.total, task.ready) == (28, 1)
