import random

import pytest
from dumps import STREAMS, known_words, tasks_in, words_in
from printing import (
    FORMS,
    SINGLE,
    log,
)
from support import LOGS, write

from ffts_construct import read
from ffts_construct.sources import files


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("joint", ["\n", "\n    ", "\\n"])
def test_without_any_prefix(form, joint, here):
    contexts = STREAMS[:1] if form in SINGLE else STREAMS
    [task] = tasks_in(joint.join(line.text for line in FORMS[form](contexts, 4, 5)) + "\n")
    assert known_words(task) == words_in(contexts)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_ends_anywhere_invents_nothing(form, here):
    contexts = STREAMS[4:5] if form in SINGLE else STREAMS[3:5]
    text, truth = log(FORMS[form](contexts, 44, 55)), words_in(contexts)
    for end in random.Random(0).sample(range(200, len(text)), 120):
        for task in tasks_in(text[:end]):
            assert known_words(task).items() <= truth.items()
            assert (task.origin.stream_id, task.origin.task_id) in ((44, 55), (None, None))


@pytest.mark.parametrize("size", [1, 777, 5000])
def test_chunk_borders_change_nothing(size, monkeypatch, here):
    path = write(
        "all.log", b"".join(LOGS[n].read_bytes() for n in ("hccl-debug", "launch-two-threads"))
    )
    whole = [(task.to_bytes(), task.origin) for task in read(path)]
    monkeypatch.setattr(files, "_CHUNK", size)
    assert [(task.to_bytes(), task.origin) for task in read(path)] == whole
