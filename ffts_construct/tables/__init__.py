"""What the codes and error bits of a log mean.

Numbers and names are from the vendor's source. Classes and meanings are model-labelled readings
of it. Each table is a CSV file beside this one, read on first use.
"""

import csv
import os
from functools import cache
from typing import NamedTuple


class Code(NamedTuple):
    name: str
    cause: str
    """The class, such as `address` or `hardware`."""
    meaning: str


class TaskCode(NamedTuple):
    number: int
    code: Code
    printed: str
    acl_code: int | None


class ErrorBit(NamedTuple):
    number: int
    word: int
    """Which of the three words of `errcode` holds it."""
    mask: int
    unit: str
    pc_unit: str
    """The unit whose register corrects the PC; empty if none does."""
    code: Code


class RegisterField(NamedTuple):
    high: int
    low: int

    def of(self, register: int) -> int:
        return register >> self.low & (1 << self.high - self.low + 1) - 1


def _rows(table: str) -> list[dict[str, str]]:
    path = os.path.join(os.path.dirname(__file__), f"{table}.csv")
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _code(row: dict[str, str]) -> Code:
    name = row.get("name") or row.get("printed") or ""
    return Code(name, row.get("class", ""), row["meaning"])


def _by_number(table: str, column: str) -> dict[int, Code]:
    return {int(row[column], 0): _code(row) for row in _rows(table)}


@cache
def acl_codes() -> dict[int, Code]:
    return _by_number("acl_codes", "acl_code")


@cache
def aicpu_codes() -> dict[int, Code]:
    return _by_number("aicpu_codes", "errcode")


@cache
def completion_errors() -> dict[int, Code]:
    """By their masks in `errType`."""
    return _by_number("cqe_error_types", "mask")


@cache
def record_types() -> dict[int, Code]:
    """By the `err_type` of an FFTS+ line."""
    return _by_number("ring_error_types", "err_type")


@cache
def sqe_types() -> dict[int, Code]:
    return _by_number("sqe_types", "value")


@cache
def sdma_statuses() -> dict[int, Code]:
    """Most rows are from the table of an older chip, and their meanings say so."""
    statuses = {}
    for row in _rows("sdma_status"):
        code = _code(row)
        if row["holds_for_910B"] == "unconfirmed":
            code = code._replace(meaning=f"{code.meaning} (inferred from the older 910's table)")
        if code.cause != "unknown":
            statuses[int(row["value"])] = code
    return statuses


@cache
def console_codes() -> dict[str, Code]:
    return {row["code"]: _code(row) for row in _rows("console_codes")}


@cache
def task_codes() -> dict[int, TaskCode]:
    """By `retCode`, and also by the `rtCode` or `InnerCode` that the runtime makes of it."""
    codes: dict[int, TaskCode] = {}
    for row in _rows("task_codes"):
        acl_code = int(row["acl_code"]) if row["acl_code"] else None
        code = TaskCode(int(row["ts_code"], 16), _code(row), row["printed"], acl_code)
        codes[code.number] = code
        if row["inner_code"]:
            codes.setdefault(int(row["inner_code"], 16), code)
    return codes


@cache
def error_bits() -> list[ErrorBit]:
    return [
        ErrorBit(
            int(row["number"]),
            int(row["errcode_word"]),
            int(row["mask"], 16),
            row["unit"],
            row["pc_fix_unit"],
            _code(row),
        )
        for row in _rows("aicore_error_bits")
    ]


@cache
def register_fields() -> dict[tuple[str, str], RegisterField]:
    """By register, as `mte` or `fixp_error0`, and field."""
    return {
        (row["register"].split()[0], row["field"]): RegisterField(
            int(row["high_bit"]), int(row["low_bit"])
        )
        for row in _rows("error_info_fields")
    }


@cache
def transfer_errors() -> dict[tuple[int, int], Code]:
    """By error bit and the `error_type` field of the unit's register."""
    return {
        (int(row["error_number"]), int(row["value"])): _code(row)
        for row in _rows("mte_error_types")
    }


@cache
def sub_error_types() -> dict[int, str]:
    """No source defines `subErrType`: these are observations."""
    return {int(row["value"]): row["status"] for row in _rows("sub_err_type")}


def is_general(console_code: str) -> bool:
    """Whether a console code, such as EZ9999, says only which component reported the error."""
    return console_code.endswith(("9999", "8888"))
