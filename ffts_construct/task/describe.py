"""What a context does, in a few words."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.layout.enums import (
    DOORBELL_MARK,
    HCCL_MARK,
    RECORD_MARK,
    REDUCTIONS,
    ContextType,
    SdmaOpcode,
)
from ffts_construct.layout.table import LAYOUTS
from ffts_construct.task import notifies
from ffts_construct.task.phrasing import address, number, plural, size

Get = Callable[[str], Any]


def describe(context: AnyContext, *, flat_addresses: bool | None = None) -> str:
    """`copy 128 KiB 0x1000 -> 0x40000`, and so on. What the dump lacks is a question mark.

    Where threads differ, the values are the last thread's. Some addresses are one chip's notify
    or another's; `flat_addresses`, which a task's origin may have, says which.
    """
    get = partial(known, context)
    text = _record(get, flat_addresses) if context.layout.name == "WriteValue" else None
    text = text or _BY_LAYOUT[context.layout.name](get)
    if "atm" in context.layout.fields and get("atm"):
        text += f", in {plural(get('thread_dim'), 'thread')}"
    return text


def _name(layout: str, field: str, get: Get) -> str:
    value = get(field)
    return LAYOUTS[layout].find(field).values.get(value, f"{field} {number(value)}").lower()


def _kernel(get: Get) -> str:
    core = "vector" if get("context_type") == ContextType.AIV else "cube"
    return (
        f"{core} kernel {address(get('tail_task_start_pc'))}, "
        f"args {address(get('task_param_ptr_base'))}, {plural(get('tail_blockdim'), 'block')}"
    )


def _mix_kernel(get: Get) -> str:
    return (
        f"mix kernel, cube {address(get('tail_aic_task_start_pc'))}, "
        f"vector {address(get('tail_aiv_task_start_pc'))}, "
        f"args {address(get('aic_task_param_ptr'))}, {plural(get('tail_blockdim'), 'block')}, "
        f"ratio {number(get('tail_block_ratio_n'))}"
    )


def _sdma(get: Get) -> str:
    verb = _name("Sdma", "opcode", get)
    if get("opcode") in REDUCTIONS:
        verb = f"reduce ({verb}, {_name('Sdma', 'data_type', get)})"
    length = size(get("tail_data_length"))
    if (get("tail_data_length"), get("reserved_5"), get("opcode")) == (
        0,
        HCCL_MARK,
        SdmaOpcode.COPY,
    ):
        length += " (HCCL's 4 GiB)"
    source, destination = get("source_address_base"), get("destination_address_base")
    return f"{verb} {length} {address(source)} -> {address(destination)}"


def _notify(get: Get) -> str:
    verbs = {ContextType.NOTIFY_WAIT: "wait for ", ContextType.NOTIFY_RECORD: "record "}
    return f"{verbs.get(get('context_type'), '')}notify {number(get('notify_id_base'))}"


def _record(get: Get, flat: bool | None) -> str | None:
    """A write of 1 to a notify's address is a record, with or without HCCL's mark."""
    target = get("write_address_base")
    if target is None or get("write_value")[0] != 1 or get("aw_size") != 2:
        return None
    notify = notifies.in_words(target, flat)
    return notify and f"record {notify} (at {target:#x})"


def _write_value(get: Get) -> str:
    width = None if get("aw_size") is None else 1 << get("aw_size")
    words = get("write_value")[: max(1, (width or 16) // 4)]
    value = None if None in words else sum(word << 32 * i for i, word in enumerate(words))
    purpose = {RECORD_MARK: "record notify: ", DOORBELL_MARK: "ring doorbell: "}
    return (
        f"{purpose.get(get('reserved_92'), '')}write {address(value)} ({size(width)}) "
        f"to {address(get('write_address_base'))}"
    )


def _data(get: Get) -> str:
    verbs = {
        ContextType.FLUSH_DATA: "prefetch",
        ContextType.INVALIDATE_DATA: "invalidate",
        ContextType.WRITEBACK_DATA: "write back",
    }
    counts = [get("tail_num_outter"), get("tail_num_inner")]
    runs = "".join(f"{number(count)} x " for count in counts if count != 1)
    offset = f" + {address(get('address_offset'))}" if get("address_offset") != 0 else ""
    return (
        f"{verbs.get(get('context_type'), 'cache')} {runs}{size(get('tail_length_inner'))} "
        f"at {address(get('address_base'))}{offset}"
    )


def _condition(get: Get) -> str:
    signs = dict(enumerate(["==", "!=", ">", ">=", "<", "<="]))
    left, right = (
        f"[{address(get(f'load_address{n}_base'))}]"
        if get(f"ld{n}_en")
        else number(None if get(f"ld{n}_en") is None else get(f"cmp_value{n + 1}"))
        for n in (0, 1)
    )
    return f"if {left} {signs.get(get('condition'), '?')} {right}"


def _case(get: Get) -> str:
    if get("ld0_en") == 0:
        return "case default (inferred: it loads nothing)"
    return f"switch on [{address(get('load_address0_base'))}]"


def _label(get: Get) -> str:
    body = any(get("reserved_76"))
    return "label (a disabled context)" if body else "label"


def _unknown(get: Get) -> str:
    code = get("context_type")
    return "the type word is missing" if code is None else f"unknown type code {code:#06x}"


_BY_LAYOUT: dict[str, Callable[[Get], str]] = {
    "AicAiv": _kernel,
    "MixAicAiv": _mix_kernel,
    "Sdma": _sdma,
    "Notify": _notify,
    "WriteValue": _write_value,
    "Data": _data,
    "CondSwitch": _condition,
    "CaseSwitch": _case,
    "Label": _label,
    "Com": _unknown,
    "CaseDef": lambda get: "case default",
    "AiCpu": lambda get: (
        f"AICPU kernel ({_name('AiCpu', 'kernel_type', get)}), "
        f"{plural(get('tail_blockdim'), 'block')}"
    ),
    "AtStart": lambda get: (
        f"start slot {number(get('thread_id_init'))} of {number(get('thread_window_size'))}, "
        f"{plural(get('thread_dim'), 'thread')}"
    ),
    "AtEnd": lambda get: "end a thread",
    "PersistentCache": lambda get: (
        f"keep {number(get('persistent_size'))} MiB in cache, id {number(get('persistent_id'))}"
    ),
    "Dsa": lambda get: (
        f"random numbers ({_name('Dsa', 'function_type', get)}, {_name('Dsa', 'data_type', get)}) "
        f"-> {address(get('dsa_cfg_result_addr'))}"
    ),
}
