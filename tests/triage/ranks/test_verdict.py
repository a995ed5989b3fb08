import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from simulator import CAUSES, MODES, START, WORDINGS, WORLD, Job
from support import DATA, LOGS, facts, ffts

from ffts_construct import explain, ranks

CERTAINTIES = dict.fromkeys(CAUSES, "proven") | dict.fromkeys(
    ("silent", "no-log", "behind"), "suspect"
)


@st.composite
def jobs(draw):
    hosts, devices = draw(st.integers(3, 4)), draw(st.integers(3, 4))
    job = Job(
        cause=draw(st.sampled_from(CAUSES)),
        culprit=draw(st.integers(0, hosts * devices - 1)),
        hosts=hosts,
        devices=devices,
        mode=draw(st.sampled_from(MODES)),
        wording=draw(st.sampled_from(WORDINGS)),
        step=draw(st.integers(3, 8)),
        clocks=draw(st.dictionaries(st.integers(0, hosts - 1), st.integers(-40_000, 40_000))),
    )
    assume((job.cause, job.step % 3) != ("deadlock", 0))
    assume((job.cause, job.wording) != ("behind", "2024"))  # which prints no index
    return job


def named(job, finding):
    """In world ranks. A member with no log is named by its rank in a communicator."""
    if finding.suspects or not finding.ranks or finding.communicator == WORLD:
        return set(finding.ranks)
    groups = dict(job.group(rank, step) for rank in range(job.size) for step in range(3))
    return {groups[finding.communicator][rank] for rank in finding.ranks}


@given(jobs())
def test_the_verdict_names_the_planted_rank(tmp_path_factory, job):
    verdict = ranks(job.write(tmp_path_factory.mktemp("job")))
    finding = verdict.findings[0]
    assert (finding.cause, verdict.coverage.error_count) == (job.cause, 0)
    if job.cause == "deadlock":
        assert job.culprit in finding.ranks
    else:
        expected = {"link": {job.culprit, job.far_end}, "undecided": set()}
        assert named(job, finding) == expected.get(job.cause, {job.culprit})


@given(jobs(), st.data())
def test_with_logs_lost_and_ranks_killed_no_innocent_is_proven(tmp_path_factory, job, data):
    some = st.frozensets(st.integers(0, job.size - 1), max_size=job.size - 2)
    job = replace(job, lost=data.draw(some), killed=data.draw(some))
    guilty = {job.culprit, job.far_end} if job.cause == "link" else {job.culprit}
    for finding in ranks(job.write(tmp_path_factory.mktemp("job"))).findings:
        if finding.cause == "no-log":
            assert named(job, finding) <= job.lost | {job.culprit}
        elif finding.cause == "deadlock":
            assert job.cause == "deadlock" and job.culprit in finding.ranks
        elif finding.certainty == "proven":
            assert named(job, finding) <= guilty
        elif finding.cause == "silent":
            assert named(job, finding) <= guilty | job.killed


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("mode", MODES)
def test_each_cause_in_each_mode(cause, mode, tmp_path):
    job = Job(cause, 6, hosts=3, mode=mode, clocks={1: 7200, 2: -3000})
    finding = ranks(job.write(tmp_path)).findings[0]
    expected = {"deadlock": [4, 6], "link": [6, 7], "undecided": []}.get(cause, [6])
    certainty = "none" if cause == "undecided" else CERTAINTIES[cause]
    assert (finding.cause, finding.certainty, finding.ranks) == (cause, certainty, expected)
    if expected == [6] and cause != "no-log":
        assert (finding.host, finding.device, finding.pid) == ("10.0.0.2", 2, 4712)


def test_a_launcher_that_kills_most_ranks_leaves_it_undecided(tmp_path):
    job = Job("silent", 6, killed=frozenset(range(2, 8)))
    [finding] = ranks(job.write(tmp_path)).findings
    assert (finding.cause, finding.ranks) == ("undecided", [])
    assert "HCCL_EXEC_TIMEOUT" in finding.next_step
    heard = replace(job, cause="never-entered").write(tmp_path / "heard")
    assert ranks(heard).findings[0].ranks == [6]


def test_restarts_are_judged_apart(tmp_path):
    Job("silent", 1).write(tmp_path)
    Job("mismatch", 6, start=START + timedelta(hours=3)).write(tmp_path)
    found = [(each.job, each.cause, each.ranks) for each in ranks(tmp_path).findings]
    assert found == [(0, "mismatch", [6]), (1, "silent", [1])]


def test_restarts_that_cannot_be_told_apart_give_no_name(tmp_path):
    Job("silent", 1).write(tmp_path)
    Job("silent", 2, start=START + timedelta(hours=3), lost=frozenset(range(4, 8))).write(tmp_path)
    [finding] = ranks(tmp_path).findings
    assert (finding.cause, finding.ranks) == ("undecided", [])
    assert "cannot be told apart" in finding.message


def test_a_copy_of_a_hosts_logs_is_no_second_job(tmp_path):
    Job("silent", 6).write(tmp_path)
    shutil.copytree(tmp_path / "host0", tmp_path / "backup" / "host0")
    verdict = ranks(tmp_path)
    assert ([each.ranks for each in verdict.findings], len(verdict.ranks)) == ([[6]], 8)


def test_explain_opens_with_the_verdict_and_the_guilty_failure(tmp_path):
    Job("failed-first", 6, clocks={1: 9000}).write(tmp_path)
    assert ffts("explain", tmp_path).out.startswith("Verdict: failed-first (proven by the logs)\n")
    first, second = facts(tmp_path)[:2]
    assert (first["world_rank"], first["cause"]) == (6, "address")
    assert (second["cause"], second["communicator"]) == ("wait", WORLD)
    assert explain(LOGS["mix-crash"]).job is None


def test_many_ranks_fit_one_screen(tmp_path):
    lines = ffts("ranks", Job("silent", 77, hosts=32, devices=8, step=3).write(tmp_path)).out
    assert len(lines.splitlines()) < 40
    assert ffts("ranks", tmp_path, "--all").out.count(", pid 47") > 256


def test_logs_with_no_failure_give_no_finding(tmp_path):
    Job("silent", 0, killed=frozenset(range(8))).write(tmp_path)
    result = ffts("ranks", tmp_path, "--format", "jsonl")
    assert (result.status, result.out) == (0, "") and "of 8 processes" in result.err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("never-arrived", "silent"),
        ("op-mismatch", "mismatch"),
        ("late", "late"),
        ("chain", "silent"),
        ("log-missing-2025", "no-log"),
    ],
)
def test_a_sample_job(name, cause):
    [finding] = ranks(DATA / "jobs" / name).findings
    assert (finding.cause, finding.ranks) == (cause, [2])


@pytest.mark.parametrize(
    ("name", "cause", "suspects"),
    [
        ("aicpu-peer-sdma-error", "failed-first", [0]),
        ("tag-mismatch", "mismatch", [1]),
        ("wait-ring", "undecided", []),
    ],
)
def test_a_real_job(name, cause, suspects, real):
    finding = ranks(real / "jobs" / name).findings[0]
    assert (finding.cause, finding.ranks) == (cause, suspects)
