"""Rules on fields that every known producer sets alike. Another value may work; none was seen."""

from collections.abc import Collection, Iterator, Mapping

from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.graph.rules.base import Fault, rule
from ffts_construct.graph.structure import Graph
from ffts_construct.layout.enums import (
    DOORBELL_MARK,
    FFTS_PLUS,
    HCCL_MARK,
    RECORD_MARK,
    WRITE_VALUES,
    ContextType,
    SdmaDataType,
    SdmaOpcode,
)
from ffts_construct.task.notifies import DOORBELLS

Usual = Mapping[str, Collection[object]]

_MOST_ITEMS = 4  # of a list whose other items are 0
_UNSEEN = "no known producer does this, so its effect is unknown"
_NOTIFIES = {ContextType.NOTIFY_WAIT, ContextType.NOTIFY_RECORD}
_COMMUNICATION = (0x5A, 0x5B)  # sub-types of the SQE
_MOST_PRELOADED = 1000

_HEADER: Usual = dict.fromkeys(["sssv", "dssv", "sns", "dns"], (1,)) | dict.fromkeys(
    ["ie", "qos", "sro", "dro", "part_id", "mpamns", "pmg", "format"], (0,)
)
_COPY_HEADER: Usual = {**_HEADER, "data_type": (SdmaDataType.FP32, SdmaDataType.INT8)}
_STREAM_IDS: Usual = {
    f"{end}_{name}": (0,)
    for end in ("source", "destination")
    for name in ("stream_id", "substream_id")
}
_BUS: Usual = {
    f"{channel}_{name}": (0,)
    for channel in ("aw", "ar")
    for name in ("snoop", "cache", "prot", "va")
} | {"ar_size": (0,), "write_address_offset": (0,)}
_RECORD: Usual = {**_BUS, "aw_size": (2,), "write_value": ([1, 0, 0, 0],)}
_DOORBELL: Usual = {**_BUS, "aw_size": (3,), "reserved_92": (DOORBELL_MARK,)}
_NOTIFY: Usual = {"satm": (0,), "auto_window": (0,), "notify_id": ([0] * 16,)}
_ONE_THREAD: Usual = {"thread_dim": (1,), "thread_id": (0,), "aten": (0,), "atm": (0,)}
_SQE: Usual = {"sub_type": (*_COMMUNICATION, 0, 6, 7, 0x0A)}
_SQE_TYPES: Usual = {"type": (0,), "ffts_type": (FFTS_PLUS, 0)}


@rule("unusual-sdma", "warning", _UNSEEN, types={ContextType.SDMA})
def unusual_sdma(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """In an SDMA header, `sssv`, `dssv`, `sns` or `dns` is 0, another flag is set, or a copy's data
    type is neither 7 nor 0; or a stream id is set, or an offset without threads. The empty body
    of an HCCL operator that GE embeds is exempt."""
    if not (context.sdma_sqe_header or context.tail_data_length or context.source_address_base):
        return
    header = context.header
    usual = _COPY_HEADER if header.opcode == SdmaOpcode.COPY else _HEADER
    yield from _differences(header, usual, field="sdma_sqe_header")
    yield from _differences(context, _STREAM_IDS)
    if not (context.atm or context.aten):
        offsets = (0, context.non_tail_data_length)
        usual = dict.fromkeys(["source_address_offset", "destination_address_offset"], offsets)
        yield from _differences(context, usual)


@rule("unusual-write", "warning", _UNSEEN, types=WRITE_VALUES)
def unusual_write(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A notify record is not 4 bytes of value 1, a doorbell is not 8 bytes with its mark, or a
    write-value has a bus attribute or an offset."""
    if context.reserved_92 == DOORBELL_MARK or context.write_address_base in DOORBELLS:
        low_half = [*context.write_value[:2], 0, 0]
        yield from _differences(context, {**_DOORBELL, "write_value": [low_half]}, "a doorbell's ")
    elif context.reserved_92 == RECORD_MARK:
        yield from _differences(context, _RECORD, "a record's ")
    elif not context.atm:
        yield from _differences(context, _BUS)


@rule("unusual-notify", "warning", _UNSEEN, types=_NOTIFIES)
def unusual_notify(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A notify context has `satm`, `auto_window` or a list of ids."""
    return _differences(context, _NOTIFY)


@rule("unusual-threads", "warning", _UNSEEN, types={ContextType.SDMA, *_NOTIFIES, *WRITE_VALUES})
def unusual_threads(context: AnyContext, id: int, graph: Graph) -> Iterator[Fault]:
    """A context of a communication task does not have exactly one thread. Such a task is known by
    its SQE's sub-type, or by HCCL's marks. GE's tasks, which have other values, are exempt."""
    sqe = graph.task.sqe
    is_marked = (
        context.reserved_92 in (RECORD_MARK, DOORBELL_MARK)
        if context.context_type in WRITE_VALUES
        else context.reserved_5 == HCCL_MARK
    )
    if graph.plain and (sqe.sub_type in _COMMUNICATION if sqe else is_marked):
        yield from _differences(context, _ONE_THREAD)


@rule("unusual-sqe", "warning", _UNSEEN)
def unusual_sqe(graph: Graph) -> Iterator[Fault]:
    """The SQE has an unknown sub-type or type, or preloads over 1,000 contexts. The types of a
    recorded SQE are exempt, since the runtime overwrites them."""
    if (sqe := graph.task.sqe) is None:
        return
    yield from _differences(sqe, _SQE if graph.task.origin.call else {**_SQE, **_SQE_TYPES})
    if _MOST_PRELOADED < (preload := sqe.preload_context_num) <= (graph.total or 0):
        text = f"preload_context_num is {preload}, and is usually at most 128"
        yield Fault(text, "preload_context_num", f"at most {_MOST_PRELOADED}", preload)


def _differences(
    record: AnyContext, usual: Usual, whose: str = "", field: str = ""
) -> Iterator[Fault]:
    """One fault for all the fields that differ. `field` is the context's, if they lie within it."""
    values = {name: known(record, name) for name in usual}
    odd = [name for name, value in values.items() if _is_known(value) and value not in usual[name]]
    if odd:
        wanted = {name: _shown(next(iter(usual[name]))) for name in odd}
        text = ", ".join(
            f"{name} is {_shown(values[name])} (usually {wanted[name]})" for name in odd
        )
        yield Fault(whose + text, field or " ".join(odd), wanted[odd[0]], _shown(values[odd[0]]))


def _is_known(value: object) -> bool:
    return value is not None and not (isinstance(value, list) and None in value)


def _shown(value: object) -> int | str:
    if isinstance(value, list) and len(value) > _MOST_ITEMS and not any(value[_MOST_ITEMS:]):
        return f"[{', '.join(map(str, value[:_MOST_ITEMS]))}, 0...]"
    return int(value) if isinstance(value, int) else str(value)
