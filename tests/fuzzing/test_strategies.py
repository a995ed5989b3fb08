import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from ffts_construct import Com
from ffts_construct.fuzzing.sampling import sample
from ffts_construct.layout import LAYOUTS
from ffts_construct.strategies import contexts, faulty_tasks, sqes, tasks, workloads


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


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: contexts(satm=1, opcode=1), "no layout has all of satm, opcode"),
        (lambda: contexts("Sqe"), "Sqe is not a context"),
        (lambda: tasks(max_size=0), "max_size is 0, below 1"),
        (lambda: faulty_tasks(rules=["rice"]), "cannot plant 'rice'; did you mean race?"),
    ],
)
def test_what_cannot_be_drawn(make, message):
    with pytest.raises(InvalidArgument) as caught:
        make()
    assert str(caught.value) == message


@pytest.mark.parametrize(
    ("type", "fields", "names"),
    [
        ("sdma", {}, {"SDMA"}),
        (8, {}, {"SDMA"}),
        (0x1234, {}, {"UNKNOWN"}),
        ("Com", {}, {"UNKNOWN"}),
        ("aiv", {}, {"AIV"}),
        ("AicAiv", {}, {"AICORE", "AIV"}),
        (None, {"notify_id_base": st.just(3)}, {"NOTIFY_WAIT", "NOTIFY_RECORD"}),
    ],
)
def test_the_types_that_are_drawn(type, fields, names):
    drawn = sample(contexts(type, **fields), 8, seed=1)
    assert {each.type_name for each in drawn} == names
    assert all(isinstance(each, Com) == (names == {"UNKNOWN"}) for each in drawn)


def test_control_flow_is_drawn_only_if_it_is_wanted():
    def has_control_flow(strategy):
        types = {c.type_name for task in sample(strategy, 15, 1) for c in task.contexts.values()}
        return not types.isdisjoint({"COND_SWITCH", "CASE_SWITCH", "AT_START"})

    assert has_control_flow(tasks(max_size=1))
    assert not has_control_flow(tasks(control_flow=False, max_size=1))
    assert not has_control_flow(faulty_tasks(rules=["race"], max_size=1).map(lambda f: f.task))


def test_workloads_keep_their_limits_and_vary_within_them():
    limits = {"max_operations": 6, "max_length": 99, "max_streams": 3, "launches": 3}
    drawn = sample(workloads(operations=["copy", "wait"], shape="streams", **limits), 25, seed=1)
    launches = [task for each in drawn for task in each.launches]
    operations = [operation for task in launches for operation in task.operations]
    assert max(len(each.launches) for each in drawn) == 3
    assert {task.is_relaunch for each in drawn for task in each.later} == {False, True}
    assert max(len(task.operations) for task in launches) <= 6
    assert max(step.stream for task in launches for step in task.steps) == 2
    assert max(arguments[2] for kind, arguments in operations if kind == "copy") == 99
    assert len({arguments[0] >> 32 for kind, arguments in operations if kind == "copy"}) > 2
    plain = sample(workloads(max_operations=3), 5, seed=1)
    assert {(each.shape, each.later) for each in plain} == {("graph", ())}
