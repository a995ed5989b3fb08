import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ffts_construct.fuzzing.sampling import sample
from ffts_construct.layout import LAYOUTS
from ffts_construct.strategies import contexts, faulty_tasks, sqes, workloads


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "SdmaHeader"])
def test_strategies_reach_both_ends_of_every_field(name):
    records = sample(sqes() if name == "Sqe" else contexts(name), 150, seed=1)
    for field in LAYOUTS[name].fields.values():
        values = [getattr(record, field.name) for record in records]
        seen = set(values if field.count == 1 else (item for items in values for item in items))
        assert field.name == "context_type" or {0, field.maximum} <= seen, field.name


@given(contexts(source_address_base=st.integers(5, 9), predCnt=3, opcode="MAX"))
def test_overrides(record):
    assert (record.type_name, record.pred_cnt, record.opcode) == ("SDMA", 3, 2)
    assert 5 <= record.source_address_base <= 9


@pytest.mark.parametrize(
    "impossible",
    [
        lambda: contexts("SDMA", aten=2),
        lambda: contexts("SDAM"),
        lambda: contexts(opcode=1, schem=1),
        lambda: faulty_tasks(rules=["cycles"]),
        lambda: workloads(operations=["jump"]),
    ],
)
def test_the_impossible_is_an_invalid_argument(impossible):
    with pytest.raises(InvalidArgument):
        impossible()
