"""Scanning logs, as whole processes beside grep; and many ranks on one core and on two."""

import os
import tempfile
from itertools import chain, cycle, islice
from pathlib import Path

from measure import FFTS, command, peak_megabytes, race, ratio, show
from printing import failed, log, r5, split
from support import buffer

from ffts_construct.sources.logs.scan import MARKERS

MESH = split(buffer("hccl-mesh"))
FILLER = "UpdateLatestRecord: device_id=0, event_id=-1, cur stream_id=3, cur task_id=3, status=2"


def errors(number):
    """A few errors of no interest, amid other lines."""
    unrelated = log([f"halMemAlloc failed: device_id=0, size={number}, drvRetCode=6"], tid=1)
    return unrelated + log([FILLER] * 10, tid=1, style=1)


def launch(number, tid=4790):
    return log(r5(MESH, 4, number % 65536), tid=tid, style=1)


def sparse(number):
    """One line in a hundred matters, and none of those follows another."""
    filler = log([FILLER] * 99, tid=1, style=1)
    return "".join(line + filler for line in launch(number).splitlines(keepends=True))


def interleaved(number):
    threads = (launch(2 * number + tid, tid).splitlines(keepends=True) for tid in (0, 1))
    return "".join(chain.from_iterable(zip(*threads, strict=True)))


def write_log(path, piece, megabytes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.write(launch(0))
        for number in range(1 << 30):
            file.write(piece(number))
            if file.tell() >= megabytes * 10**6:
                break
        file.write(log([failed(4, 0, 3)]))
    return path


def main(directory):
    markers = directory / "markers"
    markers.write_bytes(b"\n".join(MARKERS))
    for name, piece, megabytes in (
        ("sparse", sparse, 200),
        ("100,000 errors", errors, 200),
        ("dense", launch, 100),
        ("interleaved", interleaved, 100),
    ):
        path = write_log(directory / "plog.log", piece, megabytes)
        times = race(
            grep=command("grep", "-cFf", markers, path),
            decode=command(*FFTS, "decode", path, "--format", "jsonl"),
            scan=command(*FFTS, "decode", path, "--failed"),
            explain=command(*FFTS, "explain", path),
        )
        ratio(
            f"{name} log, {megabytes} MB: decode's time over grep's", times["decode"], times["grep"]
        )
        ratio(f"{name} log: explain's time over a scan's", times["explain"], times["scan"])
        if piece is errors:
            ratio(f"{name} log: explain's time over grep's", times["explain"], times["grep"])
            show(f"{name} log: peak memory", peak_megabytes(*FFTS, "explain", path), "MB")
        if piece is sparse:
            archive = directory / "log.tar.gz"
            command("tar", "-czf", archive, "-C", directory, path.name)()
            times = race(
                tar=command("sh", "-c", f"tar -xzOf {archive} | grep -cFf {markers}"),
                explain=command(*FFTS, "explain", archive),
            )
            ratio(
                "the same as tar.gz: explain's time over tar | grep", times["explain"], times["tar"]
            )
    path = write_log(directory / "plog.log", launch, 1000)
    show(
        "dense log, 1000 MB, one task selected: peak memory",
        peak_megabytes(*FFTS, "decode", path, "--failed"),
        "MB",
    )

    rank = write_log(
        directory / "rank.log", lambda n: "".join(islice(cycle([sparse(n), launch(n)]), 2)), 30
    )
    for count in (64, 640):
        for number in range(count):
            (directory / f"{count}/{number}").mkdir(parents=True)
            os.link(rank, directory / f"{count}/{number}/plog-4711_1.log")
        words = [*FFTS, "explain", directory / str(count), "--jobs"]
        if count == 64:
            times = race(3, one=command(*words, 1), two=command(*words, 2))
            ratio(
                f"64 ranks of {rank.stat().st_size // 10**6} MB: speed of two cores over one",
                times["one"],
                times["two"],
            )
        show(f"{count} ranks: peak memory", peak_megabytes(*words, 2), "MB")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
