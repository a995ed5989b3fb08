"""Rebuilds a kernel's argument block from the log, and finds the tiling bytes in it."""

import re
from typing import Any

import msgspec

from ffts_construct.errors import InputError
from ffts_construct.task.failure import Failure, Tensor
from ffts_construct.task.phrasing import address, plural, spans_missing
from ffts_construct.triage.description import Description
from ffts_construct.triage.kernel_json import KernelJson

_WORD = 8
_MOST_SUSPECTS = 8
_MOST_OUTPUTS = 64
_DUMPER_MARK = 0xA5A5A5A5  # the upper half of a word that the dumper puts behind the tiling


class Slot(msgspec.Struct):
    index: int
    value: int | None
    name: str = ""
    role: str = ""
    size: int | None = None
    shape: str | None = None
    dtype: str | None = None


class Tiling(msgspec.Struct, kw_only=True):
    data: list[int]
    slot: int | None = None
    offset: int | None = None
    is_guess: bool = False
    """The log did not name the slot: it is the pointer into the block with the smallest offset."""
    variant: str | None = None
    struct: str | None = None
    fields: dict[str, Any] = {}


class Arguments(msgspec.Struct, kw_only=True):
    word_count: int
    slots: list[Slot]
    """The pointers at the block's start; every word if the tiling was not found."""
    tiling: Tiling | None = None
    notes: list[str] = []


def key_in_name(failure: Failure) -> int | None:
    """The runtime reads the tiling key from the end of a kernel's name. Older runtimes print a
    graph node's name in its place, which ends in a counter and may begin with ids or scopes."""
    name = failure.kernel_name or ""
    match = re.fullmatch(r"[A-Za-z]\w*_(\d{1,20})(?:_mix_ai[cv])?", name)
    is_node = name == failure.node_name or name.startswith("trans_") or failure.engine != "core"
    return int(match[1]) if match and not is_node else None


def suspects(failure: Failure) -> list[str]:
    """The faults in the arguments that could cause the failure by themselves."""
    found = [
        f"argument slot {slot} was {before:#x} before the run and {failure.arguments[slot]:#x} "
        "after it: something overwrote the argument block (inferred)"
        for slot, before in sorted(failure.arguments_before.items())
        if failure.arguments.get(slot, before) != before
    ][:_MOST_SUSPECTS]
    for tensor in failure.tensors:
        if tensor.address == 0 and tensor.size:
            found.append(f"{_named(tensor)} is a null pointer")
        elif tensor.unreadable and tensor.size != 0:
            found.append(f"the dumper could not read {_named(tensor)}: it was freed, or is smaller")
    placed = [tensor for tensor in failure.tensors if tensor.address and tensor.size]
    outputs = [tensor for tensor in placed if tensor.role == "output"][:_MOST_OUTPUTS]
    for position, output in enumerate(outputs):
        earlier = {id(each) for each in outputs[: position + 1]}
        found += [
            f"{_named(output)} overlaps {_named(other)}"
            for other in placed
            if id(other) not in earlier and _overlap(output, other)
        ][:_MOST_SUSPECTS]
    return list(dict.fromkeys(found))[:_MOST_SUSPECTS]


def _named(tensor: Tensor) -> str:
    slot = "" if tensor.index is None else f" in slot {tensor.index}"
    extent = f"{plural(tensor.size, 'byte')} at {address(tensor.address)}"
    return f"the {tensor.role}{slot} ({extent})"


def _overlap(a: Tensor, b: Tensor) -> bool:
    """An operator that works in place has one tensor twice, which is not a fault."""
    assert a.address and a.size and b.address and b.size
    is_same = (a.address, a.size) == (b.address, b.size)
    return not is_same and a.address < b.address + b.size and b.address < a.address + a.size


def rebuild(
    failure: Failure, start: int | None, json: KernelJson | None, description: Description | None
) -> Arguments | None:
    words = failure.arguments
    if not words and not failure.tiling_data:
        return None
    count = max(failure.argument_count or 0, max(words, default=-1) + 1)
    tiling = _find_tiling(failure, start, count)
    end = tiling.offset // _WORD if tiling and tiling.offset else max(words, default=-1) + 1
    block = Arguments(
        word_count=count, slots=[Slot(i, words.get(i)) for i in range(end)], tiling=tiling
    )
    if lost := spans_missing(sorted(words), count):
        block.notes.append(f"the log lacks argument words {lost}")
    _name_slots(block, failure, json, description)
    if tiling is None:
        why = (
            "the block's address is not in the log"
            if start is None
            else "no slot points into the block"
        )
        block.notes.append(f"no tiling found: {why}")
    return block


def name_tiling(
    tiling: Tiling, key: int | None, description: Description, notes: list[str]
) -> None:
    try:
        if key is None:
            notes.append("the log has no tiling key to pick a variant by")
        elif description.variants:
            variant = description.variant(key)
            tiling.variant, tiling.struct = variant.name, variant.struct
            if variant.struct:
                tiling.fields = description.parse(variant.struct, bytes(tiling.data))
    except InputError as error:
        notes.append(str(error))


def _find_tiling(failure: Failure, base: int | None, count: int) -> Tiling | None:
    words = failure.arguments
    inside = {
        slot: word - base
        for slot, word in words.items()
        if base is not None and slot * _WORD < word - base < count * _WORD
    }
    if not inside:
        return Tiling(data=failure.tiling_data) if failure.tiling_data else None
    named = [
        (slot, tensor.size)
        for tensor in failure.tensors
        for slot in inside
        if tensor.role == "tiling" and tensor.index == slot
    ]
    slot = named[0][0] if named else min(inside, key=lambda slot: inside[slot])
    start = inside[slot]
    # Host tensors are inlined behind the tiling, each with its own pointer.
    end = min(
        (at for i, at in inside.items() if at > start and i * _WORD < start), default=count * _WORD
    )
    if named and named[0][1]:
        end = min(end, start + named[0][1])
    data = bytearray()
    for index in range(start // _WORD, count):
        if index * _WORD >= end or index not in words or words[index] >> 32 == _DUMPER_MARK:
            break
        data += words[index].to_bytes(_WORD, "little")
    return Tiling(
        data=list(data[start % _WORD :][: end - start]), slot=slot, offset=start, is_guess=not named
    )


def _name_slots(
    block: Arguments, failure: Failure, json: KernelJson | None, description: Description | None
) -> None:
    tiling_slot = block.tiling.slot if block.tiling else None
    by_value: dict[int | None, list[Slot]] = {}
    for slot in block.slots:
        by_value.setdefault(slot.value, []).append(slot)
    for tensor in failure.tensors:
        if tensor.index is None:  # GE names it by its address
            own = [each for each in by_value.get(tensor.address or -1, ()) if not each.role][:1]
        else:
            own = block.slots[tensor.index : tensor.index + 1]
        for slot in own:
            is_list = slot.role and slot.value != tensor.address
            slot.role = f"list of {tensor.role}s" if is_list else tensor.role
            slot.size = None if is_list else tensor.size
            slot.shape, slot.dtype = (None, None) if is_list else (tensor.shape, tensor.dtype)
    usual = json.slots() if json else []
    if usual and tiling_slot not in (None, len(usual)):
        block.notes.append(
            f"the kernel's JSON puts the tiling in slot {len(usual)}, not {tiling_slot}, "
            "so its names are left out"
        )
    elif usual:
        block.notes.append("slot names are from the kernel's JSON, assuming the usual order")
        for slot, (name, role) in zip(block.slots, usual, strict=False):
            slot.name, slot.role = name, role
    for slot, name in zip(block.slots, description.arguments if description else (), strict=False):
        slot.name = name
    if tiling_slot is not None and tiling_slot < len(block.slots):
        block.slots[tiling_slot].role = "tiling"
