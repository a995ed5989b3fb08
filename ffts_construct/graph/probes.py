"""Callbacks that watch a replay."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Literal, NamedTuple

from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.errors import InputError, NotDumpedError, quoted
from ffts_construct.graph.accesses import Access, accesses_of
from ffts_construct.layout.enums import DATA, KERNELS, MIX_KERNELS, ContextType
from ffts_construct.layout.table import find_type, layout_of

Cores = Literal["cube", "vector"]


class Probe(NamedTuple):
    """Calls `function(*fields)` each time a context of one of the `types` fires.

    Beside a record's fields and whole addresses there are `id`, `thread`, `context` (the record),
    `accesses` (this thread's) and `blocks`. With `cores`, only kernels that run on that kind of
    core are seen, and `blocks` counts those cores' blocks alone.
    """

    types: Collection[int | str]
    function: Callable[..., object]
    fields: Sequence[str] = ()
    cores: Cores | None = None


class _Event(NamedTuple):
    context: AnyContext
    id: int
    thread: int | None
    cores: Cores | None

    @property
    def accesses(self) -> list[Access]:
        threads = None if self.thread is None else range(self.thread, self.thread + 1)
        return accesses_of(self.context, threads)

    @property
    def blocks(self) -> int:
        counts = self.blocks_by_core()
        return counts.get(self.cores, 0) if self.cores else sum(counts.values())

    def blocks_by_core(self) -> dict[Cores, int]:
        context, code = self.context, self.context.context_type
        if code not in KERNELS:
            return {}
        is_tail = not context.atm or self.thread in (None, context.thread_dim - 1)
        threads = "tail" if is_tail else "non_tail"
        blocks = getattr(context, f"{threads}_blockdim")
        ratio = getattr(context, f"{threads}_block_ratio_n") if code in MIX_KERNELS else 0
        is_cube = code in (ContextType.AICORE, ContextType.MIX_AIC)
        main: Cores = "cube" if is_cube else "vector"
        other: Cores = "vector" if is_cube else "cube"
        return {main: blocks, other: blocks * ratio} if ratio else {main: blocks}


_OF_THE_FIRING = ("id", "thread", "context", "accesses", "blocks")


def bind(probes: Sequence[Probe]) -> Callable[[AnyContext, int, int | None], None]:
    """Checks a table of probes, and gives the function that serves them one firing."""
    by_type: dict[int, list[Probe]] = {}
    for probe in probes:
        if probe.cores not in (None, "cube", "vector"):
            raise InputError(f"cores is {quoted(probe.cores)}, neither 'cube' nor 'vector'")
        for each in [probe.types] if isinstance(probe.types, int | str) else probe.types:
            code = find_type(each) if isinstance(each, str) else each
            names = [
                n if n in _OF_THE_FIRING else layout_of(code).find(n).name for n in probe.fields
            ]
            by_type.setdefault(code, []).append(probe._replace(fields=names))
    return partial(_observe, by_type)


def _observe(
    by_type: dict[int, list[Probe]], context: AnyContext, id: int, thread: int | None
) -> None:
    for probe in by_type.get(known(context, "context_type"), ()):
        event = _Event(context, id, thread, probe.cores)
        try:
            wanted = not probe.cores or probe.cores in event.blocks_by_core()
            values = [getattr(event if n in _OF_THE_FIRING else context, n) for n in probe.fields]
        except NotDumpedError:
            continue
        if wanted:
            probe.function(*values)


def traffic_probes(totals: dict[str, int]) -> list[Probe]:
    """Probes that add up bytes by what is done to them, and blocks by core kind."""
    labels = {
        "write": "bytes_copied",
        "reduce": "bytes_reduced",
        "prefetch": "bytes_prefetched",
        "invalidate": "bytes_invalidated",
        "writeback": "bytes_written_back",
    }
    totals |= dict.fromkeys([*labels.values(), "cube_blocks", "vector_blocks"], 0)

    def add(label: str, amount: int) -> None:
        totals[label] += amount

    def add_bytes(accesses: list[Access]) -> None:
        for access in accesses:
            if access.kind in labels:
                add(labels[access.kind], access.length * access.run_count)

    return [
        Probe(DATA | {ContextType.SDMA}, add_bytes, ["accesses"]),
        Probe(KERNELS, partial(add, "cube_blocks"), ["blocks"], cores="cube"),
        Probe(KERNELS, partial(add, "vector_blocks"), ["blocks"], cores="vector"),
    ]
