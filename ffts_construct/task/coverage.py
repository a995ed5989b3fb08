"""How much of an input was read, and what in it was not understood."""

import re

import msgspec

_MOST_KEPT = 50


class StrayError(msgspec.Struct):
    """An error line that no failure accounts for, and how many like it there are."""

    place: str
    text: str
    count: int = 1


class Coverage(msgspec.Struct, kw_only=True):
    files: int = 0
    lines: int = 0
    has_plog: bool = False
    """Whether any line has plog's prefix."""
    has_traceback: bool = False
    """Whether the input has a Python traceback."""
    error_count: int = 0
    """How many error lines no failure accounts for."""
    errors: list[StrayError] = []
    """The first of those lines, one for each wording."""

    def add(self, other: "Coverage") -> None:
        self.files += other.files
        self.lines += other.lines
        self.has_plog |= other.has_plog
        self.has_traceback |= other.has_traceback
        self.error_count += other.error_count
        known = {_shape(error): error for error in self.errors} if other.errors else {}
        for error in other.errors:
            if like := known.get(_shape(error)):
                like.count += error.count
            elif len(self.errors) < _MOST_KEPT:
                self.errors.append(error)
                known[_shape(error)] = error


def _shape(error: StrayError) -> str:
    return re.sub(r"0x[0-9a-f]+|\d+", "", error.text)
