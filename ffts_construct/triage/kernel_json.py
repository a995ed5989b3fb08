"""The JSON file that the compiler writes beside a kernel, which names its arguments."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ffts_construct.errors import InputError
from ffts_construct.sources.files import Source, StrPath
from ffts_construct.task.phrasing import phrases

MAX_JSON_BYTES = 16 << 20
_MOST_WORKSPACES = 64


class _Parameter(msgspec.Struct):
    name: str = "?"
    dtype: str = ""


class _Support(msgspec.Struct):
    inputs: list[_Parameter | list[_Parameter] | None] = []
    outputs: list[_Parameter | list[_Parameter] | None] = []


class _Workspace(msgspec.Struct):
    num: int = 0


class KernelJson(msgspec.Struct, rename="camel"):
    kernel_name: str
    intercore_sync: int | bool = 0
    mode_in_args_first_field: int | bool = 0
    support_info: _Support | None = None
    workspace: _Workspace | None = None

    def slots(self) -> list[tuple[str, str]]:
        """The name and role of each slot before the tiling pointer, in the usual order."""
        if self.support_info is None:
            return []
        slots = []
        if self.intercore_sync or self.mode_in_args_first_field:
            slots.append(("", "FFTS sync address"))
        for role, parameters in (
            ("input", self.support_info.inputs),
            ("output", self.support_info.outputs),
        ):
            for each in parameters:  # a list of tensors has one slot, and so has an absent one
                first = (each[0] if isinstance(each, list) else each) if each else _Parameter("")
                slots.append((first.name, phrases(role, first.dtype)))
        count = min(self.workspace.num, _MOST_WORKSPACES) if self.workspace else 0
        return slots + [("", "workspace")] * count


def load_kernel_json(path: StrPath) -> KernelJson:
    source = Source.at(path)
    text = source.whole_text(MAX_JSON_BYTES)
    try:
        return msgspec.json.decode(text, type=KernelJson)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"this is not a kernel's JSON file: {error}", source=source.name) from None


def json_files_beside(paths: Iterable[StrPath]) -> Iterator[Path]:
    """Those in a tree of logs, or next to a log and where the runtime copies them to."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from sorted(path.rglob("*.json"))
        if path.exists() and os.fspath(path) != "-":
            yield from sorted(path.parent.glob("*.json")) if path.is_file() else ()
            yield from sorted(path.parent.glob("extra-info/data-dump/*/*.json"))
