from dumps import DIAMOND, STREAMS, known_words, tasks_in, words_in
from printing import (
    failed,
    log,
    r5,
)
from support import LOGS


def test_a_lost_h2_row_shifts_nothing(here):
    lines = LOGS["hccl-debug"].read_text().splitlines(keepends=True)
    [task] = tasks_in("".join(lines[:50] + lines[51:]))
    assert known_words(task) == words_in(STREAMS, [0, 2, 3, 4, 5])
    assert "31 rows" in task.warnings[0]


def test_a_cut_sparse_line_is_not_zeros(here):
    [task] = tasks_in(
        "Dump FftsPlusTask-The 0 context: [idx:[0]=[0x00010006]idx:[3]=[0x00000001]idx:[18\n"
    )
    assert known_words(task) == {(0, 0): 0x10006, (0, 1): 0, (0, 2): 0, (0, 3): 1}


def test_launches_stay_apart_when_the_lines_between_them_are_lost(here):
    lines = [*list(r5(STREAMS, 4, 5))[:70], *list(r5(DIAMOND, 4, 6))[100:]]
    first, second = tasks_in(log(lines))
    assert known_words(first).items() <= words_in(STREAMS).items()
    assert known_words(second) == words_in(DIAMOND, [3, 4])


def test_the_submitted_task_id_replaces_the_provisional_one(here):
    lines = [
        *r5(STREAMS, 4, 65535),
        "FftsPlusTask stream_id=4, task_id=9, dsa_sq_id=0",
        failed(4, 9, 1),
    ]
    [task] = tasks_in(log(lines))
    assert (task.origin.task_id, len(task.failures)) == (9, 1)
