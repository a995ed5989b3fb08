"""Results as JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from ffts_construct.codec.partial import AnyContext, PartialContext, known
from ffts_construct.task.model import Task

_encode = msgspec.json.Encoder(decimal_format="number").encode
# JSON allows these raw, and a terminal acts on them: DEL, C1, line separators and bidi overrides.
_CONTROL = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")


def line(*parts: Any, **fields: Any) -> bytes:
    """One flat object of the keywords, then the fields of each struct or dict."""
    for part in parts:
        fields |= part if isinstance(part, dict) else msgspec.structs.asdict(part)
    return _CONTROL.sub(_escaped, _encode(fields)) + b"\n"


def _escaped(control: re.Match[bytes]) -> bytes:
    return b"\\u%04x" % ord(control[0].decode())


def context_fields(context: AnyContext) -> dict[str, Any]:
    return {"type": context.type_name} | {
        name: known(context, name) for name in context.layout.fields
    }


def context_lines(task: Task, items: Iterable[tuple[int, AnyContext]]) -> Iterator[bytes]:
    origin = task.origin
    ids = {"pid": origin.pid, "stream_id": origin.stream_id, "task_id": origin.task_id}
    ids = {name: value for name, value in ids.items() if value is not None}
    # A record encodes much faster as it is than by way of a dict, so the two are spliced.
    template = b'{"task":%d,"id":%%d,%s"type":"%%s",%%s\n' % (
        task.number,
        _encode(ids)[1:-1] + b"," if ids else b"",
    )
    for id, context in items:
        if isinstance(context, PartialContext):
            yield line(ids, context_fields(context), task=task.number, id=id)
        else:
            yield template % (id, context.type_name.encode(), _encode(context)[1:])
