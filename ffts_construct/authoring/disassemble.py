"""Writes the text form: only what differs from the derived or default value."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ffts_construct.authoring.assemble import VERSION, holds_ids
from ffts_construct.authoring.derive import from_contexts, from_count, from_lists, natural_counts
from ffts_construct.codec.buffers import MAX_CONTEXTS, decode
from ffts_construct.codec.record import initial
from ffts_construct.layout.table import COMMON, Field
from ffts_construct.task.model import Task, TaskLike, as_task

_WIDTH = 100
_OPERATION_BITS = 0xFF  # of the SDMA header: the opcode and the data type


def disassemble(task: TaskLike) -> str:
    """The text that `assemble` turns into the same bytes. The task must be whole."""
    task = as_task(task)
    records = decode(task.to_bytes())
    names = _names(task, len(records))
    lines = [f"ffts {VERSION}"]
    if task.sqe and len(records) <= MAX_CONTEXTS:
        derived = dict(from_contexts(task.sqe, records))
        lines += _wrap("SQE", list(_settings(task.sqe, derived, {}, names)))
    for name, record, count in zip(names, records, natural_counts(records), strict=True):
        lengths = _lengths(record)
        derived = dict([*from_lists(record, lengths), *from_count(record, count)])
        settings = sorted(_settings(record, derived, lengths, names), key=lambda s: s[0] == "-")
        lines += _wrap(f"{name}: {record.type_name}", settings)
    return "\n".join(lines) + "\n"


def _names(task: Task, count: int) -> list[str]:
    """The author's names where they are usable, and `c` with the id elsewhere."""
    uses = Counter(task.names.values())
    usable = {n for n in uses if uses[n] == 1 and re.fullmatch(r"(?!c\d+$)[A-Za-z_][\w.]*", n)}
    return [task.names[id] if task.names.get(id) in usable else f"c{id}" for id in range(count)]


def _lengths(record: Any) -> dict[str, int]:
    """How much of each list of ids to write: what is used, and any leftovers behind that."""
    used = {slots.name: getattr(record, count.name) for slots, count in record.layout.lists}
    if "src_slot" in record.layout.fields:
        used["src_slot"] = record.prefetch_enable_bitmap.bit_length()
    lists = {name: getattr(record, name) for name in used}
    return {name: max(min(used[name], len(ids)), len(_trim(ids))) for name, ids in lists.items()}


def _settings(
    record: Any, derived: dict[str, int], lengths: dict[str, int], names: list[str]
) -> Iterator[str]:
    layout = record.layout
    for field in layout.whole_fields:
        name, value = field.name, getattr(record, field.name)
        stem = name.removeprefix("non_").removeprefix("tail_")
        if name == "context_type":
            if layout is COMMON:
                yield f"{name}={value:#06x}"
        elif field.count > 1 and holds_ids(layout, field):
            ids = ", ".join(
                names[id] if id < len(names) else str(id) for id in value[: lengths[name]]
            )
            if ids:
                yield f"-> {ids}" if name == "successor_list" else f"{name}={ids}"
        elif "tail_" in name and getattr(record, f"tail_{stem}") != getattr(
            record, f"non_tail_{stem}"
        ):
            yield _setting(name, field, value)
        elif value == derived.get(name, initial(field)) or name.startswith("tail_"):
            continue
        elif name == "sdma_sqe_header" and (value ^ field.default) <= _OPERATION_BITS:
            parts = (layout.views[part] for part in ("opcode", "data_type"))
            yield from (_setting(part.name, part, getattr(record, part.name)) for part in parts)
        else:
            yield _setting(name.removeprefix("non_tail_"), field, value)


def _setting(name: str, field: Field, value: Any) -> str:
    items = _trim(value) if field.count > 1 else [value]
    is_hex = field.bits > 32 or field.reserved or "header" in name
    texts = (field.values.get(n) or (hex(n) if is_hex and n > 9 else str(n)) for n in items)
    return f"{name}={','.join(texts)}"


def _trim(items: list[int]) -> list[int]:
    return items[: max((index + 1 for index, item in enumerate(items) if item), default=0)]


def _wrap(head: str, settings: list[str]) -> list[str]:
    lines = [head]
    for setting in settings:
        if len(lines[-1]) + len(setting) < _WIDTH:
            lines[-1] += f" {setting}"
        else:
            lines.append(f"    {setting}")
    return lines
