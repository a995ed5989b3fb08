"""Writes buffers for the fuzzers of those who consume descriptors."""

import os
import tempfile
from collections.abc import Iterator
from itertools import count as counter
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from ffts_construct.errors import InputError
from ffts_construct.fuzzing.sampling import sample
from ffts_construct.fuzzing.scenes import FAULTS
from ffts_construct.fuzzing.strategies import faulty_tasks, tasks
from ffts_construct.sources.files import StrPath
from ffts_construct.task.model import Task

_BATCH = 256


def write_corpus(
    directory: StrPath, *, count: int = 100, seed: int = 0, faulty: bool = False
) -> Path:
    """Fill a new or empty directory with raw buffers, and return the path of their manifest.

    The manifest lies beside the directory, since a fuzzer takes every file inside as an input.
    """
    target = Path(os.path.abspath(directory))
    manifest = target.with_name(f"{target.name}.manifest.jsonl")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError("it exists and is not an empty directory", source=os.fspath(directory))
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".ffts-") as scratch:
        files, lines = Path(scratch, "files"), []
        files.mkdir()
        for number, (task, rule) in enumerate(islice(_distinct(seed, faulty), count)):
            name = f"{number:05}-{rule or 'sound'}.bin"
            (files / name).write_bytes(task.to_bytes())
            entry = {"file": name, "rule": rule, "contexts": task.total, "ready": task.ready}
            lines.append(msgspec.json.encode(entry) + b"\n")
        Path(scratch, "manifest").write_bytes(b"".join(lines))
        files.replace(target)
        Path(scratch, "manifest").replace(manifest)
    return manifest


def _distinct(seed: int, faulty: bool) -> Iterator[tuple[Task, str | None]]:
    """Faults come round by round, so that a small corpus has every kind."""
    seen = set()
    for round in counter():
        drawn: list[Any]
        if faulty:
            size = 2 + min(round, 6)
            each = [sample(faulty_tasks(rules=[r]), size, seed + (round << 64)) for r in FAULTS]
            drawn = [example for column in zip(*each, strict=False) for example in column][
                len(FAULTS) :
            ]
        else:
            drawn = [
                (task, None)
                for task in sample(tasks(), _BATCH >> max(3 - round, 0), seed + (round << 64))
            ]
        for task, rule in drawn:
            if (key := hash(task.to_bytes())) not in seen:
                seen.add(key)
                yield task, rule
