import csv
import random
import subprocess

import construct
import pytest
import regenerate
from support import DATA, ROOT, buffer, ffts

from ffts_construct import FieldError, decode_as, layout
from ffts_construct.codec import records
from ffts_construct.layout import LAYOUTS, Context, SdmaCtx
from ffts_construct.layout.declare import Bits, Descriptor, bits

ROWS = list(csv.DictReader((DATA / "layout.csv").read_text().splitlines()))


def layout_of(row):
    return LAYOUTS[row["struct"].removeprefix("rtFftsPlus").removesuffix("_t").removesuffix("Ctx")]


def test_every_named_field_lies_where_gcc_puts_it():
    theirs = {
        (layout_of(row).name, row["field"], *(int(row[k]) for k in ("bit_offset", "bits", "count")))
        for row in ROWS
        if row["reserved"] == "0"
    }
    ours = {
        (name, field.c_name, field.offset, field.bits, field.count)
        for name, each in LAYOUTS.items()
        for field in each.fields.values()
        if not field.reserved and name != "SdmaHeader"
    }
    assert ours == theirs
    assert len({name for name, *_ in ours}) == 17


def test_c_structs_filled_at_random_read_the_same(reference, compile_c, tmp_path):
    rng, code, expected = random.Random(1), [], []
    structs = dict.fromkeys(row["struct"] for row in ROWS if row["in_header"] == "1")
    for struct in list(structs) * 8:
        code.append(f"{{ {struct} s; memset(&s, 0xA5, sizeof s);")
        values = {}
        for row in ROWS:
            if (row["struct"], row["in_header"], row["reserved"]) == (struct, "1", "0"):
                items = [rng.getrandbits(int(row["bits"])) for _ in range(int(row["count"]))]
                places = [f"[{i}]" for i in range(len(items))] if len(items) > 1 else [""]
                code += [
                    f"s.{row['field']}{at} = {n}u;" for at, n in zip(places, items, strict=True)
                ]
                values[layout_of(row).find(row["field"]).name] = items if places[0] else items[0]
        code.append("fwrite(&s, sizeof s, 1, stdout); }")
        expected.append((layout_of({"struct": struct}), values))
    source = tmp_path / "fill.c"
    includes = "#include <stdio.h>\n#include <string.h>\n#include <rt_ffts_plus_define.h>\n"
    source.write_text(includes + "int main(void) {\n" + "\n".join(code) + "\n}\n")
    output = subprocess.check_output([compile_c("-I", reference / "spec", source)])
    assert len(structs) == 15 and len(output) == 128 * len(expected)
    for index, (each, values) in enumerate(expected):
        record = decode_as(getattr(records, each.name), output[128 * index :][:128])
        assert {name: getattr(record, name) for name in values} == values


def test_declarations_embed_in_a_users_struct():
    framed = construct.Struct("n" / construct.Byte, "contexts" / Context[construct.this.n])
    data = b"\x06" + buffer("hccl-two-streams")
    for each in (framed, framed.compile()):
        parsed = each.parse(data)
        assert parsed.contexts[3].notify_id_base == 17
        assert each.build(parsed) == data


def test_a_declaration_builds_defaults_and_refuses_a_misspelling():
    assert isinstance(SdmaCtx, construct.Struct)
    built = SdmaCtx.parse(SdmaCtx.build({"aten": 1}))
    assert (built.context_type, built.aten, built.thread_dim) == (8, 1, 1)
    assert built.sdma_sqe_header == 0x1E70
    with pytest.raises(FieldError, match="did you mean aten"):
        SdmaCtx.build({"atten": 1})


@pytest.mark.parametrize(
    "declare",
    [
        lambda: Bits("a" / bits(15)),
        lambda: Descriptor("a" / construct.Int8ul),
        lambda: Descriptor("a" / construct.Int8ul, "a" / construct.Int8ul, size=2),
    ],
)
def test_a_wrong_declaration_fails_at_once(declare):
    with pytest.raises(ValueError):
        declare()


def test_all_sixteen_layouts_are_public():
    assert len([name for name in layout.__all__ if name.endswith("Ctx")]) == 16


@pytest.mark.parametrize("path", regenerate.GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text() == regenerate.text_of(path), "run tests/regenerate.py"


def test_layout_command():
    assert "sdma_sqe_header" in ffts("layout", "sdma", "--offset", "0x4d").out
    assert [
        o["name"] for o in ffts("layout", "AIV", "--offset", 3, "--format", "jsonl").objects
    ] == [
        "reserved_3_0",
        "dump_switch",
        "aten",
    ]
    assert "MIX_AIC" in ffts("layout").out
    assert "did you mean Sdma".lower() in ffts("layout", "sdam").err.lower()
    assert ffts("layout", "sqe", "--offset", 64).status == 2
