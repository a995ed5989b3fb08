"""Reads the text that xxd, hexdump, od and gdb print for a buffer."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Literal, NamedTuple

from ffts_construct.codec.buffers import refuse_oversize
from ffts_construct.errors import InputError, quoted
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import TYPE_NAMES

ByteOrder = Literal["little", "big"]

_SAMPLE = 256  # rows to tell the dialect by
_HEX = "[0-9a-fA-F]"

# Each dialect splits a line into an offset, groups of digits and a column of characters.
# A repeated group costs memory for each repeat, so those that may be long are character classes.
_DIALECTS = {
    "gdb": rf"(?:=> )?0x(?P<offset>{_HEX}{{1,16}})(?: <.{{0,400}}>)?:"
    rf"(?P<groups>(?:\s+0x{_HEX}{{2,16}}){{1,256}})",
    "xxd": rf"(?P<offset>{_HEX}{{4,16}}):\s+(?P<groups>{_HEX}+(?: {_HEX}+){{0,255}})"
    r"(?:\s\s+(?P<text>.*))?",
    "c": rf"(?P<groups>0[xX]{_HEX}{{2}}[0-9a-fA-FxX,\s]*)",
    "bare": rf"(?P<groups>{_HEX}[0-9a-fA-F\s]*)(?:(?<=\s)[|>].*)?",  # od, hexdump, or no offsets
}
_ROWS = {name: re.compile(pattern) for name, pattern in _DIALECTS.items()}


class _Row(NamedTuple):
    line: int
    offset: str | None
    groups: list[str]
    text: str = ""
    follows_star: bool = False

    @property
    def size(self) -> int:
        return sum(map(len, self.groups)) // 2


def dialect_of(lines: list[str]) -> str | None:
    """The dialect of most of these lines. A title, a prompt or a fence may be among them."""
    lines = [text for line in lines[:_SAMPLE] if (text := line.strip()) not in ("", "*")]
    counts = {
        name: sum(bool(row.fullmatch(line[:4096])) for line in lines) for name, row in _ROWS.items()
    }
    best = max(counts, key=lambda name: counts[name])
    return best if counts[best] and 3 * counts[best] >= len(lines) else None


def read_hex(lines: Iterable[str], byte_order: ByteOrder | None) -> tuple[bytes, list[str]]:
    """The bytes of a dump, and warnings."""
    lines = iter(lines)
    head = list(islice(lines, _SAMPLE))
    if not (dialect := dialect_of(head)):
        raise InputError("this is not a dump from xxd, hexdump, od or gdb")
    warnings: list[str] = []
    rows = _rows(chain(head, lines), dialect, warnings)
    sample = list(islice(rows, _SAMPLE))
    rows = chain(sample, rows)
    if dialect == "bare" and _has_offsets(sample):
        dialect, sample, rows = "od", [*map(_split_offset, sample)], map(_split_offset, rows)
    width = len(sample[0].groups[0]) // 2 if sample and sample[0].groups else 1
    data = _join(rows, _radix(sample, dialect), width if width <= 8 else None)
    if width not in (2, 4, 8):
        return data, warnings
    swapped = _swap(data, width)
    order = byte_order or _byte_order(dialect, width, sample, data, swapped, warnings)
    return swapped if order == "little" else data, warnings


def _rows(lines: Iterable[str], dialect: str, warnings: list[str]) -> Iterator[_Row]:
    star, started, skipped = False, False, None
    for number, line in enumerate(lines, 1):
        if (line := line.strip()) == "*":
            star = True
        elif match := _ROWS[dialect].fullmatch(line):
            parts = match.groupdict("")
            if skipped and not parts.get("offset") and not warnings:
                warnings.append(f"line {skipped} is not part of the dump, and was skipped")
            groups = re.sub("0[xX]|,", " ", parts["groups"]).split()
            yield _Row(number, parts.get("offset"), groups, parts.get("text", ""), star)
            star, started = False, True
        elif line and started:
            skipped = skipped or number
    if star:
        raise InputError("the dump ends in a * line, so how often the row above repeats is unknown")


def _has_offsets(sample: list[_Row]) -> bool:
    """Whether the first column counts bytes, as od's and hexdump's does."""
    first, *groups = sample[0].groups
    if not groups or len(first) < 4:
        return False
    if len(first) != len(groups[0]):
        return True
    rows = [*map(_split_offset, sample)]
    return len(rows) > 1 and _is_consistent(rows, 16)


def _split_offset(row: _Row) -> _Row:
    return row._replace(offset=row.groups[0], groups=row.groups[1:])


def _radix(sample: list[_Row], dialect: str) -> int:
    """od counts in octal, with seven digits, unless told otherwise."""
    if dialect != "od" or len(sample[0].offset or "") != 7:
        return 16
    fitting = [radix for radix in (8, 16, 10) if _is_consistent(sample, radix)]
    if len(fitting) > 1 and len(sample[0].groups[0]) == 4 and sample[1:] and sample[1].follows_star:
        raise InputError("the offsets may be od's octal or hexdump's hex; dump it again with -v")
    return fitting[0] if fitting else 8


def _is_consistent(rows: list[_Row], radix: int) -> bool:
    try:
        offsets = [int(row.offset or "", radix) for row in rows]
    except ValueError:
        return False
    return all(
        b - a == above.size or (below.follows_star and b > a and (b - a) % (above.size or 1) == 0)
        for (a, b), (above, below) in zip(pairwise(offsets), pairwise(rows), strict=True)
    )


def _join(rows: Iterable[_Row], radix: int, width: int | None) -> bytes:
    data, last, base = bytearray(), b"", None
    for row in rows:
        try:
            if row.offset is not None:
                offset = int(row.offset, radix)
                base = offset if base is None else base
                gap = offset - base - len(data)
                if row.follows_star and last and gap > 0 and gap % len(last) == 0:
                    refuse_oversize(offset - base)
                    data += last * (gap // len(last))
                elif gap:
                    expected = format(base + len(data), {8: "o", 10: "d", 16: "x"}[radix])
                    raise InputError(
                        f"the offset is {row.offset}, not {expected}: a line is lost or cut"
                    )
            elif row.follows_star:
                raise InputError(
                    "a * line without offsets hides how many rows it stands for; use od -v"
                )
            if width and any(len(group) != 2 * width for group in row.groups[:-1]):
                raise ValueError
            data += (last := bytes.fromhex("".join(row.groups)))
            refuse_oversize(len(data))
        except InputError as error:
            error.line = row.line
            raise
        except ValueError:
            text = quoted(" ".join(filter(None, [row.offset, *row.groups])))
            raise InputError(f"a number is cut or damaged in {text}", line=row.line) from None
    return bytes(data)


def _swap(data: bytes, width: int) -> bytes:
    """Reverses each group. A cut last group of a little-endian dump cannot be placed, and goes."""
    whole = len(data) - len(data) % width
    swapped = bytearray(whole)
    for byte in range(width):
        swapped[byte::width] = data[width - 1 - byte : whole : width]
    return bytes(swapped)


def _byte_order(
    dialect: str, width: int, sample: list[_Row], data: bytes, swapped: bytes, warnings: list[str]
) -> ByteOrder:
    if dialect in ("gdb", "od", "c") or data == swapped:  # these print groups as numbers
        return "little"
    if dialect == "xxd":
        printed = [(bytes.fromhex("".join(row.groups)), row.text) for row in sample if row.text]
        as_big = all(_characters(row) == text for row, text in printed)
        as_little = all(
            _characters(_swap(row, width)) == text for row, text in printed if len(row) % width == 0
        )
        if as_big != as_little:
            return "big" if as_big else "little"
        if width == 2:  # xxd -e takes groups of four
            return "big"
    problem = f"the dump does not show the byte order of its {width}-byte groups"
    option = "--byte-order little or --byte-order big settles it"
    little, big = _known_types(swapped), _known_types(data)
    if dialect != "xxd" and (width == 2 or little == big):
        raise InputError(f"{problem}; {option}")
    order: ByteOrder = "little" if little >= big else "big"
    warnings.append(f"{problem}; read as {order}-endian, which fits the type codes; {option}")
    return order


def _characters(row: bytes) -> str:
    return "".join(chr(byte) if 32 <= byte < 127 else "." for byte in row).strip()


def _known_types(data: bytes) -> int:
    """How many contexts have a known type. Code 0 is not counted: any empty half-word has it."""
    starts = range(0, min(len(data), _SAMPLE * CONTEXT_BYTES), CONTEXT_BYTES)
    codes = (int.from_bytes(data[start : start + 2], "little") for start in starts)
    return sum(code in TYPE_NAMES for code in codes if code)
