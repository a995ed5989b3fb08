import random
import shutil
import subprocess

import pytest
from printing import words_of
from support import BUFFERS, buffer, ffts, only, write

from ffts_construct import InputError

TOOLS = [
    *(
        f"xxd {flags}"
        for flags in ("", "-p", "-i", "-e", "-a", "-g1", "-u", "-g4", "-c32", "-p -c0")
    ),
    *("hexdump -C", "hexdump -v", "hexdump -Cv"),
    *(f"od {base} -t{type}" for base in ("", "-Ax") for type in ("x1", "x1z", "x4", "x8")),
]


SAMPLES = {
    "sound": buffer("hccl-two-streams"),
    "random": random.Random(3).randbytes(384),
    "zeros": bytes(1024),
    "hex-like text": b"dead beef  0123 |>" * 64,
}


@pytest.mark.parametrize("tool", TOOLS)
def test_every_tools_dump(tool, here):
    if not shutil.which(tool.split()[0]):
        pytest.skip("not installed")
    for name, data in SAMPLES.items():
        dump = subprocess.check_output([*tool.split(), write("in.bin", data)])
        task = only(write("dump.txt", dump))
        assert (task.to_bytes(), task.warnings) == (data, []), name


@pytest.mark.parametrize("size", [1, 4, 8])
def test_gdb(size, here):
    data, step = buffer("diamond"), 8 if size == 1 else 16
    lines = ["(gdb) x/160xw buf"]
    for at in range(0, len(data), step):
        row = (data[i : i + size][::-1].hex() for i in range(at, at + step, size))
        lines.append(f"{0x4040A0 + at:#x} <buf+{at}>:\t" + "\t".join(f"0x{each}" for each in row))
    assert only(write("gdb.txt", "\n".join([*lines, "(gdb) "]))).to_bytes() == data


def xxd(data):
    return [f"{at:08x}: {data[at : at + 16].hex(' ', 2)}" for at in range(0, len(data), 16)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_as_people_save_them(encoding, newline, here):
    data = buffer("diamond")
    forms = [
        ["$ xxd task.bin", "```", *xxd(data), "```", ""],
        ["", *ffts("decode", BUFFERS["diamond"], "--format", "jsonl").out.splitlines(), " "],
        ffts("decode", BUFFERS["diamond"], "--format", "asm").out.splitlines(),
    ]
    for lines in forms:
        assert only(write("saved", newline.join(lines).encode(encoding))).to_bytes() == data


def test_an_unknown_byte_order_names_the_option(here):
    data = buffer("diamond")
    halves = write("halves.txt", "\n".join(line[10:] for line in xxd(data)))
    with pytest.raises(InputError, match="--byte-order"):
        only(halves)
    assert only(halves, byte_order="big").to_bytes() == data
    task = only(write("words.txt", "\n".join(f"{word:08x}" for word in words_of(data))))
    assert task.to_bytes() == data and "--byte-order" in task.warnings[0]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (xxd(bytes(128))[:3] + xxd(bytes(128))[4:], "dump.txt:4: the offset is 00000040, not 30"),
        ([*xxd(bytes(32)), "*"], "ends in a \\*"),
        ([*xxd(bytes(32)), "00000020: 000"], "dump.txt:3: a number is cut"),
        (["00 " * 16, "*", "01 " * 16], "od -v"),
        (["0000000" + " 0000" * 8, "*", "0000400"], "octal or hexdump's hex"),
    ],
)
def test_a_damaged_dump_says_where(lines, message, here):
    with pytest.raises(InputError, match=message):
        only(write("dump.txt", "\n".join(lines)))
