"""Reads JSON Lines: one flat object for each context, as `ffts decode --format jsonl` prints."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from ffts_construct.codec.buffers import MAX_BUFFER_BYTES, encode
from ffts_construct.codec.partial import words_of
from ffts_construct.codec.record import CLASSES, assign, unchecked
from ffts_construct.codec.values import checked
from ffts_construct.errors import FftsError, FieldError, InputError, quoted
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import TYPE_NAMES, UNKNOWN
from ffts_construct.layout.table import COMMON, CONTEXT_LAYOUTS, Field, Layout, find_type, layout_of
from ffts_construct.task.model import Hole, Origin, Task

_ID_BITS = (MAX_BUFFER_BYTES // CONTEXT_BYTES - 1).bit_length()
_ID = Field("", "id", 0, _ID_BITS)
_OF_THE_TASK = [Field("", name, 0, 63) for name in ("task", "pid", "stream_id", "task_id")]


@dataclass
class _Lines:
    origin: Origin
    contexts: dict[int, bytes] = field(default_factory=dict)
    holes: dict[int, Hole] = field(default_factory=dict)
    next_id: int = 0


def read_jsonl(lines: Iterable[str], source: str) -> Iterator[Task]:
    tasks: dict[int, _Lines] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        id = None
        try:
            fields = _object(line)
            key, pid, stream_id, task_id = (_pop(fields, each) for each in _OF_THE_TASK)
            if (key or 0) not in tasks:
                origin = Origin(source=source, pid=pid, stream_id=stream_id, task_id=task_id)
                tasks[key or 0] = _Lines(origin)
            task = tasks[key or 0]
            id = checked(_ID, fields.pop("id", task.next_id))
            if id in task.contexts:
                raise InputError("an earlier line has this id")
            task.contexts[id], hole = _context(fields)
            task.holes |= {id: hole} if hole.words else {}
            task.next_id = id + 1
        except FftsError as error:
            error.line, error.context = number, id
            raise
    for _, task in sorted(tasks.items()):
        ids = sorted(task.contexts)
        yield Task(
            b"".join([task.contexts[id] for id in ids]),
            origin=task.origin,
            total=len(ids) if ids[-1] == len(ids) - 1 else None,
            _ids=ids,
            _holes=dict(sorted(task.holes.items())),
        )


def _object(line: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError) as error:
        hint = "; jq -c '.[]' splits an array" if line.lstrip().startswith("[") else ""
        raise InputError(f"expected one JSON object on the line ({error}){hint}") from None


def _pop(fields: dict[str, Any], of: Field) -> Any:
    value = fields.pop(of.name, None)
    return None if value is None else checked(of, value)


def _context(fields: dict[str, Any]) -> tuple[bytes, Hole]:
    code = _type_code(fields)
    layout = _layout_with(fields) if code is None else layout_of(code)
    record, missing = unchecked(CLASSES[layout])(code or 0), int(code is None)
    spelt: dict[str, str] = {}
    for name, value in fields.items():
        if name == "successors":
            assign(record, name, checked(COMMON.fields["successor_list"], value)[: len(value)])
            continue
        field = layout.find(name)
        if spelt.setdefault(field.name, name) != name:
            raise FieldError(f"{spelt[field.name]} and {name} are one field", field=field.name)
        if value is None:
            missing |= words_of(field)
            continue
        if isinstance(value, list) and field.count > 1 and None in value:
            for index in (i for i, item in enumerate(value[: field.count]) if item is None):
                missing |= 1 << (field.offset + index * field.bits) // 32
            value = [0 if item is None else item for item in value]
        setattr(record, field.name, checked(field, value))
    return encode([record]), Hole(missing, layout.name)


def _type_code(fields: dict[str, Any]) -> int | None:
    """From `type`, `context_type`, or both if they agree. None if the dump lacked it."""
    if not fields.keys() & {"type", "context_type", "contextType"}:
        raise FieldError('the line needs a type, such as "type": "SDMA"', field="type")
    name, given = fields.pop("type", None), fields.pop("contextType", None)
    given = fields.pop("context_type", given)
    code: int | None = None if given is None else checked(COMMON.fields["context_type"], given)
    if name is None:
        return code
    if not isinstance(name, str):
        raise FieldError(f"type is {quoted(name)}, not a name", field="type", value=name)
    named = None if name.upper() == UNKNOWN else find_type(name)
    if code is None and named is None:
        raise FieldError(f"the type {UNKNOWN} needs a context_type", field="context_type")
    if code is not None and named != (code if code in TYPE_NAMES else None):
        message = f"type is {name}, but context_type {code:d} is {TYPE_NAMES.get(code, UNKNOWN)}"
        raise FieldError(f"{message}; change both, or drop one", field="type", value=name)
    return named if code is None else int(code)


def _layout_with(fields: dict[str, Any]) -> Layout:
    return next(
        (each for each in CONTEXT_LAYOUTS.values() if fields.keys() <= each.fields.keys()), COMMON
    )
