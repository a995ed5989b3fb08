import pytest
from support import BUFFERS, LOGS, ffts, write

from ffts_construct import (
    TextFormError,
    assemble,
)


def test_all_errors_come_in_one_run(here):
    text = """ffts 1
    a: LABEL -> nowhere
    b: SDAM
    a: SDMA aten=2 lenght=1
    LABEL huh
    LABEL aten=1 aten=0"""
    with pytest.raises(TextFormError) as caught:
        assemble(text)
    assert [error.line for error in caught.value.errors] == [2, 3, 4, 4, 4, 5, 6]
    result = ffts("encode", write("t.ffts", text), "-o", "out.bin", "--sqe-output", "out.sqe")
    assert result.status == 2 and result.err.count("error: t.ffts:") == 7
    assert [path.name for path in here.iterdir()] == ["t.ffts"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ffts 2\nLABEL", "version 2"),
        ("ffts 1\nUNKNOWN", "another layout"),
        ("ffts 1\nLABEL context_type=0", "another layout"),
        ("ffts 1\nCOND_SWITCH -> 0", "true_successor_list="),
        ("ffts 1\n" + "LABEL -> 0\n" * 256, "count of 256"),
        ("ffts 1\nLABEL -> " + "0," * 26 + "0", "27 items"),
        ("ffts 1\n", "no context"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(TextFormError, match=message):
        assemble(text)


def test_a_comment_may_quote_a_log(here):
    quote = LOGS["mix-crash"].read_text().splitlines()[5]
    assert "LABEL" in ffts("decode", write("t", f"# {quote}\nffts 1\nLABEL\n")).out


def test_other_commands_read_the_text_form(here):
    ffts("decode", BUFFERS["if-else"], "--format", "asm", "-o", "t.ffts")
    assert ffts("diff", "t.ffts", BUFFERS["if-else"]).status == 0
