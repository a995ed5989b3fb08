from functools import cache

import pytest
from transcripts import TRANSCRIPTS, stored

stored = cache(stored)
CASES = [
    pytest.param(name, heading, id=f"{name} {heading[:90]}")
    for name, cases in TRANSCRIPTS.items()
    for heading in cases
]


@pytest.mark.parametrize(("name", "heading"), CASES)
def test_the_whole_result(name, heading, here):
    assert TRANSCRIPTS[name][heading]().rstrip("\n") == stored(name)[heading]


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_no_case_is_left_over(name):
    assert list(stored(name)) == list(TRANSCRIPTS[name])
