"""A buffer as NumPy arrays, one for each field. Needs the `numpy` extra."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ffts_construct.codec.buffers import Contexts, whole_contexts
from ffts_construct.codec.generate import Unit, units
from ffts_construct.codec.values import checked
from ffts_construct.errors import FieldError, require
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.table import BY_TYPE, COMMON, CONTEXT_LAYOUTS, Field, Layout, find_layout

if TYPE_CHECKING:
    import numpy as np
else:
    np = require("numpy", "numpy")

Column = np.ndarray[Any, Any]

_LAYOUTS = list(CONTEXT_LAYOUTS.values())
_LAYOUT_INDEX = np.full(1 << 16, _LAYOUTS.index(COMMON), np.uint8)
_LAYOUT_INDEX[list(BY_TYPE)] = [_LAYOUTS.index(layout) for layout in BY_TYPE.values()]


def decode_columns(buffer: Contexts) -> dict[str, dict[str, Column]]:
    """For each layout in the buffer, by name: an `id` column and a column for each field."""
    rows = np.frombuffer(whole_contexts(buffer), np.uint8).reshape(-1, CONTEXT_BYTES)
    kinds = _LAYOUT_INDEX.take(rows.view("<u2")[:, 0])
    order = kinds.argsort(kind="stable")
    ends = np.bincount(kinds).cumsum()[:-1]
    return {
        layout.name: _unpack(layout, ids, rows.take(ids, axis=0))
        for layout, ids in zip(_LAYOUTS, np.split(order, ends), strict=False)
        if len(ids)
    }


def encode_columns(tables: Mapping[str, Mapping[str, Any]]) -> bytes:
    """The inverse of `decode_columns`. An omitted column takes its field's default."""
    if any("id" not in columns for columns in tables.values()):
        raise FieldError("each layout needs an id column", field="id")
    ids = {name: np.asarray(columns["id"]) for name, columns in tables.items()}
    if not ids:
        return b""
    if any(column.ndim != 1 or column.dtype.kind not in "iu" for column in ids.values()):
        raise FieldError("an id column is a list of integers", field="id")
    every = np.sort(np.concatenate(list(ids.values())))
    if not np.array_equal(every, np.arange(len(every))):
        raise FieldError(f"the ids are not 0..{len(every) - 1}, each once", field="id")
    rows = np.zeros((len(every), CONTEXT_BYTES), np.uint8)
    for name, columns in tables.items():
        rows[ids[name]] = _pack(find_layout(name), ids[name], columns)
    return rows.tobytes()


def _words(rows: Column, unit: Unit) -> Column:
    """A view of one unit in every row."""
    first, count = unit.offset // unit.bits, unit.fields[0].count
    words = rows.view(f"<u{unit.bits // 8}")
    return words[:, first] if count == 1 else words[:, first : first + count]


def _unpack(layout: Layout, ids: Column, rows: Column) -> dict[str, Column]:
    columns = {"id": ids}
    for unit in units(layout):
        words = _words(rows, unit)
        if len(unit.fields) == 1:
            columns[unit.fields[0].name] = words
        else:
            words = words.copy()  # contiguous, which the shifts are much faster on
            columns |= {f.name: words >> (f.offset - unit.offset) & f.maximum for f in unit.fields}
    return columns


def _pack(layout: Layout, ids: Column, columns: Mapping[str, Any]) -> Column:
    given = {layout.find(name).name: column for name, column in columns.items() if name != "id"}
    if views := given.keys() - layout.fields.keys():
        raise FieldError(f"{min(views)} is not a column: give the fields that store it")
    rows = np.zeros((len(ids), CONTEXT_BYTES), np.uint8)
    for unit in units(layout):
        words = _words(rows, unit)
        for field in unit.fields:
            column = _checked_column(field, ids, given.get(field.name, int(field.default)))
            words |= column.astype(words.dtype) << (field.offset - unit.offset)
    return rows


def _checked_column(field: Field, ids: Column, values: Any) -> Column:
    column = np.asarray(values)
    shape = (len(ids),) if field.count == 1 else (len(ids), field.count)
    if column.dtype.kind not in "iu" or column.shape not in (shape, ()):
        found = f"{column.dtype} of shape {column.shape}"
        raise FieldError(
            f"{field.name} is {found}, not integers of shape {shape}", field=field.name
        )
    column = np.broadcast_to(column, shape)
    if column.size and not 0 <= int(column.min()) <= int(column.max()) <= field.maximum:
        for id, value in zip(ids.tolist(), column.tolist(), strict=True):
            try:
                checked(field, value)
            except FieldError as error:
                error.context = id
                raise
    return column
