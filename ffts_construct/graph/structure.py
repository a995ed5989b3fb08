"""The shape of a task, worked out once for the rules, the races and the replay."""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import chain, takewhile

from ffts_construct.codec.partial import AnyContext, PartialContext, known, used_slots
from ffts_construct.errors import NotDumpedError
from ffts_construct.graph.edges import edges_from, prefetches
from ffts_construct.graph.walks import cycles, depth_first_order, reachable
from ffts_construct.layout.enums import KERNELS, SWITCHES, TYPE_NAMES, ContextType
from ffts_construct.task.model import Task

_CONTROL = SWITCHES | {ContextType.AT_START, ContextType.AT_END}
_WITH_ONE_LIST = TYPE_NAMES.keys() - {ContextType.COND_SWITCH, ContextType.AT_END}


class Graph:
    """The counted edges of a task, as far as its dump tells them."""

    def __init__(self, task: Task, ready: int | None = None) -> None:
        self.task = task
        self.contexts = task.contexts
        self.total = task.total
        self.types: dict[int, int | None] = {}
        self.counts: dict[int, int | None] = {}
        self.successors: dict[int, list[int]] = {}
        """Edges to contexts that exist, with repeats, for each context that the dump holds."""
        self.with_strays: set[int] = set()
        """The contexts that also name one that does not exist."""
        self.edges_known = len(self.contexts) == self.total
        """Whether those are all the edges, so that in-degrees are exact."""
        for id, context in self.contexts.items():
            self._add(id, context)
        self.in_degree = Counter(chain.from_iterable(self.successors.values()))
        self.by_type: dict[int | None, list[int]] = defaultdict(list)
        for id, code in self.types.items():
            self.by_type[code].append(id)
        self.plain = all(
            code is None or (code in TYPE_NAMES and code not in _CONTROL) for code in self.by_type
        )
        given = task.ready if ready is None else ready
        self.ready_assumed = given is None
        self.ready = self._leading_zero_counts() if given is None else given

    def _add(self, id: int, context: AnyContext) -> None:
        try:
            code, count = context.context_type, context.pred_cnt_init
            if code in _WITH_ONE_LIST and type(context) is not PartialContext:  # for speed
                targets = context.successor_list[: context.successor_num]
            else:
                targets = context.successors
        except NotDumpedError:
            code, count = known(context, "context_type"), known(context, "pred_cnt_init")
            targets = [edge.target for edge in edges_from(id, context) if edge.kind != "prefetch"]
            self.edges_known = False
        if code not in TYPE_NAMES:  # nothing says that such a context has a successor list
            targets, self.edges_known = [], False
        if targets and self.total is not None and max(targets) >= self.total:
            targets = [target for target in targets if target < self.total]
            self.with_strays.add(id)
        self.types[id], self.counts[id], self.successors[id] = code, count, targets

    def _leading_zero_counts(self) -> int:
        return sum(1 for _ in takewhile(lambda id: self.counts.get(id) == 0, range(1 << 31)))

    def why_edges_unknown(self) -> str:
        return "; ".join(self.task.missing()) or "a type code is unknown"

    def of_type(self, *codes: int) -> list[int]:
        return sorted(chain.from_iterable(self.by_type.get(code, ()) for code in codes))

    @cached_property
    def starts(self) -> list[int]:
        """The contexts of the ready prefix whose count is 0."""
        return [id for id, count in self.counts.items() if count == 0 and id < self.ready]

    @cached_property
    def prefetched_by(self) -> dict[int, list[int]]:
        """The prefetch contexts of each kernel that has any."""
        named = {}
        for id in self.of_type(*KERNELS):
            with suppress(NotDumpedError):
                if slots := prefetches(self.contexts[id]):
                    named[id] = [target for _, target in slots]
        return named

    @cached_property
    def window_ends(self) -> dict[int, tuple[list[int], list[int]]]:
        """For each AT_END, the contexts that it restarts and its out-labels."""
        ends = {}
        for id in self.of_type(ContextType.AT_END):
            with suppress(NotDumpedError):
                context = self.contexts[id]
                restarts, outs = (used_slots(context, *side) for side in context.layout.lists)
                ends[id] = restarts, outs
        return ends

    @cached_property
    def out_labels(self) -> set[int]:
        return {label for _, outs in self.window_ends.values() for label in outs}

    @cached_property
    def forward(self) -> dict[int, list[int]]:
        """The edges less those by which an AT_END restarts its window slot."""
        outs = {id: outs for id, (_, outs) in self.window_ends.items()}
        return self.successors | outs if outs else self.successors

    @cached_property
    def order(self) -> list[int]:
        """Every context, and each before its successors unless they close a loop or a cycle."""
        return depth_first_order(self.forward, [*self.starts, *self.contexts])

    @cached_property
    def after_switch(self) -> set[int]:
        return reachable(self.successors, self.of_type(*SWITCHES))

    def is_merge(self, id: int) -> bool:
        """Whether one signal is meant to fire this context, of the several that may come."""
        if self.types[id] == ContextType.LABEL and self.counts[id] == 1:
            return not self.edges_known or id in self.after_switch
        return self.types[id] == ContextType.AT_START

    @cached_property
    def threads(self) -> dict[int, range]:
        """The threads that each context of an auto-thread window runs."""
        threads: dict[int, range] = {}
        for start in self.of_type(ContextType.AT_START):
            with suppress(NotDumpedError):
                slot = self.contexts[start]
                numbers = range(slot.thread_id_init, slot.thread_dim, slot.thread_window_size or 1)
                members = [start]
                for id in members:
                    if id not in threads:
                        threads[id] = numbers
                        members += self.prefetched_by.get(id, ())
                        if self.types.get(id) != ContextType.AT_END:
                            members += self.successors.get(id, ())
        return threads

    @cached_property
    def cycles(self) -> list[list[int]]:
        """The cycles that pass through neither a switch nor a window's restart, as loops do."""
        if all(not targets or min(targets) > id for id, targets in self.forward.items()):
            return []
        return cycles(self.forward | {id: [] for id in self.of_type(*SWITCHES)})

    @cached_property
    def firing_order(self) -> list[int]:
        """The contexts that can fire if every switch takes every branch, as they first would."""
        awaited = dict(self.counts)
        for label in self.out_labels & awaited.keys():  # signalled once a thread, not once an edge
            awaited[label] = min(awaited[label] or 0, self.in_degree[label])
        order = list(self.starts)
        for id in order:
            for target in self.forward[id]:
                if count := awaited.get(target):
                    awaited[target] = count - 1
                    if count == 1:
                        order.append(target)
        return order

    @cached_property
    def never_fire(self) -> set[int]:
        """The contexts that cannot fire, prefetches aside. Empty unless all edges are known."""
        if not self.edges_known or len(self.firing_order) == len(self.contexts):
            return set()
        named = chain.from_iterable(self.prefetched_by.values())
        return self.contexts.keys() - self.firing_order - set(named)
