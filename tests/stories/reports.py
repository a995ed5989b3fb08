"""Events in the order of a log, and which of them make which failure, with which facts.

An event's line is its place in the story, from 1, and so is its time in seconds. A dict moves the
event behind it: to another thread, time, file or process, or out of plog.
"""

from functools import partial

import msgspec
from msgspec.structs import replace
from stories.jobs import clock

from ffts_construct import Endpoint, ProcessKey
from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.correlate import correlate
from ffts_construct.sources.logs.facts import failures_of
from ffts_construct.sources.logs.process import processes_of
from ffts_construct.sources.logs.roster import Roster
from ffts_construct.sources.logs.split import by_process

PLACES = ("source", "line", "evidence", "quotes", "process", "in_plog", "time", "pid")


def placed(story):
    events, moved = [], {}
    for each in story:
        if isinstance(each, dict):
            moved |= each
            continue
        line = len(events) + 1
        key = ProcessKey(
            root=moved.pop("root", ""), label=moved.pop("label", ""), pid=moved.pop("pid", 7)
        )
        usual = {"source": "a", "line": line, "thread": "1", "in_plog": True, "process": key}
        time = clock(moved.pop("time", line))
        events.append(
            replace(
                each,
                where=e.Where(**usual | moved, time=time),
                wording=each.wording or type(each).__name__,
            )
        )
        moved = {}
    return events


def brief(value):
    if isinstance(value, msgspec.Struct):
        items = ((f, getattr(value, f.name)) for f in msgspec.structs.fields(value))
        own = (
            f"{f.name}={brief(v)}"
            for f, v in items
            if v not in (f.default, [], {}) and f.name not in PLACES
        )
        return f"({' '.join(own)})"
    return f"[{' '.join(map(brief, value[:5]))}]" if isinstance(value, list) else str(value)


def told(failure):
    lines = " ".join(where.removeprefix("a:") for where in failure.evidence)
    return f"  lines {lines} at {failure.time and failure.time[11:19]}: {brief(failure)}"


def correlated(story):
    lines = []
    for incident in correlate(placed(story)):
        own, around = (
            [each.where.line for each in part] for part in (incident.events, incident.wrappers)
        )
        lines.append(f"{own} within {around}" if around else str(own))
        lines += map(told, failures_of(incident, ProcessKey()))
    return "\n".join(lines)


def gathered(story):
    """As `harvest` and `read` go on: events to processes, and their failures to the roster."""
    roster, lines = Roster(), []
    for key, own in by_process(placed(story)):
        incidents = correlate(each for each in own if not isinstance(each, e.Knowledge))
        roster.add(
            processes_of(key, own, [f for i in incidents for f in failures_of(i, key)], None)
        )
    roster.unexplained_codes()
    for each in roster.processes:
        members = {
            name: (m.rank, m.size, m.root, *(w and w.line for w in (m.entered, m.joined, m.left)))
            for name, m in each.members.items()
        }
        known = (
            each.host,
            each.device,
            each.physical_device,
            each.nic,
            each.world_rank,
            each.timeout,
            each.in_plog,
            len(each.heartbeats),
        )
        lines += [
            f"pid {each.key.pid} of {each.first}: {known} {members}",
            *map(told, each.failures),
        ]
    return "\n".join(lines)


def of_task(kind, **usual):
    return lambda task=5, **facts: kind(**{"stream_id": 4, "task_id": task} | usual | facts)


done = of_task(e.Completion, sqe_type=0, error_type=1)
kernel = of_task(e.KernelFailed, engine="core", kernel_name="K", follows_arguments=True)
old_kernel = of_task(e.KernelFailed, engine="core", kernel_name="K")
copied = of_task(e.CopyFailed, engine="copy")
waited = of_task(e.WaitFailed, engine="notify", notify_id=9)
hang = of_task(e.Hang, engine="notify", ffts_plus=True)
model = of_task(e.ModelFailed, engine="model", model_id=3)
real = of_task(e.RealTask, task_type=0)
core_of = of_task(e.CoreOwner, engine="core")
record_of = of_task(e.RecordOwner, engine="core", task_code=0x222)
starved = of_task(e.KernelTimeout, engine="core", error="kernel timeout")
slot = of_task(e.Slot, slot=1)


def context(id, task=5, record_type=12, **facts):
    return e.ContextFailed(
        stream_id=4, task_id=task, context_id=id, record_type=record_type, ffts_plus=True, **facts
    )


def core(id=1, pc=0x100, block=0x500, **facts):
    usual = {"engine": "core", "error": "aivec error", "serial": 1, "error_code": 8}
    return e.CoreFault(core=id, start_pc=pc, arguments_address=block, **usual | facts)


def in_graph(id, pc=0x100, **facts):
    return core(pc=pc, context_id=id, ffts_plus=True, **facts)


def channel(id=None, **facts):
    return e.EngineFault(
        engine="copy", context_id=id, ffts_plus=id is not None, **{"sdma_status": 9} | facts
    )


def stuck(id, position=0, notify=9):
    return e.StuckWait(
        engine="notify", context_id=id, position=position, notify_id=notify, ffts_plus=True
    )


def words(form, holds=None, task=None, dump=1, **facts):
    return e.Dumped(
        wording=form, holds=holds, task_id=task, stream_id=task and 4, dump=dump, **facts
    )


def launch(dump):
    return words("launch", task=5, dump=dump, is_launch=True)


def hccl(part="base", task=5, **facts):
    return e.Collective(wording=part, part=part, task_id=task if part == "base" else None, **facts)


def arguments(*values, **facts):
    return e.Arguments(words=values, **facts)


def code(number):
    return e.TaskCode(task_code=number)


def head(text, message="its text"):
    return e.ConsoleCode(console_code=text, message=message)


def link(nic, **facts):
    return e.Taskless(engine="link", far_end=Endpoint(nic=nic), **facts)


def stream(name, remote, **facts):
    return e.AicpuStream(stream_id=9, task_id=70, task_name=name, remote_rank=remote, **facts)


def status(task, stream=4):
    return done(40, stream_id=2, sqe_type=7, status=1 << 28 | stream << 16 | task)


def tensor(step="goes on", **facts):
    return e.TensorLine(step=step, **facts)


OTHER, REPEAT, LATER = {"thread": "2"}, {"thread": "2", "is_repeat": True}, {"time": 700}
CONSOLE = {"thread": "console", "in_plog": False, "source": "out"}
ASSERTION, KEY = e.AssertionFailed(text="no"), e.KernelFacts(tiling_key=3)
SYNC = e.SyncFailed(stream_id=4, task_code=0x31)

BY_IDS = {
    "another stream": [kernel(), kernel(stream_id=6)],
    "another device": [kernel(device=0), kernel(device=1), kernel(device=0, wraps=1)],
    "another chip": [starved(chip=0), starved(chip=1)],
    "another wrap of the id": [kernel(wraps=0), kernel(wraps=1), kernel()],
    "another engine": [kernel(), copied()],
    "a host's wait for the task": [waited(engine="host"), kernel()],
    "ten minutes later": [kernel(), {"time": 601}, kernel(), {"time": 602}, kernel()],
    "a repeat hours later": [kernel(), REPEAT, {"time": 21601}, kernel(), REPEAT, {"time": 21602}, kernel()],
    "the console hours later": [kernel(), CONSOLE, {"time": 9000}, kernel()],
    "two completions on one thread": [done(), done()],
    "a completion twice at one time": [done(), {"time": 1}, done(), OTHER, done(), {"is_repeat": True}, done(), {"in_plog": False}, done()],
    "two records on one thread": [waited(serial=1), waited(serial=2), waited(), waited()],
    "a chip and a device on one thread": [starved(chip=1), kernel(device=3)],
    "a chip and a device on two threads": [starved(chip=1), OTHER, kernel(device=3), OTHER, kernel(device=1)],
    "a chip, and a device in a repeat": [starved(chip=1), REPEAT, kernel(device=3)],
    "a relaunch": [launch(1), kernel(), launch(1), kernel(), launch(2), kernel()],
    "HCCL's stream breaks a tie": [waited(), waited(stream_id=6), OTHER, hccl(hccl_stream=4), OTHER, hccl(hccl_stream=99)],
    "HCCL's device": [waited(device=0), OTHER, hccl(device=1)],
    "two ranks with one tag": [hccl(tag="A_g", rank=0), hccl(tag="B_g", rank=1), hccl(tag="A_g", rank=1)],
    "a report that lost its head": [waited(), hccl("para", remote_rank="2"), {"time": 70}, hccl("group", rank=1)],
    "such a report behind a completion": [done(), hccl("para", remote_rank="2")],
    "such a report much later": [hang(), LATER, hccl("para", remote_rank="2")],
    "a report amid another task's lines": [done(), core(), hccl(task=8), kernel()],
    "a report behind loose lines": [kernel(), code(0x25), hccl(task=8), code(0x31)],
}  # fmt: skip
RECORDS = {
    "cores named one by one": [done(), core_of(5, core=1), core(1), core_of(6, core=2), core(2, 0x200), core_of(6, core=3), core(4, 0x300), kernel(5)],
    "a record named behind it": [core(), record_of(6), core(2, 0x200), code(0x31), record_of(7)],
    "a copy's record is not a core's": [channel(), record_of(6)],
    "one record of two cores": [core(1), core(2), kernel()],
    "one core twice": [core(1), core(1, current_pc=4), kernel()],
    "a record repeated": [core(1), core(1), kernel()],
    "two serial numbers": [core(1), core(2, serial=2), kernel()],
    "two start PCs": [core(1), core(2, 0x200), kernel()],
    "two argument blocks": [core(1), core(2, block=0x600, error="aicore error"), kernel()],
    "a mix kernel's two records": [core(1), core(1, 0x200, error="aicore error", serial=2, error_code=0), kernel()],
    "two chips": [core(1, chip=0), core(2, chip=1), kernel(device=1)],
    "two chips, and neither is the device": [core(1, chip=0), core(2, chip=1), kernel(device=5)],
    "a record long before": [core(1), LATER, core(2), LATER, kernel()],
    "two contexts": [in_graph(1), in_graph(2), context(2), context(1)],
    "one context of two tasks": [in_graph(1), in_graph(1, 0x200), context(1, start_pc=0x200), context(1, 6)],
    "a plain kernel's context id means nothing": [core(1, context_id=3), core(2, context_id=4), context(1)],
    "the channels of one context": [channel(1), channel(1, sdma_channel=2), channel(2), context(1, record_type=4)],
    "two plain channels": [channel(), channel(sdma_channel=2), copied()],
    "a record with no line of its task": [done(), core()],
    "two such records": [done(), core(), core(2, 0x200)],
    "two such contexts": [done(), in_graph(1), in_graph(2)],
    "a core's record under a copy's completion": [done(sqe_type=11), core(), channel()],
    "a core's record under a model's completion": [done(sqe_type=7), core()],
    "a record of another chip": [done(chip=0), core(chip=1)],
    "a record of another device": [done(device=0), core(device=1)],
    "a second kernel's record": [done(), core_of(core=1), core(1), core(2, block=0x600), done(6), core_of(6, core=1), core(1), core(2, 0x200)],
    "a real task of no known engine": [core(), real(task_type=99)],
    "a real task": [core(), real(), channel(), real(6, task_type=5)],
    "stuck waits": [hang(), stuck(1), stuck(2, 1, 10), stuck(3, 1), hang(6), stuck(4, None), stuck(5, None)],
    "a record repeated on another thread": [core(), kernel(), REPEAT, core(), REPEAT, core(2, 0x200)],
}  # fmt: skip
LOOSE = {
    "a code and arguments before the line": [code(0x31), arguments(1), KEY, kernel()],
    "a copy takes the code alone": [code(0x31), arguments(1), copied()],
    "arguments of the kernel before": [kernel(), arguments(1), copied(6)],
    "an older runtime prints them last": [old_kernel(), arguments(1), KEY, words("R4"), words("R4"), old_kernel(6)],
    "but not its code": [old_kernel(), code(0x31), old_kernel(6)],
    "nor other words for a slot": [old_kernel(), arguments(1, 2), arguments(2, first=1), arguments(9, before_run=True), arguments(3, first=1)],
    "nor another key": [old_kernel(), KEY, e.KernelFacts(tiling_key=3 + (1 << 32)), e.KernelFacts(block_dim=2), e.KernelFacts(tiling_key=4)],
    "nor much later": [old_kernel(), LATER, arguments(1)],
    "nor behind a copy": [context(1, record_type=4), arguments(1), done(6), KEY],
    "a repeated code": [code(0x31), kernel(), code(0x31), kernel(6)],
    "another code": [code(0x31), kernel(), code(0x25)],
    "a model's code, and an AI CPU's": [code(0x31), kernel(), code(0x91), e.TaskCode(aicpu_code=1)],
    "loose lines and one record": [core(), code(0x31), arguments(1)],
    "loose lines and two records": [core(), core(2, 0x200), code(0x31)],
    "loose lines begin no record": [core(), code(0x31), core(2, 0x200), kernel()],
    "words before their context": [words("R1", 1), words("R1", 2), context(1), words("R4"), copied(6)],
    "words are not a wait's": [words("R1", 1), context(1, record_type=13)],
    "the last of two mix contexts": [words("R4"), words("R4", dump=2), kernel()],
    "words behind their context": [context(1), words("R2", 1), context(2), words("R2", 3)],
    "a dump between its ends": [words("R3", task=5), words("R3", 1), words("R3", task=5, dump=None), words("R3", 2)],
    "a dump that lost its head": [words("R3", 1), words("R1", 2), words("R3", 3, task=5), words("R3", task=6)],
    "an SQE": [kernel(), words("T1")],
    "tensors behind their kernel": [kernel(), tensor("begins", index=0), OTHER, kernel(6), tensor(address=8, size=4)],
    "tensors behind a lone record": [core(), ASSERTION, core(2, 0x200), tensor("begins", index=0), tensor("begins", index=1)],
    "tensors behind a copy": [copied(), tensor("begins", index=0), LATER, tensor("begins", index=1)],
    "tensors behind another's arguments": [code(0x31), kernel(), code(0x25), tensor("begins", index=0)],
    "an alarm behind a record": [kernel(), core(2, 0x200), core(3, 0x300), e.HardwareAlarm(message="fault ras")],
    "slots behind their kernel": [starved(), slot(5, kernel_name="K", start_pc=8, block_dim=2), slot(6, slot=2, cube_mask=3, vector_mask_low=1, vector_mask_high=6), e.SlotCore(slot=1, core=3, core_type=1, current_pc=9), e.SlotCore(slot=1, core=2, core_type=1), e.SlotCore(slot=1, core=4, core_type=0), e.SlotCore(slot=2, core=5, core_type=1)],
    "slots that lost their kernel": [kernel(), slot(5, vector_mask_high=1), kernel(6), slot(9, cube_mask=1)],
    "a heading": [head("EZ9999"), e.AclCode(acl_code=507015), kernel()],
    "a task's own code": [head("EI0002"), waited()],
    "an older error's code": [head("EL0004"), kernel(), head("EL0005"), {"line": 3}, kernel(6)],
    "two codes alone": [head("EL0004"), head("EL0005")],
}  # fmt: skip
LEFTOVERS = {
    "a model names its real task": [done(40, sqe_type=7), model(39, device=1), real(), code(0x91)],
    "the real task by the status": [status(5), kernel(6), kernel(5, stream_id=8)],
    "a task that only the status names": [status(0xFFFF, 0xFFF), core()],
    "a status that is no model's": [done(status=1 << 28 | 5), done(6, sqe_type=7, status=5 << 28 | 5)],
    "the status names another than the real task": [status(6), real(5)],
    "the status picks among real tasks": [status(6), real(5), real(6)],
    "the real task behind the model, not before": [real(5), model(39), real(6)],
    "a real task only before": [real(5), kernel(6), model(39)],
    "the only task near": [model(39), kernel(), done(6), OTHER, LATER, kernel(7)],
    "a task of another device": [model(39, device=0), kernel(device=1), words("R1", task=6)],
    "a model and its wait": [done(0, sqe_type=7), model(0xFFFF), waited(0, stream_id=6), OTHER, kernel(0, stream_id=7), OTHER, kernel(1)],
    "waits that are not the model's": [model(39, device=0), waited(40, device=1), kernel(40), LATER, waited(40)],
    "a model's code alone": [code(0x91)],
    "one AI CPU report": [waited(), OTHER, e.AicpuCompletion(status=0x105), OTHER, stream("NOTIFY WAIT", "local", notify_id=1), OTHER, stream("NOTIFY WAIT", "3", notify_id=2, rank=1), OTHER, stream("SDMA", "4"), OTHER, e.AicpuOperator(tag="AllReduce_gRing_device", communicator="g", index=7, count=8, data_type="fp16")],
    "the host's task that HCCL reports": [done(5), done(6), hccl(task=6), hang(7), kernel(8), OTHER, {"time": 1}, stream("NOTIFY WAIT", "3")],
    "the host's nearest task": [done(5), {"time": 5000}, done(6), OTHER, {"time": 4000}, e.AicpuCompletion(status=1), OTHER, {"time": 2}, e.AicpuCompletion(status=2)],
    "a copy on the AI CPU": [waited(), hccl(stage="timeout"), OTHER, stream("NOTIFY WAIT", "2"), OTHER, stream("SDMA", "3", has_failed=True, copy_length=64)],
    "a copy by its completion": [e.AicpuCompletion(stream_id=8, task_id=60, sqe_type=11, status=10)],
    "a copy that timed out": [e.AicpuCompletion(sqe_type=11, status=0x105), stream("SDMA", "3", notify_id=4)],
    "an AI CPU stream alone": [stream("RDMA", "local", rank=0)],
    "the lines of a link": [link("n1"), link("n1", message="x"), link("n2"), link(None, device=1), e.Taskless(engine="link", device=2), e.Taskless(engine="connect", tag="T"), LATER, link("n1")],
    "an assertion from another thread": [kernel(), OTHER, ASSERTION, OTHER, replace(ASSERTION), OTHER, e.AssertionFailed(file="a.h", line=1, condition="c")],
    "of several kernels, the one with no bit": [core(), kernel(5), core(2, 0x200, error_code=0, errcode=(0, 0, 0)), kernel(6), {"time": 200}, kernel(7), OTHER, {"time": 33}, ASSERTION],
    "an assertion too late": [kernel(5), kernel(6), OTHER, {"time": 33}, ASSERTION],
    "arguments from another thread": [arguments(1), KEY, kernel(), OTHER, arguments(9, before_run=True), OTHER, arguments(8, first=1), OTHER, arguments(1, 8)],
    "another kernel's arguments": [arguments(1), KEY, kernel(), OTHER, arguments(2)],
    "arguments and two kernels": [kernel(5), kernel(6), OTHER, arguments(1)],
    "a synchronisation": [kernel(5), kernel(6), kernel(7, stream_id=8), {"time": 99}, kernel(8), OTHER, SYNC],
    "one before its failure": [OTHER, SYNC, kernel()],
    "one of another stream": [kernel(5, stream_id=8), kernel(6, stream_id=9), OTHER, SYNC],
    "one beside a code": [e.AclCode(acl_code=507035), OTHER, SYNC],
    "a lone code that a task has": [code(0x31), kernel(5), code(0x25), kernel(6), OTHER, code(0x31)],
    "a lone code and one task": [kernel(), OTHER, code(0x31)],
    "a lone code and a task with another": [code(0x25), kernel(), OTHER, code(0x31)],
}  # fmt: skip
OPERATOR = {"index": 3, "count": 8, "data_type": "fp32", "reduction": "sum", "launched": "t"}
GROUP = {"communicator": "g", "rank": 1, "rank_count": 4}
FACTS = {
    "a whole report": [hccl(tag="AllReduce_g", stage="timeout"), hccl("para", notify_word=7 << 32 | 0x10024, remote_rank="2"), hccl("group", **GROUP, peer=3), hccl("operator", **OPERATOR, device=6)],
    "a second report adds only what is new": [hccl(tag="AllReduce_g", stage="timeout", remote_rank="2", notify_word=4, device=0, **GROUP | {"rank": 0}, **OPERATOR | {"index": 0, "count": 0}), hccl(tag="Reduce_h", stage="runfailed", remote_rank="3", notify_word=8, communicator="h", rank=2, rank_count=8, index=9, count=9, data_type="x", reduction="y", launched="z")],
    "a first report that says little": [hccl(), hccl(tag="AllReduce_g", mode="aiv", **OPERATOR), hccl()],
    "parts of two reports": [hccl(tag="A_g", rank=0), hccl("para", tag="B_g"), hccl("group", rank=1), hccl("group", rank=2), {"time": 66}, hccl("operator", index=1)],
    "a stale group": [hccl(tag="AllReduce_h", names_context=True, stage="runfailed", **GROUP, **OPERATOR)],
    "a stale report of the same group": [hccl(tag="AllReduce_g", names_context=True, **GROUP, **OPERATOR)],
    "one that is not stale": [words("H1", task=5), hccl(tag="AllReduce_h", names_context=True, **GROUP, **OPERATOR)],
    "a copy by its length": [hccl(copy_source=1, copy_destination=2, copy_length=3, notify_word=4, remote_rank="4294967295"), hccl(copy_length=9)],
    "copies by their names": [hccl(task=n, task_name=name) for n, name in enumerate(["Memcpy", "Reduce Inline", "RDMASend", "Notify Wait", "Task AIV"])],
    "a notify of the AI CPU": [hccl(notify_word=1 << 32 | 36, mode="aicpu", remote_rank="local")],
    "tags": [hccl(task=n, tag=tag, rank=rank) for n, (tag, rank) in enumerate([("worldCommSendRecv_1_2_g_1", 1), ("worldCommSendRecv_1_2_g", 5), ("worldBatchSendRecv_g", 0), ("HcomAllReduce_123", 0), ("Barrier", 0)])],
    "the report is of the callback's context": [context(1, record_type=4), replace(context(2, record_type=4), wording="expandtype"), hccl(remote_rank="2")],
    "the report is of its notify's context": [hang(), stuck(1), stuck(2, 1, 10), hccl(notify_word=40, remote_rank="2")],
    "a graph's node says whose the tensors are": [context(1), context(2), e.GraphNode(stream_id=4, task_id=5, context_id=1, node_name="n"), tensor("described", address=8, role="input"), context(None), KEY],
    "engines by their numbers": [context(1, 1, 8), context(1, 2, 99, kernel_name="K", error="Undefined ErrType"), context(1, 3, 99), e.TaskFailed(task_id=4, task_type=52), e.TaskFailed(task_id=5, task_type=3)],
    "a completion alone": [done(1, error_type=8), done(2, error_type=4), done(3, sqe_type=1), done(4, error_type=0x20, status=0x25), done(5, error_type=0x20, status=0), done(6, error_type=0x40, status=0x25)],
    "engines by their codes": [code(0x715005E), e.TaskFailed(task_id=1), code(0x2A), e.TaskFailed(task_id=2), code(0x91), e.TaskFailed(task_id=3), code(0x7777), e.TaskFailed(task_id=4)],
    "a refined code wins": [code(0x31), kernel(error="kernel execution failed"), record_of(), code(0x91), kernel(6, error="kernel execution failed"), code(0x91), code(0x25), kernel(7)],
    "an AI CPU node": [e.AicpuFailed(engine="aicpu", task_id=1, node_name="n"), e.AicpuFailed(engine="aicpu", task_id=2, node_name="n", kernel_name="K"), kernel(3, function="f")],
    "a core's second line": [core(registers=(("mte", 1),), thread_id=3), e.CoreFault(wording="second", engine="core", errcode=(8, 0, 1), registers=(("fixp_error0", 2),), reason="r", block=2, sub_error=4), kernel()],
    "a second line of another core": [core(), e.CoreFault(wording="second", engine="core", errcode=(16, 0, 0)), core(2, 0x200), code(0x31), e.CoreFault(wording="second", engine="core", errcode=(8, 0, 0))],
    "the cores with bits lead": [core(3, error_code=0, current_pc=1), core(2, current_pc=2), core(1, current_pc=2), kernel()],
    "the dumper's PCs": [core(1), core(1, error="aicore error", serial=2), kernel(), e.CorrectedPc(core=1, core_type=0, pc=8, offset=0), e.CorrectedPc(offset=0, symbol="s", source_line="l"), e.CorrectedPc(offset=4, symbol="t")],
    "a dumper's PC with no core": [kernel(), e.CorrectedPc(core=2, core_type=1, pc=8), kernel(6), e.CorrectedPc(offset=4, symbol="s")],
    "tensors as they are loaded": [kernel(), tensor(address=1), tensor("begins", index=0, role="normal tensor"), tensor(type_code=2, address=8, size=4), tensor(address=16, size=4), tensor("begins", index=0), tensor(address=8), tensor(address=16), tensor("begins", index=1, role="mc2 ctx"), tensor("begins", index=1, role="output tensor")],
    "tensors as they are described": [kernel(), tensor("begins", index=0), tensor(address=8, size=4), tensor("described", address=8, role="input", shape="[1]", dtype="f"), tensor("described", address=8, role="output", size=4), tensor("unreadable", address=8, size=4), tensor("described", address=8, size=5)],
    "tiling over two lines, twice": [kernel(), e.TilingData(data=(1,) * 150), e.TilingData(data=(2,)), e.TilingData(data=(3,)), kernel(6), e.TilingData(data=(4,))],
}  # fmt: skip
STORIES = {
    name: partial(correlated, story)
    for name, story in (BY_IDS | RECORDS | LOOSE | LEFTOVERS | FACTS).items()
}


def joins(rank=0, name="w", step="joined", **facts):
    return e.Membership(
        wording=step, step=step, communicator=name, rank=rank, rank_count=4, **facts
    )


def acl(number):
    return e.AclCode(acl_code=number)


B, NO_PID = {"source": "b"}, {"pid": None}
COPY = {"source": "b", "time": 1, "root": "backup"}
PEOPLE = {
    "what a process knows": [joins(step="enters", root="r", nic="0.0.0.0"), joins(host="h", device=1, physical_device=5, nic="n"), joins(1, "x", "other", world_ranks=(1,)), e.Setting(timeout="9", world_rank=3), e.Heartbeat(), e.Leaving(), e.Leaving(communicator="x"), e.Leaving(communicator="y")],
    "a process with one communicator leaves it": [{"label": "[rank3]"}, joins(), {"label": "[rank3]"}, e.Leaving()],
    "two devices on two threads": [joins(0, device=0), OTHER, joins(1, "x", device=1), OTHER, e.Heartbeat(), {"thread": "3"}, e.Heartbeat(), starved(chip=1), kernel(6)],
    "a report names the communicator": [joins(2, "g1"), joins(3, "g"), hccl(tag="AllReduce_g1Ring_device"), hccl(task=6, tag="AllReduce_g12_device"), hccl(task=7, tag="AllReduce_gx", **GROUP | {"communicator": "gx"})],
    "a restart in one file": [joins(), kernel(), joins(step="other"), {"time": 1}, joins(), joins(), kernel()],
    "rotated files": [joins(device=0), B, kernel(device=0), B, hccl(**GROUP | {"communicator": "w", "rank": 0})],
    "files of two devices": [joins(device=0), B, kernel(device=1)],
    "files of two ranks": [joins(0), B, hccl(**GROUP | {"communicator": "w"})],
    "files with one task at two times": [kernel(), B, kernel()],
    "files with two tasks": [kernel(), B, kernel(stream_id=6), {"source": "c"}, words("R3", task=5), {"source": "d"}, words("R3", task=5)],
    "files a day apart": [kernel(), B, {"time": 86401}, kernel(6), {"source": "c", "time": 86402}, kernel(7)],
    "a file joins the latest that fits": [B, {"time": 500}, joins(1), joins(0), {"source": "c", "time": 600}, kernel()],
    "the console comes last": [CONSOLE, {"time": 0}, acl(207001), joins(0), B, joins(1)],
    "console lines before its pid": [CONSOLE, NO_PID, kernel(), CONSOLE, kernel(6), B, NO_PID, kernel(7)],
    "a copy of a file": [kernel(), COPY, kernel(kernel_name="K", function="f")],
    "the same on another host": [{"root": "node1"}, kernel(), COPY | {"root": "node2"}, kernel()],
    "the same under another label": [{"label": "[a]"}, kernel(), {"label": "[b]", "time": 1}, kernel()],
    "the same with no time or pid": [NO_PID, {"time": None}, kernel(), B, NO_PID, {"time": None}, kernel()],
    "the console repeats plog": [core(current_pc=4), kernel(), CONSOLE, NO_PID, {"time": 21601}, kernel(), CONSOLE, NO_PID, acl(507035)],
    "plog repeats the console": [CONSOLE, NO_PID, hccl(tag="A_g", ffts_plus=True), done(), waited(), hccl(tag="A_g", index=3)],
    "a console with the core alone": [core(current_pc=4), kernel(), CONSOLE, NO_PID, core(current_pc=4)],
    "a console of another kernel": [kernel(), CONSOLE, NO_PID, kernel(kernel_name="L"), CONSOLE, NO_PID, copied()],
    "a console too late": [kernel(), CONSOLE, NO_PID, {"time": 21602}, kernel()],
    "a console of another rank": [joins(0), kernel(), CONSOLE, NO_PID, joins(1), CONSOLE, NO_PID, kernel()],
    "a console of another host": [joins(host="h"), kernel(), CONSOLE, NO_PID, joins(host="i"), CONSOLE, NO_PID, kernel()],
    "the console repeats the nearer": [kernel(), {"pid": 8, "time": 900}, kernel(), CONSOLE, NO_PID, {"time": 901}, kernel(function="f")],
    "the console repeats a link error": [link("n"), CONSOLE, {"root": "x"}, link("n", message="m")],
    "a code of one of two tasks": [kernel(), kernel(6), CONSOLE, acl(507035)],
    "a code of another pid": [kernel(), CONSOLE, {"pid": 8}, acl(507035)],
    "a code of a task with no pid": [NO_PID, kernel(), CONSOLE, {"pid": 8}, acl(507035)],
    "codes that no task brings about": [kernel(), acl(207001), acl(100001), acl(599999), CONSOLE, head("EL0004"), CONSOLE, head("EI0002"), CONSOLE, head("EZ9999")],
    "a code told twice": [acl(507035), CONSOLE, NO_PID, acl(507035), CONSOLE, NO_PID, head("EZ9999"), {"pid": 8}, acl(507035), acl(507015)],
    "a heading and a public code": [CONSOLE, head("EZ8888"), CONSOLE, head("EL0004"), CONSOLE, head("EL0005")],
}  # fmt: skip
PROCESSES = {name: partial(gathered, story) for name, story in PEOPLE.items()}
