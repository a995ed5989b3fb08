"""Paths, and ways to run the command."""

import copy
import json
import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from ffts_construct import (
    Builder,
    ContextType,
    assemble,
    cli,
    read,
    read_timings,
)
from ffts_construct.fuzzing.workload import parse_workload
from ffts_construct.layout import LAYOUTS

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
DATA = ROOT / "tests" / "data"
BUFFERS = {path.stem: path for path in sorted((DATA / "buffers").iterdir())}
LOGS = {path.stem: path for path in sorted((DATA / "logs").iterdir())}
FFTS = [sys.executable, "-m", "ffts_construct"]
NASTY = '<img/src=x/onerror=alert(1)></script>"\\N&lt;${x}'
TIMINGS = ["--timings", "times.csv", "--stream", 2, "--task-id", 8]


class Result(NamedTuple):
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def prose(self):
        """The output, however it was wrapped."""
        return " ".join(self.out.split())

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


def ffts(*arguments):
    """In this process, which is quick."""
    result = CliRunner().invoke(cli.ffts, list(map(str, arguments)), catch_exceptions=False)
    return Result(result.exit_code, result.stdout_bytes, result.stderr)


def ffts_process(*arguments, stdin=b"", **options):
    done = subprocess.run(
        [*FFTS, *map(str, arguments)], input=stdin, capture_output=True, **options
    )
    assert b"Traceback" not in done.stderr
    return Result(done.returncode, done.stdout, done.stderr.decode())


def buffer(name):
    return BUFFERS[name].read_bytes()


def task_of(text):
    """A task from the text form, with semicolons for line ends."""
    return assemble("ffts 1\n" + text.replace(";", "\n"))


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def plog(*messages, pid=900, thread=1, time="2026-03-02-10:00:00", level="ERROR"):
    return "".join(
        f"[{level}] RUNTIME({pid},python3):{time}.000.{tick % 1000:03} [a.cc:1]{thread} F:{text}\n"
        for tick, text in enumerate(messages)
    )


def facts(path, *options):
    """What `explain` finds, without where it stands."""
    places = ("source", "line", "evidence", "tasks")
    objects = ffts("explain", path, "--format", "jsonl", *options).objects
    return [{key: value for key, value in each.items() if key not in places} for each in objects]


def with_builder(workload):
    """A sound producer."""
    if workload.later:
        return [with_builder(task) for task in workload.launches]
    builder = Builder()
    handles = [getattr(builder, kind)(*arguments) for kind, arguments in workload.operations]
    for before, after in workload.order:
        handles[after].after(handles[before])
    return builder.build()


def workload_of(text, shape="graph"):
    """With semicolons for line ends."""
    return parse_workload(text.split(";"), shape)


def chain(length, **fields_of_middle):
    builder = Builder()
    handles = [builder.wait(0)]
    for i in range(1, length):
        handles.append(builder.wait(i, after=handles[-1]))
    handles[length // 2].set(**fields_of_middle)
    return builder.build()


def wide(count):
    builder = Builder()
    start = builder.label()
    builder.label(after=[builder.wait(i, after=start) for i in range(count)])
    return builder.build()


def nasty_timings():
    cell = '"' + NASTY.replace('"', '""') + '"'
    write("times.csv", (EXAMPLES / "op_summary.csv").read_text().replace("TopK4_MemSet", cell))


COMMANDS = [
    ["decode", "--format", "jsonl"],
    ["decode", "--task", 7, "--task", 2],
    ["decode", "--failed", "--all"],
    ["explain", "--all"],
    ["ranks", "--all"],
]


NAMES = [name for name in LAYOUTS if name != "SdmaHeader"]


every_layout = pytest.mark.parametrize("name", NAMES)


def mixed(count):
    rng = random.Random(0)
    codes = [*ContextType, 0x0002, 0xFFFF]
    return b"".join(
        rng.choice(codes).to_bytes(2, "little") + rng.randbytes(126) for _ in range(count)
    )


def with_value(base, field, index, value):
    record = copy.copy(base)
    if field.count > 1:
        getattr(record, field.name)[index] = value
    else:
        setattr(record, field.name, value)
    return record


CRASH = LOGS["mix-crash"].read_text()


def only(path, **options):
    [task] = read(path, **options)
    return task


PROFILE = (EXAMPLES / "op_summary.csv").read_text()


def timings(text):
    return read_timings(write("profile.csv", text), stream_id=2, task_id=8)
