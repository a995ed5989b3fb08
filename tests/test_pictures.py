"""Graphs, and the report page in a browser."""

import shutil
import sys
from xml.etree import ElementTree

import pytest
from support import BUFFERS, EXAMPLES, LOGS, buffer, ffts, task_of, write

from ffts_construct import Builder, draw

NASTY = '<img/src=x/onerror=alert(1)></script>"\\N&lt;${x}'
TIMINGS = ["--timings", "times.csv", "--stream", 2, "--task-id", 8]


def texts_in(svg):
    return [
        node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def chain(length, **fields_of_middle):
    builder = Builder()
    handles = [builder.wait(0)]
    for i in range(1, length):
        handles.append(builder.wait(i, after=handles[-1]))
    handles[length // 2].set(**fields_of_middle)
    return builder.build()


def wide(count):
    builder = Builder()
    start = builder.label()
    builder.label(after=[builder.wait(i, after=start) for i in range(count)])
    return builder.build()


def nasty_timings():
    cell = '"' + NASTY.replace('"', '""') + '"'
    write("times.csv", (EXAMPLES / "op_summary.csv").read_text().replace("TopK4_MemSet", cell))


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


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def show(browser, here):
    """Opens a report. The page may not complain, ask anything or load anything."""
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 1400}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("request", lambda r: r.url.endswith("/report.html") or trouble.append(r.url))

    def show(*arguments):
        assert ffts("report", *arguments, "-o", "report.html").status == 0
        page.goto((here / "report.html").as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def search(page, query):
    page.fill("#search", query)
    page.press("#search", "Enter")
    return page.inner_text("#chosen")


def test_choosing_a_context_and_pointing_at_a_field(show):
    page = show(LOGS["hccl-diagnose"])
    assert "remote rank 2" in page.inner_text("#explanation")
    assert page.inner_text("#chosen") == "Context 5"
    page.click("#t0c6")
    row = page.locator("#fields tr", has_text="source_address_base")
    assert "0x12c081000000" in row.inner_text() and page.locator("#bytes span").count() == 128
    row.hover()
    marked = page.locator("#bytes .marked").all_inner_texts()
    assert marked == ["00", "00", "00", "81", "c0", "12", "00", "00"]
    page.locator("#fields tr", has_text="aten").focus()
    assert page.locator("#bits mark").count() == 1
    assert (search(page, "notify 15"), search(page, "22")) == ("Context 14", "Context 22")


def test_keyboard_pan_zoom_and_dark(show):
    page = show(BUFFERS["diamond"])
    page.focus(".graph")
    views = set()
    for key in ("0", "+", "ArrowLeft"):
        page.keyboard.press(key)
        views.add(page.get_attribute(".graph svg", "viewBox"))
    assert len(views) == 3
    page.focus("#t0c3")
    page.keyboard.press("Enter")
    assert page.inner_text("#chosen") == "Context 3"
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(colour) != light


def test_several_tasks_findings_and_missing_words(show):
    write("a.bin", chain(5, pred_cnt_init=2).to_bytes())
    lines = LOGS["mix-crash"].read_text().replace("MatmulAdd", NASTY).splitlines(keepends=True)
    page = show("a.bin", write("cut.log", "".join(lines[:5] + lines[9:])))
    assert NASTY in page.inner_text("#explanation")
    assert page.locator("#bytes span").all_inner_texts()[:17] == ["??"] * 16 + ["00"]
    page.select_option("#task", index=1)
    search(page, "0")
    page.click(".findings button")
    assert page.inner_text("#chosen") == "Context 2"


def test_timings_and_no_words(show):
    nasty_timings()
    assert f"{NASTY}: duration 6.25 us" in show(BUFFERS["mix-with-memset"], *TIMINGS).inner_text(
        "#does"
    )
    assert "waits for notify 9" in show(LOGS["timeout-no-words"]).inner_text("body")


def test_a_full_task_is_cut_to_what_matters(show):
    task = wide(62000)
    task.contexts[40000].pred_cnt = 9
    page = show(write("big.bin", task.to_bytes()))
    assert page.locator(".node").count() <= 120 and page.inner_text("#chosen") == "Context 40000"
    assert search(page, "notify 19999") == "Context 20000 (not drawn)"
