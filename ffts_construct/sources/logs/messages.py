"""Puts together the messages that take several lines, so that each is one event.

A line goes on the open message of its thread only if it is a part that the message lacks, and
contradicts nothing in it. Otherwise its own head was lost, and it stands alone.
"""

from collections.abc import Iterable
from typing import TypeVar

import msgspec

from ffts_construct.sources.logs.events import (
    Collective,
    CoreFault,
    Event,
    Membership,
    agree,
    apart,
)

E = TypeVar("E", bound=Event)

_SAME_REPORT = 60  # seconds
_FIRST_LINES = ("wording", "where", "also", "part")


def whole_messages(events: Iterable[Event]) -> list[Event]:
    messages: list[Event] = []
    opened: dict[tuple[str, type], tuple[int, set[str]]] = {}
    for event in events:
        key = (event.where.thread, type(event))
        index, wordings = opened.get(key, (-1, set()))
        if index >= 0 and event.wording not in wordings and _goes_on(messages[index], event):
            messages[index] = _merged(messages[index], event)
            wordings.add(event.wording)
        else:
            opened[key] = (len(messages), {event.wording})
            messages.append(event)
            if not isinstance(event, CoreFault):  # its two lines have nothing between them
                opened.pop((event.where.thread, CoreFault), None)
    return messages


def _goes_on(head: Event, line: Event) -> bool:
    if apart(head.where.time, line.where.time) > _SAME_REPORT:
        return False
    if isinstance(head, CoreFault) and isinstance(line, CoreFault):
        return bool(line.errcode) and agree(head.error_code, line.errcode[0] or head.error_code)
    if isinstance(head, Collective) and isinstance(line, Collective):
        return line.part != "base" and agree(head.tag, line.tag) and agree(head.rank, line.rank)
    return isinstance(line, Membership) and (head.wording, line.wording) == (
        "[communicator key info]",
        "[localrank key info]",
    )


def _merged(head: E, line: E) -> E:
    ours, theirs = msgspec.structs.asdict(head), msgspec.structs.asdict(line)
    changes = {
        name: value
        for name, value in theirs.items()
        if name not in _FIRST_LINES and (ours[name] is None or ours[name] is False)
    }
    if isinstance(head, CoreFault) and isinstance(line, CoreFault):
        changes |= {"registers": head.registers + line.registers, "errcode": line.errcode}
    return msgspec.structs.replace(head, also=(*head.also, line.where), **changes)
