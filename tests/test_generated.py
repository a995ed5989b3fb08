import pytest
import regenerate
from support import ROOT


@pytest.mark.parametrize("path", regenerate.GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text() == regenerate.text_of(path), "run tests/regenerate.py"
