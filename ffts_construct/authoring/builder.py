"""Builds a task from operations and the order among them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from ffts_construct.authoring.derive import Draft, derive_sqe
from ffts_construct.authoring.nodes import Node, number
from ffts_construct.codec.buffers import MAX_CONTEXTS, collector_paused, encode
from ffts_construct.codec.record import Record, initial
from ffts_construct.codec.records import Sqe
from ffts_construct.codec.values import checked
from ffts_construct.errors import BuildError, FieldError, quoted
from ffts_construct.layout.enums import (
    DOORBELL_MARK,
    KERNELS,
    RECORD_MARK,
    SWITCHES,
    TYPE_NAMES,
    UNKNOWN,
    ContextType,
)
from ffts_construct.layout.table import COMMON, MAX_PREDECESSORS, MAX_SUCCESSORS, Field, find_type
from ffts_construct.task.model import Task

PIECE_BYTES = 1 << 31
"""A copy of 4 GiB or more goes in pieces of this size, a multiple of every element size."""

Core = Literal["cube", "vector"]

_NO_SUCCESSOR_LIST = SWITCHES | {ContextType.AT_END}
_TYPE = COMMON.fields["context_type"]
_LENGTH = Field("Sdma", "length", 0, bits=47)  # 65,535 pieces
_LOAD = {"ar_size": 2, "ar_prot": 2, "va": 1}  # an int32, as GE loads it


class Handle:
    """An operation of a builder. A split copy is several contexts under one handle."""

    __slots__ = ("_builder", "_nodes")

    def __init__(self, builder: "Builder", nodes: list[Node]) -> None:
        self._builder = builder
        self._nodes = nodes

    def __repr__(self) -> str:
        return f"<Handle {self._nodes[0].name}>"

    @property
    def id(self) -> int:
        """The id of its first context in the task that was built last."""
        if self._nodes[0].id < 0:
            raise BuildError(f"{self._nodes[0].name} has no id before build()")
        return self._nodes[0].id

    def set(self, **fields: Any) -> "Handle":
        """Set fields. They stay as set, even where that makes the task wrong."""
        for node in self._nodes:
            try:
                for field, value in fields.items():
                    node.draft.set(field, value)
            except FieldError as error:
                error.source = node.name
                raise
        return self

    def after(self, *others: "Handle") -> "Handle":
        """Make this start only when the others have finished."""
        target = self._nodes[0]
        sources = [self._builder._own(other)[-1] for other in others]
        for source in sources:
            if source.draft.record.context_type in _NO_SUCCESSOR_LIST:
                raise _refusal(f"nothing runs after {source.name} itself: use its branches", source)
            if source.slot is not target.slot:
                message = f"the edge from {source.name} to {target.name} crosses a window's border"
                raise _refusal(message, source, target)
        for source in sources:
            source.successors[target] = None
        return self

    def prefetch(self, *regions: "Handle") -> "Handle":
        """Name FLUSH_DATA contexts in this kernel's prefetch slots."""
        kernel = self._nodes[0]
        slots = kernel.lists.get("src_slot", []) + [self._builder._own(r)[0] for r in regions]
        if kernel.draft.record.context_type not in KERNELS:
            raise _refusal(f"{kernel.name} is not a kernel, so it has no prefetch slots", kernel)
        if len(slots) > (most := len(kernel.draft.record.src_slot)):
            raise _refusal(f"{kernel.name} has {most} prefetch slots, not {len(slots)}", kernel)
        kernel.lists["src_slot"] = slots
        return self


After = Handle | Iterable[Handle]


class Switch(NamedTuple):
    """A switch, and a label that begins each branch. A condition's true side comes first."""

    handle: Handle
    branches: list[Handle]


class Builder:
    """Collects operations. Each method that adds one also takes `name`, `after` and any field."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._slot: Node | None = None

    def add(
        self,
        context: int | str | Record,
        *,
        name: str | None = None,
        after: After = (),
        **fields: Any,
    ) -> Handle:
        """Add a context of a type, or one like a record, whose non-default fields count as set."""
        if isinstance(context, Record):
            stored = context.layout.fields.values()
            fields = {
                f.name: getattr(context, f.name)
                for f in stored
                if getattr(context, f.name) != initial(f)
            } | fields
            context = context.context_type
        code = find_type(context) if isinstance(context, str) else checked(_TYPE, context)
        node = Node(code, name or f"{TYPE_NAMES.get(code, UNKNOWN)}#{len(self._nodes)}")
        if self._slot:
            _join_slot(node, self._slot)
        handle = Handle(self, [node]).set(**fields)
        handle.after(*([after] if isinstance(after, Handle) else after))
        self._nodes.append(node)
        return handle

    def label(self, **fields: Any) -> Handle:
        """Do nothing: a point to wait for."""
        return self.add(ContextType.LABEL, **fields)

    def copy(self, source: int, destination: int, length: int, **fields: Any) -> Handle:
        """Copy bytes. 4 GiB or more become a chain of pieces."""
        length = checked(_LENGTH, length)
        if not 0 < length <= MAX_CONTEXTS * PIECE_BYTES:
            message = f"length is {length}, outside 1..{MAX_CONTEXTS * PIECE_BYTES}"
            raise FieldError(f"{message}; an empty copy is a label()", field="length", value=length)
        step = PIECE_BYTES if length >> 32 else length
        nodes: list[Node] = []
        for done in range(0, length, step):
            piece = {
                "source_address_base": source + done if done else source,
                "destination_address_base": destination + done if done else destination,
                "data_length": min(step, length - done),
            }
            handle = self._short(ContextType.SDMA, piece, fields)
            nodes += handle._nodes
            fields = fields | {"after": handle}
        return Handle(self, nodes)

    def reduce(
        self,
        source: int,
        destination: int,
        length: int,
        opcode: int | str = "ADD",
        data_type: int | str = "FP32",
        **fields: Any,
    ) -> Handle:
        """Combine the source into the destination, element by element."""
        return self.copy(source, destination, length, opcode=opcode, data_type=data_type, **fields)

    def wait(self, notify_id: int, **fields: Any) -> Handle:
        """Wait for a notify."""
        return self._short(ContextType.NOTIFY_WAIT, {"notify_id_base": notify_id}, fields)

    def record(self, address: int, **fields: Any) -> Handle:
        """Record a peer's notify as HCCL does: by writing 1 to its address."""
        usual = {"aw_size": 2, "write_value": [1], "reserved_92": RECORD_MARK}
        return self._short(ContextType.WRITE_VALUE, usual | {"write_address_base": address}, fields)

    def doorbell(self, address: int, value: int, **fields: Any) -> Handle:
        """Ring an RDMA doorbell: write 64 bits."""
        usual = {
            "aw_size": 3,
            "write_address_base": address,
            "write_value": [value & 0xFFFF_FFFF, value >> 32],
            "reserved_92": DOORBELL_MARK,
        }
        return self._short(ContextType.WRITE_VALUE, usual, fields)

    def kernel(
        self, pc: int, arguments: int, blocks: int, *, core: Core = "vector", **fields: Any
    ) -> Handle:
        """Run a kernel on one kind of core."""
        usual = {"task_start_pc": pc, "task_param_ptr_base": arguments, "blockdim": blocks}
        return self._short(_by_core(core, ContextType.AICORE, ContextType.AIV), usual, fields)

    def mix_kernel(
        self,
        cube_pc: int,
        vector_pc: int,
        arguments: int,
        blocks: int,
        *,
        core: Core = "cube",
        ratio: int = 2,
        **fields: Any,
    ) -> Handle:
        """Run `blocks` blocks on `core`, and `ratio` times as many on the other kind."""
        usual = {
            "aic_task_start_pc": cube_pc,
            "aiv_task_start_pc": vector_pc,
            "aic_task_param_ptr": arguments,
            "aiv_task_param_ptr": arguments,
            "blockdim": blocks,
            "block_ratio_n": ratio,
            "ns": 1,
        }
        return self._short(_by_core(core, ContextType.MIX_AIC, ContextType.MIX_AIV), usual, fields)

    def condition(self, left: int, comparison: int | str, right: int, **fields: Any) -> Switch:
        """Compare the int32 values at two addresses."""
        loads = {"load_address0_base": left, "ld0_en": 1, "load_address1_base": right, "ld1_en": 1}
        handle = self._short(
            ContextType.COND_SWITCH, _LOAD | loads | {"condition": comparison}, fields
        )
        return self._branch(handle, ["true_successor_list", "false_successor_list"])

    def case(self, selector: int, branches: int, **fields: Any) -> Switch:
        """Take the branch that the int32 at an address picks."""
        _require_range("branches", branches, MAX_SUCCESSORS)
        load = {"load_address0_base": selector, "ld0_en": 1}
        handle = self._short(ContextType.CASE_SWITCH, _LOAD | load, fields)
        return self._branch(handle, ["successor_list"] * branches)

    def merge(self, *others: Handle, **fields: Any) -> Handle:
        """A label that any one predecessor fires: the end of branches, or the head of a loop."""
        handle = self.label(**fields).after(*others)
        handle._nodes[0].is_merge = True
        return handle

    def window(
        self, body: Callable[[int], object], *, threads: int, size: int = 4, after: After = ()
    ) -> Handle:
        """Run `threads` slices of work, `size` at a time, and return what finishes after them all.

        `body(slot)` is called once for each slot of the window, and adds one slice's operations.
        """
        _require_range("threads", threads, MAX_PREDECESSORS)
        _require_range("size", size, MAX_PREDECESSORS)
        if self._slot:
            raise _refusal("a window cannot hold another", self._slot)
        entry = self.label(after=after)
        ends = []
        for slot in range(size):
            start = self.add(ContextType.AT_START, after=entry, aten=1, thread_dim=threads)
            start.set(thread_id=slot, thread_id_init=slot, thread_window_size=size)
            ends.append(self._fill_slot(start._nodes[0], body, slot))
        out = self.label()
        for end in ends:
            end.lists["succ_out_label_slot"] = out._nodes
        return out

    def build(self, **sqe_fields: Any) -> Task:
        """Number the contexts, derive what was not set, and make the SQE."""
        if not self._nodes:
            raise BuildError("the builder is empty")
        with collector_paused():
            order, roots = number(self._nodes)
            records = [node.draft.record for node in order]
            sqe = Draft(Sqe.layout)
            for field, value in ({"ready_context_num": roots} | sqe_fields).items():
                sqe.set(field, value)
            names = {node.id: node.name for node in order}
            return Task(encode(records), sqe=derive_sqe(records, sqe), names=names)

    def _short(self, code: int, usual: dict[str, Any], fields: dict[str, Any]) -> Handle:
        return self.add(code, **usual | fields)

    def _branch(self, handle: Handle, fields: Sequence[str]) -> Switch:
        [switch] = handle._nodes
        labels = [self.label(name=f"branch {i} of {switch.name}") for i in range(len(fields))]
        for field, label in zip(fields, labels, strict=True):
            switch.lists.setdefault(field, []).extend(label._nodes)
        return Switch(handle, labels)

    def _fill_slot(self, start: Node, body: Callable[[int], object], slot: int) -> Node:
        first, self._slot = len(self._nodes), start
        try:
            body(slot)
            members = self._nodes[first:]
            [end] = self.add(ContextType.AT_END)._nodes
        finally:
            self._slot = None
        fetched = {each for node in members for each in node.lists.get("src_slot", ())}
        members = [node for node in members if node not in fetched]
        named = {
            t for n in members for targets in (n.successors, *n.lists.values()) for t in targets
        }
        start.successors = {node: None for node in members if node not in named} or {end: None}
        for node in members:
            if not node.successors and node.draft.record.context_type not in SWITCHES:
                node.successors[end] = None
        end.lists["succ_at_start_slot"] = [start]
        return end

    def _own(self, handle: Handle) -> list[Node]:
        if not isinstance(handle, Handle) or handle._builder is not self:
            raise BuildError(f"{quoted(handle)} is not a handle of this builder")
        return handle._nodes


def _join_slot(node: Node, start: Node) -> None:
    node.slot, record, window = start, node.draft.record, start.draft.record
    record.aten = 1
    if record.context_type != ContextType.AT_END:  # whose thread id stays 0 in every slot
        usual = {"atm": 1, "thread_id": window.thread_id, "thread_dim": window.thread_dim}
        for name in usual.keys() & record.layout.fields.keys():
            setattr(record, name, usual[name])


def _by_core(core: Core, cube: int, vector: int) -> int:
    if core not in ("cube", "vector"):
        raise FieldError(f"core is {quoted(core)}, neither 'cube' nor 'vector'", value=core)
    return cube if core == "cube" else vector


def _require_range(name: str, value: int, most: int) -> None:
    if type(value) is not int or not 1 <= value <= most:
        raise FieldError(f"{name} is {quoted(value)}, outside 1..{most}", field=name, value=value)


def _refusal(message: str, *nodes: Node) -> BuildError:
    return BuildError(message, [node.name for node in nodes])
