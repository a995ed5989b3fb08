"""Reads the times of one task's contexts from msprof's `op_summary` or `kernel_details` CSV."""

import csv
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from ffts_construct.errors import InputError, quoted
from ffts_construct.sources.files import Source, StrPath
from ffts_construct.task.phrasing import spans
from ffts_construct.task.timing import Run, Timing

_TITLE_LINES = 20  # that may stand above the header
_COLUMNS = {
    "deviceid": "device",
    "streamid": "stream",
    "taskid": "task",
    "contextid": "context",
    "stepid": "step",
    "name": "name",
    "opname": "name",
    "starttimeus": "start",
    "taskstarttimeus": "start",
    "durationus": "duration",
    "taskdurationus": "duration",
    "waittimeus": "wait",
    "taskwaittimeus": "wait",
}
_EXPORT = "export op_summary_*.csv or kernel_details.csv with msprof, at profiler level 1 or above"
_RESAVED = "a spreadsheet rounded it; use the file as msprof wrote it"
_NONE = ("", "n/a", "na", "nan", "-", "null", "#n/a", "4294967295")
_GROUPED = r"\d{1,3}(?:%s\d{3})+"


def read_timings(
    path: StrPath, *, stream_id: int, task_id: int, device: int | None = None
) -> list[Run]:
    """The runs of one task, earliest first. Ids wrap and steps repeat, so there may be many.

    A profile may hold several devices. No run mixes them, and `device` picks one.
    """
    source = Source.at(path)
    try:
        return _runs(source.lines(), stream_id, task_id, device)
    except InputError as error:
        error.source = source.name
        raise


def _runs(lines: Iterator[str], stream_id: int, task_id: int, device: int | None) -> list[Run]:
    header_line, delimiter, columns = _header(lines)
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows: dict[int | None, list[tuple[str, int, Timing]]] = {}
    others: set[int] = set()
    starts: set[Decimal] = set()
    try:
        for cells in reader:
            row = {
                key: cells[index].strip() for key, index in columns.items() if index < len(cells)
            }
            stream, task, context = (
                _integer(row.get(key, "")) for key in ("stream", "task", "context")
            )
            if stream == stream_id and task is not None and task != task_id and context is not None:
                others.add(task)
            if (stream, task) == (stream_id, task_id) and context is not None:
                times = (
                    _time(row.get(key, ""), delimiter) for key in ("start", "duration", "wait")
                )
                timing = Timing(row.get("name", ""), *times)
                of_device = rows.setdefault(_integer(row.get("device", "")), [])
                of_device.append((row.get("step", ""), context, timing))
            if len(starts) < 16 and re.fullmatch(r"\d{16,19}(\.\d+)?", row.get("start", "")):
                starts.add(Decimal(row["start"]))
    except (csv.Error, InputError) as error:
        raise InputError(str(error), line=header_line + reader.line_num) from None
    if len(starts) > 1 and all(start % 10 == 0 for start in starts):  # 15 digits are all it keeps
        raise InputError(f"every start time has lost its last digits: {_RESAVED}")
    if not rows:
        hint = f"; on that stream, task ids {spans(sorted(others))} have one" if others else ""
        raise InputError(f"no row has a context id for stream {stream_id}, task id {task_id}{hint}")
    if device is not None and rows.keys() != {None}:
        if device not in rows:
            ran_on = spans(sorted(each for each in rows if each is not None))
            raise InputError(f"the task has no row on device {device}, only on {ran_on}")
        rows = {device: rows[device]}
    runs = [run for of_device in rows.values() for run in _split_runs(of_device)]
    return sorted(runs, key=lambda run: next(iter(run.values())).start or 0)


def _header(lines: Iterator[str]) -> tuple[int, str, dict[str, int]]:
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in ",;\t|":
            names = (re.sub("[^a-z]", "", cell.lower()) for cell in line.split(delimiter))
            columns = {
                _COLUMNS[name]: index for index, name in enumerate(names) if name in _COLUMNS
            }
            if {"stream", "task"} <= columns.keys():
                for key, title in {
                    "context": "Context ID",
                    "start": "start time",
                    "duration": "duration",
                }.items():
                    if key not in columns:
                        raise InputError(f"it has no {title} column; {_EXPORT}", line=number)
                return number, delimiter, columns
    raise InputError(f"there is no header with Stream ID and Task ID; {_EXPORT}")


def _integer(text: str) -> int | None:
    if text.lower() in _NONE:
        return None
    if re.fullmatch(_GROUPED % "[,. '\u00a0\u202f]", text):
        text = re.sub(r"\D", "", text)
    whole = re.fullmatch(r"([0-9]{1,10})(?:[.,]0+)?", text)
    return int(whole[1]) if whole else None  # a footer or a repeated header has words here


def _time(text: str, delimiter: str) -> Decimal | None:
    if text.lower() in _NONE:
        return None
    if re.fullmatch(r"[\d.,]+[eE]\+?0*[1-9]\d+", text):
        raise InputError(f"{quoted(text)} has lost digits: {_RESAVED}")
    digits = re.sub("[ '\u00a0\u202f]", "", text)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) and delimiter == ",":
        raise InputError(
            f"the comma in {quoted(text)} may mark thousands or decimals; use msprof's own file"
        )
    for group, point in (",", "."), (".", ","):
        if re.fullmatch(rf"{_GROUPED % re.escape(group)}(?:\{point}\d+|\{group}\d{{3}})", digits):
            digits = digits.replace(group, "")
    digits = digits.replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,20}(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,2})?", digits):
        raise InputError(f"{quoted(text)} is not a time in microseconds")
    return Decimal(digits)


def _split_runs(rows: list[tuple[str, int, Timing]]) -> list[Run]:
    """A run ends where the step changes or a context comes again."""
    if all(timing.start is not None for *_, timing in rows):
        rows.sort(key=lambda row: row[2].start or 0)
    runs: list[Run] = []
    last_step = None
    for step, context, timing in rows:
        if step != last_step or context in runs[-1]:
            runs.append({})
        runs[-1][context], last_step = timing, step
    return runs
