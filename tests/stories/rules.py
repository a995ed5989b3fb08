"""For each rule, a task that trips it and no other, and a near miss."""

from snippets import CASE, COPY, WAIT, copy

from ffts_construct import Label, Task, encode
from ffts_construct.task.model import Call, Origin

KERNEL = "AIV blockdim=1 task_start_pc=8"
DOORBELL = "WRITE_VALUE write_address_base=0x2000000230 reserved_92=2"
MIX = "MIX_AIC blockdim=1 aic_task_start_pc=8"
WINDOW = (
    "LABEL -> s; s: AT_START thread_dim=3 {} -> e;"
    "e: AT_END succ_at_start_slot=s succ_out_label_slot=o; o: {}"
)


def window(start="thread_window_size=1", out="LABEL"):
    return WINDOW.format(start, out)


def fan_out(count):
    ids = ",".join(map(str, range(1, 27)))
    return f"{WAIT} successor_num={count} -> {ids};" + f"{WAIT};" * 26


def fan_in(count):
    return f"{WAIT} -> t;" * count + f"t: {WAIT} pred_cnt_init={count % 256}"


def recorded(**changes):
    usual = {"entry_point": "", "thread": 1, "stream_handle": 0, "flag": 0, "result": 0}
    usual |= {"had_runtime": True, "may_be_stale": False, "has_buffer": True, "faults": ()}
    return Task(encode([Label()]), origin=Origin(call=Call(**usual | changes)))


CASES = {
    "bad-length": (Task(encode([Label()]) + b"x"), "LABEL"),
    "too-many-contexts": (Task(encode([Label()]) * 65536), Task(encode([Label()]) * 65535)),
    "total-mismatch": ("SQE total_context_num=2; LABEL", "SQE; LABEL"),
    "bad-ready-count": ("SQE ready_context_num=0; LABEL -> 1; LABEL", "SQE; LABEL"),
    "preload-above-total": (
        "SQE preload_context_num=3; LABEL -> 1; LABEL",
        "SQE preload_context_num=2; LABEL -> 1; LABEL",
    ),
    "unknown-type": ("UNKNOWN context_type=2 -> 1; LABEL", "WRITE_VALUE_RDMA"),
    "dsa-context": ("DSA", "PERSISTENT_CACHE"),
    "list-overflow": (fan_out(27), fan_out(26)),
    "id-out-of-range": ("LABEL -> 2; LABEL pred_cnt_init=1", "LABEL -> 1; LABEL"),
    "stale-slot": (
        f"{WAIT} successor_num=1 -> 1, 1; LABEL",
        "LABEL successor_num=1 -> 1, 1; LABEL",
    ),
    "duplicate-successor": ("LABEL -> 1, 1; LABEL", "LABEL -> 1, 2; LABEL; LABEL"),
    "count-above-in-degree": (
        "LABEL -> 1; LABEL pred_cnt_init=2 -> 2; LABEL",
        f"{KERNEL} src_slot=1; FLUSH_DATA",
    ),
    "count-below-in-degree": (
        "LABEL -> 1, 2; LABEL -> 2; LABEL pred_cnt_init=1",
        f"{CASE} -> 1, 2; LABEL -> 3; LABEL -> 3; LABEL pred_cnt_init=1",
    ),
    "in-degree-overflow": (fan_in(256), fan_in(255)),
    "working-count-differs": ("LABEL -> 1; LABEL pred_cnt=0", "LABEL -> 1; LABEL pred_cnt=1"),
    "root-outside-ready": (
        f"SQE ready_context_num=1; LABEL; {WAIT} -> 2; LABEL",
        f"SQE; LABEL; {WAIT}",
    ),
    "count-inside-ready": (
        "SQE ready_context_num=2; LABEL -> 1; LABEL",
        f"SQE ready_context_num=2; LABEL -> 1; {CASE} -> 2; LABEL",
    ),
    "no-start": (
        "SQE ready_context_num=1; LABEL; LABEL -> 0",
        "SQE ready_context_num=1; LABEL -> 1; LABEL",
    ),
    "unreachable": (
        f"LABEL; LABEL -> 2; {CASE} -> 1, 3; LABEL",
        f"LABEL -> 1; LABEL pred_cnt_init=1 -> 2; {CASE} -> 1, 3; LABEL",
    ),
    "cycle": ("LABEL -> 1; LABEL pred_cnt_init=1 -> 2; LABEL -> 1, 3; LABEL", window()),
    "at-end-slot-type": (window(out=WAIT), window()),
    "out-label-count": (window(out="LABEL pred_cnt_init=1"), window(out="LABEL pred_cnt_init=3")),
    "bad-window": (
        window("thread_window_size=1 thread_id_init=1"),
        window("thread_window_size=2 thread_id_init=1"),
    ),
    "prefetch-slot-type": (
        f"{KERNEL} src_slot=1; LABEL pred_cnt_init=0",
        f"{KERNEL} src_slot=1 prefetch_enable_bitmap=0; LABEL",
    ),
    "prefetch-config-mismatch": (f"{KERNEL} prefetch_config=1", f"{KERNEL} prefetch_once_bitmap=1"),
    "bad-condition": ("COND_SWITCH condition=6", "COND_SWITCH condition=5"),
    "branch-count-mismatch": (
        f"{CASE} label_list_len=0 -> 1; LABEL",
        "CASE_SWITCH label_list_len=0 -> 1; LABEL",
    ),
    "empty-kernel": (f"{MIX} block_ratio_n=1", MIX),
    "bad-schedule-mode": (f"{KERNEL} schem=2", f"{KERNEL} schem=BATCH"),
    "tail-differs": (f"{COPY} tail_data_length=1", f"{COPY} tail_data_length=1 atm=1"),
    "bad-sdma-operation": (f"{COPY} opcode=ADD data_type=10", f"{COPY} opcode=ADD data_type=9"),
    "unusual-sdma": (f"{COPY} sdma_sqe_header=0x1c70", f"{COPY} sdma_sqe_header=0x1e00 ns=1"),
    "unusual-write": (f"{DOORBELL} aw_size=2", f"{DOORBELL} aw_size=3 write_value=5,6"),
    "unusual-notify": (f"{WAIT} satm=1", f"{WAIT} notify_id_base=1"),
    "unusual-threads": (f"{COPY} reserved_5=0x5a thread_dim=0", f"{COPY} thread_dim=0"),
    "unusual-sqe": ("SQE sub_type=9; LABEL", "SQE sub_type=7 ffts_type=0; LABEL"),
    "bad-call": (recorded(faults=("descBuf is null",)), recorded()),
    "launch-failed": (recorded(result=107002), recorded(had_runtime=False)),
    "buffer-not-read": (recorded(has_buffer=False), recorded(may_be_stale=True)),
    "partial-element": (
        f"{copy(16, 64, 6)} opcode=MAX",
        f"{copy(16, 64, 6)} opcode=MAX data_type=BF16",
    ),
    "empty-copy": (copy(16, 64, 0), copy(16, 64, 1)),
    "bad-write": (
        "WRITE_VALUE aw_size=3 write_address_base=4",
        "WRITE_VALUE aw_size=2 write_address_base=4",
    ),
    "reserved-bits": (f"{COPY} reserved_5=0x5b", f"{COPY} reserved_5=0x5a; LABEL reserved_76=1"),
    "race": (f"{COPY}; {copy(0x200F, 0x3000)}", f"{COPY}; {copy(0x2010, 0x3000)}"),
    "copy-overlaps-itself": (copy(16, 31), copy(16, 32)),
}
