"""The exceptions of the package. Each carries where the fault lies as data."""

import importlib
import os
from collections.abc import Iterable, Sequence
from types import ModuleType


class FftsError(Exception):
    """The base of every error that bad input can cause."""

    def __init__(
        self,
        message: str,
        *,
        source: str | os.PathLike[str] | None = None,
        line: int | None = None,
        context: int | None = None,
        field: str | None = None,
        value: object = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.source = source
        self.line = line
        self.context = context
        self.field = field
        self.value = value

    def __str__(self) -> str:
        context = "" if self.context is None else f"context {self.context}"
        return ": ".join(filter(None, [place(self.source, self.line), context, self.message]))


class FieldError(FftsError, ValueError):
    """A field has an unknown name, or a value that it cannot hold."""


class NotDumpedError(FftsError, LookupError):
    """Something was asked of words that the dump lacks."""


class InputError(FftsError, ValueError):
    """An input or argument cannot be used."""


class TextFormError(InputError):
    """A file in the text form has faults; `errors` holds them all."""

    def __init__(self, errors: Sequence[FftsError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.args = (errors,)
        self.errors = errors


class BuildError(FftsError, ValueError):
    """What was asked of a builder is not a task; `contexts` names those at fault."""

    def __init__(self, message: str, contexts: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.contexts = contexts


class MissingExtraError(FftsError, ImportError):
    """An optional dependency is not installed."""


def place(source: str | os.PathLike[str] | None, line: int | None) -> str:
    """`file:line`, or as much of it as is known."""
    if line is None:
        return os.fspath(source or "")
    return f"{source}:{line}" if source else f"line {line}"


def quoted(value: object) -> str:
    """A value from the input, short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a number of {value.bit_length()} bits"
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """The tail of a message about a misspelt name; empty when nothing is close."""
    import difflib  # only a mistake needs it

    spellings = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(name[:60].lower(), spellings, n=1)
    return f"; did you mean {spellings[close[0]]}?" if close else ""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}: install ffts_construct[{extra}], "
            f"for example with pip install '.[{extra}]' in the checkout"
        ) from error
