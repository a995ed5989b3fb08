"""Who is who: what is one failure told twice, and what is two."""

from support import DATA, LOGS, facts, write

HANG = LOGS["timeout-no-words"].read_text()
CRASH = LOGS["mix-crash"].read_text()


def test_ranks_with_one_pid_in_one_paste():
    found = facts(DATA / "pastes" / "ranks-with-one-pid.log")
    assert sorted({each["label"] for each in found}) == [f"[rank{rank}]" for rank in range(4)]


def test_ranks_with_one_pid_in_files_side_by_side(here):
    for rank in range(4):
        write(f"rank{rank}.log", CRASH.replace("10:00:00", f"10:00:0{rank}"))
    assert len(facts(".")) == 4


def test_two_runs_with_the_same_pid_and_ids():
    names = [each["kernel_name"] for each in facts(DATA / "pastes" / "rerun")]
    assert names == ["OldKernel_1001_mix_aic", "NewKernel_1001_mix_aic"]


def test_a_copy_and_a_console_repeat_one_failure(here):
    write("log/debug/plog/plog-4711_1.log", CRASH)
    write("copy.txt", CRASH)
    lines = [line.split(":", 5)[5] for line in CRASH.splitlines() if "context-buf" not in line]
    write("stderr", "EZ9999: [PID: 4711] 2026-03-02-10:00:00.100.000 " + "\n".join(lines) + "\n")
    [failure] = facts(".")
    assert (failure["in_plog"], failure["context"]["type"]) == (True, "MIX_AIC")


def test_equal_lines_of_two_hosts_are_two_failures(here):
    write("node1/plog-4711_1.log", HANG), write("node2/plog-4711_1.log", HANG)
    assert len(facts(".")) == 4
