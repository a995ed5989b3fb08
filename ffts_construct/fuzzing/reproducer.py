"""Saves a failure as a directory, and loads its workload again."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import msgspec

from ffts_construct.codec.buffers import encode
from ffts_construct.errors import InputError
from ffts_construct.fuzzing.campaign import Counterexample
from ffts_construct.fuzzing.judge import split_output
from ffts_construct.fuzzing.workload import Workload, parse_workload
from ffts_construct.sources.files import Source, StrPath

FORMAT_VERSION = 1
MAX_WORKLOAD_BYTES = 1 << 20


def save_reproducer(failure: Counterexample, parent: StrPath = ".") -> Path:
    """Write `ffts-failure-HASH/` in `parent`, whole or not at all, and return its path."""
    task = split_output(failure.output)
    files = {
        "workload.txt": failure.workload.to_text().encode(),
        "buffer.bin": bytes(task._data),
        "sqe.bin": encode([task.sqe] if task.sqe else []),
        "stderr.txt": failure.stderr.encode(),
        "failure.json": msgspec.json.encode({"format": FORMAT_VERSION, "reason": str(failure)})
        + b"\n",
    }
    target = Path(
        parent, f"ffts-failure-{hashlib.sha256(b''.join(files.values())).hexdigest()[:8]}"
    )
    if not target.exists():
        Path(parent).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=".ffts-") as scratch:
            Path(scratch, target.name).mkdir()
            for name, data in files.items():
                if data:
                    Path(scratch, target.name, name).write_bytes(data)
            shutil.move(Path(scratch, target.name), target)
    return target


def load_workload(path: StrPath) -> Workload:
    """The workload of a saved failure: give its directory, or its `workload.txt`."""
    source = Source.at(Path(path, "workload.txt") if Path(path).is_dir() else path)
    try:
        return parse_workload(source.whole_text(MAX_WORKLOAD_BYTES).splitlines())
    except InputError as error:
        error.source = source.name
        raise
