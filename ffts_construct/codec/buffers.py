"""Whole buffers to records and back."""

import gc
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Any, TypeVar, cast

from ffts_construct.codec.generate import codec
from ffts_construct.codec.record import Fields, Record, unchecked
from ffts_construct.codec.values import checked
from ffts_construct.errors import FieldError, InputError, quoted
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.table import layout_of

R = TypeVar("R", bound=Fields)
Buffer = bytes | bytearray | memoryview
Contexts = Buffer | Iterable[Record]

MAX_CONTEXTS = 0xFFFF
"""The SQE counts contexts in 16 bits."""
MAX_BUFFER_BYTES = 256 << 20
"""32 times what the hardware can take."""


class _Decoders(dict[int, Callable[[Any, int], Any]]):
    def __missing__(self, code: int) -> Callable[[Any, int], Any]:
        self[code] = codec(layout_of(code)).decode
        return self[code]


class _Encoders(dict[type, Callable[[Any], bytes]]):
    def __missing__(self, cls: Any) -> Callable[[Any], bytes]:
        self[cls] = codec(cls.layout).encode
        return self[cls]


_DECODERS = _Decoders()
_ENCODERS = _Encoders()
_TYPE_CODE = struct.Struct(f"<H{CONTEXT_BYTES - 2}x")


def decode(buffer: Contexts) -> list[Record]:
    """The contexts of a buffer. Any 128 bytes decode, and encode back the same."""
    with collector_paused():
        return list(iter_decode(buffer))


def iter_decode(buffer: Contexts) -> Iterator[Record]:
    """Like `decode`, one record at a time."""
    data = whole_contexts(buffer)
    codes = zip(_TYPE_CODE.iter_unpack(data), range(0, len(data), CONTEXT_BYTES), strict=True)
    return (_DECODERS[code](data, offset) for (code,), offset in codes)


def decode_as(cls: type[R], data: Buffer | Fields) -> R:
    """One context under the layout of `cls`, whatever its type code; or one SQE.

    HCCL disables a copy by changing its type to LABEL: `decode_as(Sdma, label)` shows the copy.
    """
    raw = encode([data]) if isinstance(data, Fields) else bytes(data)
    if len(raw) != cls.layout.size:
        raise InputError(f"{cls.layout.name} takes {cls.layout.size} bytes, not {len(raw)}")
    record: R = codec(cls.layout).decode(raw, 0)
    return record


def encode(records: Iterable[Fields]) -> bytes:
    """The bytes of the records. A value that does not fit raises `FieldError`."""
    parts: list[bytes] = []
    for record in records:
        try:
            parts.append(_ENCODERS[type(record)](record))
        except (struct.error, ValueError, TypeError, AttributeError, OverflowError):
            parts.append(_encode_slowly(record, len(parts)))
    return b"".join(parts)


def _encode_slowly(record: Any, index: int) -> bytes:
    """Go through the field table, to name the bad value or to normalise an unusual one."""
    if not isinstance(record, Fields):
        raise FieldError(f"{quoted(record)} is not a record", context=index, value=record)
    try:
        values = [checked(f, getattr(record, name)) for name, f in record.layout.fields.items()]
    except FieldError as error:
        error.context = index
        raise
    return codec(record.layout).encode(unchecked(type(record))(*values))


def as_buffer(contexts: Contexts) -> memoryview:
    """A buffer as it is, or the bytes of records."""
    with suppress(TypeError):
        return memoryview(contexts)  # type: ignore[arg-type]  # only trying tells a buffer
    if isinstance(contexts, str) or not isinstance(contexts, Iterable):
        hint = "; read(path) opens a file" if isinstance(contexts, str | PathLike) else ""
        raise InputError(f"{quoted(contexts)} is neither bytes nor a list of records{hint}")
    return memoryview(encode(cast(Iterable[Record], contexts)))


def whole_contexts(buffer: Contexts) -> memoryview:
    """The buffer's bytes, if their number is one that `decode` takes."""
    data = as_buffer(buffer)
    refuse_oversize(data.nbytes)
    if extra := data.nbytes % CONTEXT_BYTES:
        raise InputError(
            f"{data.nbytes} bytes is not a multiple of {CONTEXT_BYTES}: "
            f"{extra} are left after {data.nbytes // CONTEXT_BYTES} contexts"
        )
    return data.cast("B") if data.c_contiguous and data.nbytes else memoryview(bytes(data))


def refuse_oversize(size: int) -> None:
    if size > MAX_BUFFER_BYTES:
        raise InputError(
            f"the buffer is over the limit of {MAX_BUFFER_BYTES >> 20} MiB; "
            "the hardware takes 8 MiB at most"
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """For code that makes many lists and no cycles: the collector would only rescan them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
