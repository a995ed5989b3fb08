"""Saves a failure as a directory, and loads its workload again."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import msgspec

from ffts_construct.codec.buffers import encode
from ffts_construct.errors import InputError
from ffts_construct.fuzzing.producers import split_output
from ffts_construct.fuzzing.results import Counterexample
from ffts_construct.fuzzing.workload import Shape, Workload, parse_workload
from ffts_construct.sources.files import Source, StrPath

FORMAT_VERSION = 2
MAX_WORKLOAD_BYTES = 16 << 20


class Saved(msgspec.Struct):
    """`failure.json`. Version 1 has only the first two."""

    format: int = 1
    reason: str = ""
    kind: str = "unknown"
    shape: Shape = "graph"
    launches: int = 1
    launch: int = 0
    record: bool = False


def save_reproducer(failure: Counterexample, parent: StrPath = ".") -> Path:
    """Write `ffts-failure-HASH/` in `parent`, whole or not at all, and return its path."""
    task, workload = split_output(failure.output), failure.workload
    saved = Saved(
        format=FORMAT_VERSION,
        reason=str(failure),
        kind=failure.kind,
        shape=workload.shape,
        launches=len(workload.launches),
        launch=failure.launch,
        record=failure.is_recorded,
    )
    files = {
        "workload.txt": workload.to_text().encode(),
        "buffer.bin": task.stored_bytes,
        "sqe.bin": encode([task.sqe] if task.sqe else []),
        "stderr.txt": failure.stderr.encode(),
        "failure.json": msgspec.json.encode(saved) + b"\n",
    }
    digest = hashlib.sha256(b"".join(files.values())).hexdigest()
    target = Path(parent, f"ffts-failure-{digest[:8]}")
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
    source, shape = Source.at(_workload_file(path)), load_saved(path).shape
    try:
        return parse_workload(source.whole_text(MAX_WORKLOAD_BYTES).splitlines(), shape)
    except InputError as error:
        error.source = source.name
        raise


def load_saved(path: StrPath) -> Saved:
    """Reads `failure.json`. A workload that a user wrote has none beside it."""
    workload = _workload_file(path)
    file = workload.with_name("failure.json")
    if workload.name != "workload.txt" or not file.is_file():
        return Saved()
    try:
        saved = msgspec.json.decode(Source.at(file).whole_text(MAX_WORKLOAD_BYTES), type=Saved)
    except msgspec.DecodeError as error:
        raise InputError(f"this is not a saved failure: {error}", source=file) from None
    if saved.format > FORMAT_VERSION:
        raise InputError(f"it is of version {saved.format}: upgrade ffts to read it", source=file)
    return saved


def _workload_file(path: StrPath) -> Path:
    return Path(path, "workload.txt") if Path(path).is_dir() else Path(path)
