"""The pieces that drawn tasks are made of: sound ones, and ones with a planted fault."""

from collections.abc import Callable
from itertools import count
from typing import Any

from ffts_construct.authoring.builder import Builder, Handle
from ffts_construct.authoring.strided import cover_slice
from ffts_construct.fuzzing.graphs import Part, graph_of
from ffts_construct.task.model import Task


class Scene:
    """A builder, memory that nothing else touches, and the context to go on from."""

    def __init__(self) -> None:
        self.builder = Builder()
        self.sqe: dict[str, int] = {}
        self._pages = count(0x12C0_0000_0000, 1 << 24)
        self.last = self.builder.label()

    def fresh(self) -> int:
        return next(self._pages)

    def work(self, n: int, **fields: Any) -> Handle:
        """One of six kinds of operation, by `n`."""
        builder, a, b = self.builder, self.fresh(), self.fresh()
        kinds: list[Callable[[], Handle]] = [
            lambda: builder.copy(a, b, 1 + n, **fields),
            lambda: builder.wait(n, **fields),
            lambda: builder.record(a, **fields),
            lambda: builder.kernel(
                a, b, 1 + n % 48, core="cube" if n % 4 == 1 else "vector", **fields
            ),
            lambda: builder.reduce(a, b, 4 * (1 + n), **fields),
            lambda: builder.mix_kernel(a, a + 0x1000, b, 1 + n % 24, **fields),
        ]
        return kinds[n % len(kinds)]()

    def then(self, type: str, **fields: Any) -> Handle:
        return self.builder.add(type, after=self.last, **fields)

    def copy(self, **fields: Any) -> Handle:
        return self.builder.copy(self.fresh(), self.fresh(), 4096, after=self.last, **fields)

    def kernel(self, **fields: Any) -> Handle:
        return self.builder.kernel(self.fresh(), self.fresh(), 8, after=self.last, **fields)

    def build(self) -> Task:
        return self.builder.build(**self.sqe)


def add_shape(scene: Scene, part: Part, first_kind: int) -> None:
    size, edges = graph_of([part], in_series=False)
    nodes = [scene.work(first_kind + i) for i in range(size)]
    for a, b in edges:
        nodes[b].after(nodes[a])
    nodes[0].after(scene.last)
    scene.last = nodes[-1]


def _condition(scene: Scene, n: int) -> Handle:
    switch = scene.builder.condition(scene.fresh(), n % 6, scene.fresh(), after=scene.last)
    return scene.builder.merge(*(scene.work(n + i, after=b) for i, b in enumerate(switch.branches)))


def _case(scene: Scene, n: int) -> Handle:
    switch = scene.builder.case(scene.fresh(), 1 + n % 26, after=scene.last)
    return scene.builder.merge(*(scene.work(n + i, after=b) for i, b in enumerate(switch.branches)))


def _loop(scene: Scene, n: int) -> Handle:
    head = scene.builder.merge(scene.last)
    body, done = scene.builder.case(scene.fresh(), 2, after=head).branches
    head.after(scene.work(n, after=body))
    return done


def _window(scene: Scene, n: int) -> Handle:
    def body(slot: int) -> None:
        scene.work(n + 1, after=scene.work(n))

    return scene.builder.window(body, threads=1 + n % 255, size=1 + n % 5, after=scene.last)


def _cache(scene: Scene, n: int) -> Handle:
    def region(type: str, **fields: Any) -> Handle:
        [context] = cover_slice(
            type, scene.fresh(), [8, 64], [slice(None), slice(1 + n % 64)], element_size=2
        )
        return scene.builder.add(context, **fields)

    kernel = scene.kernel().prefetch(*(region("FLUSH_DATA") for _ in range(1 + n % 4)))
    region("WRITEBACK_DATA", after=kernel)
    return region("INVALIDATE_DATA", after=kernel)


PLAIN: dict[str, Callable[[Scene, int], Handle]] = {"cache": _cache}
CONTROL: dict[str, Callable[[Scene, int], Handle]] = {
    "condition": _condition,
    "case": _case,
    "loop": _loop,
    "window": _window,
}


def _cycle(scene: Scene, n: int) -> None:
    first = last = scene.then("LABEL")
    for i in range(n % 5):
        last = scene.work(i, after=last)
    scene.build()  # for the id
    last.set(successor_list=[first.id])


def _overflow(scene: Scene, n: int) -> None:
    hub = scene.then("NOTIFY_WAIT", successor_num=27 + n % 229)
    for i in range(26):
        scene.work(i, after=hub)


def _crowd(scene: Scene, n: int) -> None:
    target = scene.then("NOTIFY_WAIT", pred_cnt_init=n % 8)
    others = [scene.then("LABEL") for _ in range(255 + n % 8)]
    scene.build()
    for other in others:
        other.set(successor_list=[target.id])


def _late_root(scene: Scene, n: int) -> None:
    scene.work(n)
    scene.sqe["ready_context_num"] = (scene.build().ready or 0) - 1


def _race(scene: Scene, n: int) -> None:
    target = scene.fresh()
    for offset in (0, n % 4096):
        scene.copy(destination_address_base=target + offset)


def _overlap(scene: Scene, n: int) -> None:
    start = scene.fresh()
    scene.copy(source_address_base=start, destination_address_base=start + n % 4096)


FAULTS: dict[str, Callable[[Scene, int], object]] = {
    "count-above-in-degree": lambda s, n: s.copy(pred_cnt_init=2 + n % 254),
    "count-below-in-degree": lambda s, n: s.copy(pred_cnt_init=1 + n % 2).after(s.copy(), s.copy()),
    "list-overflow": _overflow,
    "id-out-of-range": lambda s, n: s.copy(successor_list=[0xFFFF - n]),
    "cycle": _cycle,
    "in-degree-overflow": _crowd,
    "unknown-type": lambda s, n: s.builder.add(0x1000 + n, after=s.last),
    "working-count-differs": lambda s, n: s.copy(pred_cnt=2 + n % 254),
    "prefetch-config-mismatch": lambda s, n: s.kernel(prefetch_config=1 + n % 255),
    "prefetch-slot-type": lambda s, n: s.kernel(src_slot=[0]),
    "bad-condition": lambda s, n: s.builder.condition(
        s.fresh(), 6 + n % 250, s.fresh(), after=s.last
    ),
    "branch-count-mismatch": lambda s, n: s.builder.case(
        s.fresh(), 2, after=s.last, label_list_len=3 + n % 20
    ),
    "out-label-count": lambda s, n: _window(s, 0).set(pred_cnt_init=2 + n % 254),
    "empty-kernel": lambda s, n: s.kernel(**{("blockdim", "task_start_pc")[n % 2]: 0}),
    "bad-schedule-mode": lambda s, n: s.kernel(schem=2 + n % 2),
    "tail-differs": lambda s, n: s.copy(tail_data_length=1 + n % 4095),
    "bad-sdma-operation": lambda s, n: s.copy(opcode=10 + n % 6),
    "partial-element": lambda s, n: s.copy(opcode="ADD", data_length=4 * n + 1 + n % 3),
    "empty-copy": lambda s, n: s.copy(data_length=0),
    "bad-write": lambda s, n: s.builder.record(s.fresh() + 1 + n % 3, after=s.last),
    "race": _race,
    "copy-overlaps-itself": _overlap,
}
"""How to break each rule, and no other, in a way that the buffer alone shows."""

SQE_FAULTS: dict[str, Callable[[Scene, int], object]] = {
    "root-outside-ready": _late_root,
    "bad-ready-count": lambda s, n: s.sqe.update(ready_context_num=0),
    "total-mismatch": lambda s, n: s.sqe.update(total_context_num=0xFFFF - n),
    "preload-above-total": lambda s, n: s.sqe.update(preload_context_num=0xFFFF - n),
}
