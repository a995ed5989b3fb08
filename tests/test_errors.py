import pickle
from pathlib import Path

from ffts_construct import FieldError, InputError


def test_errors_pickle_with_their_data():
    error = pickle.loads(
        pickle.dumps(FieldError("no", context=3, field="aten", line=2, source="f"))
    )
    assert (str(error), error.field) == ("f:2: context 3: no", "aten")


def test_a_source_may_be_a_path():
    assert str(InputError("bad", source=Path("a/b.log"))) == "a/b.log: bad"
    assert str(InputError("bad", source=Path("a/b.log"), line=3)) == "a/b.log:3: bad"
