import csv
import random
import subprocess

from support import DATA

from ffts_construct import decode_as, layout
from ffts_construct.codec import records
from ffts_construct.layout import LAYOUTS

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


def test_all_sixteen_layouts_are_public():
    assert len([name for name in layout.__all__ if name.endswith("Ctx")]) == 16
