import json
import re
from pathlib import Path

import pytest
from support import chain, workload_of, write

from ffts_construct import Counterexample, InputError, encode, load_workload, save_reproducer

LINES = "wait 1;wait 2;launch;wait 3"


def files_in(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_all_of_a_failure_is_saved(here):
    task, workload = chain(1), workload_of(LINES, "list")
    output = task.to_bytes() + encode([task.sqe])
    failure = Counterexample(workload, "why", output, "oops", "crash", launch=1, is_recorded=True)
    saved = save_reproducer(failure, "a/b")
    assert re.fullmatch(r"a/b/ffts-failure-[0-9a-f]{8}", str(saved))
    facts = {"format": 2, "reason": "launch 2, wait 3: why", "kind": "crash", "shape": "list"}
    facts |= {"launches": 2, "launch": 1, "record": True}
    assert files_in(saved) == {
        "workload.txt": b"wait 1\nwait 2\nlaunch\nwait 3\n",
        "buffer.bin": output[:128],
        "sqe.bin": output[128:],
        "stderr.txt": b"oops",
        "failure.json": json.dumps(facts, separators=(",", ":")).encode() + b"\n",
    }
    assert save_reproducer(failure, "a/b") == saved
    assert list(Path("a/b").iterdir()) == [saved]
    assert load_workload(saved) == load_workload(saved / "workload.txt") == workload


def test_what_is_empty_is_not_saved(here):
    saved = save_reproducer(Counterexample(workload_of("wait 1"), "why", b"", ""))
    assert (saved.parent, sorted(files_in(saved))) == (Path(), ["failure.json", "workload.txt"])


def test_a_workload_that_a_user_wrote(here):
    write("failure.json", "not read")
    assert load_workload(write("mine.txt", "wait 1")) == workload_of("wait 1")
    assert load_workload(write("d/workload.txt", "wait 1")) == workload_of("wait 1")


@pytest.mark.parametrize(
    ("saved", "lines", "message"),
    [
        (
            "[]",
            "wait 1",
            "d/failure.json: this is not a saved failure: Expected `object`, got `array`",
        ),
        ('{"format": 3}', "wait 1", "d/failure.json: it is of version 3: upgrade ffts to read it"),
        ("{}", "wait 1\nwalt 2", "d/workload.txt:2: 'walt 2' is not a line of a workload"),
    ],
)
def test_what_cannot_be_loaded(saved, lines, message, here):
    write("d/failure.json", saved)
    write("d/workload.txt", lines)
    with pytest.raises(InputError) as caught:
        load_workload("d")
    assert str(caught.value) == message
