"""What is said of one failed task, as labelled facts. The text and the page both show these."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ffts_construct import tables
from ffts_construct.codec.partial import known
from ffts_construct.task.failure import Core, Engine, Failure
from ffts_construct.task.phrasing import address, contexts, phrases, plural, size, spans
from ffts_construct.triage import cores
from ffts_construct.triage.cause import offset, operator_of
from ffts_construct.triage.codes import meanings_of
from ffts_construct.triage.explain import Address, Explanation
from ffts_construct.views.contexts import SIDES, identity, successors
from ffts_construct.views.graphs import difference_line, finding_line

Rows = Iterator[tuple[str, str]]
Incident = list[Explanation]
"""The failures of one task."""

_KINDS = {
    "kernel": "A kernel failed",
    "copy": "A copy failed",
    "hang": "A task hung",
    "other": "A task failed",
}
_ENGINES: dict[Engine | None, str] = {
    "aicpu": "An AI CPU kernel failed",
    "model": "A model failed",
    "device": "A device failed",
    "link": "A link failed",
    "connect": "A connection failed",
    "mismatch": "A collective failed",
}
_CAUSES: dict[str | None, str] = {
    "address": "a bad global address",
    "local-address": "an overflow of an on-chip buffer",
    "alignment": "a misaligned address",
    "sync": "a missing flag or barrier",
    "parameter": "a bad operand",
    "code": "a bad instruction",
    "data": "a bad value",
    "hardware": "a hardware fault",
    "assertion": "a failed assertion",
    "trap": "it stopped itself",
    "peer": "a peer or a link is suspect",
}
_COPY_TYPES: dict[int | None, str] = {
    0: "host to device",
    1: "device to host",
    2: "within the device",
    3: "over HCCS",
    4: "over PCIe",
    5: "with indirect addresses",
    10: "adding",
    11: "taking the maximum",
    12: "taking the minimum",
    13: "comparing",
}
_MOST_KINDS_OF_CORE = 4
ARGUMENT_COLUMNS = ("Slot", "Value", "Name", "Role", "Size", "Shape")


def incidents(explanations: Sequence[Explanation]) -> list[list[Incident]]:
    """Group by group, the failures of each task."""
    groups = []
    for _, group in groupby(explanations, lambda each: each.group):
        found: dict[object, Incident] = {}
        for each in group:
            f = each.failure
            is_context = f.context_id is not None and f.task_id is not None
            task = (f.process, f.device, f.stream_id, f.task_id, *f.tasks)
            key: object = task if is_context else id(f)
            while any(other.failure.context_id == f.context_id for other in found.get(key, [])[:9]):
                key = (key, "again")
            found.setdefault(key, []).append(each)
        groups.append(list(found.values()))
    return groups


def heading(each: Explanation) -> str:
    failure, cause = each.failure, each.cause.name
    start = _ENGINES.get(failure.engine) or _KINDS[failure.kind]
    if failure.kind == "kernel" and cause in ("wait", "timeout"):
        start = "A kernel timed out"
    elif failure.engine is None and failure.task_id is None and not failure.collective:
        start = "An error was reported" if failure.context_id is None else start
    what = operator_of(failure)
    if what and failure.communicator:
        what += f" on {failure.communicator}"
    why = _CAUSES.get(cause) if failure.engine not in ("device", "link") else None
    why = "waiting for other ranks" if cause == "wait" and failure.kind == "kernel" else why
    codes = phrases((failure.acl_code and str(failure.acl_code)) or None, failure.console_code)
    said = phrases(what, why) or failure.error or codes
    return f"{start}: {said}" if said else start


def brief(incident: Incident) -> str:
    failure = incident[0].failure
    ranks = sorted({each.failure.remote_rank for each in incident if each.failure.remote_rank})
    waits = f"waits for rank {', '.join(ranks)}" if ranks and failure.kind == "hang" else ""
    ids = [each.failure.context_id for each in incident if each.failure.context_id is not None]
    place = f"{failure.source}:{failure.line}"
    return phrases(failure.time, who(failure), contexts(ids) if ids else "", waits, place)


def answer(incident: Incident) -> Rows:
    """Why it failed, and at which instruction."""
    causes = {each.cause.text: each for each in incident}
    first = next((each for each in incident if each.failure.remote_rank), incident[0])
    for each in [first] if first.cause.name == "wait" else causes.values():
        yield "Cause", each.cause.text
        yield from _instruction(each)
        yield from (("Also", detail) for detail in each.cause.details)
    yield from (("Suspect", suspect) for each in incident for suspect in each.suspects)
    if first.failure.message:
        yield "Message", first.failure.message


def whereabouts(incident: Incident) -> Rows:
    failure = incident[0].failure
    has_chip = failure.device is None and failure.chip is not None
    chip = f"chip {failure.chip}, die {failure.die}" if has_chip else ""
    model = "" if failure.model_id is None else f"in model {failure.model_id}"
    if where := phrases(who(failure), chip, model, failure.time and f"at {failure.time}"):
        yield "Where", where
    if failure.operator and (failure.operator.name or failure.communicator):
        yield "Operator", _operator(failure)
    elif failure.collective or failure.communicator:
        yield "Operator", failure.collective or failure.communicator or ""


def who(failure: Failure) -> str:
    rank = failure.world_rank
    is_told = rank is None or f"[rank{rank}]" in (failure.label or "")
    return phrases("" if is_told else f"rank {rank}", identity(failure))


def _operator(failure: Failure) -> str:
    operator = failure.operator
    assert operator
    name = operator.name or "an operator"
    name += "" if operator.index is None else f" number {operator.index}"
    name += f" of {failure.communicator}" if failure.communicator else ""
    rank = None if failure.rank is None else f"as its rank {failure.rank}"
    rank = f"{rank} of {failure.rank_count}" if rank and failure.rank_count else rank
    count = None if operator.count is None else f"count {operator.count}"
    return phrases(name, rank, count, operator.data_type, operator.reduction)


def details(each: Explanation) -> Rows:
    yield from _DETAILS[each.failure.kind](each)


def codes(incident: Incident) -> Rows:
    """The codes that the cause has not spelt out, and the log's own words."""
    each, failure = incident[0], incident[0].failure
    meanings = [m for m in meanings_of(failure) if not m.code.startswith("console")]
    if failure.task_code:  # the completion's errType and the ACL code follow from it
        meanings = [m for m in meanings if not m.code.startswith(("errType", "ACL"))]
    yield from (("Code", str(m)) for m in meanings if m.code not in each.cause.text)
    sqe = tables.sqe_types().get(failure.sqe_type or 0)
    engine = f"SQE type {failure.sqe_type} ({sqe.name})" if sqe and failure.sqe_type else ""
    acl = f"ACL code {failure.acl_code}" if failure.acl_code and failure.task_code else ""
    error = failure.error if failure.error and failure.error not in heading(each) else None
    reason = failure.reason if not each.cause.error_bits and failure.reason else None
    reason = None if reason and reason.startswith("timeout or trap") else reason
    if logged := phrases(error, reason, engine, acl):
        yield "Logged as", logged
    yield "Signature", each.cause.signature


def _instruction(each: Explanation) -> Rows:
    failure, cause = each.failure, each.cause
    lead = failure.core_reports[0] if failure.core_reports else Core()
    stopped = _from_start(failure.fault_pc, each.fault_offset)
    if cause.instruction_pc is not None:
        text = _from_start(cause.instruction_pc, cause.instruction_offset)
        by = "the dumper" if lead.dumper_pc is not None else "the unit's register"
        text += f", by {by}"
        if failure.fault_pc is not None:
            text += f"; the core stopped at {stopped.partition(' (')[0]}"
        yield "At", text
    elif failure.fault_pc is not None:
        past = "; the fault is probably before that" if cause.error_bits else ""
        yield "At", f"the core stopped at {stopped}{past}"
    in_object = lead.dumper_offset not in (None, cause.instruction_offset)
    if source := phrases(
        lead.symbol, lead.source_line, f"{lead.dumper_offset:#x} in the .o" if in_object else ""
    ):
        yield "At", source


def _from_start(pc: int | None, distance: int | None) -> str:
    return address(pc) if distance is None else f"start + {distance:#x} ({address(pc)})"


def _context(each: Explanation) -> Rows:
    failure, context = each.failure, each.context
    thread = f", thread {failure.thread_id}" if failure.thread_id else ""
    if context is not None:
        name, side = context.type_name or "type unknown", SIDES.get(each.context_side or "")
        yield "Context", f"{failure.context_id or 0}{thread}, {name}: {each.context_does} ({side})"
        if (following := successors(context)) != "-":
            yield "Context", f"its successors: {following}"
    elif failure.context_id is not None:
        yield "Context", f"{failure.context_id}{thread}; its words are not in the log"


def _kernel(each: Explanation) -> Rows:
    failure = each.failure
    key = None if each.tiling_key is None else f"tiling key {each.tiling_key}"
    key = f"{key} (from the kernel's name)" if key and failure.tiling_key is None else key
    blocks = None if failure.block_dim is None else f"block dim {failure.block_dim}"
    node = failure.node_name not in (None, failure.kernel_name) and f"node {failure.node_name}"
    if facts := phrases(failure.kernel_name, node or None, key, blocks):
        yield "Kernel", facts
    yield from _cores(failure)
    for holder in failure.holders:
        is_own = (holder.stream_id, holder.task_id) == (failure.stream_id, failure.task_id)
        task = f"{holder.kernel_name} (stream {holder.stream_id}, task id {holder.task_id})"
        held = phrases(
            plural(holder.cube_cores, "cube core") if holder.cube_cores else "",
            plural(holder.vector_cores, "vector core") if holder.vector_cores else "",
        )
        yield "Cores", f"slot {holder.slot}, {'this kernel' if is_own else task}, held {held}"
    yield from _context(each)
    if each.start_pc.value is not None:
        yield "Start PC", _agreement(each.start_pc)
    if each.arguments_address.value is not None:
        yield "Arguments", f"at {_agreement(each.arguments_address)}"


def _cores(failure: Failure) -> Rows:
    """Cores with the same bits at the same instruction fold into one line."""
    alike: dict[object, list[Core]] = {}
    for core in failure.core_reports:
        alike.setdefault(
            (core.kind, (*core.errcode, 0, 0)[:3], cores.corrected_pc(core)), []
        ).append(core)
    for position, own in enumerate(list(alike.values())[:_MOST_KINDS_OF_CORE]):
        lead, bits = own[0], cores.set_bits(own[0])
        names = ", ".join(f"{each.bit.number} ({each.bit.unit})" for each in bits)
        if position:
            names = ", ".join(f"{each.bit.number} ({each.bit.code.meaning})" for each in bits)
        distance = offset(lead.start_pc, cores.corrected_pc(lead)) if position else None
        blocks = sorted({core.block for core in own if core.block is not None})
        unit_facts = {phrases(*cores.unit_facts(core)) for core in own}
        facts = phrases(
            f"error bit {names}" if bits else "no error bit" if len(lead.errcode) > 1 else "",
            *cores.unknown_bits(lead),
            "" if distance is None else f"at start + {distance:#x}",
            unit_facts.pop() if len(unit_facts) == 1 else " or ".join(sorted(unit_facts)[:3]),
            f"block{'' if len(blocks) == 1 else 's'} {spans(blocks)}" if blocks else "",
        )
        ids = sorted(core.id for core in own if core.id is not None)
        yield "Cores", ": ".join(filter(None, [_core_names(lead.kind, ids), facts]))
    if len(alike) > _MOST_KINDS_OF_CORE:
        yield "Cores", f"and {len(alike) - _MOST_KINDS_OF_CORE} more kinds of error"
    if not alike and failure.core_kind:
        yield "Cores", _core_names(failure.core_kind, failure.cores)


def _core_names(kind: str | None, ids: list[int]) -> str:
    noun = f"{kind} core" if kind else "core"
    return f"{noun}{'' if len(ids) == 1 else 's'} {spans(ids)}" if ids else f"a {noun}"


def _agreement(pair: Address) -> str:
    notes = {
        True: " (the log and the context agree)",
        False: f" in the log, but {address(pair.in_context)} in the context: they DISAGREE",
        None: " (from the context)" if pair.logged is None else "",
    }
    return address(pair.value) + notes[pair.agrees]


def _copy(each: Explanation) -> Rows:
    failure = each.failure
    yield from _context(each)
    has_ends = failure.copy_source is not None or failure.copy_destination is not None
    ends = f"{address(failure.copy_source)} -> {address(failure.copy_destination)}"
    length = None if failure.copy_length is None else plural(failure.copy_length, "byte")
    if length and (failure.copy_length or 0) >= 1 << 20 and "iB" in size(failure.copy_length):
        length = size(failure.copy_length)
    if facts := phrases(
        length,
        ends if has_ends else "",
        _COPY_TYPES.get(failure.copy_type),
        failure.remote_rank and f"remote rank {failure.remote_rank}",
        "" if failure.sdma_channel is None else f"SDMA channel {failure.sdma_channel}",
    ):
        yield "Copy", facts


def _hang(each: Explanation) -> Rows:
    failure, context = each.failure, each.context
    notify = failure.notify_id
    if context is not None and context.layout.name != "Notify":
        yield from _context(each)
    elif context is not None:
        in_context = known(context, "notify_id_base")
        if notify is not None and in_context not in (None, notify):
            yield from _context(each)
        notify = in_context if notify is None else notify
    if failure.context_id is None:
        return
    text = f"context {failure.context_id}"
    text += f" ({context.type_name})" if context is not None and context.type_name else ""
    text += "" if notify is None else f" waits for notify {notify}"
    text += f" from remote rank {failure.remote_rank}" if failure.remote_rank else ""
    if each.blocks is not None:
        more = "" if each.blocks_are_all else ", and maybe others that were not dumped"
        text += f"; it blocks {contexts(each.blocks) if each.blocks else 'no other context'}{more}"
    yield "Stuck", text
    if each.preceded_by and not failure.remote_rank:
        yield "Stuck", f"it follows a record of {each.preceded_by}, which may be its peer (a guess)"


_DETAILS = {"kernel": _kernel, "copy": _copy, "hang": _hang, "other": _context}


def against_launch(each: Explanation, most: int | None) -> Rows:
    is_guess = each.failure.launch_is_guess
    guess = " (that this is its launch is a guess, from equal contents)" if is_guess else ""
    if each.changed == []:
        yield "Launch", f"the device's copy is as it was launched{guess}"
    elif each.changed:
        yield "Launch", f"the device's copy changed in {plural(len(each.changed), 'field')}{guess}:"
        yield from (("Launch", difference_line(change)) for change in each.changed[:most])
    yield from (("Check", finding_line(finding)) for finding in each.errors[:most])
    if most and len(each.errors) > most:
        yield "Check", f"and {len(each.errors) - most} more errors (--all)"


def argument_rows(each: Explanation) -> list[tuple[str, ...]]:
    """A cell for each of `ARGUMENT_COLUMNS`. Tensors with no slot come last."""
    slots = each.arguments.slots if each.arguments else []
    rows: list[tuple[str, ...]] = [
        (str(s.index), address(s.value), s.name, s.role, _bytes(s.size), _shape(s.shape, s.dtype))
        for s in slots
    ]
    shown = {slot.value for slot in slots} | {None}
    return rows + [
        (
            "" if t.index is None else str(t.index),
            address(t.address),
            "",
            t.role,
            _bytes(t.size),
            _shape(t.shape, t.dtype),
        )
        for t in each.failure.tensors
        if t.address not in shown
    ]


def _bytes(count: int | None) -> str:
    return "" if count is None else plural(count, "byte")


def _shape(shape: str | None, dtype: str | None) -> str:
    return " ".join(filter(None, [shape, dtype]))


def tiling_summary(each: Explanation) -> str | None:
    if not each.arguments or not (tiling := each.arguments.tiling):
        return None
    text = plural(len(tiling.data), "byte")
    if tiling.offset is not None:
        guess = (
            "; a guess, as its pointer leads least far into the block" if tiling.is_guess else ""
        )
        text += f" at offset {tiling.offset} (slot {tiling.slot}{guess})"
    text += f", variant {tiling.variant}" if tiling.variant else ""
    return text + (f", struct {tiling.struct}" if tiling.fields else "")


def tiling_words(data: Sequence[int]) -> str:
    words = (bytes(data[at : at + 4]) for at in range(0, len(data), 4))
    return " ".join(str(int.from_bytes(word, "little")) for word in words)


def next_steps(incident: Incident, has_verdict: bool) -> list[str]:
    """The advice, without "run ffts ranks" if the report has that verdict already."""
    steps = dict.fromkeys(step for each in incident for step in each.next_steps)
    return [step for step in steps if not (has_verdict and "ffts ranks" in step)]
