"""Pieces of tasks in the text form, with semicolons for line ends."""

from support import task_of

from ffts_construct import Task, check
from ffts_construct.task.model import Hole

WAIT = "NOTIFY_WAIT"

CASE = "CASE_SWITCH ld0_en=1"


def copy(source, destination, length=16):
    ends = f"source_address_base={source} destination_address_base={destination}"
    return f"SDMA {ends} data_length={length}"


COPY = copy(0x1000, 0x2000)


def rules_of(task, **options):
    return [f.rule for f in check(as_task(task), **options).findings]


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


def dumped(text, absent=(), lost=None, total="known"):
    """A task as a log might have it: without the contexts `absent`, or the words `lost` by id."""
    whole = task_of(text)
    data, ids = whole.to_bytes(), [id for id in whole.ids if id not in absent]
    return Task(
        b"".join(data[128 * id :][:128] for id in ids),
        total=whole.total if total == "known" else total,
        sqe=whole.sqe,
        _ids=ids,
        _holes={id: Hole(sum(1 << j for j in words)) for id, words in (lost or {}).items()},
    )


def as_task(story):
    return task_of(story) if isinstance(story, str) else story
