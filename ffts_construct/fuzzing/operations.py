"""The kinds of operation that a producer is asked for. All that differs between them is here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from ffts_construct.codec.partial import AnyContext
from ffts_construct.layout.enums import (
    DOORBELL_MARK,
    HCCL_MARK,
    WRITE_VALUES,
    ContextType,
    SdmaOpcode,
)
from ffts_construct.task.notifies import DOORBELLS

Arguments = tuple[int, ...]
Boundary = tuple[str, int | str]
"""A topic, and a value of it at which producers break."""

ADDRESS_LIMIT = 1 << 48
MAX_LENGTH = 1 << 34
USUAL_BASE = 0x12C0_8000_0000
BASES = (0x1000, (1 << 32) - 128, 0x12C1_0000_0000 - 128, 1 << 47, ADDRESS_LIMIT - 1)
# A length of 0 with HCCL's mark is 4 GiB, so only those above show that such a producer cuts them.
LENGTHS = (
    1,
    *(2**bits + step for bits in (16, 31, 32) for step in (-1, 0, 1)),
    2**32 + 2**20,
    MAX_LENGTH,
)
NOTIFY_IDS = (0, 255, 256, 1023, 1024, 32767, 32768, 65535)
BLOCKS = (1, 255, 256, 65535)
ELEMENT_BYTES = {0: 1, 1: 2, 2: 4, 6: 2, 7: 4, 8: 2}
"""By the header's code of each type that HCCL reduces."""
REDUCTIONS = tuple(product((1, 2, 3), ELEMENT_BYTES))
DOORBELL_VALUES = (0, 1, 2**32 - 1, 2**32, 2**63, 2**64 - 1)

_ADDRESS = range(ADDRESS_LIMIT)
_REGION = 1 << 45  # each kind's addresses have one of these to themselves
_DIE = 1 << 40


class Operation(NamedTuple):
    """`copy` (source, destination, length), `reduce` (the same, opcode, data type), `wait` (notify
    id), `record` (address), `doorbell` (address, value) or `kernel` (pc, arguments, blocks)."""

    kind: str
    arguments: Arguments

    def __str__(self) -> str:
        return " ".join([self.kind, *(hex(n) if n > 0xFFFF else str(n) for n in self.arguments)])


@dataclass(frozen=True)
class Values:
    """What the operations of one task are made from."""

    base: int = USUAL_BASE
    length: int = 4096
    reduction: int = 0
    """An index into `REDUCTIONS`."""
    notify_id: int = 1
    blocks: int = 8
    doorbell: int = min(DOORBELLS)
    doorbell_value: int = 0x0001_0021_0000_0345

    def start(self, region: int, span: int) -> int:
        """Near the base, in a region of its own, with room for `span` bytes."""
        overshoot = max(0, self.base % _REGION + span + 0x2000 - _REGION)
        return max((self.base - overshoot) ^ region * _REGION, 0x1000)  # never a null address


class Kind:
    name: ClassVar[str]
    arguments: ClassVar[dict[str, Sequence[int]]]
    """The arguments on its line, with the values that each may take."""
    is_refreshed: ClassVar[bool] = False
    """Whether a relaunch changes it."""

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        """Neighbours differ in each argument, so that a producer which mixes them up is caught."""
        raise NotImplementedError

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        """Fields of `Values`, and what to try in each, ascending."""
        raise NotImplementedError

    def boundaries_of(self, arguments: Arguments) -> Iterator[Boundary]:
        if arguments[0] >> 47:
            yield "addresses", "all 48 bits"

    def strategies(self, st: ModuleType) -> dict[str, Any]:
        """Strategies for its fields of `Values`. `st` is `hypothesis.strategies`."""
        return {"base": st.sampled_from([USUAL_BASE, *BASES]) | st.integers(0x1000, BASES[-1])}

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        """What shrinking aims for. The key keeps operations apart."""
        raise NotImplementedError

    def memory(self, arguments: Arguments) -> list[range]:
        """The memory or id that it uses, which no other operation may touch."""
        return []

    def is_valid(self, arguments: Arguments) -> bool:
        allowed = self.arguments.values()
        return len(arguments) == len(allowed) and all(
            value in values for value, values in zip(arguments, allowed, strict=True)
        )

    def recognise(self, context: AnyContext) -> Arguments | None:
        """What the context does, if that is an operation of this kind."""
        raise NotImplementedError


def _low_addresses(key: int) -> Arguments:
    return 0x1000_0000 + 0x10000 * key, 0x2000_0000 + 0x10000 * key


class Copy(Kind):
    name = "copy"
    arguments: ClassVar[dict[str, Sequence[int]]] = {
        "source": _ADDRESS,
        "destination": _ADDRESS,
        "length": range(1, MAX_LENGTH + 1),
    }
    is_refreshed = True

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        return self._placed(values, self._lengths(values, count, max_length), region=0)

    def _lengths(self, values: Values, count: int, max_length: int) -> list[int]:
        short = 64 + values.length % 61
        return [min(short + i if i % 2 else values.length, max_length) for i in range(count)]

    def _placed(self, values: Values, lengths: list[int], region: int) -> Iterator[Arguments]:
        source = values.start(region, sum(lengths))
        for length in lengths:
            yield source, (source ^ _REGION) + 64, length
            source += length

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        yield "length", LENGTHS
        yield "base", BASES

    def boundaries_of(self, arguments: Arguments) -> Iterator[Boundary]:
        source, _, length = arguments[:3]
        yield from super().boundaries_of(arguments)
        if length in LENGTHS:
            yield "lengths", length
        if source >> 32 != source + length - 1 >> 32:
            yield "addresses", "across 4 GiB"

    def strategies(self, st: ModuleType) -> dict[str, Any]:
        lengths = st.integers(1, 4096) | st.sampled_from(LENGTHS) | st.integers(1, MAX_LENGTH)
        return super().strategies(st) | {"length": lengths}

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        return (*_low_addresses(key), 1)

    def memory(self, arguments: Arguments) -> list[range]:
        return [range(start, start + arguments[2]) for start in arguments[:2]]

    def element_bytes(self, arguments: Arguments) -> int:
        return 1

    def recognise(self, context: AnyContext) -> Arguments | None:
        is_copy = context.context_type == ContextType.SDMA and context.opcode == SdmaOpcode.COPY
        return self._moved(context) if is_copy else None

    def _moved(self, context: AnyContext) -> Arguments:
        length = context.tail_data_length or (1 << 32 if context.reserved_5 == HCCL_MARK else 0)
        return context.source_address_base, context.destination_address_base, length


class Reduce(Copy):
    name = "reduce"
    arguments: ClassVar[dict[str, Sequence[int]]] = {
        **Copy.arguments,
        "opcode": (1, 2, 3),
        "data_type": tuple(ELEMENT_BYTES),
    }

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        fitting = [each for each in REDUCTIONS if ELEMENT_BYTES[each[1]] <= max_length]
        headers = [fitting[(values.reduction + 7 * i) % len(fitting)] for i in range(count)]
        lengths = []
        for (_, data_type), length in zip(
            headers, self._lengths(values, count, max_length), strict=True
        ):
            element = ELEMENT_BYTES[data_type]
            lengths.append(max(length - length % element, element))
        for moved, header in zip(self._placed(values, lengths, region=4), headers, strict=True):
            yield *moved, *header

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        yield "reduction", range(len(REDUCTIONS))
        yield from super().boundaries()

    def boundaries_of(self, arguments: Arguments) -> Iterator[Boundary]:
        yield from super().boundaries_of(arguments)
        yield "reduction headers", f"{0x1E00 + 16 * arguments[4] + arguments[3]:#x}"

    def strategies(self, st: ModuleType) -> dict[str, Any]:
        return super().strategies(st) | {"reduction": st.integers(0, len(REDUCTIONS) - 1)}

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        return *_low_addresses(key), self.element_bytes(arguments), *arguments[3:]

    def is_valid(self, arguments: Arguments) -> bool:
        return super().is_valid(arguments) and not arguments[2] % self.element_bytes(arguments)

    def element_bytes(self, arguments: Arguments) -> int:
        return ELEMENT_BYTES[arguments[4]]

    def recognise(self, context: AnyContext) -> Arguments | None:
        if context.context_type != ContextType.SDMA or context.opcode == SdmaOpcode.COPY:
            return None
        return *self._moved(context), context.opcode, context.data_type


class Wait(Kind):
    name = "wait"
    arguments: ClassVar[dict[str, Sequence[int]]] = {"notify_id": range(1 << 16)}

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        return (((values.notify_id + i) % (1 << 16),) for i in range(count))

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        yield "notify_id", NOTIFY_IDS

    def boundaries_of(self, arguments: Arguments) -> Iterator[Boundary]:
        if arguments[0] in NOTIFY_IDS:
            yield "notify ids", arguments[0]

    def strategies(self, st: ModuleType) -> dict[str, Any]:
        return {"notify_id": st.integers(0, 0xFFFF) | st.sampled_from(NOTIFY_IDS)}

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        return (key,)

    def recognise(self, context: AnyContext) -> Arguments | None:
        is_wait = context.context_type == ContextType.NOTIFY_WAIT
        return (context.notify_id_base,) if is_wait else None


class Record(Kind):
    name = "record"
    arguments: ClassVar[dict[str, Sequence[int]]] = {"address": range(0, ADDRESS_LIMIT, 4)}

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        start = values.start(region=2, span=4 * count) // 4 * 4
        return ((start + 4 * (i + 1),) for i in range(count))

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        yield "base", BASES

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        return _low_addresses(key)[:1]

    def memory(self, arguments: Arguments) -> list[range]:
        return [range(arguments[0], arguments[0] + 4)]

    def recognise(self, context: AnyContext) -> Arguments | None:
        if context.context_type != ContextType.WRITE_VALUE:
            return None
        is_record = context.write_value[0] == 1 and context.aw_size <= 2
        return (context.write_address_base,) if is_record else None


class Doorbell(Kind):
    name = "doorbell"
    arguments: ClassVar[dict[str, Sequence[int]]] = {
        "address": sorted(DOORBELLS),
        "value": range(1 << 64),
    }
    is_refreshed = True

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        """A process has one chip, so only the die changes."""
        for i in range(count):
            value = (values.doorbell_value + i * (1 << 32 | 1)) % (1 << 64)
            yield values.doorbell ^ _DIE if i % 2 else values.doorbell, value

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        yield "doorbell_value", DOORBELL_VALUES
        yield "doorbell", [min(DOORBELLS) + _DIE, 0x2220_0000_0230, max(DOORBELLS)]

    def boundaries_of(self, arguments: Arguments) -> Iterator[Boundary]:
        if arguments[1] in DOORBELL_VALUES:
            yield "doorbell values", arguments[1]

    def strategies(self, st: ModuleType) -> dict[str, Any]:
        return {
            "doorbell": st.sampled_from(sorted(DOORBELLS)),
            "doorbell_value": st.integers(0, 2**64 - 1) | st.sampled_from(DOORBELL_VALUES),
        }

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        return arguments[0], key

    def recognise(self, context: AnyContext) -> Arguments | None:
        if context.context_type not in WRITE_VALUES or context.aw_size != 3:
            return None
        if context.reserved_92 not in (DOORBELL_MARK, 0):  # a missing mark is only a warning
            return None
        return context.write_address_base, context.write_value[1] << 32 | context.write_value[0]


class Kernel(Kind):
    name = "kernel"
    arguments: ClassVar[dict[str, Sequence[int]]] = {
        "pc": _ADDRESS,
        "arguments": _ADDRESS,
        "blocks": range(1, 1 << 16),
    }

    def make(self, values: Values, count: int, max_length: int) -> Iterator[Arguments]:
        start = values.start(region=3, span=64 * count) // 32 * 32
        for code in range(start, start + 64 * count, 64):
            yield code + 32, code + 0x1000, values.blocks

    def boundaries(self) -> Iterator[tuple[str, Sequence[int]]]:
        yield "blocks", BLOCKS
        yield "base", BASES

    def boundaries_of(self, arguments: Arguments) -> Iterator[Boundary]:
        yield from super().boundaries_of(arguments)
        if arguments[2] in BLOCKS:
            yield "blocks", arguments[2]

    def strategies(self, st: ModuleType) -> dict[str, Any]:
        return super().strategies(st) | {"blocks": st.integers(1, 0xFFFF)}

    def simplest(self, arguments: Arguments, key: int) -> Arguments:
        return (*_low_addresses(key), 1)

    def recognise(self, context: AnyContext) -> Arguments | None:
        if context.context_type != ContextType.AIV:
            return None
        return context.tail_task_start_pc, context.task_param_ptr_base, context.tail_blockdim


KINDS = {kind.name: kind for kind in (Copy(), Wait(), Record(), Kernel(), Reduce(), Doorbell())}
DEFAULT_OPERATIONS = ("copy", "wait", "record")


def refreshed(values: Values, base: int, length: int, doorbell_value: int) -> Values:
    """The values of a relaunch. Each differs from that before, so that a stale one shows."""
    return replace(
        values,
        base=base if abs(base - values.base) > 0xFFFF else values.base ^ 1 << 33,
        length=length if abs(length - values.length) >= 4 else (length + 64) % MAX_LENGTH,
        doorbell_value=doorbell_value
        ^ (1 << 32 | 1 if doorbell_value == values.doorbell_value else 0),
    )


def recognise(context: AnyContext) -> Operation | None:
    for kind in KINDS.values():
        if (arguments := kind.recognise(context)) is not None:
            return Operation(kind.name, arguments)
    return None


def are_valid(operations: Sequence[Operation]) -> bool:
    """Whether the values are in range, and no two operations are alike or share memory."""
    if not all(KINDS[kind].is_valid(arguments) for kind, arguments in operations):
        return False
    spans = [span for kind, arguments in operations for span in KINDS[kind].memory(arguments)]
    reached = 0
    for span in sorted(spans, key=lambda span: span.start):
        if span.start < reached:
            return False
        reached = span.stop
    return reached < ADDRESS_LIMIT and len(set(operations)) == len(operations)
