import gzip

from dumps import STREAMS
from printing import (
    failed,
    log,
    r5,
)
from support import BUFFERS, buffer, write

from ffts_construct import read


def test_a_directory_of_buffers():
    assert len(list(read(BUFFERS["diamond"].parent))) == len(BUFFERS)


def test_rotated_files_join_and_hosts_do_not(here):
    lines = log(r5(STREAMS, 4, 5)).splitlines(keepends=True)
    write("a/debug/plog/plog-4711_20260302100001000.log", "".join(lines[50:]))
    write(
        "a/debug/plog/plog-4711_20260302100000000.log.gz",
        gzip.compress("".join(lines[:50]).encode()),
    )
    write("a/run/plog/plog-4711_20260302100002000.log", log([failed(4, 5, 1)]))
    write("b/debug/plog/plog-4711_20260302100003000.log", log([failed(4, 5, 2)]))
    write("b/dump/tensor.bin", bytes(256))
    write("b/README", "no log")
    reading = read(".")
    [task] = reading
    assert task.to_bytes() == buffer("hccl-two-streams")
    assert [(f.context_id, f.tasks) for f in reading.failures] == [(1, [0]), (2, [])]
