"""The 64-byte submission queue entry that launches a task: `rtFftsPlusSqe_t`."""

from construct import Int8ul as u8
from construct import Int16ul as u16
from construct import Int32ul as u32

from ffts_construct.layout.declare import RESERVED, Bits, Descriptor, bits
from ffts_construct.layout.fragments import address, address49

SQE_BYTES = 64

FftsPlusSqe = Descriptor(
    Bits("type" / bits(6), "l1_lock" / bits(1), "l1_unlock" / bits(1)),
    Bits(
        "ie" / bits(2),
        "pre_p" / bits(2),
        "post_p" / bits(2),
        "wr_cqe" / bits(1),
        "overflow_en" / bits(1),
    ),
    "block_dim" / u16,
    "rt_stream_id" / u16,
    "task_id" / u16,
    Bits(
        "ffts_type" / bits(3),
        "cmo" / bits(1),
        "schedule_dfx_flag" / bits(1),
        RESERVED / bits(7),
        "wrr_ratio" / bits(4),
    ),
    Bits("dsa_sq_id" / bits(11), RESERVED / bits(5)),
    "sqe_index" / u16,
    "kernel_credit" / u8,
    "sub_type" / u8,
    *address("stack_phy_base"),
    "total_context_num" / u16,
    "ready_context_num" / u16,
    "preload_context_num" / u16,
    "timeout" / u16,
    RESERVED / u16,
    *(
        Bits(name / bits(5), RESERVED / bits(3))
        for name in (
            "prefetch_ost_num",
            "cmaint_ost_num",
            "aic_prefetch_lower",
            "aic_prefetch_upper",
            "aiv_prefetch_lower",
            "aiv_prefetch_upper",
        )
    ),
    *address49("context_address_base"),
    RESERVED / u32[4],
    size=SQE_BYTES,
)
