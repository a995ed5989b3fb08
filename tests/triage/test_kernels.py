import json

import pytest
from support import write

from ffts_construct.triage.kernels import Kernels


def kernel_json(path, name):
    return write(path, json.dumps({"kernelName": name}))


@pytest.mark.parametrize(
    ("given", "file", "is_found"),
    [
        ("logs", "logs/deep/Add_3f.json", True),
        ("logs", "extra-info/data-dump/0/Add_3f.json", True),
        ("logs", "Add_3f.json", False),
        ("logs/a.log", "logs/Add_3f.json", True),
        ("logs/a.log", "logs/Mul_3f.json", False),
        ("absent.log", "extra-info/data-dump/0/Add_3f.json", False),
        ("-", "Add_3f.json", False),
    ],
)
def test_where_a_kernels_json_is_looked_for(given, file, is_found, here):
    write("logs/a.log", ""), write("-", ""), kernel_json(file, "found")
    kernels = Kernels([given], [], [])
    assert (kernels.json("Add_3f_1") is not None, kernels.warnings) == (is_found, [])
    assert kernels.json(None) is None


def test_a_given_file_wins_and_else_the_longest_name(here):
    kernel_json("d/Add_3f.json", "long"), write("d/Add.json", "not read"), write("d/Z.json", "")
    beside = Kernels(["d"], [], [])
    assert (beside.json("Add_3f_1").kernel_name, beside.warnings) == ("long", [])
    kernels = Kernels(["d"], [], [kernel_json("a.json", "Mul"), kernel_json("b.json", "Add")])
    assert [kernels.json(name).kernel_name for name in ("Add_3f_1", None)] == ["Add", "Mul"]
    assert kernels.warnings == []
    assert kernels.json("Div") is None
    assert kernels.warnings == ["none of the kernel JSON files is for Div"]


def test_descriptions_and_what_cannot_be_read(here):
    files = [
        write("a.toml", 'kernel = "Mul"'),
        write("b.toml", 'kernel = "add"'),
        write("c.toml", "x = 1"),
    ]
    kernels = Kernels([], files, [write("a.json", "[]")])
    found = [kernels.description(name) for name in ("Add_1", "Div", "Div", None)]
    assert [each and each.kernel for each in found] == ["add", None, None, None]
    assert kernels.warnings == [
        "c.toml: this is not a kernel description: Object contains unknown field `x`",
        "a.json: this is not a kernel's JSON file: Expected `object`, got `array`",
        "none of the kernel descriptions is for Div",
        "none of the kernel descriptions is for an unnamed kernel",
    ]
