"""Decoding and encoding 65,535 contexts of mixed types, beside peers that do the same."""

import ctypes
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
from dissect.cstruct import cstruct
from measure import FFTS, command, peak_megabytes, race, ratio, show

from ffts_construct import decode, decode_columns, encode
from ffts_construct.codec.generate import units
from ffts_construct.layout import Context
from ffts_construct.layout.table import BY_TYPE

COUNT = 65535
OFFSETS = range(0, 128 * COUNT, 128)
INTEGERS = {8: ctypes.c_uint8, 16: ctypes.c_uint16, 32: ctypes.c_uint32}
rng = random.Random(0)
DATA = b"".join(rng.choice([*BY_TYPE]).to_bytes(2, "little") + rng.randbytes(126) for _ in OFFSETS)


def members(layout):
    return [(field, unit.bits) for unit in units(layout) for field in unit.fields]


def ctypes_members(layout):
    """ctypes misplaces a group of bit-fields that follows a narrower one, so the kernels' four
    byte-wide groups are declared as one word."""
    is_kernel = "src_slot" in layout.fields
    return [(f, 32 if is_kernel and 512 <= f.offset < 544 else bits) for f, bits in members(layout)]


def c_member(field, bits):
    width = f" : {field.bits}" if field.bits < bits else ""
    return f"uint{bits}_t {field.name}{f'[{field.count}]' if field.count > 1 else width};"


def c_struct(layout):
    return f"struct {layout.name} {{ {' '.join(c_member(*each) for each in members(layout))} }};"


def ctypes_field(field, bits):
    if field.count > 1:
        return field.name, INTEGERS[bits] * field.count
    if field.bits < bits:
        return field.name, INTEGERS[bits], field.bits
    return field.name, INTEGERS[bits]


def ctypes_peer(layout):
    """As a careful user would write it: straight-line code, with one dict literal for the layout."""
    fields = [ctypes_field(*each) for each in ctypes_members(layout)]
    cls = type(layout.name, (ctypes.LittleEndianStructure,), {"_fields_": fields})
    places = {n: f"s.{n}[:]" if f.count > 1 else f"s.{n}" for n, f in layout.fields.items()}
    source = [
        "def read(at):",
        "    s = from_buffer_copy(DATA, at)",
        f"    return {{{', '.join(f'{name!r}: {place}' for name, place in places.items())}}}",
        "def write(fields):",
        "    s = cls()",
        *(f"    {place} = fields[{name!r}]" for name, place in places.items()),
        "    return bytes(s)",
    ]
    names = {"cls": cls, "from_buffer_copy": cls.from_buffer_copy, "DATA": DATA}
    exec("\n".join(source), names)
    return names["read"], names["write"]


CTYPES = {code: ctypes_peer(layout) for code, layout in BY_TYPE.items()}
DISSECT = {
    code: getattr(cstruct().load(c_struct(each)), each.name) for code, each in BY_TYPE.items()
}


def ctypes_decode():
    return [CTYPES[DATA[at] | DATA[at + 1] << 8][0](at) for at in OFFSETS]


def ctypes_encode(decoded):
    return b"".join([CTYPES[fields["context_type"]][1](fields) for fields in decoded])


def c_columns(directory):
    """A C loop that copies each field of each context into a column of its own width."""
    cases = []
    for number, layout in enumerate(dict.fromkeys(BY_TYPE.values())):
        body = "".join(f"case {code:d}: " for code in layout.types)
        body += f"{{ const struct {layout.name} *c = (const void *)p; int row = rows[{number}]++;"
        for field, bits in members(layout):
            shape, place = f"[{field.count}]" if field.count > 1 else "", f"{field.name}[row]"
            body += f"static volatile uint{bits}_t {field.name}[{COUNT}]{shape};"
            body += (
                f"memcpy((void *){place}, c->{field.name}, sizeof {place});"
                if shape
                else f"{place} = c->{field.name};"
            )
        cases.append((c_struct(layout), body + "break; }"))
    structs, bodies = map("\n".join, zip(*cases, strict=True))
    Path(directory, "columns.c").write_text(
        f"#include <stdint.h>\n#include <string.h>\n{structs}\nvoid columns(const uint8_t *p) {{"
        f"int rows[16] = {{0}}; for (int i = 0; i < {COUNT}; i++, p += 128) "
        f"switch (p[0] | p[1] << 8) {{ {bodies} }} }}"
    )
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", "-o", "columns.so", "columns.c"],
        cwd=directory,
        check=True,
    )
    return ctypes.CDLL(f"{directory}/columns.so").columns


def main(directory):
    records, theirs, columns = decode(DATA), ctypes_decode(), c_columns(directory)
    assert encode(records) == ctypes_encode(theirs) == DATA
    parsed = DISSECT[records[0].context_type](DATA)
    assert all(getattr(parsed, k) == v for k, v in msgspec.structs.asdict(records[0]).items())
    times = race(ours=lambda: encode(records), ctypes=lambda theirs=theirs: ctypes_encode(theirs))
    ratio("encode with range checks: speed over ctypes", times["ctypes"], times["ours"])
    records.clear(), theirs.clear()
    times = race(
        3,
        ours=lambda: decode(DATA),
        ctypes=ctypes_decode,
        dissect=lambda: [
            DISSECT[DATA[at] | DATA[at + 1] << 8](DATA[at : at + 128]) for at in OFFSETS
        ],
        construct=lambda: Context[COUNT].parse(DATA),
        columns=lambda: decode_columns(DATA),
    )
    for peer in ("ctypes", "dissect", "construct"):
        ratio(f"decode: speed over {peer}", times[peer], times["ours"])
    ratio("columns: speed over ctypes", times["ctypes"], times["columns"])
    times = race(21, ours=lambda: decode_columns(DATA), c=lambda: columns(DATA))
    ratio("columns: time over a C loop", times["ours"], times["c"])

    full, one = Path(directory, "full.bin"), Path(directory, "one.bin")
    full.write_bytes(DATA), one.write_bytes(DATA[:128])
    for format in ("text", "jsonl"):
        words = [*FFTS, "decode", full, "--format", format]
        show(
            f"ffts decode --format {format}: peak memory",
            peak_megabytes(*words),
            "MB",
            f"{race(3, it=command(*words))['it']:.2f} s",
        )
    imports = "import construct, msgspec, click, rich.console, webencodings, ahocorasick_rs"
    times = race(
        21, ours=command(*FFTS, "decode", one), imports=command(sys.executable, "-c", imports)
    )
    ratio("ffts decode of one context: time over the imports", times["ours"], times["imports"])
    script = "import ffts_construct; ffts_construct.decode(bytes(128))"
    times = race(
        21,
        ours=command(sys.executable, "-c", script),
        imports=command(sys.executable, "-c", "import construct, msgspec"),
    )
    ratio("a script that decodes one: time over its imports", times["ours"], times["imports"])


with tempfile.TemporaryDirectory() as scratch:
    main(scratch)
