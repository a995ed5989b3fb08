"""Reads the values of a line by their keys.

The vendor prints `key=value`, `key:value`, `key:[value]`, `key[value]` and `key is value`, and
changes order, spacing and letter case between releases. A key here takes all of those, so that a
new or missing one costs nothing else on its line. Patterns are matched against the line in lower
case, with single spaces.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from ffts_construct.task.failure import Endpoint

NUMBER = r"(0x[0-9a-f]{1,16}|\d{1,20}|\(nil\))(?!\w)"
_NAME = r"([^\s,;\[\]\"]{1,500})"
_BRACKETED = r"(?<=\[)([^\]]{1,500})\]"
_DURATION = r"(\d{1,10}(?:\.\d+)?(?: ?s|min(?:\(default\))?)?)(?!\w)"
_SEPARATOR = r" ?(?:[:=]|is\b|(?=\[)) ?\[?"
_NO_RANK = "4294967295"

Convert = Callable[[str], object]


@dataclass(frozen=True)
class Key:
    pattern: str
    """Its first group is the value."""
    convert: Convert
    is_word: bool = False
    """Whether it must not continue a longer word, as `stream_id` does in `report_stream_id`."""

    @cached_property
    def _regex(self) -> re.Pattern[bytes]:
        return re.compile(self.pattern.encode())

    def find(self, lowered: bytes, start: int, end: int) -> re.Match[bytes] | None:
        # A look-behind would cost the pattern its fast search for a literal start.
        while match := self._regex.search(lowered, start, end):
            before = lowered[max(match.start() - 1, 0) : match.start()]
            if not (self.is_word and (before.isalpha() or before == b"_")):
                return match
            start = match.start() + 1
        return None


def integer(text: str) -> int | None:
    if text == "(nil)":
        return 0
    value = int(text, 16) if text[:2] in ("0x", "0X") else int(text)
    return value if value < 1 << 64 else None


def key(names: str, value: str = NUMBER, convert: Convert = integer) -> Key:
    """`names` are set apart by bars. An underscore in one stands for a space or nothing too."""
    return Key(f"(?:{names.replace('_', '[_ ]?')}){_SEPARATOR}{value}", convert, is_word=True)


def name(names: str, convert: Convert = lambda text: text.rstrip(".")) -> Key:
    return key(names, _NAME, convert)


def bracketed(names: str, convert: Convert = str.strip) -> Key:
    return key(names, _BRACKETED, convert)


def number_in(pattern: str) -> Key:
    """For a number that has no key. `#` marks its place."""
    return Key(pattern.replace("#", NUMBER), integer)


def text_in(pattern: str) -> Key:
    return Key(pattern, str.strip)


def flag(pattern: str) -> Key:
    return Key(f"({pattern})", bool)


def numbers(text: str) -> tuple[int, ...]:
    return tuple(integer(word) or 0 for word in re.findall(NUMBER, text.lower()))


def unless(unknown: int) -> Convert:
    return lambda text: None if integer(text) == unknown else integer(text)


def host(text: str) -> str:
    """Without the interface, which only some lines add."""
    return text.partition("%")[0].strip() or text


def node(text: str) -> Endpoint | None:
    """`192.0.2.1/2`, `192.0.2.1(2)`, or a server, a device and a NIC behind their keys."""
    if short := re.fullmatch(r" ?([^\s/(]+) ?[/(](\d{1,9})\)? ?", text):
        return Endpoint(host(short[1]), int(short[2]))
    server = re.search(r"(?i)server(?:id)?[ \[]+([^\s,\]]+)", text)
    device = re.search(r"(?i)device ?id[ \[]+(\d{1,9})", text)
    nic = re.search(r"(?i)(?:device ?ip[ \[]+|^)([\da-f]*[.:][\da-f.:]*[\da-f])", text)
    if not server and not nic:
        return None
    return Endpoint(
        host(server[1]) if server else None,
        int(device[1]) if device else None,
        nic[1] if nic else None,
    )


def _task_id(text: str) -> int:
    """Callbacks get the count of wraps in the upper half."""
    return (integer(text) or 0) & 0xFFFF


def _kernel_name(text: str) -> str | None:
    return None if text in ("not", "none", "NULL") else text.rstrip(".")  # "not found kernel name"


def _rank(text: str) -> str | None:
    return {_NO_RANK: "local", "unknown": None}.get(text, text)


def _registers(text: str) -> tuple[tuple[str, int], ...]:
    pattern = rf"(vec|mte|ifu|ccu|cube|biu|fixp_error[01])(?: error)? info ?[:=] ?{NUMBER}"
    found = re.findall(pattern, text.lower())
    return tuple(sorted((unit, integer(value) or 0) for unit, value in found))


def _plog_time(text: str) -> str | None:
    """From C's `ctime`."""
    with suppress(ValueError):
        return f"{datetime.strptime(text, '%a %b %d %H:%M:%S %Y'):%Y-%m-%d-%H:%M:%S}"
    return None


_DATA_TYPES = (
    "int8 int16 int32 float16 float32 int64 uint64 uint8 uint16 uint32 float64 bfloat16 int128"
)


def _data_type(text: str) -> str:
    """The AI CPU prints a number where the host prints a name."""
    names = {str(code): each for code, each in enumerate(_DATA_TYPES.split())}
    return names.get(text.rstrip("."), text.rstrip("."))


KEYS: dict[str, Key] = {
    "device": key("device_id|dev_id|logic_dev_id|device_logic_id|device"),
    "chip": key("chip_id"),
    "die": key("die_id"),
    "serial": key("serial_number"),
    "stream_id": key("stream_id|falut_stream_id"),
    "task_id": key("task_id|falut_task_id", convert=_task_id),
    "wraps": key("flip_num"),
    "context_id": key("context_id", convert=unless(0xFFFF)),
    "thread_id": key("thread_id"),
    "model_id": key("model_id"),
    "sqe_type": key("sqe_type"),
    "task_type": key("task_type|type"),
    "task_code": key("ret_code|rt_code|error_code", convert=unless(0)),
    "kernel_name": name("kernel_name", _kernel_name),
    "node_name": name("node_name|op_name"),
    "start_pc": key("pc_start|ps_start", convert=unless(0)),
    "current_pc": key("current|current_pc"),
    "block_dim": key("block_dim|blockd_dim"),
    "core": key("core_id"),
    "core_type": key("core_type"),
    "slot": key("slot_id|falut_slot_id"),
    "arguments_address": key("para_base"),
    "registers": Key(r"((?:vec|mte|ifu|ccu|cube|biu) error info.*|fixp_error.*)", _registers),
    "notify_id": key("notify_id"),
    "event_id": key("event_id"),
    "timeout": key("timeout", _DURATION, str),
    "sdma_channel": key("sdma_channel"),
    "copy_source": key("src_addr|src"),
    "copy_destination": key("dst_addr|dst"),
    "copy_length": key("length|size"),
    "copy_type": key("copy_type", rf"(?:\w+\()?{NUMBER}"),
    "tag": bracketed("tag"),
    "communicator": bracketed("identifier|group"),
    "rank": key("rank_id|rank|user_rank"),
    "rank_count": key("rank_size|total_ranks|rank_num|ranks"),
    "remote_rank": key("remote_rank|peer_rank", r"(\w{1,12})\b", _rank),
    "index": key("index|op_exec_idx|op_index"),
    "count": key("count"),
    "data_type": name("data_type", _data_type),
    "reduction": name("reduce_type"),
    "host": bracketed("server_id|server", host),
    "physical_device": key("phydev_id|device_phy_id"),
    "nic": bracketed("device_ip"),
    "address": key("addr|address"),
    "size": key("size"),
    "type_code": key("tensor_type"),
    "shape": key("shape", r"(?<=\[)([^\]]{0,200})\]", lambda text: f"[{text}]"),
    "dtype": name("dtype"),
    "arrived": bracketed("arrival_time", _plog_time),
}
"""The usual key of each field. A row may give others."""
