"""What to try next, by the class of the cause. All of it is advice, not what the log says."""

from ffts_construct.task.failure import Failure

PLOG = "~/ascend/log/debug/plog/ (or under $ASCEND_PROCESS_LOG_PATH)"

HOW_TO_GET_WORDS = (
    f"Context words go only to the plog files in {PLOG}, never into a Python exception. "
    "If those have none, rerun with ASCEND_MODULE_LOG_LEVEL=RUNTIME=1, which prints every launch; "
    "for an HCCL hang, HCCL_DIAGNOSE_ENABLE=1 prints the failing one."
)
WHERE_DETAILS_ARE = f"The details are in the plog files of that host, in {PLOG}: explain those."

_ASYNCHRONOUS = (
    "Launches are asynchronous, so the Python traceback may blame a later operator. "
    "ASCEND_LAUNCH_BLOCKING=1 makes it point at this one."
)
_WORDS_IN_PLOG = "The plog files may have this context's words, which would show what it does."
_WORDS_BY_RERUN = "For the contexts and peers of this task, rerun with HCCL_DIAGNOSE_ENABLE=1."
_WORDS_OF_LAUNCH = "For this context's addresses, rerun with ASCEND_MODULE_LOG_LEVEL=RUNTIME=1."

_RANKS = "Run ffts ranks on the run/ and debug/ logs of all ranks together"
_BY_CAUSE: dict[str | None, str] = {
    "address": "Look for a tensor that was freed, or is smaller than the tiling assumes, and for "
    "an index in the data that is out of range. ASCEND_DUMP_SCENE=aic_err_brief_dump saves the "
    "inputs, with which the operator can be rerun alone.",
    "local-address": "The kernel overran an on-chip buffer, so the tensors are not to blame. "
    "Compare each tile's length with its buffer's size, for this tiling and for the last tile; "
    "mssanitizer finds such overruns.",
    "alignment": "Check that on-chip addresses and lengths are multiples of 32 bytes, above all "
    "for the last tile.",
    "sync": "Two pipes used one buffer at once. Look for a missing SetFlag and WaitFlag, "
    "EnQue and DeQue, or barrier before this instruction.",
    "parameter": "An operand is out of range, often a length or count of 0. Check the shapes "
    "and the tiling that it is computed from, empty tensors first.",
    "code": "Check that the kernel was built for this chip and CANN version, that its UB addresses "
    "are aligned, and that nothing overran its stack.",
    "data": "The values are at fault, not the addresses. Check the inputs for NaN, infinity and "
    "zero divisors.",
    "hardware": "The code is probably not at fault. Move the job off this device and report it, "
    "with the output of npu-smi info -t health and -t ecc.",
    "assertion": "The kernel refused its input. Check the values that the message names; they come "
    "from the caller or from an earlier operator.",
    "trap": "The kernel stopped itself, as a failed check does. Look for an [ASSERT] line a second "
    "or two later in plog, and check the operator's inputs.",
    "timeout": "Look for a loop that does not end with these shapes, or for a WaitFlag or barrier "
    "that some core never reaches. If the work is only long, raise the limit.",
    "wait": f"This rank is probably a victim: the cause is usually on another rank. {_RANKS}.",
    "peer": "Another rank exited or the link to it failed, so this one may be a victim. "
    f"{_RANKS}; if all were alive, check the link with hccn_tool.",
    "setup": "Ranks must make their communicators and call each collective alike, and within "
    f"HCCL_CONNECT_TIMEOUT of each other. {_RANKS}.",
    "copy": "Check that both ranges were still allocated and long enough when the copy ran: an "
    "asynchronous copy outlives its call. If one is a peer's, see whether that rank failed first.",
    "descriptor": "The task's descriptor is malformed. Check that driver, firmware and CANN "
    "versions match; if you produce it, run the program under ffts run.",
    "memory": "Lower the batch size, or see with npu-smi info what else holds the device's memory.",
    "usage": "The call was refused. Check its arguments, and the state of its stream or model.",
    "api": "The call failed on the host, so look at the first error of that call in plog.",
    "model": "Find the Real fault task line in plog, or rerun without graph capture.",
    "fault": "Rerun the operator alone with the same inputs. ASCEND_DUMP_SCENE=aic_err_brief_dump "
    "saves them, and prints the text of a failed assertion.",
}
_BY_ENGINE_AND_CAUSE: dict[tuple[str | None, str | None], str] = {
    ("event", "wait"): "An event is local to the process, so look at the stream that sets it. "
    f"Most often that stream is in a collective. {_RANKS}.",
    ("host", "timeout"): "The task has not failed, and may only be slow. Raise the timeout of the "
    f"synchronisation; if the task is a collective, another rank is missing. {_RANKS}.",
    ("copy", "address"): _BY_CAUSE["copy"],
    ("copy", "fault"): _BY_CAUSE["copy"],
    ("copy", "timeout"): _BY_CAUSE["peer"],
    (None, "timeout"): f"Most often this is a wait for another rank. {_RANKS}.",
}
_AICPU = (
    "The AI CPU's own log, in debug/device-N/, has the kernel's reason. Most often it is an index "
    "out of range, or a shape or type that the kernel does not take."
)
_BEHIND_OTHERS = "Look first at the tasks that held the cores: this kernel may only have queued."


def next_steps(
    failure: Failure, cause: str | None, *, has_context: bool, has_traceback: bool
) -> list[str]:
    is_code_alone = failure.task_id is None and failure.engine is None
    steps = [] if is_code_alone and cause in ("fault", "internal") else [_for_cause(failure, cause)]
    if (is_code_alone or cause is None) and not failure.in_plog:
        steps.append(WHERE_DETAILS_ARE)
    elif is_code_alone:
        steps.append("The lines that name the task come earlier, maybe in the plog file before.")
    elif cause is None:
        steps.append("The lines that say why stand just before these in plog: give the whole file.")
    elif failure.ffts_plus and not has_context and failure.kind in ("hang", "copy"):
        steps.append(_for_words(failure))
    if has_traceback and cause not in ("memory", "usage", "api", "setup", "wait"):
        steps.append(_ASYNCHRONOUS)
    return [step for step in steps if step]


def _for_cause(failure: Failure, cause: str | None) -> str:
    if failure.engine == "aicpu" and cause in ("fault", "parameter", "internal", "timeout"):
        return _AICPU
    if cause == "timeout" and any(each.task_id != failure.task_id for each in failure.holders):
        return _BEHIND_OTHERS
    if cause == "fault" and failure.engine not in (None, "core", "copy"):
        return "The device's own log, in debug/device-N/, may say more."
    return _BY_ENGINE_AND_CAUSE.get((failure.engine, cause)) or _BY_CAUSE.get(cause, "")


def _for_words(failure: Failure) -> str:
    if not failure.in_plog:
        return _WORDS_IN_PLOG
    return _WORDS_BY_RERUN if failure.kind == "hang" or failure.collective else _WORDS_OF_LAUNCH
