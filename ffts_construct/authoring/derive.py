"""The bookkeeping that the builder and the text form share: which fields follow from which."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, takewhile
from typing import Any

from ffts_construct.codec.buffers import MAX_CONTEXTS
from ffts_construct.codec.partial import AnyContext
from ffts_construct.codec.record import CLASSES, unchecked
from ffts_construct.codec.records import Sqe
from ffts_construct.codec.values import checked
from ffts_construct.errors import FieldError
from ffts_construct.graph.edges import edges_from, prefetches
from ffts_construct.layout.enums import FFTS_PLUS, ContextType
from ffts_construct.layout.table import Field, Layout, View, layout_of

MAX_PRELOAD = 128

Derived = Iterator[tuple[str, int]]
"""Fields and their values. Each is worked out from the record as it then stands."""


class Draft:
    """A record, and which of its fields the author set. Those stay as they are."""

    __slots__ = ("explicit", "lengths", "record")

    def __init__(self, layout: Layout) -> None:
        self.record: Any = unchecked(CLASSES[layout])()
        self.explicit: dict[str, None] = {}  # a quarter of a set's size, and no work for the GC
        self.lengths: dict[str, int] = {}  # of the arrays, before padding

    @classmethod
    def of_type(cls, code: int) -> "Draft":
        draft = cls(layout_of(code))
        draft.record.context_type = code
        return draft

    def set(self, name: str, value: Any) -> None:
        field, stored = resolve(self.record.layout, name)
        if field.count > 1:
            value = list(value) if isinstance(value, Iterator) else value
            setattr(self.record, field.name, checked(field, value))
            self.lengths[field.name] = len(value)
        else:
            setattr(self.record, field.name, checked(field, value))
        self.explicit |= stored

    def link(self, name: str, ids: list[int]) -> None:
        """Fill a list of ids, unless the author did."""
        if name not in self.explicit:
            setattr(
                self.record, name, ids + [0] * (self.record.layout.fields[name].count - len(ids))
            )
            self.lengths[name] = len(ids)

    def fill(self, derived: Derived) -> None:
        for name, value in derived:
            if name not in self.explicit:
                setattr(self.record, name, value)

    def fill_own(self) -> None:
        """Derive what follows from this context alone."""
        record, explicit = self.record, self.explicit
        for tail, other in twins(record.layout):
            if tail not in explicit:
                setattr(record, tail, getattr(record, other))
            elif other not in explicit:
                setattr(record, other, getattr(record, tail))
        self.fill(from_lists(record, self.lengths))


@cache
def resolve(layout: Layout, name: str) -> tuple[Field, dict[str, None]]:
    """A field by any of its names, and the stored fields that it sets.

    `data_length` stands for `non_tail_data_length`, from which the tail's is derived.
    """
    if f"non_tail_{name}" in layout.fields or f"non_tail_{name}" in layout.views:
        name = f"non_tail_{name}"
    field = layout.find(name)
    parts = [field.low, field.high] if isinstance(field, View) else [field]
    return field, dict.fromkeys(part.name for part in parts if part)


@cache
def twins(layout: Layout) -> list[tuple[str, str]]:
    return [(name, f"non_{name}") for name in layout.fields if name.startswith("tail_")]


def from_lists(record: AnyContext, lengths: dict[str, int]) -> Derived:
    for slots, used in record.layout.lists:
        yield used.name, lengths.get(slots.name, 0)
    if "src_slot" in record.layout.fields:
        yield "prefetch_enable_bitmap", (1 << lengths.get("src_slot", 0)) - 1
        yield "prefetch_once_bitmap", record.prefetch_enable_bitmap
        yield "prefetch_config", record.prefetch_once_bitmap << 4 | record.prefetch_enable_bitmap
    elif "label_list_len" in record.layout.fields:
        yield "label_list_len", record.successor_num


def from_count(record: AnyContext, count: int) -> Derived:
    if "cnt" not in record.layout.fields:
        yield "pred_cnt_init", count
        yield "pred_cnt", record.pred_cnt_init
        return
    yield "cnt_init", count
    yield "cnt", record.cnt_init
    is_writeback = record.context_type == ContextType.WRITEBACK_DATA
    yield "orig_consumer_counter", 0 if is_writeback else record.cnt_init
    yield "run_consumer_counter", record.orig_consumer_counter


def natural_counts(records: Sequence[AnyContext]) -> list[int]:
    """The count that each context should have: its in-degree, but for windows and prefetches."""
    counts = Counter(chain.from_iterable(record.successors for record in records))
    special = {}
    for id, record in enumerate(records):
        if record.layout.name == "AtStart":
            special[id] = 1
        elif record.layout.name == "AtEnd":
            slots = list(edges_from(id, record))
            starts = [e.target for e in slots if e.kind == "restart" and e.target < len(records)]
            if starts and records[starts[0]].layout.name == "AtStart":
                threads = records[starts[0]].thread_dim
                special |= {edge.target: threads for edge in slots if edge.kind == "out"}
        elif "src_slot" in record.layout.fields:
            named = (target for _, target in prefetches(record) if target < len(records))
            fetches = (id for id in named if records[id].context_type == ContextType.FLUSH_DATA)
            special |= {id: counts[id] or 1 for id in fetches}
    return [special.get(id, counts.get(id, 0)) for id in range(len(records))]


def from_contexts(sqe: Sqe, records: Sequence[AnyContext]) -> Derived:
    if len(records) > MAX_CONTEXTS:
        raise FieldError(f"an SQE launches {MAX_CONTEXTS} contexts at most, not {len(records)}")
    yield "ffts_type", FFTS_PLUS
    yield "total_context_num", len(records)
    yield "ready_context_num", sum(1 for _ in takewhile(lambda r: not r.pred_cnt_init, records))
    yield "preload_context_num", min(sqe.ready_context_num, MAX_PRELOAD)


def derive_sqe(records: Sequence[AnyContext], draft: Draft | None = None) -> Sqe:
    """The SQE that launches these contexts, their leading roots being the ready prefix."""
    draft = draft or Draft(Sqe.layout)
    draft.fill(from_contexts(draft.record, records))
    sqe: Sqe = draft.record
    return sqe
