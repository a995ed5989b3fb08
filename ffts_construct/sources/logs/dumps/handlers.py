"""What to do with each line that holds words, or frames them."""

import re
import struct
from array import array
from binascii import unhexlify

from ffts_construct.codec.buffers import MAX_CONTEXTS, decode_as
from ffts_construct.codec.partial import WORDS
from ffts_construct.codec.records import Sqe
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import FFTS_PLUS, TYPE_NAMES
from ffts_construct.layout.sqe import SQE_BYTES
from ffts_construct.layout.table import BY_TYPE, layout_of
from ffts_construct.sources.logs.dumps.dump import Dump
from ffts_construct.sources.logs.dumps.pattern import Facts
from ffts_construct.sources.logs.session import Ids, Thread
from ffts_construct.task.model import Launch, launch_counts
from ffts_construct.task.phrasing import spans

_SQE_WORDS = SQE_BYTES // 4
_LAYOUT_OF_WORDING = {
    "sdma type": "Sdma",
    **{TYPE_NAMES[code]: layout.name for code, layout in BY_TYPE.items()},
}


def little_endian(words: bytes) -> bytes:
    """Words printed as numbers, with or without anything between, to their bytes in memory."""
    # %#010x gives ten characters, of which the first two are 0x or 00.
    digits = [word[2:] if len(word) == 10 else word for word in words.replace(b",", b" ").split()]
    swapped = array("I", unhexlify(b"".join(digits)))
    swapped.byteswap()
    return swapped.tobytes()


def ids_of(facts: Facts) -> Ids | None:
    """Some lines put the count of task id wraps in the upper half."""
    if "stream_id" in facts and "task_id" in facts:
        return facts.pop("stream_id"), facts.pop("task_id") & 0xFFFF
    return None


def _host_dump(thread: Thread, form: str, id: int, word: int) -> Dump:
    """The open dump, unless this word cannot be its next: then its end line was lost."""
    dump = thread.host
    if dump is None or dump.origin.forms[0] != form or (id, word) < thread.host_cursor:
        return thread.begin_host(form)
    return dump


def host_words(thread: Thread, form: str, id: int, first: int, data: bytes) -> None:
    cursor = (id, first + len(data) // 4)
    if thread.host and cursor == thread.host_cursor and len(data) < CONTEXT_BYTES:
        printed = thread.host.contexts.get(id, b"")[4 * first :]
        if printed.startswith(data):
            return  # the line is doubled
    _host_dump(thread, form, id, first).put(id, first, data)
    thread.host_cursor = cursor


def announce(thread: Thread, form: str, facts: Facts) -> None:
    """Counts that come ahead of the dump."""
    if "total" in facts:
        thread.close_host()
        thread.announced, thread.last_launch = Launch(), None
    thread.announced = thread.announced._replace(**facts)


def begin(thread: Thread, form: str, facts: Facts) -> None:
    dump = thread.begin_host(form)
    dump.total = facts["length"] // CONTEXT_BYTES if "length" in facts else None
    if ids := ids_of(facts):
        thread.name_host(dump, ids)


def end(thread: Thread, form: str, facts: Facts) -> None:
    thread.close_host()


def host_heading(thread: Thread, form: str, facts: Facts) -> None:
    if ids := ids_of(facts):
        dump = _host_dump(thread, form, facts["id"], 0)
        if dump.ids not in (None, ids):
            dump = thread.begin_host(form)
        if dump.ids is None:
            thread.name_host(dump, ids)


def submitted(thread: Thread, form: str, facts: Facts) -> None:
    """R5's headings print before the task has its final id. This line has that."""
    ids = ids_of(facts)
    thread.close_host()
    if ids and thread.last_launch is not None:
        dump = thread.spool[thread.last_launch]
        if dump.origin.forms[0] == form and dump.origin.stream_id in (None, ids[0]):
            thread.launches.name(dump, ids)
            thread.spool[dump.serial] = dump


def old_context(thread: Thread, form: str, facts: Facts) -> None:
    thread.next_side = "device"


def whole_mix_context(thread: Thread, form: str, facts: Facts) -> None:
    dump = thread.begin_host(form)
    dump.total, dump.layouts[0] = 1, "MixAicAiv"
    dump.put(0, 0, little_endian(facts["words"]))
    thread.close_host()


def sparse_context(thread: Thread, form: str, facts: Facts) -> None:
    """G1 omits zeros, so a line that was cut tells nothing of the words past its last."""
    items = {int(j): int(word, 16) for j, word in re.findall(rb"(\d+)\]=\[(\w+)", facts["words"])}
    count = WORDS if "closed" in facts else max(items, default=-1) + 1
    if facts["id"] < MAX_CONTEXTS and 0 < count <= WORDS:
        data = struct.pack(f"<{count}I", *(items.get(j, 0) for j in range(count)))
        host_words(thread, form, facts["id"], 0, data)


def row_heading(thread: Thread, form: str, facts: Facts) -> None:
    thread.close_rows()
    dump = _host_dump(thread, form, facts["id"], 0)
    dump.total = dump.logged.total if dump.total is None else dump.total
    thread.host_cursor, thread.rows = (facts["id"], WORDS), (facts["id"], [])
    thread.session.awaiting_rows.add(thread)


def bare_row(thread: Thread, row: bytes | None) -> None:
    """A line of H2, which looks like bytes in memory but is a word; or the rule under it."""
    if thread.rows and row and len(thread.rows[1]) <= 2 * WORDS:
        thread.rows[1].append(bytes.fromhex(row.decode())[::-1])
    elif thread.rows:
        thread.close_rows()


def device_words(
    thread: Thread, form: str, id: int, first: int, data: bytes, wording: str = ""
) -> None:
    piece, cursor = thread.piece, (id, first + len(data) // 4)
    if (
        piece is None
        or form not in piece.origin.forms
        or not (id, 0) <= thread.piece_cursor <= (id, first)
    ):
        piece = thread.begin_piece(form, None, id)
        if form == "R4":
            piece.total, piece.layouts[0] = 1, "MixAicAiv"
        elif layout := _LAYOUT_OF_WORDING.get(wording):
            piece.layouts[id] = layout
    piece.put(id, first, data)
    thread.piece_cursor = cursor


def device_heading(thread: Thread, form: str, facts: Facts) -> None:
    """R3's begin line and its line for each context, and R2's detail line."""
    if not (ids := ids_of(facts)):
        return
    thread.report_launch(ids)
    piece = thread.begin_piece(form, ids, facts.get("id"))
    piece.total, piece.opened = facts.get("total"), "total" in facts
    if "id" in facts:
        thread.piece_cursor = (facts["id"], 0)
        if "code" in facts:
            piece.layouts[facts["id"]] = layout_of(facts["code"]).name
    else:
        thread.close_piece()


def device_end(thread: Thread, form: str, facts: Facts) -> None:
    thread.close_piece()
    if ids := ids_of(facts):
        thread.report(form, None, ids)


def host_sqe_half(thread: Thread, form: str, facts: Facts) -> None:
    """R7's two lines look alike. Word 2 of the first holds the FFTS type; the second's is an
    aligned address."""
    data = little_endian(facts["words"])
    if _is_ffts_plus(data):
        thread.close_host()
        dump = _launch_of(thread, data) or thread.new_dump(form, "host")
        if form not in dump.origin.forms:
            dump.origin.forms.append(form)
        dump.sqe, dump.logged = data, _counts(data)
        thread.spool[dump.serial], thread.last_launch = dump, dump.serial
    elif thread.last_launch is not None:
        dump = thread.spool[thread.last_launch]
        if dump.sqe and len(dump.sqe) == len(data):
            dump.sqe += data
            thread.spool[dump.serial] = dump


def _launch_of(thread: Thread, sqe: bytes) -> Dump | None:
    if thread.last_launch is None:
        return None
    dump = thread.spool[thread.last_launch]
    is_its = dump.origin.forms in (["R5"], ["R6"]) and dump.total in (None, _counts(sqe).total)
    return dump if is_its else None


def device_sqe_heading(thread: Thread, form: str, facts: Facts) -> None:
    close_sqe(thread)
    thread.sqe = thread.new_dump(form, "device")
    thread.report(form, thread.sqe.serial, ids_of(facts))


def device_sqe_word(thread: Thread, form: str, facts: Facts) -> None:
    for index, word in re.findall(rb"(\d+)\]=(\w+)", facts["words"]):
        if int(index) <= max(thread.sqe_words, default=-1):
            close_sqe(thread)
        if thread.sqe is None:
            device_sqe_heading(thread, form, {})
        thread.sqe_words[int(index)] = little_endian(word)


def close_sqe(thread: Thread) -> None:
    """Only an SQE whose FFTS type is 4 is ours: a plain kernel's has another layout."""
    words, dump = thread.sqe_words, thread.sqe
    thread.sqe_words, thread.sqe = {}, None
    data = b"".join(words.get(j, bytes(4)) for j in range(_SQE_WORDS))
    if dump is None or not _is_ffts_plus(data):
        return
    if lost := [j for j in range(_SQE_WORDS) if j not in words]:
        dump.warnings.append(f"the SQE lacks words {spans(lost)}")
    else:
        dump.sqe = data
    if {6, 7} <= words.keys():
        dump.logged = _counts(data)
    thread.spool[dump.serial] = dump


def _sqe(data: bytes) -> Sqe:
    return decode_as(Sqe, data.ljust(SQE_BYTES, b"\0"))


def _is_ffts_plus(data: bytes) -> bool:
    return _sqe(data).ffts_type == FFTS_PLUS


def _counts(data: bytes) -> Launch:
    return launch_counts(_sqe(data))
