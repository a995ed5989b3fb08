import json
import os

from support import ffts

from ffts_construct import check
from ffts_construct.fuzzing.scenes import FAULTS


def test_generate(here):
    for name in ("a", "b"):
        assert ffts("generate", "-o", name, "--count", 30, "--seed", 3, "--faulty").status == 0
    manifest = [json.loads(line) for line in (here / "a.manifest.jsonl").read_text().splitlines()]
    assert [entry["file"] for entry in manifest] == sorted(os.listdir("a"))
    assert {entry["rule"] for entry in manifest} == set(FAULTS)
    for entry in manifest:
        data = (here / "a" / entry["file"]).read_bytes()
        assert data == (here / "b" / entry["file"]).read_bytes()
        assert [finding.rule for finding in check(data).findings] == [entry["rule"]]
    assert ffts("generate", "-o", "a").status == 2
    ffts("generate", "-o", "sound", "--count", 10)
    assert "10 tasks checked: 0 errors, 0 warnings" in ffts("check", "sound").out
