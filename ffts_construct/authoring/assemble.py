"""Reads the text form. `docs/text-form.md` has the grammar."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ffts_construct.authoring.derive import Draft, derive_sqe, from_count, natural_counts, resolve
from ffts_construct.codec.buffers import MAX_BUFFER_BYTES, collector_paused, encode
from ffts_construct.errors import (
    FftsError,
    InputError,
    TextFormError,
    did_you_mean,
    place,
    quoted,
)
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import UNKNOWN
from ffts_construct.layout.table import (
    COMMON,
    MAX_PREDECESSORS,
    SQE,
    Field,
    Layout,
    find_type,
    layout_of,
)
from ffts_construct.task.model import Origin, Task

VERSION = 1
MAX_ERRORS = 100

VERSION_LINE = re.compile(r"ffts\s+(\d{1,9})$", re.IGNORECASE)
HEAD = re.compile(r"(?:([\w.]+)\s*:\s*)?(\w+)(?![^\s-])(?!\s*=)")
"""`name: TYPE`. A line that does not start so continues the context above."""
_SETTING = re.compile(
    r"\s*(?:(\w+)\s*=|->)\s*((?:[\w.]|-(?!>))+(?:\s*,\s*(?:[\w.]|-(?!>))+)*)|\s*(\S+)"
)


def holds_ids(layout: Layout, field: Field) -> bool:
    return field.name == "src_slot" or any(field is slots for slots, _ in layout.lists)


@dataclass
class _Assembly:
    source: str | None
    drafts: list[Draft] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    ids: dict[str, int] = field(default_factory=dict)
    references: list[tuple[int, Draft, Field, list[str]]] = field(default_factory=list)
    sqe: Draft | None = None
    current: Draft | None = None
    given: set[str] = field(default_factory=set)
    versioned: bool = False
    errors: list[FftsError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def report(self, line: int | None, error: FftsError) -> None:
        error.source, error.line = self.source, line
        self.errors.append(error)
        if len(self.errors) == MAX_ERRORS:
            raise TextFormError([*self.errors, InputError("too many errors", source=self.source)])

    def read_line(self, line: int, text: str) -> None:
        start = 0
        if not self.lines and (version := VERSION_LINE.match(text)):
            if int(version[1]) != VERSION:
                message = f"this is version {version[1]} of the text form; {VERSION} is supported"
                raise TextFormError([InputError(message, source=self.source, line=line)])
            self.versioned = True
            return
        if head := HEAD.match(text):
            self.current, self.given, start = None, set(), head.end()
            self.current = self.begin(line, head[1], head[2].upper())
        elif not self.lines and not self.sqe:
            raise InputError(f"expected a context's type, not {quoted(text)}")
        for name, value, stray in _SETTING.findall(text, start) if self.current else ():
            try:
                if stray:
                    raise InputError(f"expected field=value or -> successors, not {quoted(stray)}")
                self.set(line, name, value)
            except FftsError as error:
                self.report(line, error)

    def begin(self, line: int, name: str | None, type: str) -> Draft:
        if type == "SQE":
            if self.sqe:
                raise InputError("a task has one SQE")
            self.sqe = Draft(SQE)
            return self.sqe
        id = len(self.drafts)
        if id * CONTEXT_BYTES >= MAX_BUFFER_BYTES:
            raise TextFormError(
                [InputError(f"more than {id} contexts", source=self.source, line=line)]
            )
        self.drafts.append(Draft(COMMON))  # keeps this id taken even if the type is wrong
        self.lines.append(line)
        if name in self.ids:
            earlier = self.lines[self.ids[name]]
            self.report(line, InputError(f"the name {quoted(name)} is taken by line {earlier}"))
        elif name and not name[0].isdigit():
            self.ids[name] = id
        elif name and name.lstrip("0") != str(id).lstrip("0"):
            where = place(self.source, line)
            self.warnings.append(
                f"{where}: this is context {id}, not {quoted(name)}: ids go by position"
            )
        if type != UNKNOWN:
            self.drafts[-1] = Draft.of_type(find_type(type))
        return self.drafts[-1]

    def set(self, line: int, name: str, text: str) -> None:
        assert self.current
        layout = self.current.record.layout
        if not name and len(layout.lists) != 1:
            lists = " and ".join(f"{slots.name}=" for slots, _ in layout.lists) or "nothing"
            raise InputError(f"{layout.name} takes no ->; it has {lists}")
        field, _ = resolve(layout, name.lower() if name.isupper() else name or "successor_list")
        if field.name in self.given:
            raise InputError(f"{field.name} is given twice", field=field.name)
        self.given.add(field.name)
        if field.count == 1:
            self.current.set(field.name, _number(text))
        elif holds_ids(layout, field):
            self.references.append((line, self.current, field, text.split(",")))
        else:
            self.current.set(field.name, [_number(item.strip()) for item in text.split(",")])

    def link(self) -> None:
        for line, draft, field_, items in self.references:
            try:
                draft.set(field_.name, [self.id_of(item.strip()) for item in items])
            except FftsError as error:
                self.report(line, error)

    def id_of(self, item: str) -> int | str:
        if item in self.ids:
            return self.ids[item]
        if isinstance(number := _number(item), str):
            hint = did_you_mean(item, list(self.ids)[:2000])
            raise InputError(f"no context is named {quoted(item)}{hint}", value=item)
        return number

    def derive(self) -> None:
        for draft in self.drafts:
            draft.fill_own()
        counts = natural_counts([draft.record for draft in self.drafts])
        for line, draft, count in zip(self.lines, self.drafts, counts, strict=True):
            record = draft.record
            draft.fill(from_count(record, count))
            if record.pred_cnt_init > MAX_PREDECESSORS:
                message = f"it needs a count of {count}, and {MAX_PREDECESSORS} is the most"
                self.report(line, InputError(f"{message}: add labels, or set pred_cnt_init"))
            if layout_of(record.context_type) is not record.layout and not self.errors:
                message = f"context_type is {record.context_type:#06x}, which is of another layout"
                self.report(line, InputError(message))


def assemble(text: str | Iterable[str], *, source: str | None = None) -> Task:
    """The task that a text describes. `TextFormError` lists every fault in it."""
    assembly = _Assembly(source)
    with collector_paused():
        for line, raw in enumerate(text.splitlines() if isinstance(text, str) else text, 1):
            if statement := raw.partition("#")[0].strip():
                try:
                    assembly.read_line(line, statement)
                except TextFormError:
                    raise
                except FftsError as error:
                    assembly.report(line, error)
        assembly.link()
        assembly.derive()
        if not assembly.drafts:
            assembly.report(None, InputError("it has no context"))
        if assembly.errors:
            raise TextFormError(sorted(assembly.errors, key=lambda error: error.line or 0))
        if not assembly.versioned:
            assembly.warnings.append(
                f"{source or 'the text'} has no version line: add 'ffts {VERSION}'"
            )
        records = [draft.record for draft in assembly.drafts]
        return Task(
            encode(records),
            sqe=derive_sqe(records, assembly.sqe) if assembly.sqe else None,
            origin=Origin(source=source),
            warnings=assembly.warnings,
            names={id: name for name, id in assembly.ids.items()},
        )


def _number(text: str) -> int | str:
    """A decimal, hex or binary number. Anything else is left for the field to take as a name."""
    try:
        return int(text, 10 if text.isdigit() else 0) if len(text) < 80 else text
    except ValueError:
        return text
