"""The user's files about kernels: descriptions, and the compiler's JSON."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ffts_construct.errors import InputError
from ffts_construct.sources.files import StrPath
from ffts_construct.triage.description import Description, load_description
from ffts_construct.triage.kernel_json import KernelJson, json_files_beside, load_kernel_json


class Kernels:
    """What the user's files say of kernels. One that cannot be read is a warning."""

    def __init__(
        self,
        paths: Sequence[StrPath],
        descriptions: Iterable[StrPath],
        json_files: Iterable[StrPath],
    ) -> None:
        self.warnings: list[str] = []
        self._paths = paths
        self._descriptions = self._load(load_description, descriptions)
        self._given = self._load(load_kernel_json, json_files)
        self.json = cache(self._json)

    def _load(self, load: Any, paths: Iterable[StrPath]) -> list[Any]:
        loaded = []
        for path in paths:
            try:
                loaded.append(load(path))
            except InputError as error:
                self.warnings.append(str(error))
        return loaded

    @cached_property
    def _beside(self) -> list[Path]:
        return list(json_files_beside(self._paths))

    def description(self, name: str | None) -> Description | None:
        found: Description | None = next((d for d in self._descriptions if d.describes(name)), None)
        if self._descriptions and not found:
            self._warn(f"none of the kernel descriptions is for {name or 'an unnamed kernel'}")
        return found

    def _json(self, name: str | None) -> KernelJson | None:
        given: list[KernelJson] = [
            j for j in self._given if not name or name.startswith(j.kernel_name)
        ]
        if self._given and not given:
            self._warn(f"none of the kernel JSON files is for {name}")
        beside = (path for path in self._beside if name and name.startswith(path.stem))
        found = given or self._load(
            load_kernel_json, sorted(beside, key=lambda p: -len(p.stem))[:1]
        )
        return found[0] if found else None

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
