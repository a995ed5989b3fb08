import json
import random

import pytest
from support import LOGS, buffer, ffts, write

from ffts_construct import Sdma, decode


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
