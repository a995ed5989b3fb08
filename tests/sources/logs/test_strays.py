import pytest
from support import ffts, plog, write

from ffts_construct import explain
from ffts_construct.sources.logs.lines.read import ROWS


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.marker)
def test_no_error_line_of_the_table_gives_an_all_clear(row, here):
    diagnosis = explain(write("a.log", plog(row.sample)))
    assert diagnosis.explanations or diagnosis.coverage.error_count


def test_the_exit_of_a_rank_with_no_failed_task_is_shown(here):
    line = "[ERROR] 2026-10-01-03:00:29 (PID:554, Device:6, RankID:6) ERR99999 UNKNOWN exception"
    [error] = explain(write("a.log", line)).coverage.errors
    assert (error.place, error.text, error.count) == ("a.log:1", line[28:], 1)


def test_a_python_traceback_is_pointed_out(here):
    result = ffts("explain", write("a.log", "Traceback (most recent call last):\nKeyError: 3\n"))
    assert "that were read. There is a Python traceback, whose exception may be" in result.prose
