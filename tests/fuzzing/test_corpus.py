import json
import os

import pytest
from support import ffts, write

from ffts_construct import InputError, Task, check, write_corpus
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


def test_the_manifest_describes_each_file(here):
    manifest = write_corpus("a/b/corpus", count=2)
    assert sorted(os.listdir("a/b")) == ["corpus", manifest.name]
    for number, line in enumerate(manifest.read_text().splitlines()):
        entry, name = json.loads(line), f"{number:05}-sound.bin"
        task = Task((here / "a/b/corpus" / name).read_bytes())
        assert entry == {"file": name, "rule": None, "contexts": len(task), "ready": entry["ready"]}
        assert check(task, ready=entry["ready"]).errors == []
    assert number == 1


@pytest.mark.parametrize("existing", ["corpus", "corpus/kept"])
def test_nothing_is_replaced(existing, here):
    write(existing, "mine")
    with pytest.raises(InputError) as caught:
        write_corpus("corpus")
    assert str(caught.value) == "corpus: it exists and is not an empty directory"
