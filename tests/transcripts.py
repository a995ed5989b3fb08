"""Whole results, kept in `data/expected` under a heading for each case.

`TRANSCRIPTS` has, for each file there, its headings and the function that gives each one's text.
A function runs in an empty directory. After a change that is meant, run `regenerate.py` and read
the diff.
"""

import hashlib
import os
import re
from functools import partial
from itertools import groupby

from planted import ALL
from simulator import CAUSES, MODES, WORDINGS, Job
from stories import failures, jobs, producers, reports, tasks
from support import DATA, ffts

from ffts_construct.fuzzing.boundaries import boundaries_in, planned
from ffts_construct.fuzzing.recipes import Limits
from ffts_construct.fuzzing.workload import SHAPES
from ffts_construct.sources.logs.lines.read import ROWS, events_in, single_spaced


def stored(name):
    _, *parts = re.split(r"(?m)^\$ (.*)\n", (DATA / "expected" / name).read_text())
    return dict(zip(parts[::2], (text.rstrip("\n") for text in parts[1::2]), strict=True))


def printed(command, pattern, *options):
    def output(path):
        os.chdir(DATA)
        return ffts(command, path, *options).out

    paths = (path.relative_to(DATA) for path in sorted(DATA.glob(pattern)))
    return {" ".join(["ffts", command, str(p), *options]): partial(output, p) for p in paths}


def events_of(row):
    return "\n".join(repr(each.event) for each in events_in(single_spaced(row.sample.encode())))


def boundary_cases(limits):
    """A digest stands for the lines of each, which are too many to keep."""
    cases = list(planned(limits))
    text = "".join(f"{is_next_up}\n{each.to_text()}" for each, is_next_up in cases)
    lines = [f"{len(cases)} cases, {hashlib.sha256(text.encode()).hexdigest()[:16]}"]
    reached = sorted(set().union(*(boundaries_in(each) for each, _ in cases)))
    for topic, own in groupby(reached, lambda each: each[0]):
        lines.append(f"{topic}: {', '.join(str(value) for _, value in own)}")
    return "\n".join(lines)


def verdict_on(job):
    return ffts("ranks", job.write("job")).out


def simulated_jobs():
    for number, cause in enumerate(CAUSES):
        for turn in range(3):
            mode, wording = MODES[(number + turn) % 4], WORDINGS[turn]
            job = Job(
                cause, 6, hosts=3, mode=mode, wording=wording, step=5 - turn % 2, clocks={1: 7200}
            )
            yield f"{cause}, {mode} mode, {wording} wording", partial(verdict_on, job)


TRANSCRIPTS = {
    "boundaries.txt": {
        f"{shape}, {','.join(limits.operations)}": partial(boundary_cases, limits)
        for shape in SHAPES
        for limits in (
            Limits(shape=shape, max_operations=600),
            Limits(ALL, 600, shape=shape, launches=3),
        )
    },
    "events.txt": {row.sample: partial(events_of, row) for row in ROWS},
    "failures.txt": printed("explain", "failures/*.log"),
    "failures-json.txt": printed("explain", "failures/*.log", "--format=jsonl"),
    "logs.txt": printed("explain", "logs/*.log"),
    "logs-json.txt": printed("explain", "logs/*.log", "--format=jsonl"),
    "jobs.txt": printed("ranks", "jobs/*"),
    "jobs-json.txt": printed("ranks", "jobs/*", "--format=jsonl"),
    "simulated-jobs.txt": dict(simulated_jobs()),
    "job-stories.txt": jobs.STORIES,
    "reports.txt": reports.STORIES,
    "processes.txt": reports.PROCESSES,
    "causes.txt": failures.CAUSES,
    "arguments.txt": failures.ARGUMENTS,
    "dumped.txt": failures.DUMPED,
    "findings.txt": tasks.FINDINGS,
    "model.txt": tasks.REPLAYS,
    "accesses.txt": tasks.ACCESSES,
    "outlines.txt": tasks.OUTLINES,
    "scenes.txt": producers.SCENES,
    "campaigns.txt": producers.CAMPAIGNS,
    "shrinking.txt": producers.SHRINKING,
    "replays.txt": printed("replay", "buffers/*", "--traffic"),
    "graphs.txt": printed("graph", "buffers/*") | printed("graph", "logs/timeout-9.0.log"),
}
