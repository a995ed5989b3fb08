import json
import os
import shlex
import sys
from xml.etree import ElementTree

from support import EXAMPLES, ffts, ffts_process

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


def test_the_command_saves_a_failure_that_replays(producer, here):
    result = ffts_process("fuzz", "--seed", 1, "--", producer, "successors")
    [saved] = here.iterdir()
    assert result.status == 1 and "27 successors" in result.out
    assert load_workload(saved).most_successors == 27
    assert ffts("check", saved / "buffer.bin", "--sqe", saved / "sqe.bin").status == 1
    [again] = [shlex.split(line) for line in result.out.splitlines() if "--replay" in line]
    assert ffts(*again[1:]).status == 1
    assert ffts(*again[1:-1]).status == 0


def test_declining_everything_and_a_missing_command(here):
    assert ffts("fuzz", "--examples", 3, "--", "sh", "-c", "exit 3").status == 2
    assert "cannot be run" in ffts("fuzz", "--", "./nothing; true").err
    assert "on fire" in ffts("fuzz", "--", "sh", "-c", "echo on fire >&2; exit 1").out


def test_a_missing_extra_is_one_line():
    script = (
        "import sys; sys.modules['hypothesis'] = None; from ffts_construct.cli import main; main()"
    )
    done = os.popen(shlex.join([sys.executable, "-c", script, "fuzz", "true"]) + " 2>&1")
    [line] = done.read().splitlines()
    assert "ffts_construct[fuzz]" in line and os.waitstatus_to_exitcode(done.close()) == 2
