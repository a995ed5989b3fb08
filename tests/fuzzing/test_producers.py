import os
import time

import pytest
from support import EXAMPLES, write

from ffts_construct import fuzz, rerun
from ffts_construct.fuzzing.workload import Operation, Workload


def test_callables_that_raise_hang_or_decline():
    assert "ZeroDivisionError" in fuzz(lambda workload: 1 // 0).failure.stderr
    assert "hung" in fuzz(lambda workload: time.sleep(9), timeout=0.05).failure.reason
    result = fuzz(lambda workload: None, examples=5)
    assert not result and (result.failure, result.declined) == (None, 5)


@pytest.mark.parametrize("ending", ["exit 3", "wait"])
def test_no_child_is_left_behind(ending, here):
    workload = Workload((Operation("wait", (1,)),), ())
    rerun(["sh", "-c", f"sleep 600 & echo $! > pid; {ending}"], workload, timeout=0.5)
    status = f"/proc/{(here / 'pid').read_text().strip()}/status"
    for _ in range(100):
        if not os.path.exists(status) or "zombie" in open(status).read():  # noqa: SIM115
            return
        time.sleep(0.05)
    pytest.fail("the child still runs")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_recorder_serves_each_launch_call(language, compile_c, here):
    recorder = compile_c("-c", "-Wall", "-Werror", "-x", language, EXAMPLES / "recorder.c")
    calls = [
        "rtFftsPlusTaskLaunchWithFlag(info, NULL, 0)",
        "rtGeneralCtrl(&(uintptr_t){(uintptr_t)info}, 1, 3)",
    ]
    for call in calls:
        source = (
            (EXAMPLES / "dispatcher.c")
            .read_text()
            .replace("rtFftsPlusTaskLaunch(info, NULL)", call)
        )
        declared = f"int {call.partition('(')[0]}();\n"
        program = compile_c("-std=c11", "-w", write("d.c", declared + source), recorder)
        assert fuzz([program], operations=["wait"], examples=8, max_operations=9)
