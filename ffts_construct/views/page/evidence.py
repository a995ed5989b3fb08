"""The log's own lines, for a reader who has not got the files."""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from ffts_construct.sources.files import StrPath


class Paths:
    """Shows paths from the directory that holds all the inputs."""

    def __init__(self, inputs: Iterable[StrPath]) -> None:
        directories = [p if os.path.isdir(p) else os.path.dirname(p) for p in inputs]
        parts = zip(*(Path(directory).parts for directory in directories), strict=False)
        shared = [first for first, *_ in takewhile(lambda names: len(set(names)) == 1, parts)]
        self._name = Path(*shared).name
        root = re.escape(str(Path(*shared)))
        self._root = re.compile(rf"(?<![^\s(])(?:\./)?{root}(/+|(?![^\s,)]))")

    def within(self, text: str) -> str:
        """A path, or a message of ours that names some. The directory itself keeps its name."""
        if not self._name:
            return text
        return self._root.sub(lambda match: "" if match[1] else self._name, text)


class Quotes(NamedTuple):
    file: str
    lines: list[tuple[int, str]]


def quotes(evidence: Iterable[str], texts: Mapping[str, str], paths: Paths) -> list[Quotes]:
    by_file: dict[str, list[tuple[int, str]]] = {}
    for where in dict.fromkeys(evidence):
        file, _, line = where.rpartition(":")
        by_file.setdefault(file, []).append((int(line), texts.get(where, "")))
    return [Quotes(paths.within(file), sorted(lines)) for file, lines in by_file.items()]
