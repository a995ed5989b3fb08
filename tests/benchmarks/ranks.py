"""`ffts ranks` on simulated jobs: how it grows with the ranks, and beside grep on long logs."""

import tempfile
from pathlib import Path

from measure import FFTS, command, peak_megabytes, race, ratio, show
from printing import log
from simulator import Job

FILLER = "UpdateLatestRecord: device_id=0, event_id=-1, cur stream_id=3, cur task_id=3, status=2"


def main(directory):
    small, large = (
        Job("silent", 77, hosts=hosts, devices=8, step=3).write(directory / str(hosts))
        for hosts in (64, 512)
    )
    times = race(3, small=command(*FFTS, "ranks", small), large=command(*FFTS, "ranks", large))
    ratio("time of 4,096 ranks over that of 512", times["large"], times["small"])
    show("4,096 ranks: peak memory", peak_megabytes(*FFTS, "ranks", large), "MB")

    job = Job("silent", 9, hosts=8, devices=8).write(directory / "long")
    for path in job.glob("*/run/plog/*"):
        filler = log([FILLER] * 1000, pid=path.name[5:9], style=1)
        with path.open("a") as file:
            file.write(filler * (8 * 10**6 // len(filler)))
    patterns = ["-e", "ERROR", "-e", "hcclCommInitInfo", "-e", "Heartbeat"]
    times = race(grep=command("grep", "-rcF", *patterns, job), ranks=command(*FFTS, "ranks", job))
    ratio("64 ranks of 8 MB: time over grep's", times["ranks"], times["grep"])


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
