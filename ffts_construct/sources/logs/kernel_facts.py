"""What a kernel's lines say of its cores, arguments and tensors."""

from collections.abc import Iterator, Sequence
from typing import Literal

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.events import agree
from ffts_construct.task.failure import Assertion, Core, Failure, Holder, Tensor

MAX_ARGUMENTS = 8192
"""Words. The runtime holds a block's size in 16 bits."""

_TILING_BYTES_A_LINE = 150
_CORE_KINDS: dict[int | None, Literal["cube", "vector"]] = {0: "cube", 1: "vector"}
_TENSOR_ROLES: dict[int | None, str] = {
    2: "input",
    3: "output",
    4: "workspace",
    5: "log",
    6: "MC2 context",
    7: "tiling",
    10: "overflow address",
    11: "FFTS sync address",
    12: "shape",
}


def add_kernel_facts(failure: Failure, events: Sequence[e.Event]) -> None:
    _add_cores(failure, events)
    for event in events:
        if isinstance(event, e.Arguments):
            known = failure.arguments_before if event.before_run else failure.arguments
            for slot, word in enumerate(event.words, event.first or 0):
                if slot < MAX_ARGUMENTS:
                    known.setdefault(slot, word)
        elif isinstance(event, e.AssertionFailed):
            assertion = Assertion(event.file, event.line, event.condition, event.text or "")
            if assertion not in failure.assertions[-64:]:  # each block prints its own
                failure.assertions.append(assertion)
        elif isinstance(event, e.KernelFailed) and event.function and event.kernel_name:
            failure.node_name = event.kernel_name
    failure.tensors = _tensors([each for each in events if isinstance(each, e.TensorLine)])
    failure.tiling_data = list(_tiling_bytes(events))
    _add_slots(failure, events)


def _kind(error: str | None) -> Literal["cube", "vector"] | None:
    text = (error or "").lower()
    return "vector" if "aivec" in text else "cube" if "aicore" in text else None


def _add_cores(failure: Failure, events: Sequence[e.Event]) -> None:
    cores: dict[object, tuple[Core, e.CoreFault]] = {}
    for event in events:
        if isinstance(event, e.CoreFault):
            core = Core(
                id=event.core,
                kind=_kind(event.error),
                start_pc=event.start_pc,
                current_pc=event.current_pc,
                errcode=event.errcode or (() if event.error_code is None else (event.error_code,)),
                registers=dict(event.registers),
                block=event.block,
                sub_error=event.sub_error,
                reason=event.reason,
            )
            known = cores.get((core.kind, core.id))
            if known is None or len(core.errcode) > len(known[0].errcode):
                cores[core.kind, core.id] = (core, event)
    ordered = sorted(cores.values(), key=lambda pair: not any(pair[0].errcode))
    failure.core_reports = [core for core, _ in ordered]
    for event in events:
        if isinstance(event, e.CorrectedPc):
            _correct(failure.core_reports, event)
    failure.core_kind = _kind(failure.error)
    if ordered:
        lead, record = ordered[0]
        failure.error = record.error or failure.error
        failure.core_kind = lead.kind or failure.core_kind
        failure.reason, failure.fault_pc = lead.reason, lead.current_pc
        failure.start_pc = lead.start_pc or failure.start_pc
        failure.arguments_address = record.arguments_address
        # A mix kernel's two kinds of core are numbered apart.
        ids = (core.id for core in failure.core_reports if core.kind == lead.kind)
        failure.cores = sorted(id for id in ids if id is not None)


def _correct(cores: list[Core], line: e.CorrectedPc) -> None:
    kind = _CORE_KINDS.get(line.core_type)
    if line.core is None:
        own = [core for core in cores if core.dumper_offset == line.offset]
        own = own or (cores if all(core.dumper_offset is None for core in cores) else [])[:1]
    else:
        own = [core for core in cores if core.id == line.core]
        own = [core for core in own if agree(core.kind, kind)] or own
    if not own and not cores:
        cores += (own := [Core(id=line.core, kind=kind)])
    for core in own:
        core.dumper_pc = core.dumper_pc or line.pc
        core.dumper_offset = line.offset if core.dumper_offset is None else core.dumper_offset
        core.symbol = core.symbol or line.symbol
        core.source_line = core.source_line or line.source_line


def _tensors(lines: list[e.TensorLine]) -> list[Tensor]:
    tensors: list[Tensor] = []
    by_slot: dict[int | None, Tensor] = {}
    loading: Tensor | None = None
    for line in lines[: 4 * MAX_ARGUMENTS]:
        if line.step == "begins":
            loading = Tensor(index=line.index, role=_role(line.role))
            if by_slot.setdefault(line.index, loading) is loading or line.role == "output tensor":
                tensors.append(loading)
        elif line.step != "goes on":
            continue
        if loading is None:
            continue
        if line.address is not None and loading.address is not None:  # a list's next member
            is_listed = any(loading is each for each in tensors[-1:])
            loading = Tensor(index=loading.index, role=loading.role)
            if is_listed:
                tensors.append(loading)
        loading.role = _TENSOR_ROLES.get(line.type_code, loading.role)
        if line.address is not None:
            loading.address, loading.size = line.address, line.size
    by_address: dict[int | None, list[Tensor]] = {}
    for tensor in tensors:
        by_address.setdefault(tensor.address, []).append(tensor)
    for line in lines[: 4 * MAX_ARGUMENTS]:
        if line.step in ("described", "unreadable"):
            _describe(tensors, by_address.setdefault(line.address, []), line)
    return tensors


def _role(loaded: str | None) -> str:
    """From `input tensor`, `tiling data`, `normal pointer tensor` and the like."""
    first = (loaded or "normal").split()[0]
    return {"normal": "tensor", "mc2": "MC2 context"}.get(first, first)


def _describe(tensors: list[Tensor], at_address: list[Tensor], line: e.TensorLine) -> None:
    """These lines name a tensor by its address, and GE's may be all that the log has of it."""
    found = [
        each
        for each in at_address
        if agree(each.size, line.size) and (each.role == "tensor" or agree(each.role, line.role))
    ]
    if not found:
        found = [Tensor(index=None, role=line.role or "tensor", address=line.address)]
        tensors += found
        at_address += found
    for tensor in found:
        tensor.role = line.role or tensor.role
        tensor.size = line.size if tensor.size is None else tensor.size
        tensor.shape, tensor.dtype = tensor.shape or line.shape, tensor.dtype or line.dtype
        tensor.unreadable |= line.step == "unreadable"


def _tiling_bytes(events: Sequence[e.Event]) -> Iterator[int]:
    """GE splits them over lines. What follows a short line, or another line, is a second print."""
    has_begun = False
    for event in events:
        if isinstance(event, e.TilingData):
            has_begun = True
            yield from event.data
            if len(event.data) < _TILING_BYTES_A_LINE:
                return
        elif has_begun:
            return


def _add_slots(failure: Failure, events: Sequence[e.Event]) -> None:
    slots = {each.slot: each for each in events if isinstance(each, e.Slot)}
    for slot in slots.values():
        is_own = (slot.stream_id, slot.task_id) == (failure.stream_id, failure.task_id)
        cube = (slot.cube_mask or 0).bit_count()
        vector = (slot.vector_mask_low or 0).bit_count() + (slot.vector_mask_high or 0).bit_count()
        if cube or vector:
            holder = Holder(slot.slot, slot.stream_id, slot.task_id, slot.kernel_name, cube, vector)
            failure.holders.append(holder)
        if not is_own:
            continue
        failure.kernel_name = failure.kernel_name or slot.kernel_name
        failure.start_pc = failure.start_pc or slot.start_pc
        failure.block_dim = failure.block_dim or slot.block_dim
        cores = [each for each in events if isinstance(each, e.SlotCore) and each.slot == slot.slot]
        if cores and not failure.core_reports:
            failure.core_kind = _CORE_KINDS.get(cores[0].core_type)
            failure.fault_pc = cores[0].current_pc
            alike = {each.core for each in cores if each.core_type == cores[0].core_type}
            failure.cores = sorted(core for core in alike if core is not None)
