"""The notation that the table of word forms is written in.

A pattern is a regular expression that starts where its marker does. In it:

    <name>       a decimal number            <name:hex>    a hex number, with or without 0x
    <name:TEXT>  text that matches TEXT      <words:TEXT>  the same, kept as bytes
    ¦            the line may end here: it was cut, or an older version prints no more

A number counts only if something follows it on its line, since a cut number is not a smaller one.
`<name.>` marks one that ends its line, and needs only the line's end.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ffts_construct.sources.logs.session import Thread

Facts = dict[str, Any]
"""The placeholders that a line filled."""
Handler = Callable[[Thread, str, Facts], None]

_PLACEHOLDER = re.compile(r"(?<!\?P)<(\w+)(\.?)(?::([^>]+))?>")
_NUMBERS = {None: r"\d{1,10}", "hex": r"(?:0x)?[0-9a-fA-F]{1,16}"}


@dataclass(frozen=True)
class Form:
    name: str
    """Its code, such as R5."""
    marker: str
    """Text that every such line has. Only lines with a marker are ever parsed."""
    pattern: str
    handler: Handler
    before: str = ""
    """A pattern for what may stand earlier on the line."""

    @cached_property
    def regex(self) -> re.Pattern[bytes]:
        return _compile(re.escape(self.marker) + self.pattern)

    @cached_property
    def before_regex(self) -> re.Pattern[bytes]:
        return _compile(self.before)

    @cached_property
    def _readers(self) -> dict[str, Callable[[bytes], Any]]:
        numbers: dict[str, Callable[[bytes], Any]] = {"": int, "hex": _hex}
        return {
            name: numbers.get(kind, bytes if name == "words" else _text)
            for name, _, kind in _PLACEHOLDER.findall(self.before + self.pattern)
        }

    def facts(self, match: re.Match[bytes], head: bytes) -> Facts:
        groups = match.groupdict()
        if self.before and (earlier := self.before_regex.search(head)):
            groups |= earlier.groupdict()
        return {
            name: self._readers[name](text) for name, text in groups.items() if text is not None
        }


def _compile(pattern: str) -> re.Pattern[bytes]:
    parts = _PLACEHOLDER.sub(_group, pattern).split("¦")
    return re.compile(("(?:".join(parts) + ")?" * (len(parts) - 1)).encode())


def _group(placeholder: re.Match[str]) -> str:
    name, ends_line, kind = placeholder.groups()
    if kind not in _NUMBERS:
        return f"(?P<{name}>{kind})"
    return f"(?P<{name}>{_NUMBERS[kind]})" + (r"(?=\W)" if ends_line else r"(?=[^\w\r\n])")


def _hex(text: bytes) -> int:
    return int(text, 16)


def _text(text: bytes) -> str:
    return text.decode(errors="replace").strip()
