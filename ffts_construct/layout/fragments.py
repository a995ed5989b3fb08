"""The runs of fields that several layouts share. A layout splices them in with `*`."""

from construct import Default
from construct import Int8ul as u8
from construct import Int16ul as u16
from construct import Int32ul as u32

from ffts_construct.layout.declare import RESERVED, Bits, Construct, Fragment, Named, bits
from ffts_construct.layout.enums import ContextType

ATEN = Bits(RESERVED / bits(7), "aten" / bits(1))
DUMP_AND_ATEN = Bits(RESERVED / bits(6), "dump_switch" / bits(1), "aten" / bits(1))
UNUSED_BYTES = (RESERVED / u8, RESERVED / u8)


def header(
    code: int,
    *,
    count: str = "successor_num",
    flags: Construct = ATEN,
    extra: Fragment = UNUSED_BYTES,
    counter: str = "pred_cnt",
    last: Fragment = (RESERVED / u32,),
) -> Fragment:
    """Bytes 0-11 of every context. `code` is the type that it has by default."""
    return (
        "context_type" / Default(Named(u16, ContextType), code),
        count / u8,
        flags,
        *extra,
        f"{counter}_init" / u8,
        counter / u8,
        *last,
    )


def kernel_header(code: int) -> Fragment:
    return header(
        code,
        flags=DUMP_AND_ATEN,
        extra=("prefetch_config" / u8, RESERVED / u8),
        last=(RESERVED / u16, "policy_pri" / u16),
    )


def case_header() -> Fragment:
    return header(ContextType.CASE_SWITCH, extra=("start_label_id" / u8, "label_list_len" / u8))


SUCCESSORS = ("successor_list" / u16[26],)

ATM = (Bits(RESERVED / bits(15), "atm" / bits(1)), RESERVED / u16)

THREAD = ("thread_id" / u16, "thread_dim" / Default(u16, 1))

BLOCK_DIMS = ("non_tail_blockdim" / u16, "tail_blockdim" / u16)

QOS = (
    Bits("pmg" / bits(2), "ns" / bits(1), "part_id" / bits(8), RESERVED / bits(1), "qos" / bits(4)),
)

PREFETCH_BITMAPS = (
    Bits("prefetch_enable_bitmap" / bits(4), RESERVED / bits(4)),
    Bits("prefetch_once_bitmap" / bits(4), RESERVED / bits(4)),
)


def address(name: str, high: Construct = u32) -> Fragment:
    """An address in two halves. The field table pairs them by name."""
    return (f"{name}_l" / u32, f"{name}_h" / high)


def address49(name: str, *above: Construct) -> Fragment:
    """A 49-bit address, and the fields that share its upper word."""
    return (f"{name}_l" / u32, Bits(f"{name}_h" / bits(17), *(above or [RESERVED / bits(15)])))


def bus_attributes(channel: str, prefix: str) -> Construct:
    """How a read (`ar`) or write (`aw`) goes over the bus. Switches drop two prefixes."""
    return Bits(
        f"{channel}_size" / bits(3),
        f"{prefix}snoop" / bits(1),
        RESERVED / bits(4),
        f"{channel}_cache" / bits(4),
        f"{channel}_prot" / bits(3),
        f"{prefix}va" / bits(1),
    )


def _load(n: int) -> Fragment:
    return (
        *address49(f"load_address{n}_base", RESERVED / bits(14), f"ld{n}_en" / bits(1)),
        f"load_address{n}_offset" / u32,
        RESERVED / u32,
    )


SWITCH_LOADS = (
    *ATM,
    RESERVED / u32,
    *THREAD,
    bus_attributes("ar", prefix=""),
    RESERVED / u16,
    *_load(0),
    *_load(1),
)


def region(threads: str) -> Fragment:
    """The strided region of a data context. `outter` is the header's spelling."""
    return (
        f"{threads}_num_outter" / u16,
        f"{threads}_num_inner" / u16,
        f"{threads}_length_inner" / u32,
        f"{threads}_stride_outter" / u32,
        f"{threads}_stride_inner" / u32,
    )
