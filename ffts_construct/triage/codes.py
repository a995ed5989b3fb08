"""A log's codes, in words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ffts_construct import tables
from ffts_construct.errors import InputError, quoted
from ffts_construct.tables import Code
from ffts_construct.task.failure import Failure

BY_ELIMINATION = (
    "this is a verdict by elimination: the device met a bus error and had no alarm of its own, "
    "so this rank may be a victim"
)
_SUSPECT_REMOTE = (507057, 0x222)
_IN_TEXT = re.compile(r"\b(?:[125]07\d{3}|E[0-9A-Z]\d{4})\b|(?<=retCode=)0x[0-9a-f]+")


class Meaning(NamedTuple):
    code: str
    """Such as `ACL code 507015`."""
    name: str = ""
    cause: str | None = None
    meaning: str | None = None
    """None for a code that no table has."""

    def __str__(self) -> str:
        name = f" ({self.name})" if self.name else ""
        return f"{self.code}{name}: {self.meaning or 'not a known code'}"


def _meaning(code: str, row: Code | None, number: int | None = None) -> Meaning:
    if row is None:
        return Meaning(code)
    text = re.sub(r"; see (its error bits|the Real .*|\w+\.csv)", "", row.meaning)
    if number in _SUSPECT_REMOTE:
        text = f"{text}; {BY_ELIMINATION}"
    return Meaning(code, row.name, row.cause, text)


def _acl(number: int) -> Meaning:
    return _meaning(f"ACL code {number}", tables.acl_codes().get(number), number)


def _task(number: int) -> Meaning:
    row = tables.task_codes().get(number)
    return _meaning(f"task code {number:#x}", row.code if row else None, row and row.number)


def _aicpu(number: int) -> Meaning:
    return _meaning(f"AI CPU code {number}", tables.aicpu_codes().get(number))


def _console(code: str) -> Meaning:
    return _meaning(f"console code {code}", tables.console_codes().get(code))


def meanings_of(failure: Failure) -> list[Meaning]:
    """The meanings of a failure's codes, the most particular first."""
    found = []
    if failure.sdma_status:
        status = failure.sdma_status
        found.append(_meaning(f"SDMA status {status}", tables.sdma_statuses().get(status)))
    if failure.aicpu_code:
        found.append(_aicpu(failure.aicpu_code))
    if failure.task_code:
        found.append(_task(failure.task_code))
    if failure.error_type:
        rows = tables.completion_errors()
        row = next((rows[mask] for mask in rows if failure.error_type & mask), None)
        found.append(_meaning(f"errType {failure.error_type:#x}", row))
    if failure.acl_code:
        found.append(_acl(failure.acl_code))
    if failure.console_code:
        found.append(_console(failure.console_code))
    return found


def look_up(code: str | int) -> list[Meaning]:
    """What a code means: an ACL, task, AI CPU or console code. A number may be more than one."""
    text = str(code).strip().upper()
    if re.fullmatch(r"E[0-9A-Z]\d{4}", text):
        found = [_console(text)]
    elif re.fullmatch(r"0X[0-9A-F]{1,16}|\d{1,20}", text):
        number = int(text, 16 if text.startswith("0X") else 10)
        found = [_acl(number), _task(number), _aicpu(number)]
        if (task := tables.task_codes().get(number)) and task.acl_code:
            found.insert(
                2, _acl(task.acl_code)._replace(code=f"it becomes ACL code {task.acl_code}")
            )
    else:
        raise InputError(f"{quoted(code)} is not a code such as 507015, 0x31 or EI0002")
    if not (known := [each for each in found if each.meaning]):
        raise InputError(f"{text.replace('0X', '0x')} is in none of the tables of codes")
    return known


def meanings_in(text: str) -> Iterator[Meaning]:
    """The meanings of the known codes that a line mentions."""
    for code in dict.fromkeys(_IN_TEXT.findall(text)):
        if code.startswith("E"):
            found = _console(code)
        else:
            found = _task(int(code, 16)) if code.startswith("0x") else _acl(int(code))
        if found.meaning:
            yield found
