"""Small tasks, and all that the checker, the model and the pictures say of them."""

from functools import partial

from msgspec.structs import replace
from snippets import CASE, COPY, WAIT, as_task, copy, dumped, two_slots
from stories.rules import CASES, DOORBELL, KERNEL, MIX, fan_out, recorded, window
from support import chain, task_of, wide

from ffts_construct import Failure, FftsError, Task, accesses, check, edges, replay
from ffts_construct.graph.outline import cut, outline, what_matters
from ffts_construct.views.graphs import replay_lines

IF = "COND_SWITCH true_successor_list={} false_successor_list={}"
RING = f"{DOORBELL} aw_size=3"
REGION = "address_base=0x1000 length_inner=16 num_inner=4 stride_inner=32 num_outter=1"
SLICES = "atm=1 thread_dim=3"
STUCK = "LABEL -> 1; LABEL pred_cnt_init=2 -> 2; LABEL -> 3; LABEL"


def write(address, more=""):
    return f"WRITE_VALUE write_address_base={address} aw_size=2 write_value=1 {more}"


def into(address, source=0x9000, length=16):
    return copy(source, address, length)


def stale(text, **changes):
    task = task_of(text)
    task.origin.call = replace(recorded().origin.call, may_be_stale=True, **changes)
    return task


def failing(story, kind, *ids):
    task = as_task(story)
    task.failures = [Failure(kind=kind, context_id=id) for id in ids]
    return task


def findings(story):
    verdict = check(as_task(story))
    lines = []
    for each in verdict.findings:
        lines.append(f"{each.severity} [{each.rule}] {each.message}")
        facts = (
            each.contexts[:9],
            each.fields,
            each.expected,
            each.actual,
            each.blocked,
            each.other_bytes,
        )
        lines.append(f"  {facts}")
    return "\n".join([*(lines or ["no finding"]), *verdict.notes])


CHECKED = {rule: fault for rule, (fault, _) in CASES.items()} | {
    "a count beside a switch": f"{CASE} -> 1; LABEL -> 2; {WAIT} pred_cnt_init=2",
    "a data context's count": f"LABEL -> 1; INVALIDATE_DATA {REGION} pred_cnt_init=2",
    "a prefetch that nothing names": f"LABEL; FLUSH_DATA {REGION} pred_cnt_init=1",
    "a prefetch with an edge too few": f"LABEL -> 1; FLUSH_DATA {REGION} pred_cnt_init=2",
    "idle roots outside the prefix": f"SQE ready_context_num=1; LABEL; LABEL; INVALIDATE_DATA {REGION}; LABEL -> 4; LABEL",
    "two stuck in a row": "LABEL -> 1; LABEL pred_cnt_init=2 -> 2; LABEL pred_cnt_init=2 -> 3; LABEL",
    "a cycle behind a count": "LABEL -> 1; LABEL pred_cnt_init=2 -> 2; LABEL -> 3; LABEL -> 2, 4; LABEL",
    "two cycles and a self-loop": "LABEL -> 1, 3, 5; LABEL -> 2; LABEL -> 1; LABEL -> 4; LABEL -> 3; LABEL -> 5",
    "an unreachable loop before a count": f"LABEL -> 3; LABEL -> 2; {CASE} -> 1, 3; LABEL pred_cnt_init=3 -> 4; LABEL",
    "a lost edge starves its target": "LABEL -> 9; LABEL pred_cnt_init=1 -> 2; LABEL",
    "one lost edge, two starved": "LABEL -> 9; LABEL pred_cnt_init=1; LABEL pred_cnt_init=1",
    "one lost edge, two signals short": "LABEL -> 9, 1; LABEL pred_cnt_init=3",
    "two lost edges, two starved": "LABEL -> 8, 1; LABEL -> 9; LABEL pred_cnt_init=1 -> 4; LABEL pred_cnt_init=1; LABEL",
    "two lost edges, one starved": "LABEL -> 8, 1; LABEL -> 9; LABEL pred_cnt_init=2",
    "an overrun that names its target": fan_out(27).replace(" -> ", " reserved_64_0=27 -> ") + "LABEL pred_cnt_init=1 -> 28; LABEL",
    "an overrun whose target lacks two": fan_out(27).replace(" -> ", " reserved_64_0=27 -> ") + "LABEL pred_cnt_init=2",
    "an overrun hides the fields behind": fan_out(40).replace(" -> ", " satm=1 -> "),
    "three zeros in a copy": copy(0, 0, 0),
    "a memset has no source": f"{copy(0, 64)} opcode=MEMSET",
    "high addresses with no low half": f"{copy(1 << 40, 1 << 41, 6)} opcode=ADD",
    "a copy to address 0": copy(1 << 40, 0),
    "a copy from address 0": copy(0, 1 << 40),
    "an out slot of an unknown type": window(out="UNKNOWN context_type=2"),
    "an unusual header and list": f"{WAIT} satm=1 auto_window=2 notify_id=1,2",
    "a doorbell's queue depth": f"WRITE_VALUE_RDMA write_address_base=0x2000000230 aw_size=3 reserved_92=2 reserved_112=0,8; {write(8, 'reserved_112=0,8')}",
    "bits beside the queue depth": "WRITE_VALUE_RDMA reserved_112=0,8,1",
    "HCCL's mark on a wait": f"{WAIT} reserved_5=0x5a; LABEL reserved_5=0x5a",
    "slices that drift into each other": f"{copy(0x1000, 0x1100)} {SLICES} source_address_offset=0x80",
    "slices that would meet in a later thread": f"{copy(0x1000, 0x1100)} {SLICES} source_address_offset=0x60",
    "slices that drift apart": f"{copy(0x1000, 0x1010)} {SLICES} destination_address_offset=0x10",
    "a stale buffer": stale(STUCK),
    "a stale buffer's bad call": stale("LABEL reserved_5=1", faults=("flag is 9",)),
    "a bad call with no context": Task(origin=recorded(faults=("descBufLen is 0",)).origin),
    "a count in a partial dump": dumped("LABEL -> 2; LABEL -> 2; LABEL pred_cnt_init=1; LABEL", absent=[3]),
    "a context without its list": dumped(f"LABEL -> 1, 2, 3; {KERNEL} src_slot=4 -> 2; LABEL pred_cnt_init=1; LABEL; FLUSH_DATA {REGION}", lost={0: [4], 1: [1]}),
    "a context without its type": dumped(f"{COPY} -> 1; {COPY}", lost={0: [0], 1: [20, 21]}),
    "a notify without its list of ids": dumped(f"{WAIT} satm=1 notify_id=0,0,3", lost={0: [25]}),
    "a race of three": f"{into(0x100)}; {into(0x108)}; {into(0x110)}; {into(0x400)}; {into(0x40f)}",
    "a race of many with one": f"{into(0x100)} -> 3; {into(0x100)}; {into(0x100)}; {into(0x100)} -> 4; {into(0x100)}",
    "a race beside an ordered pair": f"{into(0x100)} -> 3; {into(0x200)} -> 3; {into(0x200)}; {into(0x100)}",
    "a join orders both its sides": f"{into(0x100)} -> 2; {into(0x200)} -> 2; {copy(0x100, 0x200)}",
    "a write within a long read": f"{copy(0x100, 0x9000, 0x100)}; {copy(0x110, 0xa000)}; {write(0x180)}",
    "a read within a write": f"{into(0x100, length=0x100)}; {copy(0x1f0, 0xa000)}",
    "a race high up": f"{copy(5 << 32 | 16, 6 << 32 | 32)}; {copy(7 << 32, 5 << 32 | 31)}",
    "a write on a copy's last word": f"{copy(5 << 32, 6 << 32 | 32)}; {write(6 << 32 | 44)}",
    "a copy on a write's last byte": f"{write(0x100)}; {copy(0x103, 0x9000)}",
    "a copy behind a write": f"{write(0x100)}; {copy(0x104, 0x9000)}; {write(0x114)}",
    "like reductions commute": f"{COPY} opcode=ADD; {COPY} opcode=ADD",
    "unlike reductions race": f"{COPY} opcode=ADD; {COPY} opcode=MAX",
    "rings of one doorbell commute": f"{RING}; {RING}",
    "a prefetch does not race": f"{copy(0x100, 0)} opcode=L2_PRELOAD; {into(0x100)}",
    "a write between strided runs": f"WRITEBACK_DATA {REGION}; {into(0x1010)}",
    "a write on the last strided run": f"WRITEBACK_DATA {REGION}; {into(0x106f)}",
    "too many runs to compare": f"WRITEBACK_DATA {REGION.replace('=4', '=60000').replace('outter=1', 'outter=60000')} stride_outter=1; {into(0x1010)}",
    "branches exclude each other": f"{IF.format(1, 2)}; {into(0x100)} -> 3; {into(0x100)} -> 4; {into(0x100)}; {into(0x100)}",
    "one branch races with itself": f"{IF.format('1,2', 3)}; {into(0x100)}; {into(0x100)}; LABEL",
    "three cases exclude each other": f"{CASE} -> 1, 2, 3; {into(0x100)}; {into(0x100)}; {into(0x100)}",
    "a merge excludes the third case": f"{CASE} -> 1, 2, 3; LABEL -> 4; LABEL -> 4; {into(0x100)}; LABEL pred_cnt_init=1 -> 5; {into(0x100)}",
    "a merge races with its own case": f"{CASE} -> 1, 2; LABEL -> 4, 3; LABEL -> 4; {into(0x100)}; LABEL pred_cnt_init=1 -> 5; {into(0x100)}",
    "a join keeps its branch": f"{IF.format('1,2', 3)}; LABEL -> 4; LABEL -> 4; {into(0x100)}; {into(0x100)}",
    "a join of two switches keeps both": f"{IF.format(4, 2)}; {IF.format(4, 3)}; {into(0x100)}; {into(0x200)}; {copy(0x100, 0x200)}",
    "a path may run through a gap": dumped(f"{into(0x100)} -> 1; LABEL -> 2; {into(0x100)}", absent=[1]),
    "a race beside a gap": dumped(f"{into(0x100)}; {into(0x100)} -> 2; LABEL", absent=[2]),
}  # fmt: skip
FINDINGS = {name: partial(findings, story) for name, story in CHECKED.items()}


def replayed(story, **options):
    try:
        result = replay(as_task(story), **options)
    except FftsError as error:
        return f"refused: {error} ({error.value})"
    return "\n".join([*replay_lines(result, options.get("hold", ())), *result.notes])


LOOP = f"LABEL -> 1; LABEL pred_cnt_init=1 -> 2; {CASE} -> 1, 3; LABEL"
PREFETCHING = f"{KERNEL} src_slot=1; FLUSH_DATA {REGION}"
REPLAYED = {
    "a count too high": (STUCK, {}),
    "a given ready count": ("LABEL; LABEL -> 2; LABEL", {"ready": 1}),
    "roots in the order of their ids": ("LABEL -> 3, 2; LABEL; LABEL; LABEL", {}),
    "a loop takes each branch in turn": (LOOP, {}),
    "a loop that is told to go round": (LOOP, {"branches": {2: [0, 0, 0, 1]}}),
    "a loop that never ends": (LOOP, {"branches": {2: [0]}, "max_steps": 5}),
    "the limit within a wave": ("LABEL -> 1, 2, 3; LABEL; LABEL; LABEL", {"max_steps": 3}),
    "the limit met exactly": ("LABEL -> 1; LABEL", {"max_steps": 2}),
    "a branch not taken": (f"{IF.format(1, 2)}; LABEL; {CASE} -> 3; LABEL", {}),
    "a hold": ("LABEL -> 1, 2; LABEL -> 3; LABEL -> 3; LABEL -> 4; LABEL", {"hold": [1]}),
    "a hold that never ran": (STUCK, {"hold": [2]}),
    "a hold beside a branch not taken": (f"{IF.format(1, 2)}; LABEL -> 3; LABEL; LABEL", {"hold": [1]}),
    "a hold in an endless loop": (f"LABEL -> 1, 4; LABEL pred_cnt_init=1 -> 2; {CASE} -> 1, 3; LABEL; LABEL -> 5; LABEL", {"hold": [4], "branches": {2: [0]}, "max_steps": 6}),
    "a prefetch": (PREFETCHING, {}),
    "a prefetch of a kernel that never ran": (f"LABEL -> 1; {KERNEL} pred_cnt_init=2 src_slot=2; FLUSH_DATA {REGION}; FLUSH_DATA {REGION} -> 4; FLUSH_DATA {REGION}", {}),
    "a prefetch in a window": (window().replace("-> e;", f"-> k; k: {KERNEL} src_slot=p -> e;") + f"; p: FLUSH_DATA {REGION}", {}),
    "a slot with no thread": (window("thread_window_size=4 thread_id_init=3"), {}),
    "an out-label that waits for more": (window(out="LABEL pred_cnt_init=5"), {}),
    "a count with no predecessor": ("LABEL; LABEL pred_cnt_init=1", {}),
    "a partial dump": (dumped("LABEL -> 1, 2, 3; LABEL -> 2; LABEL; LABEL", absent=[1], lost={3: [1]}), {}),
    "an unknown type": ("UNKNOWN context_type=2 -> 1; LABEL", {}),
    "holding what is not there": ("LABEL", {"hold": [3]}),
    "a branch of a label": (LOOP, {"branches": {1: [0]}}),
    "a branch where there is no switch": ("LABEL", {"branches": {0: [0]}}),
    "a branch out of range": (LOOP, {"branches": {2: [2]}}),
}  # fmt: skip
REPLAYS = {name: partial(replayed, story, **options) for name, (story, options) in REPLAYED.items()}


def touched(story):
    task = as_task(story)
    lines = [
        f"{id} {each.kind} {each.field} {each.start:#x}+{each.length} {each.repeats} {[*each.runs()][:4]}"
        for id, own in accesses(task).items()
        for each in own
    ]
    return "\n".join([*lines, *(str(tuple(edge)) for edge in edges(task))])


SLICED = f"{COPY} tail_data_length=8 source_address_offset=0x10 destination_address_offset=0x20"
OPCODES = (
    "COPY",
    "ADD",
    "MEMSET",
    "L2_PRELOAD",
    "L2_PREWRITEBACK",
    "L2_INVALIDATE",
    "L2_FLUSH",
    "15",
)
TOUCHING = {
    "each opcode": ";".join(f"{COPY} opcode={opcode}" for opcode in OPCODES),
    "a length of 0": f"{copy(16, 1 << 40, 0)} reserved_5=0x5a; {copy(16, 64, 0)}; {copy(0, 64, 0)} reserved_5=0x5a",
    "slices": f"{SLICED} {SLICES}; {SLICED} atm=1 thread_dim=2; {SLICED} atm=1 thread_dim=0; {SLICED} thread_dim=3",
    "the slots of a window": two_slots(0x100),
    "a slice whose window is not dumped": dumped(f"LABEL; {SLICED} {SLICES} thread_id=1; {SLICED} {SLICES} thread_id=2", absent=[0]),
    "writes": f"{write(8)}; {RING}; {write(64, f'{SLICES} write_address_offset=8')}",
    "switches": "COND_SWITCH ld0_en=1 ld1_en=1 load_address0_base=8 load_address1_base=32 ar_size=2 true_successor_list=1 false_successor_list=2; CASE_SWITCH ld1_en=1 load_address1_base=64 -> 2; LABEL",
    "a switch with one address lost": dumped("COND_SWITCH ld0_en=1 ld1_en=1 load_address1_base=32; LABEL", lost={0: [20, 21]}),
    "a copy with its address lost": dumped(f"{COPY} -> 1; {COPY}", lost={0: [3, 22]}),
    "regions": f"FLUSH_DATA {REGION} address_offset=8; INVALIDATE_DATA {REGION} {SLICES} address_offset=0x100 tail_num_inner=2; WRITEBACK_DATA {REGION.replace('outter=1', 'outter=2')} stride_outter=512; FLUSH_DATA length_inner=4",
    "prefetch slots": f"{MIX} src_slot=1,2,3 prefetch_enable_bitmap=5; FLUSH_DATA; FLUSH_DATA; FLUSH_DATA",
}  # fmt: skip
ACCESSES = {name: partial(touched, story) for name, story in TOUCHING.items()}


def described(shown):
    boxes = [
        f"{first}{'|' if first in shown.parallel else '..'}{ids[-1]}({len(ids)})"
        if ids[1:]
        else str(first)
        for first, ids in shown.boxes.items()
    ]
    marks = {id: marks for id, marks in shown.marks.items() if id in shown.boxes}
    lines = [
        f"{len(boxes)} boxes: {' '.join(boxes[:14])} ... {boxes[-1]}",
        f"marks: {list(marks.items())[:9]}",
    ]
    lines.append(f"{len(shown.arrows)} arrows: {[tuple(each) for each in shown.arrows[:9]]}")
    return "\n".join(
        [*lines, f"hidden: {dict(shown.hidden)}, width {shown.width}, fits: {shown.fits}"]
    )


def drawn(make, then=lambda shown: shown, **options):
    task = as_task(make())
    try:
        return described(then(outline(task, check(task).findings, **options)))
    except FftsError as error:
        return f"refused: {error} ({error.value})"


def wide_with_a_fault():
    task = failing(wide(450), "copy", 300)
    task.contexts[100].pred_cnt = 9
    return task


DRAWN = {
    "a chain at the limit": (lambda: chain(60), {}),
    "a chain past the limit": (lambda: chain(61), {}),
    "a chain that is not to be folded": (lambda: chain(61), {"fold": False}),
    "a fault in a chain": (lambda: chain(13, pred_cnt_init=2), {"fold": True}),
    "a hang in a chain": (lambda: failing(chain(12), "hang", 5), {"fold": True, "keep": [8]}),
    "a failure that is not dumped": (lambda: failing(dumped("LABEL -> 1; LABEL; LABEL", absent=[1, 2], total=None), "copy", 2, None), {}),
    "a mix kernel's failure": (lambda: failing(MIX, "kernel", None), {}),
    "three siblings": (lambda: wide(3), {"fold": True}),
    "four siblings": (lambda: wide(4), {"fold": True}),
    "siblings beside a kept one": (lambda: wide(6), {"fold": True, "keep": [2]}),
    "cases are not siblings": (lambda: f"{CASE} -> 1, 2, 3, 4" + "; LABEL" * 4, {"fold": True}),
    "parallel chains are not siblings": (lambda: "LABEL -> 1, 3, 5, 7;" + "".join(f"LABEL -> {n}; LABEL -> 9;" for n in (2, 4, 6, 8)) + "LABEL", {"fold": True}),
    "a loop": (lambda: f"LABEL -> 1; LABEL pred_cnt_init=1 -> 2; {CASE} -> 3, 4; LABEL -> 1; LABEL -> 4, 5", {"fold": True}),
    "a window": (window, {"fold": True}),
    "a minor finding is not marked": (lambda: "LABEL -> 1, 1; LABEL", {}),
    "a given ready count": (lambda: "LABEL; LABEL -> 2; LABEL", {"ready": 1}),
    "around one context": (lambda: chain(20), {"around": [10]}),
    "around two, folded": (lambda: chain(30), {"around": [1, 20], "radius": 5, "fold": True}),
    "around what is not there": (lambda: chain(3), {"around": [3]}),
    "cut to three boxes": (lambda: chain(9), {"then": partial(cut, around=[4], most=3)}),
    "what matters of a chain": (lambda: chain(401), {"fold": False, "then": what_matters}),
    "the longest chain that fits": (lambda: chain(400), {"fold": False, "then": what_matters}),
    "what matters of faults": (wide_with_a_fault, {"fold": False, "then": partial(what_matters, most=8)}),
    "the gravest marks come first": (lambda: failing(chain(450, pred_cnt=7), "hang", 400, 410), {"fold": False, "then": partial(what_matters, most=7)}),
    "edges too long to lay out": (lambda: ";".join(f"LABEL -> {n + 1}, 200" for n in range(199)) + "; LABEL; LABEL", {"fold": False, "then": what_matters}),
}  # fmt: skip
OUTLINES = {name: partial(drawn, make, **options) for name, (make, options) in DRAWN.items()}
