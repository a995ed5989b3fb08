import pytest
from support import ffts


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
