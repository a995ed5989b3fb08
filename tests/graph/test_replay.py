import pytest
from support import BUFFERS, DATA, LOGS, buffer, ffts

from ffts_construct import (
    InputError,
    read,
    replay,
)


def order(name, **options):
    return [[firing.id for firing in wave] for wave in replay(buffer(name), **options).waves]


def test_waves():
    assert order("diamond") == [[0, 1], [2, 3], [4]]
    assert order("cache-ops") == [[0, 3], [1], [4], [2], [5]]


def test_a_window_runs_each_thread_once():
    firings = [firing for wave in replay(buffer("auto-window")).waves for firing in wave]
    assert [(id, thread) for id, thread, _ in firings if id in (5, 6)] == [
        (5, 0),
        (6, 1),
        (5, 2),
        (6, 3),
        (5, 4),
    ]
    assert firings[-1] == (9, None, None)


def test_branches_and_loops():
    assert list(replay(buffer("if-else"), branches={1: [1]}).never_ran) == [6, 7, 8]
    assert sum(wave.count(6) for wave in order("while-loop", branches={1: [0, 0, 0, 1]})) == 3
    endless = ffts("replay", BUFFERS["while-loop"], "--branch", "1=0", "--max-steps", 50)
    assert endless.status == 0 and "step limit" in endless.out and "model" in endless.out
    with pytest.raises(InputError, match=r"branches 0\.\.1"):
        replay(buffer("if-else"), branches={1: [2]})


def test_holding():
    assert replay(buffer("hccl-mesh"), hold=[5]).blocked == [6, 22]
    result = ffts("replay", LOGS["hccl-diagnose"], "--hold", 5)
    assert "holding 5 blocks 2 contexts: 6, 22" in result.out and "got 6 of 7 signals" in result.out
    assert ffts("replay", BUFFERS["diamond"], "--hold", 9).status == 2


def test_a_partial_dump_says_what_is_unknown():
    [task] = read(LOGS["timeout-9.0"])
    result = replay(task)
    assert list(result.never_ran) == [14] and "not dumped" in result.notes[-1]


def test_a_buffer_too_long_to_be_a_task():
    result = replay(bytes(128 * 65536))
    assert len(result.waves[0]) == 65535 and "first 65535" in result.notes[-1]


def test_a_hold_is_not_blamed_for_what_would_never_run():
    out = ffts("replay", DATA / "failures" / "never-runs-anyway.bin", "--hold", 2).out
    assert "holding 2 blocks nothing\n  never ran: context 4" in out
