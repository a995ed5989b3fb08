"""What the page says, read from its HTML."""

import html
import re

import pytest
from simulator import CAUSES, Job
from support import BUFFERS, DATA, LOGS, chain, ffts, plog, write

from ffts_construct import explain, read, report
from ffts_construct.views.page import failures
from ffts_construct.views.page.evidence import Paths


def page_of(*arguments):
    result = ffts("report", *arguments)
    assert result.status == 0, result.err
    return re.sub(r"(?s)<(script|style|svg)\b.*?</\1>", "", result.out)


def texts(page, pattern):
    found = re.findall(
        rf"(?s)<({pattern.split()[0]}){''.join(pattern.partition(' ')[1:])}\b[^>]*>(.*?)</\1>", page
    )
    return [" ".join(html.unescape(re.sub("<[^>]+>", " ", text)).split()) for _, text in found]


@pytest.mark.parametrize(
    ("path", "headline"),
    [
        (LOGS["mix-crash"], "A kernel failed: MatmulAdd, a bad global address"),
        (DATA / "failures" / "two-devices.log", "The logs do not show which rank is at fault"),
        (BUFFERS["diamond"], "The checks found no error in 1 task"),
        (DATA / "jobs" / "cycle", "The ranks wait for each other in a cycle"),
        (DATA / "jobs" / "log-missing-2025", "Rank 2 left no log here"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_it_opens_on_the_answer(path, headline):
    assert texts(page_of(path), "h1") == [headline]


@pytest.mark.parametrize("cause", CAUSES)
def test_every_verdict_has_a_page_that_advises_no_option(cause, here):
    page = page_of(Job(cause, 6).write(here / "job"))
    [verdict, *_] = ffts("ranks", here / "job", "--format=jsonl").objects
    assert verdict["message"] in texts(page, "p")
    assert page.count(' title="rank ') == 8
    assert not re.search(r"--all|ffts (explain|ranks)", page) and str(here) not in page


def test_a_failure_has_headings_and_tables():
    page = page_of(LOGS["mix-crash"])
    assert texts(page, "h2") == [
        "Cause",
        "Instruction",
        "Next steps",
        "Details",
        "Arguments",
        "Tiling",
        "Evidence",
        "Task 0 failed",
    ]
    lines = LOGS["mix-crash"].read_text().splitlines()
    assert f"2 {lines[1]}" in texts(page, "tr")
    assert "mix-crash.log:1, 2, 3, 4, 39" in texts(page, "code")


def test_the_checks_say_what_they_looked_at():
    assert texts(page_of(LOGS["timeout-9.0"]), 'p id="conclusion') == [
        "The known part is sound: no rule is broken in 11 of 23 contexts. The rest could not be checked "
        "(not dumped: 10-13, 15-22). A sound task still hangs if what it waits for never comes."
    ]


def test_errors_that_are_not_understood_are_no_all_clear(here):
    page = page_of(write("a.log", plog("something new went wrong")))
    assert texts(page, "h1") == ["An error was logged that is not understood"]
    assert "something new went wrong" in texts(page, "pre")[0]
    page = page_of(write("a.log", plog("all is well", level="INFO")))
    assert (
        "No failure, [ERROR] line or error code is in the 1 file and 1 line that were read."
        in texts(page, "p")
    )


def test_a_broken_task_behind_many_sound_ones_leads(here):
    for number in range(31):
        write(f"in/{number:02}.bin", chain(1).to_bytes())
    write("in/99.bin", chain(3, pred_cnt_init=2).to_bytes())
    page = page_of("in")
    assert texts(page, "h1") == ["The descriptors have 1 error: count-above-in-degree"]
    assert (
        "the page has the contexts of 30 of 32 tasks: first those that failed, then those with errors"
        in texts(page, "li")
    )


def test_picking_a_task_leaves_out_the_failures_of_others():
    page = page_of(LOGS["mix-crash"], LOGS["timeout-9.0"], "--task", 1)
    assert "A task hung: hccl fftsplus timeout" in page and "A kernel failed" not in page


def test_each_process_keeps_its_first_failure_when_there_are_too_many(here, monkeypatch):
    monkeypatch.setattr(failures, "MAX_FAILURES", 3)
    line = "Task run failed, device_id=0, stream_id=1, task_id={}, sqe_type=0(ffts), errType=0x1(task exception)"
    write("a.log", plog(*map(line.format, range(5)), pid=1))
    write("b.log", plog(line.format(9), pid=2, time="2026-03-02-11:00:00"))
    page = page_of("a.log", "b.log")
    assert re.findall(r"task id (\d)", " ".join(texts(page, "small"))) == ["0", "1", "9"]
    assert "The page leaves out 3 more failures of these kinds." in texts(page, "li")


def test_a_rank_takes_little_room(here):
    small, large = (
        len(ffts("report", Job("silent", 3, hosts=n, devices=8).write(f"j{n}")).data)
        for n in (8, 40)
    )
    assert (large - small) / 256 * 4096 + small < 3e6


def test_the_library_takes_a_diagnosis_or_its_explanations():
    job = DATA / "jobs" / "chain"
    diagnosis = explain(job)
    assert report(read(job), diagnosis, inputs=[job]) == ffts("report", job).out
    assert texts(report([], diagnosis.explanations), "h1") == ["3 failed tasks of 1 kind"]


@pytest.mark.parametrize(
    ("inputs", "text", "shown"),
    [
        (
            ["a/b"],
            "a/b/run/x.log:3 (a/b, device 0) a/bc/x x/a/b/y",
            "run/x.log:3 (b, device 0) a/bc/x x/a/b/y",
        ),
        (["./a/b/"], "./a/b/x.log", "x.log"),
        (["a/b/x.log", "a/c.tar"], "a/b/x.log a/c.tar/y.log", "b/x.log c.tar/y.log"),
        (["x.log", "/y/z.log"], "x.log /y/z.log", "x.log /y/z.log"),
        ([], "/a/x.log", "/a/x.log"),
    ],
)
def test_paths_are_shown_from_the_inputs(inputs, text, shown, here):
    (here / "a" / "b").mkdir(parents=True)
    assert Paths(inputs).within(text) == shown
