"""What to do with each error line."""

import re

from ffts_construct.sources.logs.incident import Facts, Incident
from ffts_construct.sources.logs.session import Thread
from ffts_construct.sources.logs.words import ids_of

_HANG = "hccl fftsplus timeout"
_UNKNOWN_CONTEXT = 0xFFFF
_MOST_ARGUMENTS = 8192  # words; the runtime holds a block's size in 16 bits

# The first of these words in an error's text tells its kind.
_KINDS: dict[str, Facts] = {
    "aivec": {"kind": "kernel", "core_kind": "vector"},
    "aicore": {"kind": "kernel", "core_kind": "cube"},
    "kernel": {"kind": "kernel"},
    "sdma": {"kind": "copy"},
    "timeout": {"kind": "hang"},
}
_ERROR_TYPES = {4: "sdma", 11: "aicore", 12: "aivec", 13: "timeout"}
_TENSOR_ROLES = {
    2: "input",
    3: "output",
    4: "workspace",
    6: "MC2 context",
    7: "tiling",
    10: "overflow address",
    11: "FFTS sync address",
    12: "shape",
}


def _classified(thread: Thread, wording: str, facts: Facts) -> Facts:
    text = facts.get("error", "").lower()
    code = facts.pop("error_type", None)
    word = _ERROR_TYPES.get(code) or next((word for word in _KINDS if word in text), "")
    if text == "undefined errtype":
        facts["error"] += f" {code}"
    if "fftsplus" in text or wording.startswith("fftsplus"):
        facts["ffts_plus"] = True
    if facts.get("kernel_name", "").startswith("not found") or facts.get("kernel_name") == "none":
        del facts["kernel_name"]
    if "kernel_name" in facts:
        facts["kernel_name"] = facts["kernel_name"].rstrip(".")
        word = word if word.startswith("ai") else "kernel"
    if facts.get("start_pc") == 0:
        del facts["start_pc"]
    return {"kind": "other"} | _KINDS.get(word, {}) | facts | thread.evidence(wording)


def task_failed(thread: Thread, wording: str, facts: Facts) -> None:
    """A line with a stream and a task id. It names what the lines before it left unnamed."""
    context = facts.pop("context_id", None)
    context = None if context == _UNKNOWN_CONTEXT else context
    facts = _classified(thread, wording, facts)
    thread.settle_core(None)
    if thread.piece and thread.piece.origin.forms == ["R1"] and context in thread.piece.contexts:
        thread.file_device()  # any R1 words before these have lost their own line
    thread.close_piece()
    if ids := ids_of(facts):
        earlier = thread.process.open_incidents.get(ids)
        if earlier and wording != "fftsplus callback" and not _is_alike(earlier, facts["kind"]):
            del thread.process.open_incidents[ids]  # the task id has wrapped
        incident = thread.named_incident(ids, adopt=_continues(thread, facts["kind"], context))
        is_mix = facts["kind"] == "kernel" and "_mix_ai" in facts.get("kernel_name", "_mix_ai")
        if is_mix and not thread.device and not incident.device_dumps:
            thread.expected_forms.add("R4")  # older runtimes print it after this line
    else:  # the line was cut
        incident = thread.unnamed_incident()
    incident.note(context, facts)
    thread.context = context
    if thread.device and "R4" in thread.device.origin.forms:
        incident.note(None, {"ffts_plus": True})


def _is_alike(incident: Incident, kind: str) -> bool:
    return kind == "other" or incident.find("kind") in (None, "other", kind)


def _continues(thread: Thread, kind: str, context: int | None) -> bool:
    """Whether the unnamed lines and words before this line can be about the same failure."""
    if thread.incident is None or not _is_alike(thread.incident, kind):
        return False
    printed = thread.device.contexts if thread.device else {}
    if printed and kind == "hang" and context is None:
        return False
    return context is None or not printed or context in printed


def kernel_failed(thread: Thread, wording: str, facts: Facts) -> None:
    task_failed(thread, wording, {"error": "kernel execution failed"} | facts)


def kernel_timeout(thread: Thread, wording: str, facts: Facts) -> None:
    task_failed(thread, wording, {"error": "fftsplus kernel timeout"} | facts)


def hang(thread: Thread, wording: str, facts: Facts) -> None:
    task_failed(thread, wording, {"error": _HANG} | facts)


def engine_error(thread: Thread, wording: str, facts: Facts) -> None:
    """An SDMA, AICPU or DSA error. It names its context, but not its task."""
    thread.settle_core(None)
    if "sdma_status" in facts:
        facts["sdma_status"] = facts["sdma_status"] >> 17 & 0x1F
    context = facts.pop("context_id", None)
    thread.unnamed_incident().note(context, _classified(thread, wording, facts))


def core_error(thread: Thread, wording: str, facts: Facts) -> None:
    thread.settle_core(None)
    thread.unnamed_incident()
    if "core" in facts:
        facts["cores"] = {facts.pop("core")}
    thread.core = _classified(thread, wording, facts) | {"kind": "kernel"}


def core_details(thread: Thread, wording: str, facts: Facts) -> None:
    """Plain kernels print a context id too, and it means nothing."""
    context = facts.pop("context_id", None)
    if thread.core:
        is_ffts_plus = thread.core.get("ffts_plus")
        thread.core |= facts if is_ffts_plus else {k: facts[k] for k in facts.keys() & {"reason"}}
        thread.settle_core(context if is_ffts_plus else None)


def stuck_wait(thread: Thread, wording: str, facts: Facts) -> None:
    incident = thread.incident
    if incident is None or incident.find("kind") != "hang":
        incident = thread.unnamed_incident()
    context = facts.pop("context_id")
    incident.note(context, _classified(thread, wording, {"error": _HANG} | facts))


def collective(thread: Thread, wording: str, facts: Facts) -> None:
    """HCCL's view of the task. Its stream id is unreliable, so only the task's is compared."""
    task, incident = facts.pop("task_id") & 0xFFFF, thread.incident
    known = incident and (incident.ids[1] if incident.ids else incident.find("task_id"))
    if incident is None or known != task or not incident.is_failure:
        thread.turn_to(incident := thread.process.incident(None))
        error = "HCCL timeout" if facts.get("stage") == "Timeout" else "HCCL task failed"
        incident.note(None, _classified(thread, wording, {"error": error, "task_id": task}))
    facts.pop("stage", None)
    incident.note(None, facts | ({"ffts_plus": True} if "FFTS+" in wording else {}))


def collective_step(thread: Thread, wording: str, facts: Facts) -> None:
    """What HCCL knows of the context that the line before named."""
    if thread.incident and thread.incident.is_failure:
        kind = "hang" if "notify_id" in facts else "copy"
        thread.incident.note(thread.context, {"kind": kind} | facts | thread.evidence(wording))


def _kernel_incident(thread: Thread) -> Incident:
    """Arguments follow the line with the ids in older runtimes, and precede it in newer ones."""
    thread.settle_core(None)
    incident = thread.incident
    return incident if incident and incident.find("kind") == "kernel" else thread.unnamed_incident()


def arguments(thread: Thread, wording: str, facts: Facts) -> None:
    """The range's end is inclusive in some versions and not in others, so the words are counted."""
    first = facts["first"]
    words = {first + i: int(word, 16) for i, word in enumerate(re.findall(rb"\w+", facts["words"]))}
    if first + len(words) > _MOST_ARGUMENTS:
        return
    incident = _kernel_incident(thread)
    earlier = incident.find("arguments") or {}
    if incident.ids and any(earlier.get(slot, word) != word for slot, word in words.items()):
        incident = thread.unnamed_incident()
    incident.note(thread.context, {"arguments": words} | thread.evidence(wording))


def kernel_facts(thread: Thread, wording: str, facts: Facts) -> None:
    if "words" in facts:
        facts["tiling_data"] = [int(byte, 16) for byte in facts.pop("words").split()]
    _kernel_incident(thread).note(thread.context, facts | thread.evidence(wording))


def tensor_begins(thread: Thread, wording: str, facts: Facts) -> None:
    if facts["index"] < _MOST_ARGUMENTS:
        incident = _kernel_incident(thread)
        thread.tensor = {"role": facts["role"].removeprefix("normal ").removesuffix(" data")}
        incident.note(thread.context, {"tensors": {facts["index"]: thread.tensor}})


def tensor_facts(thread: Thread, wording: str, facts: Facts) -> None:
    if thread.tensor is not None:
        if "code" in facts:
            thread.tensor["role"] = _TENSOR_ROLES.get(facts["code"], "tensor")
        elif "address" not in thread.tensor:
            thread.tensor |= facts
