"""Rebuilds a kernel's argument block from the log, and finds the tiling bytes in it."""

import re
from typing import Any

import msgspec

from ffts_construct.errors import InputError
from ffts_construct.task.failure import Failure
from ffts_construct.task.words import spans_missing
from ffts_construct.triage.description import Description
from ffts_construct.triage.kernel_json import KernelJson

_WORD = 8
_DUMPER_MARK = 0xA5A5A5A5  # the upper half of a word that the dumper puts behind the tiling


class Slot(msgspec.Struct):
    index: int
    value: int | None
    name: str = ""
    role: str = ""
    size: int | None = None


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


def key_in_name(kernel_name: str | None) -> int | None:
    """The runtime reads the tiling key from the end of a kernel's name."""
    match = re.search(r"_(\d{1,20})(?:_mix_ai[cv])?$", kernel_name or "")
    return int(match[1]) if match else None


def rebuild(
    failure: Failure, address: int | None, json: KernelJson | None, description: Description | None
) -> Arguments | None:
    words = failure.arguments
    if not words and not failure.tiling_data:
        return None
    count = max(failure.argument_count or 0, max(words, default=-1) + 1)
    tiling = _find_tiling(failure, address, count)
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
            if address is None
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


def _find_tiling(failure: Failure, address: int | None, count: int) -> Tiling | None:
    words = failure.arguments
    inside = {
        slot: word - address
        for slot, word in words.items()
        if address is not None and slot * _WORD < word - address < count * _WORD
    }
    if not inside:
        return Tiling(data=failure.tiling_data) if failure.tiling_data else None
    named = [
        tensor.index
        for tensor in failure.tensors
        if tensor.role == "tiling" and tensor.index in inside
    ]
    slot = named[0] if named else min(inside, key=lambda slot: inside[slot])
    start = inside[slot]
    # Host tensors are inlined behind the tiling, each with its own pointer.
    end = min(
        (at for i, at in inside.items() if at > start and i * _WORD < start), default=count * _WORD
    )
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
    for tensor in failure.tensors:
        for slot in block.slots[tensor.index : tensor.index + 1]:
            slot.role, slot.size = tensor.role, tensor.size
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
