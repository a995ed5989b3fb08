import random

import pytest
from dumps import tasks_in
from support import LOGS, ffts, only, write


@pytest.mark.parametrize(
    "text", ["Not a dump at all, honestly.   \n" * 8, "x" * 128, "错误\n" * 128]
)
def test_text_is_no_buffer(text, here):
    result = ffts("decode", write("notes.txt", text))
    assert (result.status, result.out) == (2, "")
    assert ffts("decode", "notes.txt", "--from", "raw").status == 0


@pytest.mark.parametrize(
    "start", [b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf", b"{\n", b"\xff" * 128]
)
def test_a_buffer_that_starts_like_text(start, here):
    for body in (bytes(128), random.Random(1).randbytes(128)):
        data = (start + body)[:128]
        assert only(write("odd.bin", data)).to_bytes() == data


@pytest.mark.parametrize("noise", ['{"loss": 1.5}\n', "{'epoch': 1}\n", "step 1\n"])
def test_a_log_that_begins_with_other_output(noise, here):
    assert len(tasks_in(noise * 20000 + LOGS["mix-crash"].read_text(), "stdout")) == 1


def test_a_log_behind_nul_bytes(here):
    assert len(tasks_in(bytes(1 << 17) + LOGS["mix-crash"].read_bytes(), "truncated")) == 1
