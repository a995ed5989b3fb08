"""The codes that the fields hold, under the C header's names less their prefix."""

from enum import IntEnum


class HardwareType(IntEnum):
    """The low byte of a context's type code."""

    AIC = 0
    AIV = 1
    NOTIFY_WAIT = 3
    NOTIFY_RECORD = 4
    WRITE_VALUE = 5
    MIX_AIC = 6
    MIX_AIV = 7
    SDMA = 8
    FLUSH_DATA = 9
    INVALIDATE_DATA = 10
    WRITEBACK_DATA = 11
    AICPU = 12
    LOAD = 13


class SoftwareType(IntEnum):
    """The high byte of a context's type code; 0 for a plain hardware context."""

    COND_SWITCH = 1
    CASE_SWITCH = 2
    AT_START = 3
    AT_END = 4
    LABEL = 5
    PERSISTENT_CACHE = 6
    DSA = 7
    WRITE_VALUE_RDMA = 8


class ContextType(IntEnum):
    """A context's first two bytes. Neither byte alone tells the types apart."""

    AICORE = 0x0000
    AIV = 0x0001
    NOTIFY_WAIT = 0x0003
    NOTIFY_RECORD = 0x0004
    WRITE_VALUE = 0x0005
    MIX_AIC = 0x0006
    MIX_AIV = 0x0007
    SDMA = 0x0008
    FLUSH_DATA = 0x0009
    INVALIDATE_DATA = 0x000A
    WRITEBACK_DATA = 0x000B
    AICPU = 0x000C
    COND_SWITCH = 0x010D
    CASE_SWITCH = 0x020D
    AT_START = 0x0300
    AT_END = 0x0400
    LABEL = 0x0500
    PERSISTENT_CACHE = 0x0600
    DSA = 0x0700
    WRITE_VALUE_RDMA = 0x0805


class ConditionType(IntEnum):
    """The comparison of a COND_SWITCH."""

    EQUAL = 0
    NOTEQUAL = 1
    GREATER = 2
    GREATER_OR_EQUAL = 3
    LESS = 4
    LESS_OR_EQUAL = 5


class SdmaOpcode(IntEnum):
    """What an SDMA context does. Producers emit only the first four."""

    COPY = 0
    ADD = 1
    MAX = 2
    MIN = 3
    EQUAL = 4
    MEMSET = 5
    L2_PRELOAD = 6
    L2_PREWRITEBACK = 7
    L2_INVALIDATE = 8
    L2_FLUSH = 9


class SdmaDataType(IntEnum):
    """The element type of an SDMA reduction. A copy ignores it."""

    INT8 = 0
    INT16 = 1
    INT32 = 2
    UINT8 = 3
    UINT16 = 4
    UINT32 = 5
    FP16 = 6
    FP32 = 7
    BF16 = 8
    FP16_SATURATING = 9


TYPE_NAMES: dict[int, str] = {code: code.name for code in ContextType}
UNKNOWN = "UNKNOWN"

MIX_KERNELS = frozenset({ContextType.MIX_AIC, ContextType.MIX_AIV})
KERNELS = MIX_KERNELS | {ContextType.AICORE, ContextType.AIV}
SWITCHES = frozenset({ContextType.COND_SWITCH, ContextType.CASE_SWITCH})
WRITE_VALUES = frozenset({ContextType.WRITE_VALUE, ContextType.WRITE_VALUE_RDMA})
DATA = frozenset({ContextType.FLUSH_DATA, ContextType.INVALIDATE_DATA, ContextType.WRITEBACK_DATA})
REDUCTIONS = frozenset({SdmaOpcode.ADD, SdmaOpcode.MAX, SdmaOpcode.MIN, SdmaOpcode.EQUAL})

# Marks that producers leave in reserved fields.
HCCL_MARK = 0x5A  # byte 5 of an SDMA context, and the SQE's sub_type
RECORD_MARK = 4  # bytes 92-95 of a write-value that records a notify
DOORBELL_MARK = 2  # the same bytes of one that rings an RDMA doorbell

FFTS_PLUS = 4  # the ffts_type of an SQE that launches an FFTS+ task
