import pytest
from support import task_of, workload_of

from ffts_construct import Builder, Task, decode, encode, rerun
from ffts_construct.fuzzing.judge import Judge
from ffts_construct.fuzzing.workload import Operation, Workload

WAIT = "NOTIFY_WAIT notify_id_base="
RECORD = "WRITE_VALUE write_address_base=8 write_value={} aw_size={}"
RING = "write_address_base=0x2000000230 write_value=5,{} aw_size={} reserved_92={}"
DOORBELL = f"doorbell {0x2000000230} {7 << 32 | 5}"
KERNEL = "AIV task_start_pc=8 task_param_ptr_base=16 blockdim="
RELAY = "wait 1;post 1;stream 1;sync 1;post 2;stream 2;sync 2;wait 2;post 3;stream 0;sync 2;sync 3"
COPY, REDUCE = "copy 100 200 8", "reduce 100 200 8 2 7"


def sdma(source, destination, length, more="", other_length=None):
    lengths = f"tail_data_length={length} non_tail_data_length={length if other_length is None else other_length}"
    return (
        f"SDMA source_address_base={source} destination_address_base={destination} {lengths} {more}"
    )


def judged(asked, made, **options):
    asked = asked.replace("stream 0;sync 2;", "stream 1;post 4;stream 0;sync 4;")
    return Judge(**options)(workload_of(asked), task_of(made))


ALLOWED = {
    "labels": ("wait 1", f"LABEL -> 1; {WAIT}1 -> 2; LABEL"),
    "another order": ("wait 1;wait 2;edge 0 1", f"{WAIT}2; {WAIT}1 -> 0"),
    "a further edge": ("wait 1;wait 2", f"{WAIT}2 -> 1; {WAIT}1"),
    "an edge through a label": ("wait 1;wait 2;edge 0 1", f"{WAIT}1 -> 1; LABEL -> 2; {WAIT}2"),
    "a copy in pieces": (COPY, f"{sdma(103, 203, 5)}; {sdma(100, 200, 3)}"),
    "a copy with GE's data type": (COPY, sdma(100, 200, 8, "data_type=0")),
    "a copy with one length": (COPY, sdma(100, 200, 8, other_length=0)),
    "HCCL's 4 GiB": (f"copy 1 {1 << 33} {1 << 32}", sdma(1, 1 << 33, 0, "reserved_5=0x5a")),
    "a reduction in pieces": (REDUCE, f"{sdma(100, 200, 4, 'opcode=2')}; {sdma(104, 204, 4, 'opcode=2')}"),
    "a record": ("record 8", RECORD.format(1, 2)),
    "a doorbell": (DOORBELL, "WRITE_VALUE " + RING.format(7, 3, 2)),
    "a captured doorbell": (DOORBELL, "WRITE_VALUE_RDMA " + RING.format(7, 3, 2)),
    "a doorbell with no mark": (DOORBELL, "WRITE_VALUE " + RING.format(7, 3, 0)),
    "a kernel": ("kernel 8 16 3", f"{KERNEL}3"),
    "a relay": (RELAY, f"{WAIT}1 -> 1; {WAIT}2"),
    "work after a post": (
        "wait 1;post 1;wait 2;stream 1;sync 1;wait 3;post 2;stream 0;sync 2",
        f"{WAIT}1 -> 1, 2; {WAIT}2; {WAIT}3",
    ),
}  # fmt: skip
ASKS_COPY = "operation 0 (copy 100 200 8)"
ASKS_REDUCE = "operation 0 (reduce 100 200 8 2 7)"
FORBIDDEN = [
    ("wait 1", "LABEL", "missing-operation", "wait", "operation 0 (wait 1) is missing"),
    ("wait 1", f"{WAIT}2", "wrong-value", "notify_id", "operation 0 (wait 1) is missing; context 0 does: wait for notify 2"),
    ("wait 1", "NOTIFY_RECORD notify_id_base=1", "wrong-value", "wait", "operation 0 (wait 1) is missing; context 0 does: record notify 1"),
    ("wait 1", f"{WAIT}1; {WAIT}1", "repeated-operation", "", "operation 0 (wait 1) is done 2 times; context 0 does: wait for notify 1; context 1 does: wait for notify 1"),
    ("wait 1", f"{WAIT}1; {WAIT}2", "stray-context", "", "context 1 does what no operation asks: wait for notify 2"),
    ("record 8", RECORD.format(2, 2), "wrong-value", "record", "operation 0 (record 8) is missing"),
    ("record 8", RECORD.format(1, 3), "wrong-value", "record", "operation 0 (record 8) is missing"),
    ("record 12", RECORD.format(1, 2), "wrong-value", "address", "operation 0 (record 12) is missing"),
    ("kernel 8 16 3", f"{KERNEL}4", "wrong-value", "blocks", "operation 0 (kernel 8 16 3) is missing"),
    ("kernel 8 32 3", f"{WAIT}1; {KERNEL}3", "wrong-value", "arguments", "operation 0 (kernel 8 32 3) is missing; context 1"),
    (DOORBELL, "WRITE_VALUE " + RING.format(0, 3, 2), "wrong-value", "value", "operation 0 (doorbell 0x2000000230 0x700000005)"),
    (DOORBELL, "WRITE_VALUE " + RING.format(7, 2, 2), "wrong-value", "doorbell", "operation 0"),
    (DOORBELL, "WRITE_VALUE " + RING.format(7, 3, 4), "wrong-value", "doorbell", "operation 0"),
    (COPY, sdma(99, 200, 8), "wrong-value", "source", f"{ASKS_COPY} is missing"),
    (COPY, sdma(100, 201, 8), "wrong-value", "destination", f"{ASKS_COPY} is missing"),
    (COPY, sdma(108, 208, 8), "wrong-value", "source", f"{ASKS_COPY} is missing"),
    (COPY, sdma(100, 200, 0), "wrong-value", "length", f"{ASKS_COPY} is missing"),
    (COPY, sdma(100, 200, 7), "wrong-value", "length", f"{ASKS_COPY} moves 7 bytes, not 8"),
    (COPY, sdma(100, 200, 9), "wrong-value", "length", f"{ASKS_COPY} moves 9 bytes, not 8"),
    (COPY, sdma(100, 200, 8, "opcode=1"), "wrong-value", "copy", f"{ASKS_COPY} is missing"),
    (COPY, f"{sdma(100, 200, 3)}; {sdma(104, 204, 4)}", "wrong-split", "", f"{ASKS_COPY} skips the bytes at 0x67"),
    (COPY, f"{sdma(100, 200, 5)}; {sdma(104, 204, 4)}", "repeated-operation", "", f"{ASKS_COPY} has bytes that are copied twice"),
    (f"copy 1 {1 << 34} {1 << 33}", sdma(1, 1 << 34, 0, "reserved_5=0x5a"), "wrong-value", "length", "operation 0 (copy 1 0x400000000 0x200000000) moves 4294967296 bytes"),
    (REDUCE, sdma(100, 200, 8, "opcode=1"), "wrong-value", "opcode", f"{ASKS_REDUCE} is missing"),
    (REDUCE, sdma(100, 200, 8, "opcode=2 data_type=2"), "wrong-value", "data_type", f"{ASKS_REDUCE} is missing"),
    (REDUCE, sdma(100, 200, 2, "opcode=2"), "wrong-value", "length", f"{ASKS_REDUCE} moves 2 bytes, not 8"),
    (REDUCE, sdma(100, 200, 8, "opcode=2", other_length=2), "wrong-value", "non_tail_data_length", f"{ASKS_REDUCE} has two lengths that differ"),
    (REDUCE, f"{sdma(100, 200, 2, 'opcode=2')}; {sdma(102, 202, 6, 'opcode=2')}", "wrong-split", "element", f"{ASKS_REDUCE} is split within an element, at 0x66"),
    ("wait 1;wait 2;edge 0 1", f"{WAIT}2 -> 1; {WAIT}1", "lost-order", "", "edge 0 -> 1 is not enforced: context 0 can start before context 1 finishes"),
    (f"{COPY};wait 2;edge 0 1", f"{sdma(100, 200, 4)} -> 2; {sdma(104, 204, 4)}; {WAIT}2", "lost-order", "", "edge 0 -> 1 is not enforced: context 2 can start before context 1"),
    (RELAY, f"{WAIT}1; {WAIT}2", "lost-order", "", "the order of operation 0 before operation 1 is not enforced"),
    ("wait 1;wait 2", f"SQE ready_context_num=1; {WAIT}1; {WAIT}2", "root-outside-ready", "", "context 1: pred_cnt_init is 0"),
    ("wait 1", f"{WAIT}1 pred_cnt=1", "working-count-differs", "", "context 0: pred_cnt is 1"),
    ("wait 1", f"{WAIT}1 -> 9", "id-out-of-range", "", "context 0: successor_list[0] is 9"),
]  # fmt: skip


@pytest.mark.parametrize("name", ALLOWED)
def test_what_is_allowed(name):
    assert judged(*ALLOWED[name]).wrong is None


@pytest.mark.parametrize(("asked", "made", "kind", "detail", "reason"), FORBIDDEN)
def test_what_is_forbidden(asked, made, kind, detail, reason):
    wrong = judged(asked, made).wrong
    assert (wrong.kind, wrong.detail, wrong.reason[: len(reason)]) == (kind, detail, reason)


def test_an_operation_that_never_runs_fails_though_its_rule_is_ignored():
    made = f"LABEL -> 1; {WAIT}1 pred_cnt_init=2"
    wrong = judged("wait 1", made, ignore=["count-above-in-degree"]).wrong
    assert wrong == ("never-runs", "operation 0 (wait 1) never runs: context 1", "")


def test_no_output_is_wrong():
    assert Judge()(workload_of("wait 1"), Task(b"")).wrong.kind == "bad-length"


def test_warnings_are_counted_or_fatal_or_ignored():
    made = f"{WAIT}1 satm=1 -> 1; LABEL"
    assert judged("wait 1", made) == (None, ["unusual-notify"])
    assert judged("wait 1", made, strict=True).wrong.reason.endswith("[unusual-notify]")
    assert judged("wait 1", made, strict=True, ignore=["unusual-notify"]) == (None, [])


def test_what_is_fine():
    workload = Workload(
        (Operation("copy", (1 << 40, 1 << 41, 1 << 32)), Operation("wait", (3,))), ()
    )

    def hccl(workload, mark=0x5A):
        builder = Builder()
        wait = builder.wait(3, after=builder.label())
        builder.copy(1 << 40, 1 << 41, 1, data_length=0, reserved_5=mark, after=wait)
        records = decode(builder.build().to_bytes())
        for record in records:
            record.successors = [2 - id for id in record.successors]
        return encode(reversed(records))

    assert rerun(hccl, workload)
    assert not rerun(lambda workload: hccl(workload, mark=0), workload)
