"""What a row of the table is, and how it makes its event."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ffts_construct.sources.logs.events import Event
from ffts_construct.sources.logs.lines.keys import KEYS, Key


@dataclass(frozen=True)
class Row:
    marker: str
    """Words that every such line has, in lower case. Rows with one marker are tried in order."""
    event: type[Event]
    sample: str
    """A made-up line. The tests hold the event that it gives."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """A `Key` in place of a field's usual one, or the value that this wording always gives."""
    needs: str = ""
    """A field that the line must have to be this row's."""
    when: str = ""
    """A pattern that the line must also match to be this row's."""
    closing: str = ""
    """A field that comes late. Without it the line was cut, and so was a number at its end."""
    continues: bool = False
    """Whether it goes on from the line before, and so may lack that line's prefix."""

    @cached_property
    def _keys(self) -> dict[str, Key]:
        given = {**KEYS, **self.fields}
        wanted = {name: given.get(name) for name in self.event.__struct_fields__}
        return {name: key for name, key in wanted.items() if isinstance(key, Key)}

    def read(self, text: bytes, lowered: bytes, start: int, end: int) -> Event | None:
        """The marker stands at `start`. A key is looked for behind it first, then before it."""
        if self.when and not re.search(self.when.encode(), lowered[:end]):
            return None
        values: dict[str, Any] = {}
        last = None
        for name, key in self._keys.items():
            if match := key.find(lowered, start, end) or key.find(lowered, 0, end):
                values[name] = key.convert(text[slice(*match.span(1))].decode(errors="replace"))
                if match.end(1) == len(text) and isinstance(values[name], int):
                    last = name
        if last and self.closing and self.closing not in values:
            del values[last]
        if self.needs and values.get(self.needs) in (None, ()):
            return None
        fixed = {name: value for name, value in self.fields.items() if name not in self._keys}
        return self.event(wording=self.marker, **values, **fixed)
