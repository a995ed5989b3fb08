import sys
from xml.etree import ElementTree

import pytest
from support import (
    BUFFERS,
    LOGS,
    NASTY,
    TIMINGS,
    buffer,
    chain,
    ffts,
    nasty_timings,
    task_of,
    wide,
    write,
)

from ffts_construct import draw


def texts_in(svg):
    return [
        node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


@pytest.mark.parametrize("name", BUFFERS)
def test_every_context_is_drawn(name):
    numbered = [text.split()[0] for text in texts_in(draw(buffer(name), "svg")) if text.strip()]
    assert set(map(str, range(len(buffer(name)) // 128))) <= set(numbered)


def test_edges_and_marks_are_told_apart():
    condition = task_of("COND_SWITCH true_successor_list=1 false_successor_list=2; LABEL; LABEL")
    drawn = b"".join(map(draw, [condition, buffer("while-loop"), buffer("cache-ops")])).decode()
    for label in ("true", "false", "case 1", "loop", "prefetch"):
        assert f'label=" {label}"' in drawn
    hang = ffts("graph", LOGS["timeout-9.1"]).out
    for text in ("STUCK", "BLOCKED", "NOT DUMPED", ">stuck</td>"):
        assert text in hang
    assert "FAILED" in ffts("graph", LOGS["mix-crash"]).out


@pytest.mark.parametrize("command", ["graph", "report"])
def test_the_ready_count_decides_what_is_blocked(command, here):
    write("t.ffts", "ffts 1\na: LABEL\nb: LABEL -> c\nc: LABEL\n")
    assert "BLOCKED" in ffts(command, "t.ffts", "--ready", 1).out
    assert "BLOCKED" not in ffts(command, "t.ffts", "--ready", 2).out


def test_chains_fold_but_not_what_is_marked():
    texts = texts_in(draw(chain(3000, pred_cnt_init=2), "svg"))
    assert {"1 ... 1499: chain of 1499", "FINDING", "1501 ... 2998: chain of 1498"} <= set(texts)


def test_too_large_a_picture_names_the_option(here):
    write("wide.bin", wide(900).to_bytes())
    assert "1 ... 25: 25 side by side" in texts_in(draw(wide(900), "svg"))
    result = ffts("graph", "wide.bin", "-o", "out.svg", "--no-fold")
    assert result.status == 2 and "--around" in result.err and not (here / "out.svg").exists()
    assert ffts("graph", "wide.bin", "-o", "out.PNG", "--around", 5, "--radius", 1).status == 0
    assert (here / "out.PNG").read_bytes().startswith(b"\x89PNG")
    assert "edges not shown" in ffts("graph", "wide.bin", "--around", 5, "--radius", 1).out


def test_dot_needs_no_extra(monkeypatch, here):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert ffts("graph", BUFFERS["diamond"]).out.startswith("digraph")
    assert "ffts_construct[graph]" in ffts("graph", BUFFERS["diamond"], "-o", "a.svg").err


def test_names_stay_text_in_svg(here):
    nasty_timings()
    ffts("graph", BUFFERS["mix-with-memset"], *TIMINGS, "-o", "a.svg")
    assert {NASTY, "takes 6.25 us"} <= set(texts_in((here / "a.svg").read_bytes()))
