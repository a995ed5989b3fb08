"""One line on what each field means, and names for the values that have them.

Huawei publishes no manual. These are read from the producers' source, and what only the device
could confirm says "inferred".
"""

import re
from enum import IntEnum

from ffts_construct.layout.enums import SdmaDataType, SdmaOpcode

_UNDOCUMENTED = "Not described in any public source"

# A key is a field's name less its tail or half affix. `Layout.name` overrides `name`.
_MEANINGS = {
    "context_type": "Type code: hardware type in the low byte, software type in the high byte",
    "successor_num": "How many slots of the successor list are used",
    "successor_list": "Ids of the contexts to signal when this one finishes",
    "pred_cnt_init cnt_init": "Signals needed for one firing (inferred); normally the in-degree",
    "pred_cnt cnt": "The working count; producers write the initial count here too",
    "aten": "Member of an auto-thread window (inferred)",
    "atm": "Addresses advance with the thread number (inferred)",
    "thread_id": "Window slot or slice number; a stack level in a mix launch",
    "thread_dim": "Number of threads; 1 outside a window, 0 where a producer leaves it unset",
    "dump_switch": "Data dump or kernel printing is on",
    "pmg part_id mpamns": "Memory partitioning (MPAM) tag",
    "qos": "Quality-of-service tag",
    "ns": "Non-secure access (inferred)",
    "prefetch_config": "Enable bitmap in the low nibble, once bitmap in the high nibble",
    "prefetch_enable_bitmap": "Bit i says that src_slot[i] names a prefetch",
    "prefetch_once_bitmap": "Bit i stops src_slot[i] from repeating (inferred)",
    "src_slot": "Ids of the prefetch contexts that run for this kernel",
    "policy_pri": "Scheduling priority; larger comes first in successor lists",
    "schem": "Scheduling mode",
    "icache_prefetch_cnt": "Code to prefetch, in units of 2 KiB",
    "aic_icache_prefetch_cnt": "Cube code to prefetch, in units of 2 KiB",
    "aiv_icache_prefetch_cnt": "Vector code to prefetch, in units of 2 KiB",
    "blockdim": "Number of kernel blocks",
    "block_ratio_n": "Blocks of the other core kind for each block of the main one",
    "task_param_ptr_base": "Address of the argument block",
    "aic_task_param_ptr": "Address of the cube side's argument block",
    "aiv_task_param_ptr": "Address of the vector side's argument block",
    "task_param_ptr_offset task_param_offset": "Bytes between the threads' argument blocks",
    "aic_task_param_ptr_offset aiv_task_param_ptr_offset": (
        "Bytes between the threads' argument blocks; the block's size in a mix launch"
    ),
    "task_start_pc": "Address of the kernel's code",
    "aic_task_start_pc": "Address of the cube code",
    "aiv_task_start_pc": "Address of the vector code",
    "sdma_sqe_header": "Opcode, element type and flags; 0x1e70 is a copy",
    "opcode": "What the transfer does",
    "data_type": "Element type",
    "ie": "Interrupt on completion",
    "sssv dssv": "The source or destination substream id is valid",
    "sns dns": "The source or destination is non-secure",
    "source_stream_id source_substream_id destination_stream_id destination_substream_id": (
        "Producers write 0"
    ),
    "source_address_base": "Where to read",
    "destination_address_base write_address_base": "Where to write",
    "source_address_offset destination_address_offset write_address_offset address_offset "
    "load_address0_offset load_address1_offset": "Bytes added for each thread when atm is set",
    "data_length": "Bytes to move; HCCL's pieces of 4 GiB store as 0",
    "notify_id_base": "The notify to wait for or record",
    "satm auto_window notify_id": "Per-thread notify ids (inferred); no known producer sets it",
    "aw_size": "Log2 of the bytes written (inferred)",
    "ar_size": "Log2 of the bytes read (inferred)",
    "aw_snoop aw_cache aw_prot ar_snoop ar_cache ar_prot snoop": "Bus attribute (inferred)",
    "aw_va ar_va va": "The address is virtual; 0 means physical",
    "write_value": "The value, lowest word first",
    "kernel_type": "Where the AICPU kernel comes from",
    "topic_type": "Which CPU may run it (partly inferred)",
    "topic_id": "Producers write 3",
    "subtopic_id": "Producers write 23",
    "group_id bm": "Producers write 0",
    "usr_data": "Pointers to the library's name, the arguments and the kernel's name; host pid",
    "usr_data_length": "Words of usr_data in use; producers write 6 and fill 7",
    "orig_consumer_counter run_consumer_counter": "Number of consumers of the tensor",
    "address_base": "Start of the region",
    "num_outter": "Number of groups of runs",
    "num_inner": "Number of runs in a group",
    "length_inner": "Bytes in a run",
    "stride_outter": "Bytes from one group's start to the next",
    "stride_inner": "Bytes from one run's start to the next",
    "thread_id_init": "The first thread of this window slot",
    "thread_window_size": "Number of slots in the window",
    "at_start_slot_number": "How many AT_START slots are used",
    "out_label_slot_number": "How many out-label slots are used",
    "succ_at_start_slot": "Ids of the AT_START contexts to restart with the next thread",
    "succ_out_label_slot": "Ids of the labels to signal once a thread",
    "start_label_id": "Producers write 0",
    "label_list_len": "Number of branches",
    "load_address0_base load_address1_base": "Where to load an operand from",
    "ld0_en ld1_en": "The load is enabled",
    "condition": "The comparison; operand order and signedness are unknown",
    "true_successor_num false_successor_num": "How many slots of that side's list are used",
    "true_successor_list": "Ids to signal when the comparison holds",
    "false_successor_list": "Ids to signal when it does not",
    "cmp_value1 cmp_value2": "Stands in for a disabled load (inferred)",
    "persistent_enable": "Keep the data in cache",
    "persistent_size": "Size in MiB, rounded up",
    "persistent_id": "Which persistent region, 0 to 8",
    "number_offset Dsa.address_offset": "Per-thread offset (inferred)",
    "start": "Producers write 1",
    "function_type": "The distribution to draw from",
    "algo_type": "The generator",
    "param_vld_bitmap": "Valid parameters, from bit 0: dropout ratio, min, max, mean, stddev",
    "param_addr_val_bitmap": "The same five, seed and count: 1 is a value, 0 an address",
    "dsa_cfg_result_addr": "Where the random numbers go",
    "dsa_cfg_state_addr": "Address of the generator's state",
    "dsa_cfg_param_addr": "Address of the parameter block",
    "dsa_cfg_seed": "The seed, or its address",
    "dsa_cfg_number": "How many numbers to draw, or the address of that count",
    "type": "Kind of SQE; 0 for FFTS+ tasks and for plain kernels alike",
    "rt_stream_id": "Stream id; the runtime may mix task id bits in before the device sees it",
    "task_id": "Task id; the runtime may mix stream id bits in before the device sees it",
    "ffts_type": "4 for an FFTS+ task",
    "sub_type": "0x5a from HCCL, 6 or 7 for a single mix kernel, else 0",
    "stack_phy_base": "Physical address of the kernels' stack",
    "total_context_num": "Number of contexts",
    "ready_context_num": "The first this many contexts are the start set",
    "preload_context_num": "Contexts to fetch ahead; a hint (inferred)",
    "timeout": "Time limit of the task",
    "context_address_base": "Device address of the contexts",
    # Reserved in the header, and written all the same.
    "Sdma.reserved_5 Label.reserved_5": "HCCL writes 0x5a",
    "WriteValue.reserved_92": "HCCL writes 4 for a notify record, 2 for an RDMA send",
    "WriteValue.reserved_112": "HCCL writes an RDMA send queue's depth in the second word",
    "Label.reserved_64 Label.reserved_76": "The body of a context that HCCL disabled, if any",
}
_BY_NAME = {name: text for names, text in _MEANINGS.items() for name in names.split()}

_AFFIXES = {
    "non_tail_": "every thread but the last",
    "tail_": "last or only thread",
    "_l": "low half",
    "_low": "low half",
    "_h": "high half",
    "_high": "high half",
}
_AFFIX = re.compile("|".join(f"{a}$" if a.startswith("_") else f"^{a}" for a in _AFFIXES))


def _names(enum: type[IntEnum]) -> dict[int, str]:
    return {int(member): member.name for member in enum}


def _numbered(names: str) -> dict[int, str]:
    return dict(enumerate(names.split()))


_VALUES = {
    "schem": _numbered("NORMAL BATCH"),
    "opcode": _names(SdmaOpcode),
    "data_type": _names(SdmaDataType),
    "kernel_type": {0: "CCE", 1: "FRAMEWORK", 2: "AICPU", 4: "CUSTOM", 5: "KFC", 10: "HWTS"},
    "topic_type": _numbered(
        "DEVICE_ONLY DEVICE_FIRST HOST_ONLY HOST_FIRST HOST_CTRL_CPU DATA_CPU "
        "DEVICE_CTRL_CPU TS_CPU"
    ),
    "function_type": _numbered("BITMASK UNIFORM NORMAL TRUNCATED_NORMAL"),
    "Dsa.data_type": _numbered("INT32 INT64 UINT32 UINT64 BF16 FP16 FP32"),
    "algo_type": _numbered("PHILOX"),
}


def meaning(layout: str, field: str) -> str:
    stem = _AFFIX.sub("", field)
    fallback = "Reserved" if field.startswith("reserved") else _UNDOCUMENTED
    text = _BY_NAME.get(f"{layout}.{stem}") or _BY_NAME.get(stem, fallback)
    notes = [_AFFIXES[affix] for affix in _AFFIX.findall(field)]
    return f"{text} ({', '.join(notes)})" if notes else text


def named_values(layout: str, field: str, enum: type[IntEnum] | None) -> dict[int, str]:
    return _names(enum) if enum else _VALUES.get(f"{layout}.{field}") or _VALUES.get(field, {})
