from snippets import copy
from stories.rules import recorded
from support import task_of

from ffts_construct import Tally, Task


def launch(number, text, **call):
    return Task(task_of(text).to_bytes(), number=number, origin=recorded(**call).origin)


def test_like_findings_fold_and_equal_launches_are_checked_once():
    tally = Tally()
    texts = [copy(16, 20), copy(16, 20), copy(0x100, 0x104), "LABEL -> 1; LABEL pred_cnt_init=2"]
    for number, text in enumerate(texts):
        tally.add(launch(number, text))
    tally.add(launch(4, copy(16, 20), result=7))
    tally.add(launch(5, copy(16, 20), result=8))
    assert (tally.launches, tally.distinct, tally.contexts) == (6, 5, 7)
    assert [(each.finding.rule, each.task.number, each.launches) for each in tally.findings] == [
        ("copy-overlaps-itself", 0, 5),
        ("count-above-in-degree", 3, 1),
        ("launch-failed", 4, 2),
    ]
    assert (tally.count("error"), tally.count("warning"), list(tally.notes.values())) == (1, 2, [0])


def test_its_options_reach_the_checker():
    tally = Tally(ready=2, ignore=["copy-overlaps-itself"])
    tally.add(launch(0, copy(16, 20)))
    assert [each.finding.rule for each in tally.findings] == ["bad-ready-count"]
