"""Kernel descriptions: the user's TOML files that name arguments, variants and tiling fields."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec

from ffts_construct.errors import InputError, quoted, require
from ffts_construct.sources.files import Source, StrPath

MAX_DESCRIPTION_BYTES = 256 << 10
MAX_ARRAY_BYTES = 64 << 10
MAX_MEMBERS = 1 << 16
"""Of a struct, with all that is nested in it. Empty structs take time, though no bytes."""
_LARGE_SHIFT = re.compile(r"<<(?!\s*[0-5]?\d\b)")


class Variant(msgspec.Struct, forbid_unknown_fields=True):
    keys: list[int | str]
    """TOML promises integers up to 2^63 only, so a key may be a string of digits."""
    name: str
    struct: str | None = None


class Description(msgspec.Struct, forbid_unknown_fields=True, dict=True):
    kernel: str = ""
    """How the names of the kernels that it describes begin."""
    arguments: list[str] = []
    definitions: str = ""
    variants: list[Variant] = msgspec.field(default_factory=list, name="variant")

    def describes(self, kernel_name: str | None) -> bool:
        return (kernel_name or "").lower().startswith(self.kernel.lower())

    def variant(self, key: int) -> Variant:
        for variant in self.variants:
            if str(key) in map(str, variant.keys):
                return variant
        keys = ", ".join(str(key) for variant in self.variants for key in variant.keys)
        raise InputError(f"the kernel description has no tiling key {key}; it has {keys or 'none'}")

    def size_of(self, struct: str) -> int:
        types = self._types
        try:
            kind = types.resolve(struct)
            size = len(kind)
        except Exception:
            raise InputError(
                f"the definitions have no struct {quoted(struct)} of a fixed size"
            ) from None
        if _members(kind, {}) > MAX_MEMBERS:
            raise InputError(f"{struct} is over the limit of {MAX_MEMBERS} members")
        return size

    def parse(self, struct: str, data: bytes) -> dict[str, Any]:
        """The struct's fields by name; those of an inner struct as `outer.inner`."""
        if len(data) < (size := self.size_of(struct)):
            raise InputError(f"{struct} takes {size} bytes, and the log has {len(data)} of tiling")
        try:
            return dict(_flatten("", self._types.resolve(struct)(data[:size])))
        except Exception as error:
            raise InputError(f"{struct} cannot be read: {quoted(str(error))}") from None

    @cached_property
    def _types(self) -> Any:
        types = require("dissect.cstruct", "kernel").cstruct()
        make_array = types._make_array
        known: dict[Any, int] = {}

        def make_small_array(element: Any, count: Any) -> Any:
            """Declaring an array allocates it."""
            if isinstance(count, int) and count * (element.size or 1) > MAX_ARRAY_BYTES:
                raise ValueError(f"an array is over the limit of {MAX_ARRAY_BYTES >> 10} KiB")
            if isinstance(count, int) and count * _members(element, known) > MAX_MEMBERS:
                raise ValueError(f"an array is over the limit of {MAX_MEMBERS} members")
            return make_array(element, count)

        types._make_array = make_small_array
        try:
            if _LARGE_SHIFT.search(self.definitions):
                raise ValueError("a shift must be by a number below 60")
            types.load(self.definitions, align=True, compiled=False)
        except Exception as error:  # the parser has no one base for what bad C makes it raise
            raise InputError(f"the definitions do not parse as C: {str(error)[:200]}") from None
        return types


def load_description(path: StrPath) -> Description:
    source = Source.at(path)
    try:
        return msgspec.toml.decode(source.whole_text(MAX_DESCRIPTION_BYTES), type=Description)
    except InputError:
        raise
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise InputError(f"this is not a kernel description: {error}", source=source.name) from None


def _members(kind: Any, known: dict[Any, int]) -> int:
    if kind not in known:
        known[kind] = 1  # for a struct that points to itself
        if isinstance(count := getattr(kind, "num_entries", None), int):
            known[kind] = max(count * _members(kind.type, known), 1)
        elif fields := getattr(kind, "__fields__", None):
            known[kind] = sum(_members(field.type, known) for field in fields)
    return known[kind]


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if fields := getattr(type(value), "fields", None):
        for field in fields:
            yield from _flatten(f"{name}.{field}".lstrip("."), getattr(value, field))
    elif isinstance(value, list) and not all(isinstance(item, int | float) for item in value):
        for index, item in enumerate(value):
            yield from _flatten(f"{name}[{index}]", item)
    else:
        yield name or "value", _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list | bytes):
        return [_plain(item) for item in value]
    return next((kind(value) for kind in (int, float) if isinstance(value, kind)), str(value))
