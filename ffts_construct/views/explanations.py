"""Explanations as a screen of text, and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec

from ffts_construct.codec.partial import known
from ffts_construct.task.describe import describe
from ffts_construct.task.failure import Failure
from ffts_construct.task.words import address, contexts, phrases, plural, size, spans
from ffts_construct.triage.arguments import Arguments, Tiling
from ffts_construct.triage.explain import Address, Explanation, process_of
from ffts_construct.views.contexts import SIDES, identity, successors
from ffts_construct.views.graphs import difference_line, finding_line
from ffts_construct.views.jsonl import context_fields
from ffts_construct.views.plain import table, wrapped

Rows = Iterator[tuple[str, str]]
Incident = list[Explanation]
"""The failures of one task."""

_KINDS = {
    "kernel": "A kernel failed",
    "copy": "A copy failed",
    "hang": "A task hung",
    "other": "A task failed",
}
_MOST = 8  # of anything that is listed, unless all is asked for
_MOST_SLOTS = 24
_MOST_TILING_BYTES = 64


def explanation_lines(
    explanations: Sequence[Explanation], *, everything: bool = False
) -> Iterator[str]:
    """Each group's first task in full, and the others in a line each."""
    groups = [
        _incidents(list(group)) for _, group in groupby(explanations, lambda each: each.group)
    ]
    processes = {process_of(each.failure) for each in explanations}
    if len(processes) > 1:
        timeouts_wait = len({each.failure.kind == "hang" for each in explanations}) > 1
        tasks, kinds = plural(sum(map(len, groups)), "failed task"), plural(len(groups), "kind")
        yield f"{tasks} of {kinds}, in {len(processes)} processes."
        if timeouts_wait:
            yield "The earliest that is no timeout comes first: the timeouts may be waiting for it."
        yield ""
    for number, (first, *others) in enumerate(groups):
        yield from [""] * bool(number)
        yield from _incident(first, everything)
        for other in others if everything else ():
            yield ""
            yield from _incident(other, everything)
        if others and not everything:
            yield f"  {plural(len(others), 'more task')} failed alike (--all shows each):"
            yield from (f"    {_brief(other)}" for other in others[:_MOST])
            yield from [f"    and {len(others) - _MOST} more"] * (len(others) > _MOST)


def _incidents(group: list[Explanation]) -> list[Incident]:
    incidents: dict[object, Incident] = {}
    for each in group:
        f = each.failure
        incidents.setdefault((process_of(f), f.stream_id, f.task_id, *f.tasks), []).append(each)
    return list(incidents.values())


def _brief(incident: Incident) -> str:
    failure = incident[0].failure
    ranks = sorted({each.failure.remote_rank for each in incident if each.failure.remote_rank})
    waits = f"waits for rank {', '.join(ranks)}" if ranks and failure.kind == "hang" else ""
    return phrases(failure.time, identity(failure), waits, f"{failure.source}:{failure.line}")


def _incident(incident: Incident, everything: bool) -> Iterator[str]:
    first, failure = incident[0], incident[0].failure
    error = f": {failure.error}" if failure.error else ""
    yield f"{_KINDS[failure.kind]}{error}"
    yield from _rows(_whereabouts(failure))
    for each in incident:
        yield from _rows(_DETAILS[each.failure.kind](each))
        if each.arguments:
            yield from _argument_lines(each.arguments, everything)
    yield from _rows(_against_launch(first, everything))
    yield from _rows(_evidence(incident))
    steps = dict.fromkeys(step for each in incident for step in each.next_steps)
    yield from _rows(("Next", step) for step in steps)


def _rows(rows: Rows) -> Iterator[str]:
    previous = None
    for label, text in rows:
        yield from wrapped("" if label == previous else label, text)
        previous = label


def _whereabouts(failure: Failure) -> Rows:
    chip = (
        f"chip {failure.chip}, die {failure.die}"
        if failure.device is None and failure.chip is not None
        else ""
    )
    if where := phrases(identity(failure), chip, failure.time and f"at {failure.time}"):
        yield "Where", where
    if failure.reason:
        yield "Reason", failure.reason
    if failure.collective:
        yield "Operator", failure.collective
    if failure.timeout:
        yield "Timeout", failure.timeout


def _context(each: Explanation) -> Rows:
    failure, context = each.failure, each.context
    thread = f", thread {failure.thread_id}" if failure.thread_id else ""
    if context is not None:
        name, side = context.type_name or "type unknown", SIDES.get(each.context_side or "")
        yield "Context", f"{failure.context_id or 0}{thread}, {name}: {describe(context)} ({side})"
        if (following := successors(context)) != "-":
            yield "Context", f"its successors: {following}"
    elif failure.context_id is not None:
        yield "Context", f"{failure.context_id}{thread}; its words are not in the log"


def _kernel(each: Explanation) -> Rows:
    failure = each.failure
    if failure.kernel_name:
        yield "Kernel", failure.kernel_name
    from_name = " (from the kernel's name)" * (failure.tiling_key is None)
    facts = [f"tiling key {each.tiling_key}{from_name}"] * (each.tiling_key is not None)
    facts += [f"block dim {failure.block_dim}"] * (failure.block_dim is not None)
    if failure.core_kind:
        cores = f" on core{'s' * (len(failure.cores) > 1)} {spans(failure.cores)}" * bool(
            failure.cores
        )
        facts.append(f"the {failure.core_kind} side failed{cores}")
    if facts:
        yield "Kernel", ", ".join(facts)
    yield from _context(each)
    if each.start_pc.value is not None:
        yield "Start PC", _agreement(each.start_pc)
    if failure.fault_pc is not None:
        offset = each.fault_offset
        yield (
            "Fault PC",
            hex(failure.fault_pc) + ("" if offset is None else f" = start + {offset:#x}"),
        )
    if each.arguments_address.value is not None:
        yield "Arguments", f"at {_agreement(each.arguments_address)}"


def _agreement(pair: Address) -> str:
    notes = {
        True: " (the log and the context agree)",
        False: f" in the log, but {address(pair.in_context)} in the context: they DISAGREE",
        None: " (from the context)" * (pair.logged is None),
    }
    return address(pair.value) + notes[pair.agrees]


def _copy(each: Explanation) -> Rows:
    failure = each.failure
    yield from _context(each)
    if failure.copy_length is not None:
        ends = f"{address(failure.copy_source)} -> {address(failure.copy_destination)}"
        rank = f", remote rank {failure.remote_rank}" * bool(failure.remote_rank)
        yield "Copy", f"{size(failure.copy_length)} {ends}{rank} (as HCCL logged it)"
    if failure.sdma_channel is not None:
        status = "" if failure.sdma_status is None else f", status {failure.sdma_status:#x}"
        yield "Engine", f"SDMA channel {failure.sdma_channel}{status}"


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
    if failure.context_id is None and notify is None:
        return
    text = "a context" if failure.context_id is None else f"context {failure.context_id}"
    text += f" ({context.type_name})" if context is not None and context.type_name else ""
    text += "" if notify is None else f" waits for notify {notify}"
    text += f" from remote rank {failure.remote_rank}" if failure.remote_rank else ""
    if each.blocks is not None:
        more = "" if each.blocks_are_all else ", and maybe others that were not dumped"
        text += f"; it blocks {contexts(each.blocks) if each.blocks else 'no other context'}{more}"
    yield "Stuck", text


_DETAILS = {"kernel": _kernel, "copy": _copy, "hang": _hang, "other": _context}


def _argument_lines(block: Arguments, everything: bool) -> Iterator[str]:
    most = len(block.slots) if everything else _MOST_SLOTS
    if block.slots:
        yield from wrapped("Slots", f"of {plural(block.word_count, 'argument word')}:")
        rows = [
            (
                s.index,
                address(s.value),
                s.name,
                s.role,
                "" if s.size is None else plural(s.size, "byte"),
            )
            for s in block.slots[:most]
        ]
        yield from table(rows, " " * 15)
        yield from [f"{'':15}and {len(block.slots) - most} more (--all)"] * (
            len(block.slots) > most
        )
    if block.tiling:
        yield from _tiling_lines(block.tiling, everything)
    yield from _rows(("Note", note) for note in block.notes)


def _tiling_lines(tiling: Tiling, everything: bool) -> Iterator[str]:
    text = plural(len(tiling.data), "byte")
    if tiling.offset is not None:
        guess = "; a guess, as its pointer leads least far into the block" * tiling.is_guess
        text += f" at offset {tiling.offset} (slot {tiling.slot}{guess})"
    text += f", variant {tiling.variant}" if tiling.variant else ""
    yield from wrapped("Tiling", text + (f", struct {tiling.struct}" if tiling.fields else ""))
    if tiling.fields:
        yield from table([(name, f"= {value}") for name, value in tiling.fields.items()], " " * 15)
    elif data := bytes(tiling.data[: None if everything else _MOST_TILING_BYTES]):
        words = [str(int.from_bytes(data[at : at + 4], "little")) for at in range(0, len(data), 4)]
        cut = " ... (--all)" * (len(data) < len(tiling.data))
        hint = "" if tiling.variant else "; --kernel names the fields"
        yield from wrapped("", f"as 32-bit words: {' '.join(words)}{cut}{hint}")


def _against_launch(each: Explanation, everything: bool) -> Rows:
    most = None if everything else _MOST
    guess = (
        " (that this is its launch is a guess, from equal contents)" * each.failure.launch_is_guess
    )
    if each.changed == []:
        yield "Launch", f"the device's copy is as it was launched{guess}"
    elif each.changed:
        yield "Launch", f"the device's copy changed in {plural(len(each.changed), 'field')}{guess}:"
        yield from (("Launch", difference_line(change)) for change in each.changed[:most])
    yield from (("Check", finding_line(finding)) for finding in each.errors[:most])
    if most and len(each.errors) > most:
        yield "Check", f"and {len(each.errors) - most} more errors (--all)"


def _evidence(incident: Incident) -> Rows:
    lines: dict[str, list[int]] = {}
    for where in dict.fromkeys(where for each in incident for where in each.failure.evidence):
        source, _, line = where.rpartition(":")
        lines.setdefault(source, []).append(int(line))
    for source, numbers in lines.items():
        yield "Evidence", f"{source}:{', '.join(map(str, sorted(numbers)))}"
    if tasks := incident[0].failure.tasks:
        yield (
            "Evidence",
            f"ffts decode shows its contexts with {' '.join(f'--task {n}' for n in tasks)}",
        )


def explanation_object(each: Explanation) -> dict[str, Any]:
    """The failure's facts and what was worked out from them, flat."""
    facts = msgspec.structs.asdict(each.failure) | msgspec.structs.asdict(each)
    del facts["failure"], facts["tensors"], facts["tiling_data"]
    for name in ("start_pc", "arguments_address"):
        pair = facts[name]
        facts |= {
            name: pair.value,
            f"{name}_in_context": pair.in_context,
            f"{name}_agrees": pair.agrees,
        }
    if each.context is not None:
        facts["context"] = {"does": describe(each.context)} | context_fields(each.context)
    return facts
