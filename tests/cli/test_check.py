from snippets import WAIT
from support import ffts, task_of, write

from ffts_construct import Sqe, encode


def test_the_command(here):
    write("task.bin", task_of(f"{WAIT} -> 1, 1; LABEL pred_cnt_init=3").to_bytes())
    result = ffts("check", "task.bin")
    assert result.status == 1 and "assumed a ready count of 1" in result.err
    assert "count-above-in-degree" in result.out and "duplicate-successor" not in result.out
    assert "duplicate-successor" in ffts("check", "task.bin", "--all").out
    assert ffts("check", "task.bin", "--ready", 1, "--ignore", "count-above-in-degree")[::2] == (
        0,
        "",
    )
    assert "did you mean cycle" in ffts("check", "task.bin", "--ignore", "cycles").err
    write("task.sqe", encode([Sqe(total_context_num=3, ready_context_num=1)]))
    assert "total-mismatch" in ffts("check", "task.bin", "--sqe", "task.sqe").out
