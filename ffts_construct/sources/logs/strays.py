"""Counts the error lines that no failure accounts for, and keeps the first distinct ones."""

import re

from ahocorasick_rs import BytesAhoCorasick

from ffts_construct.sources.logs.events import Where
from ffts_construct.task.coverage import Coverage, StrayError

_MOST_KEPT = 50

# Every failure brings these, and they add nothing to it.
_COMPANIONS = BytesAhoCorasick(
    [
        b"report error module_type",
        b"print end",
        b"[Dump][Exception]",
        b"[AIC_INFO]",
        b"ynchronize",
        b"failure abort",
        b"abort failure",
        b"failure ABORT",
        b"Task Wait:",
        b"execute failed, reason=",
        b"execution failed, reason=",
        b"Task from HCCL run failed",
        b"sequence before error task",
        b"[TaskException]",
        b"PrintTaskExceptionByTaskId",
        b"OpInfo queue size",
        b"Get sdma mte error",
        b"taskType=",
        b":sqe[",
        b"dispatch timeout",
        b"dha status",
        b"Heartbeat Lost Occurred",
    ]
)
_PREFIX = re.compile(r"^.*?\d\d:\d\d:\d\d[\d.]* ?(?:\[[^\]]*:\d+ ?\] ?\[?(?:tid:)?\d+\]? ?)?")
_DIGITS = b"0123456789"


class Strays:
    def __init__(self) -> None:
        self._errors: dict[bytes, StrayError] = {}
        self._companions: dict[bytes, StrayError] = {}
        self._unkept = 0

    def is_known(self, line: bytes) -> bool:
        """Counts the line if that is all there is to do. If not, it must be added."""
        shape = line[:300].translate(None, _DIGITS)
        if known := self._errors.get(shape) or self._companions.get(shape):
            known.count += 1
            return True
        if _COMPANIONS.find_matches_as_indexes(line):
            return len(self._companions) >= _MOST_KEPT
        if len(self._errors) >= _MOST_KEPT:
            self._unkept += 1
            return True
        return False

    def add(self, line: bytes, place: str) -> None:
        kept = self._companions if _COMPANIONS.find_matches_as_indexes(line) else self._errors
        text = line[:600].decode(errors="replace")
        kept[line[:300].translate(None, _DIGITS)] = StrayError(place, _message(text))

    def add_unclaimed(self, where: Where) -> None:
        """A line that was understood, but is part of no failure."""
        shape = where.text[:300].encode().translate(None, _DIGITS)
        if shape in self._errors:
            self._errors[shape].count += 1
        elif len(self._errors) < _MOST_KEPT:
            self._errors[shape] = StrayError(str(where), _message(where.text))
        else:
            self._unkept += 1

    def report(self, coverage: Coverage, has_failure: bool) -> None:
        errors = [*self._errors.values(), *([] if has_failure else self._companions.values())]
        coverage.add(
            Coverage(error_count=self._unkept + sum(e.count for e in errors), errors=errors)
        )


def _message(line: str) -> str:
    return _PREFIX.sub("", line.strip()) or line
