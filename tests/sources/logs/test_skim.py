import pytest
from simulator import CAUSES, Job
from support import plog

from ffts_construct import explain, ranks


def padded(directory, change):
    """Long stretches of no interest, before each line and behind the last."""
    for path in directory.rglob("plog-*.log"):
        lines = path.read_text().splitlines(keepends=True)
        stamp = lines[0].partition("):")[2][:19]
        idle = plog(
            *(f"idle {n}" for n in range(3000)), level="INFO", pid=path.name[5:9], time=stamp
        )
        path.write_bytes(change(idle.join(["", *lines, ""])))
    return directory


def facts(verdict):
    return [(each.cause, each.ranks, each.quotes) for each in verdict.findings]


@pytest.mark.parametrize("cause", CAUSES)
def test_skimming_changes_no_verdict_and_no_line_number(cause, tmp_path):
    job = padded(Job(cause, 1, hosts=1, devices=3).write(tmp_path), str.encode)
    skimmed, whole = ranks(job), explain(job)
    assert facts(skimmed) == facts(whole.job) != []
    assert skimmed.coverage == whole.coverage


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("[ERROR]", "[\x1b[31mERROR\x1b[m]").encode(),
    ],
    ids=["UTF-16", "CRLF", "colour"],
)
def test_a_sign_is_not_missed_in_another_spelling(change, tmp_path):
    job = padded(Job("silent", 1, hosts=1, devices=3).write(tmp_path), change)
    assert facts(ranks(job)) == facts(explain(job).job)
    assert ranks(job).findings[0].ranks == [1]
