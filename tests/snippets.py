"""Pieces of tasks in the text form, with semicolons for line ends."""

from support import task_of

from ffts_construct import (
    check,
)

WAIT = "NOTIFY_WAIT"

CASE = "CASE_SWITCH ld0_en=1"


def copy(source, destination, length=16):
    ends = f"source_address_base={source} destination_address_base={destination}"
    return f"SDMA {ends} data_length={length}"


COPY = copy(0x1000, 0x2000)


def rules_of(task, **options):
    return [
        f.rule for f in check(task_of(task) if isinstance(task, str) else task, **options).findings
    ]


SLOT = (
    "AT_START thread_dim=4 thread_window_size=2 thread_id_init={n} -> c{n};"
    f"c{{n}}: {COPY} atm=1 thread_dim=4 destination_address_offset={{step}} -> e{{n}};"
    "e{n}: AT_END succ_at_start_slot=s{n} succ_out_label_slot=out;"
)


def two_slots(step):
    return (
        "LABEL -> s0, s1;"
        + "".join(f"s{n}: " + SLOT.format(n=n, step=step) for n in (0, 1))
        + "out: LABEL"
    )
