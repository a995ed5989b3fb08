"""From a failure to its cause. A pure function, of the failure and the tables.

The class is the first of these that applies: an assertion; a wait for another task; a hardware
alarm; the runtime's verdict on a bus error; the error bits; the most particular code that says more
than "it failed"; any other code; what failed.
"""

import re

import msgspec

from ffts_construct import tables
from ffts_construct.task.failure import Assertion, Core, Engine, Failure
from ffts_construct.task.phrasing import phrases, plural
from ffts_construct.triage import cores
from ffts_construct.triage.codes import Meaning, meanings_of

_CODE_SPAN = 1 << 32  # a PC further from the start than this is not in the kernel
_VAGUE = ("fault", "copy", "model", "internal", "software", "api", "none")
_VERDICTS_ON_BUS_ERRORS = (0x58, 0x221, 0x222)
_TRAP_SUB_ERROR = 2
_COMMUNICATES = re.compile(
    r"(?i)^aiv_|hccl|mc2|all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|MoeDistribute"
    r"|DistributeBarrier|(moe|cam|notify).*(dispatch|combine)|Dispatch.*Combine|RunAicpu(Rpc|Kfc)"
)
_NOT_THE_OPERATOR = re.compile(
    r"_mix_ai[cv]$|_high_(?:performance|precision)|_(?=[a-f]*\d)[0-9a-f]+(?=_|$)|^[-\d_]+"
)
_OF_ENGINE: dict[Engine | None, tuple[str, str]] = {
    "aicpu": ("fault", "an AI CPU kernel failed"),
    "copy": ("copy", "the copy failed, and the log does not say why"),
    "model": ("model", "a task inside a model or captured graph failed; the log does not name it"),
    "sqe": ("descriptor", "the scheduler refused the task's SQE"),
    "dvpp": ("fault", "the media engine reported a fault"),
    "dsa": ("fault", "the random number engine reported a fault"),
}


class Cause(msgspec.Struct, kw_only=True):
    name: str | None = None
    """Its class, such as `address`, `hardware` or `wait`. None if the input does not say."""
    text: str = ""
    details: list[str] = []
    error_bits: list[int] = []
    instruction_pc: int | None = None
    instruction_offset: int | None = None
    signature: str = ""
    """Equal for the same fault on another rank, run or load address."""


def cause_of(failure: Failure) -> Cause:
    lead = failure.core_reports[0] if failure.core_reports else Core()
    bits, meanings = cores.set_bits(lead), meanings_of(failure)
    cause = Cause(error_bits=[each.bit.number for each in bits])
    cause.instruction_pc = cores.corrected_pc(lead)
    cause.instruction_offset = offset(lead.start_pc or failure.start_pc, cause.instruction_pc)
    cause.details = [*map(_bit_in_words, sorted(bits, key=_telling)), *_unknown(lead)]
    cause.name, cause.text, keyword = _decide(failure, lead, bits, meanings)
    cause.details = [each for each in cause.details if each != cause.text]
    place = None if cause.instruction_offset is None else f"+{cause.instruction_offset:#x}"
    cause.signature = " ".join(filter(None, [operator_of(failure), keyword, place]))
    return cause


def offset(start: int | None, pc: int | None) -> int | None:
    if start is None or pc is None or not 0 <= pc - start < _CODE_SPAN:
        return None
    return pc - start


def operator_of(failure: Failure) -> str | None:
    """A kernel's name without its hash and key, or the collective."""
    if failure.kernel_name and not (failure.operator and failure.operator.name):
        return _NOT_THE_OPERATOR.sub("", failure.kernel_name) or failure.kernel_name
    return failure.operator.name if failure.operator else None


def _decide(
    failure: Failure, lead: Core, bits: list[cores.Bit], meanings: list[Meaning]
) -> tuple[str | None, str, str]:
    """The class, the cause in words, and the signature's word for it."""
    known = [each for each in meanings if each.cause]
    telling = [each for each in known if each.cause not in _VAGUE and not _is_a_heading(each)]
    if failure.assertions:
        first = failure.assertions[0]
        return "assertion", _assertion_in_words(first), f"assertion {_place(first) or ''}".strip()
    if _is_wait(failure, lead, known):
        return "wait", _wait_in_words(failure), "wait"
    if taskless := _taskless(failure):
        return taskless
    if failure.task_code in _VERDICTS_ON_BUS_ERRORS:
        telling = [each for each in known if each.code.startswith("task")]
    elif bits:
        first_bit = min(bits, key=_telling)
        return first_bit.cause, _bit_in_words(first_bit), first_bit.bit.code.name
    elif unknown := _unknown(lead):
        return "fault", unknown[0], cores.unknown_bits(lead)[0]
    if telling:
        meaning = telling[0]
        return meaning.cause, _code_in_words(meaning, failure), _keyword(meaning)
    if failure.holders or failure.error == "kernel timeout":
        return "timeout", "the kernel outlived its time limit", "timeout"
    if len(lead.errcode) > 1:
        return _without_bits(lead, known)
    return _vaguely(failure, meanings)


def _is_a_heading(meaning: Meaning) -> bool:
    return meaning.code.startswith("console") and tables.is_general(meaning.code)


def _telling(bit: cores.Bit) -> tuple[bool, int]:
    """A broken memory explains the other bits."""
    return bit.cause != "hardware", bit.bit.number


def _bit_in_words(each: cores.Bit) -> str:
    bit = each.bit
    text = bit.code.meaning
    if each.detail:  # which replaces the table's list of what it may be
        text = f"{text.partition(':')[0]}: {each.detail.meaning}"
    return f"{text} (error bit {bit.number}, {bit.code.name})"


def _unknown(core: Core) -> list[str]:
    return [f"{each} is set, which no table has" for each in cores.unknown_bits(core)]


def _place(assertion: Assertion) -> str | None:
    return assertion.file and f"{assertion.file.rpartition('/')[2]}:{assertion.line}"


def _assertion_in_words(assertion: Assertion) -> str:
    condition = f" `{assertion.condition}`" if assertion.condition else ""
    place = f" at {assertion.file}:{assertion.line}" if assertion.file else ""
    message = f": {assertion.message}" if assertion.message else ""
    return f"the assertion{condition} failed{place}{message}"


def _is_wait(failure: Failure, lead: Core, known: list[Meaning]) -> bool:
    endings = {each.cause for each in known if not each.code.startswith(("console", "ACL"))}
    endings = endings - {"software", "model"} or {each.cause for each in known} & {"timeout"}
    timed_out = "timeout" in endings or failure.hccl_stage == "timeout"
    if failure.engine in ("notify", "event"):
        return timed_out or not endings or "timeout" in (failure.error or "")
    if failure.engine == "host":
        return failure.task_id is None  # the watchdog, which waits for a collective
    if failure.engine not in ("core", "aicpu") or any(lead.errcode):
        return False
    name = failure.kernel_name or ""
    if name.startswith("aiv_") or (failure.operator and failure.engine == "core"):
        return failure.hccl_stage != "runfailed"
    is_mc2 = any(tensor.role == "MC2 context" for tensor in failure.tensors)
    if not (failure.operator or is_mc2 or _COMMUNICATES.search(name)):
        return False
    holds_no_core = failure.error == "kernel timeout"
    may_have = not endings and bool(lead.errcode) and lead.sub_error != _TRAP_SUB_ERROR
    return timed_out or holds_no_core or may_have


def _wait_in_words(failure: Failure) -> str:
    after = f" after {failure.timeout}" if failure.timeout else ""
    after += "s" if after[-1:].isdigit() else ""
    if failure.engine == "event":
        event = "an event" if failure.event_id is None else f"event {failure.event_id}"
        return f"it gave up{after} waiting for {event}, which another stream of this process sets"
    if failure.engine in ("core", "aicpu"):
        return "this kernel communicates, so its timeout is a wait for other ranks (inferred)"
    if failure.engine == "host":
        return f"the collective did not end, and the watchdog gave up{after}"
    awaited = "a notify" if failure.notify_id is None else f"notify {failure.notify_id}"
    if failure.remote_rank == "local":
        return f"it gave up{after} waiting for {awaited} from another stream of this rank"
    if failure.remote_rank:
        awaited = f"rank {failure.remote_rank}" + (
            "" if failure.notify_id is None else f" to record {awaited}"
        )
    return f"it gave up{after} waiting for {awaited}"


def _taskless(failure: Failure) -> tuple[str, str, str] | None:
    if failure.engine == "link":
        near = failure.near_end or "this device"
        text = f"RoCE retries ran out on the link from {near} to {failure.far_end or 'a peer'}"
        return "peer", text, "RoCE error"
    if failure.engine == "connect":
        peer = failure.far_end or (failure.remote_rank and f"rank {failure.remote_rank}")
        return "setup", f"it could not connect to {peer or 'another rank'}", "connect timeout"
    if failure.engine == "mismatch":
        values = phrases(
            failure.local_value and f"this one has {failure.local_value}",
            failure.remote_value and f"the other has {failure.remote_value}",
        )
        return "setup", f"two ranks called the collective differently: {values}", "mismatch"
    if failure.engine == "device":
        return "hardware", failure.error or "", failure.error or ""
    if (failure.message or "").lower().startswith("fault ras"):
        return "hardware", "the device had a hardware alarm when the core failed", "hardware alarm"
    return None


def _keyword(meaning: Meaning) -> str:
    """The task code, errType and ACL code of one timeout or trap all give one signature."""
    return meaning.cause if meaning.cause in ("timeout", "trap") else meaning.name or meaning.code


def _code_in_words(meaning: Meaning, failure: Failure) -> str:
    text = meaning.meaning
    if meaning.cause == "timeout" and failure.engine == "core":
        text = "the kernel outlived its time limit"
        if failure.holders and all(each.task_id != failure.task_id for each in failure.holders):
            text += f" holding no core, while {plural(len(failure.holders), 'other task')} did"
    return f"{text} ({phrases(meaning.code, meaning.name)})"


def _without_bits(lead: Core, known: list[Meaning]) -> tuple[str | None, str, str]:
    """The log's own words for this are `timeout or trap error`, whichever it was."""
    hint = ""
    if lead.sub_error == _TRAP_SUB_ERROR:
        hint = f"; subErrType {lead.sub_error} has been seen with failed assertions (inferred)"
    if any(each.cause == "fault" and not each.code.startswith("console") for each in known):
        text = "the core reported an exception with no error bit, so this is not a timeout"
        return "fault", text + hint, "exception without error bits"
    text = "no error bit is set, so it timed out or stopped itself; the input lacks the task code"
    return None, f"{text} that says which{hint}", "timeout or trap"


def _vaguely(failure: Failure, meanings: list[Meaning]) -> tuple[str | None, str, str]:
    name, text = _OF_ENGINE.get(failure.engine, (None, ""))
    if failure.engine not in (None, "model"):  # the task inside the model is known
        meanings = [each for each in meanings if each.cause != "model"]
    if meanings:
        meaning = meanings[0]
        if meaning.cause is None:  # no guess
            return name, f"{meaning.code}, whose meaning is not known", meaning.code
        if not meaning.code.startswith("console") or failure.engine is None:
            cause = None if meaning.cause == "none" else meaning.cause
            return cause, _code_in_words(meaning, failure), meaning.name or meaning.code
    if failure.sqe_type is not None and failure.sqe_type not in tables.sqe_types():
        text = f"a task of the unknown SQE type {failure.sqe_type} failed"
    return name, text or "the input does not say why", failure.error or failure.kind
