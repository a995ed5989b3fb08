"""Data contexts that cover exactly the bytes of a strided view."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

from ffts_construct.codec.buffers import MAX_CONTEXTS
from ffts_construct.codec.records import Data
from ffts_construct.codec.values import checked
from ffts_construct.errors import InputError, quoted
from ffts_construct.layout.enums import DATA

MAX_RUN = 192 << 20
"""GE's cap on `length_inner`."""
_MAX_COUNT = Data.layout.fields["tail_num_inner"].maximum
_MAX_STRIDE = Data.layout.fields["tail_stride_inner"].maximum


class _Axis(NamedTuple):
    stride: int
    size: int


def cover_view(
    type: int | str,
    base: int,
    shape: Sequence[int],
    strides: Sequence[int],
    *,
    storage_offset: int = 0,
    element_size: int,
) -> list[Data]:
    """Contexts for a view as `torch.as_strided` gives it: strides and offset are in elements.

    Each region's start is wholly in `address_base`, since whether the hardware adds
    `address_offset` outside a window is unknown.
    """
    code = checked(Data.layout.fields["context_type"], type)
    if code not in DATA:
        raise InputError(f"{quoted(type)} is not FLUSH_DATA, INVALIDATE_DATA or WRITEBACK_DATA")
    if len(shape) != len(strides) or min(shape, default=0) < 0 or element_size < 1:
        raise InputError(
            f"shape {quoted(shape)}, strides {quoted(strides)} and element size {element_size} "
            "do not describe a view: give a stride for each axis, and sizes that are not negative"
        )
    if 0 in shape:
        return []
    pairs = [(int(s) * element_size, int(n)) for s, n in zip(strides, shape, strict=True)]
    start = base + storage_offset * element_size + sum(s * (n - 1) for s, n in pairs if s < 0)
    length, axes = _merge(element_size, [_Axis(abs(s), n) for s, n in pairs if s and n > 1])
    regions = list(islice(_regions(start, length, axes), MAX_CONTEXTS + 1))
    if len(regions) > MAX_CONTEXTS:
        raise InputError(f"the view needs more than {MAX_CONTEXTS} contexts")
    return [_context(code, *region) for region in regions]


def cover_slice(
    type: int | str, base: int, shape: Sequence[int], slices: Sequence[slice], *, element_size: int
) -> list[Data]:
    """Contexts for `tensor[slices]`, where the tensor is dense and row-major."""
    if len(slices) > len(shape) or min(shape, default=0) < 0 or any(s.step == 0 for s in slices):
        raise InputError(f"{quoted(slices)} is not a slice of a tensor of shape {quoted(shape)}")
    whole = [*slices, *[slice(None)] * (len(shape) - len(slices))]
    ranges = [range(size)[part] for size, part in zip(shape, whole, strict=True)]
    dense = [prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return cover_view(
        type,
        base,
        [len(each) for each in ranges],
        [each.step * stride for each, stride in zip(ranges, dense, strict=True)],
        storage_offset=sum(each.start * stride for each, stride in zip(ranges, dense, strict=True)),
        element_size=element_size,
    )


def _merge(length: int, axes: list[_Axis]) -> tuple[int, list[_Axis]]:
    """Folds each axis into the run, or into a finer axis, where the two leave no gap."""
    kept: list[_Axis] = []
    for axis in sorted(axes):
        if axis.stride <= length:
            length += axis.stride * (axis.size - 1)
            continue
        for index, finer in enumerate(kept):
            steps, remainder = divmod(axis.stride, finer.stride)
            if not remainder and steps <= finer.size:
                kept[index] = _Axis(finer.stride, finer.size + steps * (axis.size - 1))
                break
        else:
            kept.append(axis)
    return length, kept


def _with_axis(axes: list[_Axis], stride: int, size: int) -> list[_Axis]:
    """An axis of one element repeats nothing, so it is left out."""
    return [*axes, _Axis(stride, size)] if size > 1 else axes


def _regions(start: int, length: int, axes: list[_Axis]) -> Iterator[tuple[int, int, list[_Axis]]]:
    """Splits until the run, two axes and their strides fit a context's fields."""
    if length > MAX_RUN:
        runs, rest = divmod(length, MAX_RUN)
        yield from _regions(start, MAX_RUN, _with_axis(axes, MAX_RUN, runs))
        if rest:
            yield from _regions(start + runs * MAX_RUN, rest, axes)
        return
    fitting = [axis for axis in axes if axis.stride <= _MAX_STRIDE]
    levels = sorted(fitting, key=lambda axis: axis.size)[-2:]
    others = list(axes)
    if levels and (long := levels[-1]).size > _MAX_COUNT:
        others.remove(long)
        groups, rest = divmod(long.size, _MAX_COUNT)
        one_group = _with_axis(others, long.stride, _MAX_COUNT)
        yield from _regions(start, length, _with_axis(one_group, long.stride * _MAX_COUNT, groups))
        if rest:
            skipped = groups * _MAX_COUNT * long.stride
            yield from _regions(start + skipped, length, _with_axis(others, long.stride, rest))
        return
    for level in levels:
        others.remove(level)
    offsets = (range(0, min(a.size, MAX_CONTEXTS + 1) * a.stride, a.stride) for a in others)
    for each in product(*offsets):
        yield start + sum(each), length, sorted(levels)


def _context(code: int, start: int, length: int, levels: list[_Axis]) -> Data:
    extent = length + sum(level.stride * (level.size - 1) for level in levels)
    unused = _Axis(min(extent, _MAX_STRIDE), 1)  # GE gives an unused level a stride too
    inner, outer, *_ = *levels, unused, unused
    region = {
        "length_inner": length,
        "num_inner": inner.size,
        "stride_inner": inner.stride,
        "num_outter": outer.size,
        "stride_outter": outer.stride,
    }
    both: dict[str, Any] = {
        f"{which}_{name}": value for which in ("non_tail", "tail") for name, value in region.items()
    }
    return Data(context_type=code, address_base=start, **both)
