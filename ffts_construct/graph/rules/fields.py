"""Rules on the values within one context."""

from collections.abc import Iterator
from functools import cache
from operator import attrgetter
from typing import Any

from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.codec.record import Record, initial
from ffts_construct.graph.rules.base import Fault, rule
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.enums import (
    DATA,
    DOORBELL_MARK,
    HCCL_MARK,
    KERNELS,
    MIX_KERNELS,
    RECORD_MARK,
    REDUCTIONS,
    TYPE_NAMES,
    WRITE_VALUES,
    ConditionType,
    ContextType,
    SdmaDataType,
    SdmaOpcode,
)
from ffts_construct.layout.table import BY_TYPE, MAX_SUCCESSORS, Layout

_SDMA = {ContextType.SDMA}
_WITH_TAILS = KERNELS | DATA | _SDMA | {ContextType.AICPU}
_ELEMENT_BYTES = dict(zip(SdmaDataType, (1, 2, 4, 1, 2, 4, 2, 4, 2, 2), strict=True))
_TEMPLATE = "harmless in a dynamic-shape template"


@rule("unknown-type", "warning", "what the device does with it is unknown")
def unknown_type(graph: Graph) -> Iterator[Fault]:
    """A type code is none of the known twenty. Its edges are then unknown too, and the rules that
    need every edge are skipped."""
    for code, ids in graph.by_type.items():
        if code is not None and code not in TYPE_NAMES:
            yield Fault(
                f"type code {code:#06x} is unknown", "context_type", "a known code", code, ids
            )


@rule("dsa-context", "info", "the current runtime would refuse the buffer")
def dsa_context(graph: Graph) -> Iterator[Fault]:
    """The task has a DSA context, which only older runtimes launch."""
    if ids := graph.of_type(ContextType.DSA):
        yield Fault("DSA is for older runtimes", "context_type", "no DSA", "DSA", ids)


@rule("working-count-differs", "warning", "it would first fire early or late", types=TYPE_NAMES)
def working_count_differs(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """`pred_cnt` is not `pred_cnt_init`. It is `info` in a copy read back from the device."""
    if context.pred_cnt != context.pred_cnt_init:
        name = "cnt" if context.context_type in DATA else "pred_cnt"
        text = f"{name} is {context.pred_cnt}, but {name}_init is {context.pred_cnt_init}"
        fault = Fault(text, f"{name} {name}_init", context.pred_cnt_init, context.pred_cnt)
        if graph.task.origin.side == "device":
            fault.severity, fault.effect = "info", "the device may count in this field"
        yield fault


@rule("bad-window", "warning", "threads would be skipped or repeated", types={ContextType.AT_START})
def bad_window(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """An AT_START's window has size 0, or its slot is outside the window. A dynamic-shape
    template has placeholders there."""
    slot, size = context.thread_id_init, context.thread_window_size
    if slot >= size:
        text = f"thread_id_init is {slot}, but thread_window_size is {size} ({_TEMPLATE})"
        yield Fault(text, "thread_window_size thread_id_init", f"above {slot}", size)


@rule("prefetch-config-mismatch", "warning", "prefetches may be skipped", types=KERNELS)
def prefetch_config_mismatch(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """`prefetch_config` is not the enable and once bitmaps side by side."""
    wanted = context.prefetch_once_bitmap << 4 | context.prefetch_enable_bitmap
    if (found := context.prefetch_config) != wanted:
        text = f"prefetch_config is {found:#04x}, but the bitmaps make {wanted:#04x}"
        yield Fault(text, "prefetch_config", wanted, found)


@rule("bad-condition", "error", "the branch taken is undefined", types={ContextType.COND_SWITCH})
def bad_condition(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A condition code is 6 or above."""
    return _at_most(context, "condition", max(ConditionType))


@rule(
    "branch-count-mismatch",
    "warning",
    "a selector may miss a branch, or pick an unused slot",
    types={ContextType.CASE_SWITCH},
)
def branch_count_mismatch(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A case switch's `label_list_len` is 0, or is not its successor count. Exempt are 0 in auto
    mode, more than 26 branches, and a case default."""
    length, slots = context.label_list_len, context.successor_num
    is_default = not context.ld0_en and not context.ld1_en and not context.load_address0_base
    if is_default or (length == 0 and context.aten) or (length > slots == MAX_SUCCESSORS):
        return
    if length != slots or not length:
        text = f"label_list_len is {length}, and successor_num is {slots}"
        yield Fault(text, "label_list_len successor_num", slots or "at least 1", length)


@rule(
    "empty-kernel",
    "warning",
    "the core would fault or run nothing",
    types=KERNELS | {ContextType.AICPU},
)
def empty_kernel(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A start PC or a block dim that a kernel needs is 0. The absent side of a mix kernel is
    exempt. Dynamic-shape templates and tiling-sink kernels get theirs later."""
    zeros = []
    for threads in ("tail", "non_tail") if context.atm and context.thread_dim != 1 else ("tail",):
        needed = ["blockdim"]
        if context.context_type in MIX_KERNELS:
            main, other = ("aic", "aiv")[
                :: 1 if context.context_type == ContextType.MIX_AIC else -1
            ]
            sides = [main, other] if getattr(context, f"{threads}_block_ratio_n") else [main]
            needed += [f"{side}_task_start_pc" for side in sides]
        elif context.context_type != ContextType.AICPU:
            needed.append("task_start_pc")
        zeros += [
            f"{threads}_{name}" for name in needed if known(context, f"{threads}_{name}") == 0
        ]
    if zeros:
        yield _zero_fault(zeros, f"{_TEMPLATE} or a tiling-sink kernel")


@rule("bad-schedule-mode", "warning", "how its blocks start is unknown", types=KERNELS)
def bad_schedule_mode(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """`schem` is neither normal (0) nor batch (1)."""
    return _at_most(context, "schem", 1)


@rule("tail-differs", "warning", "only the tail value would be used", types=_WITH_TAILS)
def tail_differs(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """`atm` is 0, yet a tail field differs from its non-tail twin."""
    if context.atm:
        return
    tails, get_tails, get_others = _tail_getters(context.layout)
    if isinstance(context, Record) and get_tails(context) == get_others(context):
        return
    pairs = {name: (known(context, name), known(context, f"non_{name}")) for name in tails}
    differing = [name for name, pair in pairs.items() if None not in pair and pair[0] != pair[1]]
    if differing:
        name, (tail, other) = differing[0], pairs[differing[0]]
        text = f"{name} is {tail:#x}, but non_{name} is {other:#x} and atm is 0"
        yield Fault(text, " ".join(f"{each} non_{each}" for each in differing), other, tail)


@cache
def _tail_getters(layout: Layout) -> tuple[list[str], Any, Any]:
    tails = [field.name for field in layout.whole_fields if field.name.startswith("tail_")]
    stored = [name for name in layout.fields if name.startswith("tail_")]
    return tails, attrgetter(*stored), attrgetter(*(f"non_{name}" for name in stored))


@rule("bad-sdma-operation", "warning", "the engine would report an error", types=_SDMA)
def bad_sdma_operation(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """An SDMA opcode is above 9, or so is the element type of a reduction."""
    if opcode := context.opcode:
        if opcode in REDUCTIONS:
            yield from _at_most(context, "data_type", max(SdmaDataType))
        yield from _at_most(context, "opcode", max(SdmaOpcode))


@rule("partial-element", "warning", "the last element would be cut", types=_SDMA)
def partial_element(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A reduction's length is not a multiple of its element size. A copy may have any length."""
    if context.opcode in REDUCTIONS and (element := _ELEMENT_BYTES.get(context.data_type)):
        for name in ("tail_data_length", "non_tail_data_length")[: 1 + context.atm]:
            if (length := getattr(context, name)) % element:
                text = f"{name} is {length}, but its elements have {element} bytes"
                yield Fault(text, name, f"a multiple of {element}", length)
                return


@rule("empty-copy", "warning", "the engine would fault or move nothing", types=_SDMA)
def empty_copy(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """An SDMA length or address is 0. That is harmless in HCCL's pieces of 4 GiB, in dynamic-shape
    templates and in HCCL operators that GE embeds, none of which the bytes prove."""
    if (
        context.tail_data_length
        and context.source_address_base_h
        and context.destination_address_base_h
    ):
        return
    needed = ["tail_data_length"]
    if context.opcode != SdmaOpcode.MEMSET:
        needed.append("source_address_base")
    if context.opcode <= SdmaOpcode.MEMSET:
        needed.append("destination_address_base")
    if zeros := [name for name in needed if getattr(context, name) == 0]:
        yield _zero_fault(zeros, f"{_TEMPLATE}, an embedded HCCL operator or HCCL's 4 GiB piece")


@rule("bad-write", "warning", "the bus may refuse the write", types=WRITE_VALUES)
def bad_write(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A write-value is wider than its 16 bytes, or its address is not aligned to its width."""
    yield from _at_most(context, "aw_size", 4)
    width, target = 1 << context.aw_size, context.write_address_base
    if width <= 16 and target % width:
        text = f"it writes {width} bytes to {target:#x}, which is not aligned to {width}"
        yield Fault(text, "write_address_base aw_size", f"a multiple of {width}", target)


@rule("reserved-bits", "info", "a newer chip may give them a meaning", types=TYPE_NAMES)
def reserved_bits(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """Reserved bits are set. What the vendor's producers write there is exempt, and so is the
    whole body of a LABEL."""
    names, get, zeros = _reserved_getters(context.context_type)
    if isinstance(context, Record) and get(context) == zeros:
        return
    set_ = [name for name in names if not _is_usual(context, name, known(context, name))]
    if set_:
        text = f"{', '.join(set_)} {'is' if len(set_) == 1 else 'are'} not 0"
        yield Fault(text, " ".join(set_), 0, str(known(context, set_[0])))


@cache
def _reserved_getters(code: int) -> tuple[list[str], Any, tuple[Any, ...]]:
    fields = [field for field in BY_TYPE[code].fields.values() if field.reserved]
    if code == ContextType.LABEL:  # only its type was changed: the rest is another layout's
        fields = [field for field in fields if field.offset < 64 * 8]
    names = [field.name for field in fields]
    return names, attrgetter(*names), tuple(map(initial, fields))


def _is_usual(context: AnyContext, name: str, value: Any) -> bool:
    code = context.context_type
    if name == "reserved_112" and code == ContextType.WRITE_VALUE_RDMA:
        value = value[:1] + value[2:]  # less the send queue's depth
    if isinstance(value, list):
        return not any(value)
    marks = {
        "reserved_5": [HCCL_MARK] if code in (ContextType.SDMA, ContextType.LABEL) else [],
        "reserved_92": [RECORD_MARK, DOORBELL_MARK] if code in WRITE_VALUES else [],
    }
    return not value or value in marks.get(name, ())


def _at_most(context: AnyContext, name: str, most: int) -> Iterator[Fault]:
    if (value := getattr(context, name)) > most:
        yield Fault(f"{name} is {value:d}, above {most:d}", name, f"0..{most:d}", value)


def _zero_fault(names: list[str], harmless: str) -> Fault:
    *others, last = names
    subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
    text = f"{subject} 0 ({harmless})"
    return Fault(text, " ".join(names), "not 0", 0)
