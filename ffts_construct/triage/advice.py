"""What to try next. All of it is advice, not something that the log says."""

from ffts_construct.task.failure import Failure

PLOG = "~/ascend/log/debug/plog/ (or under $ASCEND_PROCESS_LOG_PATH)"

HOW_TO_GET_WORDS = (
    f"Context words go only to the plog files in {PLOG}, never into a Python exception. "
    "If those have none, rerun with ASCEND_MODULE_LOG_LEVEL=RUNTIME=1, which prints every launch; "
    "for an HCCL hang, HCCL_DIAGNOSE_ENABLE=1 prints the failing one."
)


def next_steps(failure: Failure, *, has_context: bool, has_whole_task: bool) -> list[str]:
    steps = [_BY_KIND[failure.kind](failure)] if failure.kind in _BY_KIND else []
    if failure.ffts_plus and not has_context:
        steps.append(f"This input does not have the context. {HOW_TO_GET_WORDS}")
    elif failure.kind == "hang" and has_context and not has_whole_task:
        steps.append("For the whole graph and the remote ranks, rerun with HCCL_DIAGNOSE_ENABLE=1.")
    return steps


def _hang(failure: Failure) -> str:
    return (
        "A wait times out when its peer never records the notify, so the cause is usually on "
        "another rank. Run ffts explain on all ranks' logs together, and look for a rank that "
        "failed earlier or never reached this collective."
    )


def _kernel(failure: Failure) -> str:
    if "out of range" in (failure.reason or ""):
        return (
            "An address out of range usually comes from a tensor smaller than the tiling assumes, "
            "or from freed memory. Compare the tensors' sizes with the tiling."
        )
    if failure.fault_pc is None:
        return (
            "Rerun the operator alone with the same inputs, to see whether the kernel is at fault."
        )
    return "Look up the faulting offset in the kernel's disassembly, and rerun the operator alone."


def _copy(failure: Failure) -> str:
    return (
        "A copy usually fails on an address that is not mapped, or on a peer that has gone. Check "
        "that both ranges were still allocated, and whether another rank failed earlier."
    )


_BY_KIND = {"hang": _hang, "kernel": _kernel, "copy": _copy}
