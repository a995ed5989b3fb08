from decimal import Decimal

import pytest
from snippets import CASE, as_task, dumped
from support import PROFILE, task_of, timings

from ffts_construct import (
    Timing,
    schedule,
)


def test_critical_path_and_contradictions(here):
    task = task_of("AIV -> 1, 2; LABEL -> 3; AIV -> 4; AIV -> 4; AIV")
    rows = {0: ("100.0", 10), 2: ("110.0", 1), 3: ("105.0", 7), 4: ("111.9", 1)}
    text = "".join(
        f"0,8,2,op,AIV,{start},{length},0,{id}\n" for id, (start, length) in rows.items()
    )
    result = schedule(task, timings(PROFILE.splitlines()[0] + "\n" + text)[0])
    assert (result.critical_path, result.critical_duration) == ([0, 1, 3, 4], 18)
    assert result.contradictions == [(0, 3, Decimal(5))]  # 4 is early by a rounding alone


@pytest.mark.parametrize(
    ("story", "times", "path", "duration", "contradictions", "strangers"),
    [
        ("LABEL", {}, [], 0, [], []),
        ("LABEL -> 1; LABEL", {1: ("5", "2"), 2: ("0", "9")}, [0, 1], 2, [], [2]),
        ("LABEL; LABEL; LABEL", {0: ("0", "1"), 1: ("0", "3"), 2: ("0", "2")}, [1], 3, [], []),
        ("LABEL -> 2; LABEL -> 2; LABEL", {0: ("0", "9"), 1: ("0", "5"), 2: ("6", "1")}, [0, 2], 10, [(0, 2, 3)], []),
        ("LABEL -> 2; LABEL -> 2; LABEL", {0: ("0", "5"), 1: ("0", "9"), 2: ("6", "1")}, [1, 2], 10, [(1, 2, 3)], []),
        # The coarser of the two start times says how much is rounding.
        ("LABEL -> 1; LABEL", {0: ("0", "5"), 1: ("4.0", "1")}, [0, 1], 6, [], []),
        ("LABEL -> 1; LABEL", {0: ("0.0", "5"), 1: ("4", "1")}, [0, 1], 6, [], []),
        ("LABEL -> 1; LABEL", {0: ("0", "5.5"), 1: ("4", "1")}, [0, 1], Decimal("6.5"), [(0, 1, Decimal("1.5"))], []),
        # One branch fires a merge, so the other may end later.
        (f"{CASE} -> 1, 2; LABEL -> 3; LABEL -> 3; LABEL pred_cnt_init=1", {1: ("0", "9"), 3: ("1", "1")}, [0, 1, 3], 10, [], []),
        (f"LABEL -> 1; LABEL pred_cnt_init=1 -> 2; {CASE} -> 1, 3; LABEL", {1: ("0", "2"), 3: ("5", "1")}, [0, 1, 2, 3], 3, [], []),
        (dumped("LABEL -> 1; LABEL", absent=[1], total=None), {0: ("0", "2"), 1: ("2", "1")}, [0, 1], 3, [], []),
    ],
)  # fmt: skip
def test_the_whole_schedule(story, times, path, duration, contradictions, strangers):
    run = {id: Timing("op", *map(Decimal, pair), None) for id, pair in times.items()}
    found = schedule(as_task(story), run)
    assert (found.critical_path, found.critical_duration) == (path, duration)
    assert (found.contradictions, found.strangers) == (contradictions, strangers)
