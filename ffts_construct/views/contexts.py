"""Tasks and contexts as text: a line each, every field, or bytes beside fields."""

from collections.abc import Iterable, Iterator
from typing import Any

from ffts_construct.codec.buffers import encode
from ffts_construct.codec.generate import units
from ffts_construct.codec.partial import AnyContext, PartialContext, known
from ffts_construct.errors import place
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Call, Task
from ffts_construct.task.phrasing import number, phrases, plural, spans
from ffts_construct.views.plain import table, value_text

Items = Iterable[tuple[int, AnyContext]]

SIDES = {"host": "host values at launch", "device": "device values after the failure"}
COLUMNS = ("id", "type", "count", "successors", "does")
_ROW = "{:>5}  {:<16} {:>5}  {:<20}  {}"
_BYTES_A_LINE = 8


def identity(of: Any) -> str:
    """The ids that an origin or a failure has."""
    labels = {"pid": "pid", "device": "device", "stream_id": "stream", "task_id": "task id"}
    values = {label: getattr(of, name, None) for name, label in labels.items()}
    ids = (f"{label} {value}" for label, value in values.items() if value is not None)
    return phrases(getattr(of, "label", None), *ids)


def failure_line(failure: Failure) -> str:
    context = "" if failure.context_id is None else f"context {failure.context_id}"
    notify = "" if failure.notify_id is None else f"waiting for notify {failure.notify_id}"
    return phrases(
        failure.error or failure.console_code or _acl(failure) or "task failed",
        context,
        notify,
        failure.kernel_name,
    )


def _acl(failure: Failure) -> str | None:
    return None if failure.acl_code is None else f"ACL code {failure.acl_code}"


def extent(task: Task) -> str:
    if len(task.ids) == task.total:
        return plural(task.total, "context")
    total = "an unknown number of" if task.total is None else task.total
    return f"{len(task.ids)} of {total} contexts"


def whence(task: Task) -> str:
    return phrases(identity(task.origin), place(task.origin.source, task.origin.line))


def title(task: Task) -> str:
    """One line that tells a task from the others of its input."""
    return f"task {task.number}: {phrases(extent(task), whence(task))}"


def heading(task: Task) -> Iterator[str]:
    yield title(task)
    yield from (f"  {fact}" for fact in launch_facts(task))
    yield from (f"  failed: {failure_line(failure)}" for failure in task.failures)


def launch_facts(task: Task) -> Iterator[str]:
    origin, launch = task.origin, task.launch
    if origin.forms:
        yield phrases(SIDES.get(origin.side or ""), f"form {'+'.join(origin.forms)}", origin.time)
    if call := origin.call:
        yield f"{_call_in_words(call)}, {origin.time} UTC"
    counts = [f"{name} {value}" for name, value in launch._asdict().items() if value is not None]
    if task.sqe:
        yield f"SQE: {', '.join(counts)}, sub_type {task.sqe.sub_type:#x}"
    elif counts:
        yield f"launch: {', '.join(counts)}"


def _call_in_words(call: Call) -> str:
    result = "never returned" if call.result is None else f"returned {call.result}"
    return phrases(
        f"{call.entry_point} on thread {call.thread}",
        f"stream handle {call.stream_handle:#x}",
        result if call.had_runtime else "with no runtime",
        "read back from the device and maybe stale" if call.may_be_stale else "",
    )


def listing(tasks: Iterable[Task]) -> Iterator[str]:
    for task in tasks:
        origin = task.origin
        notes = [
            origin.side,
            "+".join(origin.forms),
            origin.time,
            "FAILED" if task.failures else "",
        ]
        yield phrases(title(task), *notes)


def successors(context: AnyContext) -> str:
    """Each list's used slots. A condition's and an AT_END's two lists are set apart by a bar."""
    sides = []
    for slots, used in context.layout.lists:
        count = known(context, used.name)
        ids = known(context, slots.name)[:count]
        if count is None or None in ids:
            sides.append("?" if count is None else ", ".join(map(number, ids)))
        else:
            sides.append(",".join(map(str, ids)) if count < 3 else spans(ids).replace(", ", ","))
            sides[-1] += f" (count {count}!)" if count > slots.count else ""
    return " | ".join(side or "-" for side in sides)


def summary(task: Task, items: Items) -> Iterator[str]:
    yield _ROW.format(*COLUMNS)
    for id, context in items:
        yield _ROW.format(*summary_row(task, id, context))


def summary_row(task: Task, id: int, context: AnyContext) -> tuple[object, ...]:
    count = number(known(context, "pred_cnt_init"))
    return id, context.type_name or "?", count, successors(context), task.describe(context)


def one_line(task: Task, id: int, context: AnyContext) -> str:
    return f"context {id}, {context.type_name or 'type unknown'}: {task.describe(context)}"


def field_lines(record: Any) -> Iterator[str]:
    rows = []
    for field in record.layout.whole_fields:
        text = value_text(field, known(record, field.name))
        if field.name == "sdma_sqe_header" and text != "?":
            header = record.header
            parts = ((part, getattr(header, name)) for name, part in header.layout.fields.items())
            shown = (
                f"{p.name}={p.values.get(value, value)}" for p, value in parts if value or p.values
            )
            text += f" ({' '.join(shown)})"
        rows.append((field.name, text))
    return table(rows, "    ")


def hex_lines(record: Any) -> Iterator[str]:
    """Each integer's bytes in memory order, beside the fields that they hold."""
    if isinstance(record, PartialContext):
        cells = [cell for word in record.words for cell in _cells(word)]
    else:
        cells = encode([record]).hex(" ").split()
    for unit in units(record.layout):
        start, end = unit.offset // 8, unit.fields[-1].end // 8
        fields = (f"{f.name}={value_text(f, known(record, f.name))}" for f in unit.fields)
        text = " ".join(fields)
        for at in range(start, end, _BYTES_A_LINE):
            row = " ".join(cells[at : min(at + _BYTES_A_LINE, end)])
            yield f"  {at:4}  {row:<{3 * _BYTES_A_LINE}} {text}".rstrip()
            text = ""


def _cells(word: int | None) -> list[str]:
    return ["??"] * 4 if word is None else word.to_bytes(4, "little").hex(" ").split()
