import pytest
from snippets import rules_of
from stories.rules import CASES

from ffts_construct.graph.rules import RULES


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_trips_alone_and_spares_a_near_miss(rule):
    fault, near_miss = CASES[rule]
    assert rules_of(fault) == [rule]
    assert rules_of(near_miss) == []
    assert rules_of(fault, ignore=[rule]) == []
