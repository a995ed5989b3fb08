"""Failures as records, and the cause, arguments and contexts that are worked out for them."""

from functools import partial

import msgspec
from snippets import CASE, COPY, WAIT, as_task, dumped

from ffts_construct import Assertion, Core, Endpoint, Failure, Holder, Operator, Origin, Tensor
from ffts_construct.triage import advice, arguments
from ffts_construct.triage.cause import cause_of
from ffts_construct.triage.codes import meanings_of
from ffts_construct.triage.description import Description
from ffts_construct.triage.dumped import dumped_by_failure, kernel_addresses
from ffts_construct.triage.kernel_json import KernelJson


def caused(facts):
    has = {name: facts.get(name, False) for name in ("has_context", "has_traceback")}
    own = {name: value for name, value in facts.items() if name not in has}
    failure = Failure(**{"task_id": 5, "in_plog": True} | own)
    cause = cause_of(failure)
    steps = [f"  next: {step[:60]}" for step in advice.next_steps(failure, cause.name, **has)]
    codes = "; ".join(f"{each.code} {each.cause}" for each in meanings_of(failure))
    return "\n".join(
        [f"{cause.name}: {cause.text}", f"  [{cause.signature}] {cause.details} {codes}", *steps]
    )


def kernel(*errcode, name="Add_3f_1", sub_error=None, **facts):
    cores = [Core(errcode=errcode, sub_error=sub_error)] if errcode else []
    return {"kind": "kernel", "engine": "core", "kernel_name": name, "core_reports": cores} | facts


def held_by(*task_ids):
    return [Holder(1, 4, task_id, "Other", 1, 0) for task_id in task_ids]


HANG = {"kind": "hang", "engine": "notify"}
COPYING = {"kind": "copy", "engine": "copy"}
NO_TASK = {"task_id": None}
ALL_REDUCE = {"operator": Operator(name="AllReduce")}
FAR, NEAR = Endpoint("h1", 2), Endpoint("h0", 1)
CAUSED = {
    "an assertion with all": kernel(0, 0, 0, assertions=[Assertion("/a/b/k.h", 4, "i < n", "too far"), Assertion("z.h", 1, None, "")], has_traceback=True),
    "an assertion with nothing": kernel(assertions=[Assertion(None, None, None, "")]),
    "two bits, of which one is hardware": kernel(1 << 23 | 1 << 40, 0, 0),
    "an unknown bit": kernel(0, 0, 1 << 17),
    "a known and an unknown bit": kernel(1 << 23, 0, 1 << 17 | 1 << 63),
    "a verdict on a bus error": kernel(1 << 23, 0, 0, task_code=0x222, acl_code=507015),
    "no bit and no code": kernel(0, 0, 0),
    "no bit, and the mark of a trap": kernel(0, 0, 0, sub_error=2),
    "no bit, and an exception": kernel(0, 0, 0, task_code=0x31, sub_error=2),
    "no bit, and only the console's heading": kernel(0, 0, 0, console_code="EZ9999"),
    "one word of 0": kernel(0),
    "a timeout by its code": kernel(0, 0, 0, task_code=0x25),
    "a timeout by errType": kernel(0, 0, 0, error_type=4),
    "a trap": kernel(0, 0, 0, error_type=2),
    "an unknown errType": kernel(error_type=0x80),
    "a timeout behind others": kernel(task_code=0x25, holders=held_by(6, 7)),
    "a timeout that held cores": kernel(task_code=0x25, holders=held_by(5)),
    "a timeout by its slots": kernel(holders=held_by(5, 6)),
    "a timeout by its wording": kernel(error="kernel timeout"),
    "an AIV kernel": kernel(0, 0, 0, name="aiv_all_reduce"),
    "an AIV kernel that failed": kernel(0, 0, 0, name="aiv_all_reduce", hccl_stage="runfailed"),
    "an AIV kernel with a bit": kernel(1 << 23, 0, 0, name="aiv_all_reduce", **ALL_REDUCE),
    "a kernel of a collective": kernel(name=None, **ALL_REDUCE),
    "an MC2 kernel by its context": kernel(0, 0, 0, tensors=[Tensor(index=0, role="MC2 context")]),
    "an MoE kernel that timed out": kernel(name="MoeDistributeDispatch", task_code=0x25),
    "an MoE kernel that held no core": kernel(name="MoeDistributeDispatch", error="kernel timeout"),
    "an MoE kernel that trapped": kernel(0, 0, 0, name="MoeDistributeDispatch", sub_error=2),
    "an MoE kernel with an exception": kernel(0, 0, 0, name="MoeDistributeDispatch", task_code=0x31),
    "an MoE kernel with no registers": kernel(name="MoeDistributeDispatch"),
    "an MoE kernel with an ACL timeout": kernel(name="MoeDistributeDispatch", acl_code=507014),
    "an MoE kernel with an ACL fault": kernel(0, 0, 0, name="MoeDistributeDispatch", acl_code=507035, console_code="EZ9999"),
    "an MoE kernel in a model": kernel(0, 0, 0, name="MoeDistributeDispatch", task_code=0x91),
    "a collective on the AI CPU": {"engine": "aicpu", "hccl_stage": "timeout", **ALL_REDUCE},
    "a collective that failed on the AI CPU": {"engine": "aicpu", **ALL_REDUCE},
    "an AI CPU kernel's timeout": {"engine": "aicpu", "error_type": 4},
    "an AI CPU kernel's unknown code": {"engine": "aicpu", "aicpu_code": 77777},
    "a wait with nothing": HANG | {"has_traceback": True},
    "a wait for a rank": HANG | {"remote_rank": "3", "timeout": "30min"},
    "a wait for a local stream": HANG | {"remote_rank": "local", "notify_id": 4, "timeout": "60"},
    "a wait that a peer broke": HANG | {"task_code": 0x222},
    "a wait that says timeout": HANG | {"task_code": 0x222, "error": "notify wait timeout"},
    "an FFTS+ hang in plog": HANG | {"ffts_plus": True},
    "an FFTS+ hang on the console": HANG | {"ffts_plus": True, "in_plog": False},
    "an FFTS+ hang with its words": HANG | {"ffts_plus": True, "has_context": True},
    "an event": {"kind": "hang", "engine": "event", "event_id": 3, "timeout": "5s"},
    "an unnamed event": {"kind": "hang", "engine": "event"},
    "the watchdog": {"engine": "host", "timeout": "1800"} | NO_TASK,
    "a synchronisation's timeout": {"engine": "host", "acl_code": 507046},
    "a copy with nothing": COPYING | {"ffts_plus": True},
    "a copy of a collective": COPYING | {"ffts_plus": True, "collective": "x", "sdma_status": 9},
    "a copy with an unknown status": COPYING | {"sdma_status": 0x77},
    "a copy's timeout": COPYING | {"error_type": 4},
    "a copy with the console's heading": COPYING | {"console_code": "EI9999"},
    "a link": {"engine": "link", "near_end": NEAR, "far_end": FAR} | NO_TASK,
    "a link with no ends": {"engine": "link"} | NO_TASK,
    "connecting to a device": {"engine": "connect", "far_end": FAR, "remote_rank": "3", "has_traceback": True},
    "connecting to nobody": {"engine": "connect"},
    "a mismatch": {"engine": "mismatch", "local_value": "count 1", "remote_value": "count 2"},
    "half a mismatch": {"engine": "mismatch", "remote_value": "count 2"},
    "a device": {"engine": "device", "error": "HBM ECC error"} | NO_TASK,
    "a device with no words": {"engine": "device"},
    "an alarm": kernel(1 << 23, 0, 0, message="Fault RAS occurs in the system"),
    "a model": {"engine": "model", "task_code": 0x91},
    "a model with no code": {"engine": "model"},
    "a known task in a model": {"engine": "dvpp", "task_code": 0x91, "error": "DVPP task failed"},
    "an SQE": {"engine": "sqe"},
    "a completion of an unknown type": {"sqe_type": 77},
    "a completion of a known type": {"sqe_type": 0, "in_plog": False},
    "a success code": {"aicpu_code": 0, "acl_code": 0, "task_code": 0},
    "a fault's code in plog": {"acl_code": 507015} | NO_TASK,
    "a fault's code on the console": {"acl_code": 507015, "in_plog": False, "has_traceback": True} | NO_TASK,
    "an internal code": {"acl_code": 507001} | NO_TASK,
    "no memory": {"acl_code": 207001, "has_traceback": True} | NO_TASK,
    "a refused call": {"acl_code": 507903, "has_traceback": True} | NO_TASK,
    "a failed call": {"acl_code": 507003, "has_traceback": True} | NO_TASK,
    "a console heading alone": {"console_code": "EE9999", "has_traceback": True} | NO_TASK,
    "the other heading": {"console_code": "EZ8888", "acl_code": 507015} | NO_TASK,
    "an unknown console code": {"console_code": "EQ1234"} | NO_TASK,
    "an unknown task code": {"task_code": 0x7777},
    "a name that is all hash": kernel(name="3f9c"),
}  # fmt: skip
CAUSES = {name: partial(caused, facts) for name, facts in CAUSED.items()}

BLOCK = 0x5000


def rebuilt(words=(), start=BLOCK, json=None, description=None, key=None, **facts):
    by_slot = {slot: word for slot, word in enumerate(words) if word is not None}
    failure = Failure(arguments=by_slot, **facts)
    json = json and msgspec.convert({"kernelName": "K"} | json, KernelJson)
    description = description and msgspec.convert(description, Description)
    block = arguments.rebuild(failure, start, json, description)
    lines = arguments.suspects(failure)
    if block:
        if block.tiling and description:
            arguments.name_tiling(block.tiling, key, description, block.notes)
        lines.append(
            f"{block.word_count} words; {block.tiling and msgspec.structs.astuple(block.tiling)}"
        )
        lines += [*(str(msgspec.structs.astuple(slot)) for slot in block.slots[:8]), *block.notes]
    return "\n".join(lines) or "nothing"


def tensor(role, address, size, index=None, **facts):
    return Tensor(index=index, role=role, address=address, size=size, **facts)


PLAIN = [0x100, 0x200, BLOCK + 24, 0x0201, 0x0403]
SUPPORT = {
    "inputs": [{"name": "x", "dtype": "float16"}],
    "outputs": [[{"name": "y"}, {"name": "z"}]],
}
DESCRIBED = {
    "arguments": ["a"],
    "definitions": "struct T { uint8_t low; uint8_t high; };",
    "variant": [{"keys": [1, "2"], "name": "one", "struct": "T"}, {"keys": [3], "name": "bare"}],
}
REBUILT = {
    "no words": {},
    "a guessed tiling": {"words": PLAIN},
    "no address": {"words": PLAIN, "start": None, "argument_count": 7},
    "pointers just outside the block": {"words": [BLOCK + 24, BLOCK + 8, 7]},
    "a tiling that is not aligned": {"words": [BLOCK + 11, 0x0807060504030201]},
    "a host tensor behind the tiling": {"words": [BLOCK + 32, BLOCK + 16, 1, 2, 3]},
    "tiling that looks like a pointer": {"words": [BLOCK + 8, BLOCK + 16, 5]},
    "the dumper names the slot and size": {"words": [BLOCK + 16, BLOCK + 24, 1, 0x030201, 9], "tensors": [tensor("input", 0, 0, 0), tensor("tiling", BLOCK + 24, 2, 1)]},
    "the dumper's mark ends it": {"words": [BLOCK + 8, 1, 0xA5A5A5A5_00000002, 3]},
    "a lost word ends it": {"words": [BLOCK + 8, 1, None, 3]},
    "GE's bytes alone": {"tiling_data": [1, 2]},
    "GE's bytes beside the words": {"words": [1, 2], "tiling_data": [1, 2]},
    "tensors by slot": {"words": PLAIN, "tensors": [tensor("input", 0x100, 8, 0, shape="[2]", dtype="fp32"), tensor("output", 0x300, 8, 1), tensor("output", 0x400, 8, 1, shape="[2]", dtype="fp32")]},
    "tensors by address": {"words": [0x100, 0x100, 0, 1], "tensors": [tensor("input", 0x100, 8), tensor("output", 0x100, 8), tensor("input", 0, 0), tensor("input", 0x900, 8)]},
    "names from the JSON": {"words": PLAIN, "json": {"supportInfo": SUPPORT}},
    "a JSON that does not fit": {"words": PLAIN, "json": {"supportInfo": SUPPORT, "intercoreSync": 1}},
    "a JSON with all its parts": {"words": range(1, 9), "json": {"supportInfo": {"inputs": [None, []], "outputs": [{}]}, "modeInArgsFirstField": 1, "workspace": {"num": 2}}},
    "a JSON with no parameters": {"words": PLAIN, "json": {"intercoreSync": 1}},
    "a described variant": {"words": PLAIN, "description": DESCRIBED, "key": 2},
    "a variant with no struct": {"words": PLAIN, "description": DESCRIBED, "key": 3},
    "an unknown key": {"words": PLAIN, "description": DESCRIBED, "key": 4},
    "no key": {"words": PLAIN, "description": DESCRIBED},
    "no variants": {"words": PLAIN, "description": {"arguments": ["a", "b"]}, "key": 4},
    "overwritten slots": {"words": [1, 2], "start": None, "arguments_before": {0: 1, 1: 3, 2: 4}},
    "null and unreadable tensors": {"tensors": [tensor("input", 0, 1, 2), tensor("input", 8, None, unreadable=True), tensor("input", 16, 0, unreadable=True)]},
    "overlaps": {"tensors": [tensor("output", 16, 16), tensor("output", 31, 8), tensor("input", 8, 8), tensor("input", 16, 16), tensor("input", 39, 1), tensor("input", 8, 4)]},
}  # fmt: skip
ARGUMENTS = {name: partial(rebuilt, **facts) for name, facts in REBUILT.items()}


def with_words(*stories, **facts):
    """Each story is a side and its task."""
    failure, tasks = Failure(**{"kind": "hang"} | facts), []
    for number, (side, make) in enumerate(stories):
        tasks.append(task := as_task(make() if callable(make) else make))
        task.number, task.failures = number, [failure]
        task.origin = Origin(side=side, flat_addresses=False)
    found = dumped_by_failure(tasks)[id(failure)]
    addresses = found.context and kernel_addresses(found.context, failure)
    errors = [each.rule for each in found.errors]
    return f"{tuple(found._replace(context=None, errors=errors))[1:]}\naddresses: {addresses}"


RECORD = "WRITE_VALUE aw_size=2 write_value=1 write_address_base=0x2806a010001c"
STEP = f"{RECORD} -> 1; {WAIT} -> 2, 3; {COPY}; LABEL pred_cnt_init=2"
SLICED = "atm=1 thread_dim=3 blockdim=1"
VECTOR = "AIV task_param_ptr_base=0x500 task_param_ptr_offset=0x10 non_tail_task_start_pc=1 tail_task_start_pc=2"
MIXED = (
    "MIX_AIC aic_task_param_ptr=0x500 aiv_task_param_ptr=0x600 aiv_task_param_ptr_offset=0x10 "
    "non_tail_aic_task_start_pc=1 tail_aic_task_start_pc=2 non_tail_aiv_task_start_pc=3 tail_aiv_task_start_pc=4"
)
KERNEL = {"kind": "kernel", "context_id": 0}
WITH_WORDS = {
    "a wait behind a record": ([("host", STEP)], {"context_id": 1}),
    "a wait that would never have run": ([("host", f"LABEL -> 1; {WAIT} pred_cnt_init=2 -> 2; LABEL")], {"context_id": 1}),
    "a wait behind two records": ([("host", f"{RECORD} -> 2; {RECORD} -> 2; {WAIT}")], {"context_id": 2}),
    "a wait before a switch": ([("host", f"{WAIT} -> 1; {CASE} -> 2, 3; LABEL; LABEL")], {"context_id": 0}),
    "a partial dump": ([("device", lambda: dumped(STEP, absent=[2], lost={0: [20]}))], {"context_id": 1}),
    "a stuck context that is not dumped": ([("device", lambda: dumped(STEP, absent=[1]))], {"context_id": 1}),
    "no context is named": ([("host", STEP)], {}),
    "only an SQE": ([("host", lambda: dumped("SQE; LABEL", absent=[0]))], {"context_id": 0}),
    "a copy on both sides": ([("host", STEP), ("device", lambda: dumped(STEP.replace("=16", "=8"), absent=[0, 1, 3], total=9))], {"kind": "copy", "context_id": 2}),
    "two sides with no context in common": ([("host", lambda: dumped(STEP, absent=[2])), ("device", lambda: dumped(STEP, absent=[0, 1, 3]))], {"kind": "copy", "context_id": 1}),
    "the launch is checked, of two as full": ([("device", "LABEL -> 1; LABEL pred_cnt_init=2"), ("host", "LABEL -> 1; LABEL")], {"context_id": 0}),
    "a whole kernel": ([("host", VECTOR)], KERNEL | {"thread_id": 1}),
    "a kernel's first slice": ([("host", f"{VECTOR} {SLICED}")], KERNEL),
    "a kernel's last slice": ([("host", f"{VECTOR} {SLICED}")], KERNEL | {"thread_id": 2}),
    "a slice whose step is lost": ([("host", lambda: dumped(f"{VECTOR} {SLICED}", lost={0: [21]}))], KERNEL | {"thread_id": 1}),
    "a mix kernel's vector side": ([("host", f"{MIXED} {SLICED}")], {"kind": "kernel", "core_kind": "vector", "thread_id": 1}),
    "a mix kernel's cube side": ([("host", MIXED)], KERNEL | {"core_kind": "cube", "start_pc": 4}),
    "its side by the start PC": ([("host", MIXED)], KERNEL | {"start_pc": 4}),
    "the other side by the start PC": ([("host", MIXED)], KERNEL | {"start_pc": 2}),
    "its side is unknown": ([("host", MIXED)], KERNEL),
}  # fmt: skip
DUMPED = {
    name: partial(with_words, *stories, **facts) for name, (stories, facts) in WITH_WORDS.items()
}
