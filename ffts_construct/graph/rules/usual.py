"""Tells quickly that a context is as producers make nearly all of theirs.

No rule that tests one context has anything to say of such a one, so `check` skips them for it.
A property test holds this module to that.
"""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any

from ffts_construct.codec.partial import AnyContext
from ffts_construct.codec.record import Record
from ffts_construct.codec.records import Label, Notify, Sdma, WriteValue
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.enums import HCCL_MARK, RECORD_MARK, ContextType
from ffts_construct.layout.table import MAX_SUCCESSORS
from ffts_construct.task.notifies import DOORBELLS

_EDGES = ("successor_num", "successor_list", "pred_cnt")
_ENDS = ("source_address_base", "destination_address_base")


def unusual_ids(graph: Graph) -> set[int]:
    """The contexts that the rules must look at."""
    models, successors = _models(), graph.successors
    unusual = set(graph.with_strays)
    for id, context in graph.contexts.items():
        if (model := models.get(type(context))) is None:
            unusual.add(id)
            continue
        get_fixed, usual_values, is_sound = model
        count = context.successor_num
        if not (
            get_fixed(context) in usual_values
            and context.pred_cnt == context.pred_cnt_init
            and count <= MAX_SUCCESSORS
            and not any(context.successor_list[count:])
            and (count < 2 or len(set(successors[id])) == count)
            and is_sound(context)
        ):
            unusual.add(id)
    return unusual


def _is_sound_copy(copy: AnyContext) -> bool:
    return bool(
        0 < copy.tail_data_length == copy.non_tail_data_length
        and not (copy.sdma_sqe_header & 0xF and copy.tail_data_length % 4)
        and (copy.source_address_base_h or copy.source_address_base_l)
        and (copy.destination_address_base_h or copy.destination_address_base_l)
    )


def _is_sound_record(write: AnyContext) -> bool:
    return not write.write_address_base_l % 4 and write.write_address_base not in DOORBELLS


_Model = tuple[Callable[[Any], object], list[object], Callable[[Any], bool]]


def _model(
    examples: list[Record], free: tuple[str, ...], is_sound: Callable[[Any], bool]
) -> _Model:
    """All fields but those whose names begin as one of `free` are as in one of the examples."""
    fields = examples[0].layout.fields
    get_fixed = attrgetter(*(name for name in fields if not name.startswith(_EDGES + free)))
    return get_fixed, [get_fixed(example) for example in examples], is_sound


@cache
def _models() -> dict[type, _Model]:
    marks = (HCCL_MARK, 0)
    copies: list[Record] = [
        Sdma(reserved_5=mark, opcode=opcode) for opcode in ("COPY", "ADD") for mark in marks
    ]
    record = WriteValue(aw_size=2, write_value=[1], reserved_92=RECORD_MARK)
    labels: list[Record] = [Label(reserved_5=mark) for mark in marks]
    wait = Notify(context_type=ContextType.NOTIFY_WAIT)
    return {
        Sdma: _model(copies, (*_ENDS, "non_tail_data_length", "tail_data_length"), _is_sound_copy),
        WriteValue: _model([record], ("write_address_base",), _is_sound_record),
        Notify: _model([wait], ("notify_id_base",), lambda wait: True),
        Label: _model(labels, ("reserved_76",), lambda label: True),
    }
