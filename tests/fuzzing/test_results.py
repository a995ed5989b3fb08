import pytest
from support import workload_of

from ffts_construct import Counterexample


def fork(count):
    return ";".join(
        [*(f"wait {n}" for n in range(count + 1)), *(f"edge 0 {n + 1}" for n in range(count))]
    )


def relayed_fork(count):
    sides = (
        f"stream 0;post {n};stream {n};sync {n};wait {n};post {n + 50}" for n in range(1, count + 1)
    )
    joins = (f"sync {n + 50}" for n in range(1, count + 1))
    return ";".join(["wait 0", *sides, "stream 0", *joins, "post 99"])


@pytest.mark.parametrize(
    ("lines", "launch", "mark"),
    [
        ("wait 65535", 0, "wait 65535"),
        ("record 65536", 0, "record 0x10000"),
        (fork(1), 0, "2 operations"),
        (fork(2), 0, "2 successors"),
        ("wait 0;wait 1;wait 2;edge 0 2;edge 1 2", 0, "2 predecessors"),
        (relayed_fork(8), 0, "a relay"),
        (relayed_fork(9), 0, "9 successors"),
        ("wait 0;relaunch;wait 0", 1, "relaunch 2, wait 0"),
        ("wait 0;launch;wait 1;launch;wait 2", 2, "launch 3, wait 2"),
    ],
)
def test_a_failure_opens_with_what_is_special(lines, launch, mark):
    assert str(Counterexample(workload_of(lines), "why", b"", "", launch=launch)) == f"{mark}: why"
