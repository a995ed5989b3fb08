"""Raw buffers, hex dumps and JSON Lines."""

import gzip
import json
import random
import shutil
import subprocess

import pytest
from printing import words_of
from support import BUFFERS, LOGS, buffer, ffts, ffts_process, write

from ffts_construct import InputError, Sdma, decode, encode, read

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


def only(path, **options):
    [task] = read(path, **options)
    return task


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


@pytest.mark.parametrize(
    "text", ["Not a dump at all, honestly.   \n" * 8, "x" * 128, "错误\n" * 128]
)
def test_text_is_no_buffer(text, here):
    result = ffts("decode", write("notes.txt", text))
    assert (result.status, result.out) == (2, "")
    assert ffts("decode", "notes.txt", "--from", "raw").status == 0


@pytest.mark.parametrize(
    "start", [b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"{\n", b"\xff" * 128]
)
def test_a_buffer_that_starts_like_text(start, here):
    for body in (bytes(128), random.Random(1).randbytes(128)):
        data = (start + body)[:128]
        assert only(write("odd.bin", data)).to_bytes() == data


def test_a_cut_buffer_gives_its_whole_contexts(here):
    result = ffts("decode", write("cut.bin", buffer("diamond")[:300]), "--format", "jsonl")
    assert (result.status, len(result.objects)) == (0, 2)
    assert "the last 44" in result.err
    assert ffts("decode", write("empty.bin", b"")).status == 2


def test_gzip_and_standard_input():
    for data in (buffer("diamond"), gzip.compress(buffer("diamond"))):
        assert ffts_process("decode", "-", "--format", "bin", stdin=data).data == buffer("diamond")


def test_a_directory_of_buffers():
    assert len(list(read(BUFFERS["diamond"].parent))) == len(BUFFERS)


def test_jsonl_shape_and_round_trip(here):
    data = buffer("hccl-two-streams") + random.Random(5).randbytes(1280)
    result = ffts("decode", write("in.bin", data), "--format", "jsonl", "-o", "out.jsonl")
    objects = [json.loads(line) for line in (here / "out.jsonl").read_text().splitlines()]
    assert list(objects[1].items())[:4] == [
        ("task", 0),
        ("id", 1),
        ("type", "SDMA"),
        ("context_type", 8),
    ]
    assert objects[-1]["type"] == "UNKNOWN" and result.out == ""
    assert ffts("encode", "out.jsonl").data == data


def test_jsonl_takes_defaults_and_c_names(here):
    lines = '{"type": "sdma", "predCntInit": 2, "successor_list": [5], '
    lines += '"source_address_base": 4294967297}'
    expected = Sdma(
        pred_cnt_init=2, successor_list=[5], source_address_base_l=1, source_address_base_h=1
    )
    assert decode(ffts("encode", write("in.jsonl", lines)).data) == [expected]


def test_jsonl_keeps_what_is_unknown(here):
    cut = write("cut.log", "".join(LOGS["mix-crash"].read_text().splitlines(keepends=True)[12:]))
    first = ffts("decode", cut, "--format", "jsonl")
    assert ffts("decode", write("cut.jsonl", first.data), "--format", "jsonl").out == first.out
    assert "not whole" in ffts("encode", "cut.jsonl").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"type": "SDMA", "pred_cnt": 256}', "context 1: pred_cnt is 256, outside 0..255"),
        ('{"type": "SDMA", "aten": true}', "aten is True, not an integer"),
        ('{"type": "SDMA", "aten": 1.0}', "not an integer"),
        ('{"type": "SDMA", "pred_count": 1}', "did you mean pred_cnt"),
        (json.dumps({"type": "SDMA", "successor_list": [0] * 27}), "27 items"),
        ('{"type": "SDMA", "successors": 5}', "not a list"),
        ('{"type": "SDMA", "context_type": 3}', "change both"),
        ('{"type": "SDMA", "predCnt": 1, "pred_cnt": 2}', "one field"),
        ('{"type": "SDAM"}', "did you mean SDMA"),
        ('{"type": "SDMA", "id": 0}', "earlier line"),
        ('{"aten": 1}', "needs a type"),
        ("[1, 2]", "one JSON object"),
        ('{"type": "SDMA"', "one JSON object"),
    ],
)
def test_bad_jsonl_says_where_and_keeps_the_output(line, message, here):
    write("out.bin", b"old")
    result = ffts("encode", write("in.jsonl", '{"type": "LABEL"}\n\n' + line), "-o", "out.bin")
    assert result.status == 2 and "in.jsonl:3" in result.err and message in result.err
    assert (here / "out.bin").read_bytes() == b"old"
    assert sorted(path.name for path in here.iterdir()) == ["in.jsonl", "out.bin"]


def test_decode_views():
    path = BUFFERS["hccl-two-streams"]
    assert "copy 32 KiB 0x12c080000000 -> 0x12c0c0000000" in ffts("decode", path).out
    assert "opcode=ADD data_type=FP32" in ffts("decode", path, "-v", "--id", 4).out
    assert "76 71 1e 00 00 sdma_sqe_header=0x1e71" in ffts("decode", path, "--format", "hex").prose
    assert "source_address_base" in ffts("decode", path, "--id", 0, "--as", "SDMA").out
    chosen = ffts("decode", path, "--id", "2-", "--type", "sdma,LABEL", "--format", "jsonl")
    assert [each["id"] for each in chosen.objects] == [4, 5]
    assert (
        ffts("decode", path, "--id", 1, "--format", "bin").data
        == buffer("hccl-two-streams")[128:256]
    )
    assert ffts("decode", path, "--id", 99).status == 2


def test_the_real_buffers(real, here):
    lanes = ffts("decode", real / "copy-lanes.bin", "--sqe", real / "copy-lanes.sqe").out
    assert "total 24, ready 4" in lanes and "copy 128 KiB 0x12c080000000 -> 0x12c0c0000000" in lanes
    for path in real.glob("*.bin"):
        assert encode(decode(path.read_bytes())) == path.read_bytes()
        for format in ("jsonl", "asm"):
            ffts("decode", path, "--format", format, "-o", "text")
            assert ffts("encode", "text").data == path.read_bytes()
