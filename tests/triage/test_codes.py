import pytest
from support import ffts

from ffts_construct.triage.codes import Meaning, look_up, meanings_in


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("507015", ["ACL_ERROR_RT_AICORE_EXCEPTION"]),
        ("0X31", ["TS_ERROR_VECTOR_CORE_EXCEPTION", "ACL_ERROR_RT_VECTOR_CORE_EXCEPTION"]),
        (" ei0002", ["Communication_Error_Timeout"]),
        ("21008", ["AICPU_INNER"]),
    ],
)
def test_a_code_is_looked_up(code, names):
    found = ffts("explain", "--code", code, "--format", "jsonl").objects
    assert [each["name"] for each in found] == names


def test_507057_is_said_to_be_by_elimination():
    assert "a verdict by elimination" in ffts("explain", "--code", 507057).prose


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("0x7777", "0x7777 is in none of the tables of codes"),
        ("boom", "'boom' is not a code such as 507015, 0x31 or EI0002"),
    ],
)
def test_an_unknown_code_gets_no_guess(code, message):
    assert ffts("explain", "--code", code) == (2, b"", f"error: {message}\n")


def test_the_codes_that_a_line_mentions():
    line = "retCode=0x222, 507015 and again 507015, EI0002, EQ1234, 507999, 0x31"
    assert [each.code for each in meanings_in(line)] == [
        "task code 0x222",
        "ACL code 507015",
        "console code EI0002",
    ]


def test_a_meaning_stands_by_itself():
    assert [str(each) for each in look_up("0x91")] == [
        "task code 0x91 (TS_MODEL_STREAM_EXE_FAILED): a task inside a model failed",
        f"it becomes {look_up(507011)[0]}",
    ]
    assert "verdict by elimination" in look_up("0x222")[0].meaning
    assert str(Meaning("SDMA status 99")) == "SDMA status 99: not a known code"
