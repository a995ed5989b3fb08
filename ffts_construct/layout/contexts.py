"""The sixteen context layouts. `SdmaCtx` is the C header's `rtFftsPlusSdmaCtx_t`."""

from typing import Any

from construct import Default, stream_read
from construct import Int8ul as u8
from construct import Int16ul as u16
from construct import Int32ul as u32

from ffts_construct.layout.declare import RESERVED, Bits, Construct, Descriptor, Named, bits
from ffts_construct.layout.enums import ConditionType, ContextType
from ffts_construct.layout.fragments import (
    ATM,
    BLOCK_DIMS,
    DUMP_AND_ATEN,
    PREFETCH_BITMAPS,
    QOS,
    SUCCESSORS,
    SWITCH_LOADS,
    THREAD,
    address,
    address49,
    bus_attributes,
    case_header,
    header,
    kernel_header,
    region,
)

CONTEXT_BYTES = 128

ComCtx = Descriptor(*header(0), *SUCCESSORS, RESERVED / u32[2], *THREAD, RESERVED / u32[13])

AicAivCtx = Descriptor(
    *kernel_header(ContextType.AICORE),
    *SUCCESSORS,
    Bits(RESERVED / bits(1), "schem" / bits(2), "icache_prefetch_cnt" / bits(5)),
    Bits(RESERVED / bits(7), "atm" / bits(1)),
    *PREFETCH_BITMAPS,
    *QOS,
    RESERVED / u16,
    *THREAD,
    *BLOCK_DIMS,
    *address("task_param_ptr_base", u16),
    "task_param_ptr_offset" / u16,
    RESERVED / u32,
    RESERVED / u32,
    *address("non_tail_task_start_pc", u16),
    RESERVED / u16,
    *address("tail_task_start_pc", u16),
    RESERVED / u16,
    RESERVED / u32,
    RESERVED / u32,
    "src_slot" / u16[4],
)

MixAicAivCtx = Descriptor(
    *kernel_header(ContextType.MIX_AIC),
    *SUCCESSORS,
    Bits(RESERVED / bits(1), "schem" / bits(2), "aic_icache_prefetch_cnt" / bits(5)),
    Bits("aiv_icache_prefetch_cnt" / bits(5), RESERVED / bits(2), "atm" / bits(1)),
    *PREFETCH_BITMAPS,
    *QOS,
    "non_tail_block_ratio_n" / u8,
    "tail_block_ratio_n" / u8,
    *THREAD,
    *BLOCK_DIMS,
    *address("aic_task_param_ptr", u16),
    "aic_task_param_ptr_offset" / u16,
    *address("aiv_task_param_ptr", u16),
    "aiv_task_param_ptr_offset" / u16,
    # The tail PCs come high half first, so that the 32-bit halves stay aligned.
    *address("non_tail_aic_task_start_pc", u16),
    *reversed(address("tail_aic_task_start_pc", u16)),
    *address("non_tail_aiv_task_start_pc", u16),
    *reversed(address("tail_aiv_task_start_pc", u16)),
    "src_slot" / u16[4],
)

SdmaCtx = Descriptor(
    *header(ContextType.SDMA, flags=DUMP_AND_ATEN),
    *SUCCESSORS,
    *ATM,
    *QOS,
    RESERVED / u16,
    *THREAD,
    "sdma_sqe_header" / Default(u32, 0x1E70),
    "source_stream_id" / u16,
    "source_substream_id" / u16,
    "destination_stream_id" / u16,
    "destination_substream_id" / u16,
    *address("source_address_base"),
    "source_address_offset" / u32,
    *address("destination_address_base"),
    "destination_address_offset" / u32,
    "non_tail_data_length" / u32,
    "tail_data_length" / u32,
    RESERVED / u32[2],
)

# The inside of `sdma_sqe_header`, which the C header declares as one word.
SdmaHeaderWord = Descriptor(
    Bits(
        "opcode" / bits(4),
        "data_type" / bits(4),
        "ie" / bits(1),
        "sssv" / bits(1),
        "dssv" / bits(1),
        "sns" / bits(1),
        "dns" / bits(1),
        "qos" / bits(4),
        "sro" / bits(1),
        "dro" / bits(1),
        "part_id" / bits(8),
        "mpamns" / bits(1),
        "pmg" / bits(2),
        "format" / bits(1),
        RESERVED / bits(1),
    ),
    size=4,
)

NotifyCtx = Descriptor(
    *header(ContextType.NOTIFY_WAIT),
    *SUCCESSORS,
    Bits(RESERVED / bits(14), "satm" / bits(1), "atm" / bits(1)),
    RESERVED / u16,
    RESERVED / u32,
    *THREAD,
    "notify_id_base" / u16,
    "auto_window" / u8,
    RESERVED / u8,
    RESERVED / u32[4],
    "notify_id" / u16[16],
)

WriteValueCtx = Descriptor(
    *header(ContextType.WRITE_VALUE),
    *SUCCESSORS,
    *ATM,
    RESERVED / u32,
    *THREAD,
    bus_attributes("aw", prefix="aw_"),
    bus_attributes("ar", prefix="ar_"),
    *address49("write_address_base"),
    "write_address_offset" / u32,
    RESERVED / u32,
    "write_value" / u32[4],
    RESERVED / u32[4],
)

AiCpuCtx = Descriptor(
    *header(ContextType.AICPU, flags=DUMP_AND_ATEN),
    *SUCCESSORS,
    *ATM,
    "sqe_index" / u16,
    Bits("kernel_type" / bits(7), "bm" / bits(1)),
    Bits("topic_type" / bits(4), "qos" / bits(3), RESERVED / bits(1)),
    *THREAD,
    *BLOCK_DIMS,
    "usr_data" / u32[9],
    RESERVED / u32,
    Bits(
        "subtopic_id" / bits(12),
        "topic_id" / bits(6),
        "group_id" / bits(6),
        "usr_data_length" / bits(8),
    ),
    "task_param_offset" / u32,
)

DataCtx = Descriptor(
    *header(ContextType.FLUSH_DATA, counter="cnt"),
    *SUCCESSORS,
    *ATM,
    *QOS,
    RESERVED / u16,
    *THREAD,
    "orig_consumer_counter" / u16,
    "run_consumer_counter" / u16,
    *address("address_base"),
    "address_offset" / u32,
    RESERVED / u32,
    *region("non_tail"),
    *region("tail"),
)

AtStartCtx = Descriptor(
    *header(ContextType.AT_START),
    *SUCCESSORS,
    RESERVED / u32[2],
    *THREAD,
    "thread_id_init" / u16,
    "thread_window_size" / u16,
    RESERVED / u32[12],
)

AtEndCtx = Descriptor(
    *header(
        ContextType.AT_END,
        count="at_start_slot_number",
        flags=Bits("out_label_slot_number" / bits(7), "aten" / bits(1)),
    ),
    "succ_at_start_slot" / u16[12],
    "succ_out_label_slot" / u16[12],
    RESERVED / u32[3],
    "thread_id" / u16,
    RESERVED / u16,
    RESERVED / u32[13],
)

LabelCtx = Descriptor(
    *header(ContextType.LABEL), *SUCCESSORS, RESERVED / u32[2], *THREAD, RESERVED / u32[13]
)

CaseSwitchCtx = Descriptor(*case_header(), *SUCCESSORS, *SWITCH_LOADS, RESERVED / u32[4])

CaseDefCtx = Descriptor(*case_header(), *SUCCESSORS, RESERVED / u32[16])

CondSwitchCtx = Descriptor(
    *header(
        ContextType.COND_SWITCH,
        count="true_successor_num",
        flags=Bits("false_successor_num" / bits(7), "aten" / bits(1)),
        extra=("condition" / Named(u8, ConditionType), RESERVED / u8),
    ),
    "true_successor_list" / u16[13],
    "false_successor_list" / u16[13],
    *SWITCH_LOADS,
    RESERVED / u32[2],
    "cmp_value1" / u32,
    "cmp_value2" / u32,
)

PersistentCacheCtx = Descriptor(
    *header(ContextType.PERSISTENT_CACHE),
    *SUCCESSORS,
    Bits("persistent_enable" / bits(1), RESERVED / bits(15)),
    "persistent_size" / u16,
    "persistent_id" / u32,
    RESERVED / u32[14],
)

DsaCtx = Descriptor(
    *header(ContextType.DSA, flags=DUMP_AND_ATEN),
    *SUCCESSORS,
    "number_offset" / u16,
    "address_offset" / u16,
    RESERVED / u32,
    *THREAD,
    Bits(
        "start" / bits(1),
        "function_type" / bits(3),
        "data_type" / bits(3),
        "algo_type" / bits(3),
        "param_vld_bitmap" / bits(5),
        "param_addr_val_bitmap" / bits(7),
        RESERVED / bits(10),
    ),
    *(
        f"dsa_cfg_{name}_{half}" / u32
        for name in ("result_addr", "state_addr", "param_addr", "seed", "number")
        for half in ("low", "high")
    ),
    RESERVED / u32[2],
)

BY_TYPE: dict[int, Descriptor] = {
    ContextType.AICORE: AicAivCtx,
    ContextType.AIV: AicAivCtx,
    ContextType.NOTIFY_WAIT: NotifyCtx,
    ContextType.NOTIFY_RECORD: NotifyCtx,
    ContextType.WRITE_VALUE: WriteValueCtx,
    ContextType.MIX_AIC: MixAicAivCtx,
    ContextType.MIX_AIV: MixAicAivCtx,
    ContextType.SDMA: SdmaCtx,
    ContextType.FLUSH_DATA: DataCtx,
    ContextType.INVALIDATE_DATA: DataCtx,
    ContextType.WRITEBACK_DATA: DataCtx,
    ContextType.AICPU: AiCpuCtx,
    ContextType.COND_SWITCH: CondSwitchCtx,
    # The case default has the same code, and this layout covers its fields.
    ContextType.CASE_SWITCH: CaseSwitchCtx,
    ContextType.AT_START: AtStartCtx,
    ContextType.AT_END: AtEndCtx,
    ContextType.LABEL: LabelCtx,
    ContextType.PERSISTENT_CACHE: PersistentCacheCtx,
    ContextType.DSA: DsaCtx,
    ContextType.WRITE_VALUE_RDMA: WriteValueCtx,
}


class _AnyContext(Construct):
    """Any context, under the layout of its type code; `ComCtx` for an unknown code."""

    def _parse(self, stream: Any, context: Any, path: str) -> Any:
        data = stream_read(stream, CONTEXT_BYTES, path)
        return BY_TYPE.get(u16.parse(data), ComCtx).parse(data)

    def _build(self, obj: Any, stream: Any, context: Any, path: str) -> Any:
        return BY_TYPE.get(obj.get("context_type", 0), ComCtx)._build(obj, stream, context, path)

    def _sizeof(self, context: Any, path: str) -> int:
        return CONTEXT_BYTES


Context: Construct = _AnyContext()
