import json
import shlex
from xml.etree import ElementTree

from support import EXAMPLES, ffts

from ffts_construct import load_workload


def test_a_reproducer_holds_its_shape_and_launches(compile_c, here):
    program = compile_c(EXAMPLES / "lanes.c")
    options = ["--shape", "list", "--operations", "copy", "--record", "--launches", 2]
    result = ffts(
        "fuzz", *options, "--format", "jsonl", "--junit", "j.xml", "--", program, "leftover"
    )
    [found] = result.objects
    assert (result.status, list(found)) == (1, ["kind", "reason", "reproducer"])
    workload = load_workload(found["reproducer"])
    assert (workload.shape, len(workload.launches)) == ("list", 2)
    assert ffts("fuzz", "--replay", found["reproducer"], "--", program, "leftover").status == 1
    assert ffts("fuzz", "--replay", found["reproducer"], "--", program).status == 0
    assert (
        ffts("check", found["reproducer"], "--format", "jsonl").objects[0]["rule"] == found["kind"]
    )
    [failure] = ElementTree.parse("j.xml").iter("failure")
    assert failure.attrib == {"type": found["kind"], "message": found["reason"]}

    saved = here / found["reproducer"] / "failure.json"
    saved.write_text(json.dumps({"format": 3}))
    assert "version 3" in ffts("fuzz", "--replay", saved.parent, "--", program).err


def test_a_recorded_driver_may_print_what_it_likes(compile_c, here):
    chatty = f"echo hello; exec {shlex.quote(str(compile_c(EXAMPLES / 'lanes.c')))}"
    result = ffts(
        "fuzz", "--record", "--examples", 40, "--junit", "j.xml", "--", "sh", "-c", chatty
    )
    assert result.status == 0 and "have edges: try --shape list" in result.out
    suite = ElementTree.parse("j.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["1", "0", "0"]


def test_a_hollow_search_is_an_error_in_junit_too(here):
    result = ffts("fuzz", "--examples", 3, "--junit", "j.xml", "--", "sh", "-c", "exit 3")
    assert (result.status, ElementTree.parse("j.xml").getroot().get("errors")) == (2, "1")
