import pytest
from dumps import DIAMOND, MESH_DUMPED, STREAMS, known_words, tasks_in, words_in
from printing import (
    FORMS,
    log,
    r1,
    r2,
    r3,
    r5,
)
from support import LOGS


def test_two_launches_with_one_id_are_two_and_the_later_one_failed(here):
    failure = list(r1(STREAMS[:1], 4, 5))
    text = (
        log([*r5(DIAMOND, 4, 5), *r5(STREAMS, 4, 5)])
        + log(failure * 2, tid=9)
        + log(r5(DIAMOND, 4, 5))
    )
    found = [(task.origin.side, len(task.ids), len(task.failures)) for task in tasks_in(text)]
    assert found == [("host", 5, 0), ("host", 6, 1), ("device", 1, 1), ("host", 5, 0)]


def test_device_dumps_merge_only_while_they_agree(here):
    assert len(tasks_in(log([*r2(STREAMS[:2], 4, 5), *r3(STREAMS, 4, 5)]))) == 1
    assert len(tasks_in(log([*r2(DIAMOND[:2], 4, 5), *r3(STREAMS, 4, 5)]))) == 2
    assert len(tasks_in(log([*r3(STREAMS, 4, 5), *r3(STREAMS, 4, 6)]))) == 2


@pytest.mark.parametrize("form", ["R1", "R2", "R3", "R5", "G1", "H1", "H2"])
def test_any_one_line_may_be_lost_between_two_tasks(form, here):
    first, second = list(FORMS[form](STREAMS[:2], 4, 5)), list(FORMS[form](DIAMOND[:2], 4, 6))
    lines, truth = first + second, {5: words_in(STREAMS), 6: words_in(DIAMOND)}
    for lost in (index for index, line in enumerate(lines) if not line.words):
        tasks = tasks_in(log(lines[:lost] + lines[lost + 1 :]))
        assert sum(len(known_words(task)) for task in tasks) == 4 * 32
        for task in tasks:
            candidates = [truth[task.origin.task_id]] if task.origin.task_id else truth.values()
            assert any(known_words(task).items() <= words.items() for words in candidates)


def test_a_mix_context_printed_after_its_failure(here):
    *before, failure = LOGS["mix-crash"].read_text().splitlines(keepends=True)
    [task] = tasks_in("".join([*before[:2], failure, *before[2:]]))
    assert (task.origin.task_id, task.is_whole, len(task.failures[0].arguments)) == (5, True, 12)


def test_one_failure_logged_twice_loses_no_context(here):
    text = LOGS["timeout-9.1"].read_text()
    assert [list(task.ids) for task in tasks_in(text * 2)] == [MESH_DUMPED] * 2
    assert len(tasks_in(log([*r3(STREAMS, 4, 5), *r2(STREAMS[:2], 4, 5)]))) == 1


def test_unlike_failures_with_one_id_stay_apart(here):
    names = ("mix-crash", "timeout-9.0", "sdma-error-8.5")
    tasks = tasks_in("".join(LOGS[name].read_text() for name in names))
    kinds = [[failure.kind for failure in task.failures] for task in tasks]
    assert kinds == [["kernel"], ["hang", "hang"], ["copy"]]
