"""Rules on the launch call, on the buffer's size and on the counts that it is launched with."""

from collections.abc import Iterator

from ffts_construct.codec.buffers import MAX_CONTEXTS
from ffts_construct.graph.rules.base import Fault, rule
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.task.phrasing import plural


@rule("bad-call", "error", "the runtime would refuse the launch, or crash", of_launch=True)
def bad_call(graph: Graph) -> Iterator[Fault]:
    """An argument of a recorded launch is null, unreadable or out of range."""
    if call := graph.task.origin.call:
        yield from (Fault(text) for text in call.faults)


@rule("launch-failed", "warning", "the task did not run", of_launch=True)
def launch_failed(graph: Graph) -> Iterator[Fault]:
    """The runtime returned an error for a recorded launch, or the call never returned."""
    if (call := graph.task.origin.call) and call.result != 0:
        ending = "never returned" if call.result is None else f"returned {call.result}"
        effect = "the program ended inside it" if call.result is None else None
        yield Fault(f"the launch call {ending}", "", 0, call.result, effect=effect)


@rule("buffer-not-read", "warning", "its contexts were not checked", of_launch=True)
def buffer_not_read(graph: Graph) -> Iterator[Fault]:
    """A recorded launch's buffer was on the device, and `rtMemcpy` did not read it back."""
    if (call := graph.task.origin.call) and not call.has_buffer and not call.faults:
        yield Fault("the buffer is on the device, and could not be read back")


@rule("bad-length", "error", "the runtime would refuse the launch", of_launch=True)
def bad_length(graph: Graph) -> Iterator[Fault]:
    """The buffer is empty, or its length is not a multiple of 128."""
    if graph.task.stray_bytes or graph.total == 0:
        length = (graph.total or 0) * CONTEXT_BYTES + graph.task.stray_bytes
        expected = f"a positive multiple of {CONTEXT_BYTES}"
        yield Fault(f"the buffer has {length} bytes, not {expected}", "", expected, length)


@rule("too-many-contexts", "error", "ids and the SQE's count would wrap at 16 bits", of_launch=True)
def too_many_contexts(graph: Graph) -> Iterator[Fault]:
    """The buffer has more than 65,535 contexts."""
    if (graph.total or 0) > MAX_CONTEXTS:
        text = f"the buffer has {graph.total} contexts, and a task holds {MAX_CONTEXTS}"
        yield Fault(text, "", f"at most {MAX_CONTEXTS}", graph.total)


@rule(
    "total-mismatch",
    "error",
    "the scheduler would miss contexts, or read past them",
    of_launch=True,
)
def total_mismatch(graph: Graph) -> Iterator[Fault]:
    """The launch's context count is not the buffer's."""
    launched = graph.task.launch.total
    if launched is not None and graph.total not in (None, launched):
        text = f"total_context_num is {launched}, but the buffer has {_extent(graph)}"
        yield Fault(text, "total_context_num", graph.total, launched)


@rule(
    "bad-ready-count",
    "error",
    "the task would not start, or would start memory past the buffer",
    of_launch=True,
)
def bad_ready_count(graph: Graph) -> Iterator[Fault]:
    """The ready count is 0, or above the number of contexts. Not tested when it is assumed."""
    most = MAX_CONTEXTS if graph.total is None else graph.total
    if not graph.ready_assumed and not 1 <= graph.ready <= most:
        text = f"the ready count is {graph.ready}, outside 1..{most}"
        stops = [] if graph.ready else list(graph.contexts)
        yield Fault(text, "ready_context_num", f"1..{most}", graph.ready, stops=stops)


@rule("preload-above-total", "warning", "the scheduler may fetch past the buffer", of_launch=True)
def preload_above_total(graph: Graph) -> Iterator[Fault]:
    """The preload count is above the number of contexts. Above the ready count is normal."""
    preload = graph.task.launch.preload
    if preload is not None and graph.total is not None and preload > graph.total:
        text = f"preload_context_num is {preload}, but the buffer has {_extent(graph)}"
        yield Fault(text, "preload_context_num", f"at most {graph.total}", preload)


def _extent(graph: Graph) -> str:
    return plural(graph.total, "context")
