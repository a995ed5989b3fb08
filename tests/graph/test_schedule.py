from decimal import Decimal

from support import PROFILE, task_of, timings

from ffts_construct import (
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
