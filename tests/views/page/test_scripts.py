"""The page in a browser, with real keys, clicks and touches."""

import pytest
from simulator import Job
from support import (
    BUFFERS,
    DATA,
    EXAMPLES,
    LOGS,
    NASTY,
    TIMINGS,
    chain,
    nasty_timings,
    task_of,
    wide,
    write,
)

expect = pytest.importorskip("playwright.sync_api").expect
HANG = LOGS["timeout-9.0"]


def find(page, query):
    page.click("#search", click_count=3)
    page.keyboard.type(query)
    page.keyboard.press("Enter")


def shows(page, context):
    expect(page.locator("#chosen")).to_have_text(f"Context {context}")


def fragment(page):
    return page.evaluate("location.hash")


def view(page):
    return page.get_attribute("#graph svg", "viewBox")


def offsets(page, name):
    script = "(all, name) => all.flatMap((cell, at) => cell.classList.contains(name) ? [at] : [])"
    return page.locator("#bytes span").evaluate_all(script, name)


def test_typing_appears_and_tab_moves_on(show):
    page = show(HANG)
    page.click("#search")
    page.keyboard.type("wait")
    page.keyboard.press("Tab")
    expect(page.locator("#search")).to_have_value("wait")
    expect(page.locator("#zoom-out")).to_be_focused()


def test_finding_by_id_address_and_words(show):
    page = show(HANG)
    for query, context, said in [
        ("22", 22, "Match 1 of 1"),
        ("0x12c081000100", 6, "Match 1 of 1: context 6 reads that address"),
        ("12C0C007FFFF", 6, "Match 1 of 1: context 6 writes that address"),
        ("0x12c081040000", 6, "No match"),
        ("WAIT", 8, "Match 3 of 4"),
        ("WAIT", 14, "Match 4 of 4"),
        ("WAIT", 2, "Match 1 of 4"),
        ("9999", 2, "No match"),
    ]:
        find(page, query)
        expect(page.locator("#found")).to_have_text(said)
        shows(page, context)


def test_an_address_between_the_runs_of_a_strided_access_is_not_touched(show):
    fields = "address_base=0x10000 tail_length_inner=16 tail_num_inner=4 tail_stride_inner=256 tail_num_outter=1"
    page = show(write("a.bin", task_of(f"LABEL -> 1; WRITEBACK_DATA {fields}").to_bytes()))
    for query, is_found in [("0x1030f", True), ("0x10310", False), ("0x10400", False)]:
        find(page, query)
        expect(page.locator("#found")).to_contain_text("writes back" if is_found else "No match")


def test_back_reload_and_links_keep_the_choice(show):
    page = show(HANG)
    shows(page, 5)
    page.click("#successors a")
    shows(page, 6)
    page.click("#t0c3")
    shows(page, 3)
    assert fragment(page) == "#failure=0&task=0&context=3"
    page.reload()
    shows(page, 3)
    for context in (6, 5):
        page.go_back()
        shows(page, context)
    page.click("#predecessors a")
    shows(page, 4)
    page.goto(f"{page.url.partition('#')[0]}#rank=__proto__&task=99&context=x")
    shows(page, 5)


def test_a_box_that_was_not_dumped_is_clickable_all_over(show):
    page = show(HANG)
    page.click("#fit")
    box = page.locator("#t0c10").bounding_box()
    page.click("#t0c10", position={"x": box["width"] * 0.15, "y": box["height"] * 0.25})
    shows(page, 10)
    expect(page.locator("#does")).to_have_text("It was not dumped.")


def test_a_finding_marks_its_fields_and_the_overrun(show):
    task = wide(26)
    data = bytearray(task.to_bytes())
    data[2] = 28
    page = show(write("a.bin", bytes(data)))
    expect(page.locator("h1")).to_have_text("The descriptor has 1 error: list-overflow")
    page.click(".findings a")
    expect(page.locator("#fields .faulty th")).to_have_text(["successor_num", "successor_list"])
    assert offsets(page, "faulty") == [2, *range(12, 64)]
    assert offsets(page, "overrun") == [64, 65, 66, 67]
    page.click("#successors a")
    shows(page, 1)
    assert offsets(page, "faulty") == offsets(page, "overrun") == []


def test_pointing_at_a_field_marks_its_bits(show):
    page = show(LOGS["hccl-diagnose"])
    page.click("#successors a")
    row = page.locator("#fields tr", has_text="source_address_base")
    expect(row).to_contain_text("0x12c081000000")
    row.hover()
    expect(page.locator("#bytes .marked")).to_have_text(
        ["00", "00", "00", "81", "c0", "12", "00", "00"]
    )
    page.mouse.move(0, 0)
    page.locator("#fields tr", has_text="aten").focus()
    expect(page.locator("#bits mark")).to_have_count(1)


def test_the_wheel_scrolls_the_page_and_zooms_only_with_ctrl(show):
    page = show(HANG)
    page.hover("#t0c5")
    before, top = view(page), page.evaluate("scrollY")
    page.mouse.wheel(0, -100)
    expect(page.locator("html")).to_have_js_property("scrollTop", top - 100)
    assert view(page) == before
    page.hover("#t0c5")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(page.locator("#graph svg")).not_to_have_attribute("viewBox", before)


def test_one_finger_scrolls_the_page_and_two_move_the_graph(show):
    page = show(HANG, width=390, has_touch=True)
    touch = page.context.new_cdp_session(page)

    def swipe(columns, dx, dy):
        page.locator("#graph").evaluate("graph => graph.scrollIntoView()")
        before = page.evaluate("scrollY"), view(page)
        for step in range(9):
            points = [{"x": x + dx * step, "y": 200 + dy * step} for x in columns]
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.evaluate("scrollY") != before[0], view(page) != before[1]

    assert swipe([100, 200], 10, 0) == (False, True)
    assert swipe([100], 0, 20) == (True, False)


def test_the_keys_of_the_graph(show):
    page = show(HANG)
    page.focus("#graph")
    views = [view(page)]
    for key in ("ArrowLeft", "+", "0"):
        page.keyboard.press(key)
        views.append(view(page))
    assert len(set(views)) == 4
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shows(page, 0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [1400, 390])
def test_all_is_readable(show, width, scheme):
    for inputs in (
        [LOGS["mix-crash"], "--kernel", EXAMPLES / "matmul_add.toml"],
        [DATA / "jobs" / "cycle"],
        [HANG],
    ):
        page = show(*inputs, width=width, color_scheme=scheme)
        page.locator(".evidence summary").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") == width
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    frame, stuck = (page.locator(each).bounding_box() for each in ("#graph", "#t0c5"))
    assert frame["x"] < stuck["x"] < stuck["x"] + stuck["width"] < frame["x"] + frame["width"]
    assert page.locator("#t0c5 text").first.bounding_box()["height"] >= 12
    assert page.locator("#fields td").first.bounding_box()["width"] > 150


def test_each_task_has_its_own_explanation(show):
    page = show(DATA / "logs")
    for place, status, heading in [
        ("timeout-9.1.log", "hung", ["A task hung: hccl fftsplus timeout"]),
        ("mix-launch.log", "no finding", []),
        ("sdma-error-8.5.log", "failed", ["A copy failed: fftsplus sdma error"]),
    ]:
        entry = page.locator("#tasks a", has_text=place).first
        expect(entry.locator(".badge")).to_have_text(status)
        entry.click()
        expect(page.locator(".task > .faint")).to_contain_text(place)
        expect(page.locator(".failure h2")).to_have_text(heading)
        expect(entry).to_have_attribute("aria-current", "true")


def test_a_cell_opens_its_ranks_failure(show):
    page = show(Job("failed-first", 6).write("job"))
    expect(page.locator("h1")).to_have_text("Rank 6 failed first")
    expect(page.locator(".host > span")).to_have_text(["10.0.0.1", "10.0.0.2"])
    expect(page.locator("#grid .named")).to_have_text("\u2715 6")
    expect(page.locator(".failure h2")).to_contain_text("A kernel failed")
    page.click("#grid .cell >> nth=2")
    expect(page.locator(".failure .facts")).to_contain_text("rank 2, pid 4712")
    assert fragment(page).startswith("#rank=2&failure=")
    page.click(".failure summary")
    expect(page.locator(".failure .evidence td").first).to_contain_text("[ERROR]")
    page.focus("#grid .named")
    for key in ("ArrowUp", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".rank b")).to_have_text("rank 1, 10.0.0.1, device 1, pid 4711")
    page.go_back()
    page.reload()
    expect(page.locator(".rank b")).to_contain_text("rank 2,")


def test_going_to_a_rank_of_a_large_job(show):
    page = show(Job("silent", 277, hosts=40, devices=8, lost=frozenset({9})).write("job"))
    expect(page.locator("#grid .cell")).to_have_count(320)
    expect(page.locator(".host > span").first).to_have_text("10.0.0.35")
    for query, said in [
        ("277", "reports no failure"),
        ("rank 9", "was not given"),
        ("10.0.0.3", "rank 16,"),
    ]:
        page.click("#find-rank input", click_count=3)
        page.keyboard.type(query + "\n")
        expect(page.locator(".rank")).to_contain_text(said)
        expect(page.locator(".rank")).to_be_in_viewport()


def test_copying_the_summary(show):
    page = show(LOGS["timeout-no-words"], permissions=["clipboard-read", "clipboard-write"])
    page.click(".copy button")
    expect(page.locator(".copy [role=status]")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == [
        "A task hung: hccl fftsplus timeout",
        "Cause: it gave up after 1836s waiting for notify 9",
        "Where: pid 4711, device 0, stream 4, task id 5, at 2026-03-02-10:00:00.101.806",
        "Signature: wait",
        "Log: timeout-no-words.log:1",
    ]


def test_input_stays_text(show):
    write("a.bin", chain(5, pred_cnt_init=2).to_bytes())
    lines = LOGS["mix-crash"].read_text().replace("MatmulAdd", NASTY).splitlines(keepends=True)
    page = show("a.bin", write("<b>cut&.log", "".join(lines[:5] + lines[9:])))
    assert page.locator("#bytes span").all_inner_texts()[:17] == ["??"] * 16 + ["00"]
    page.click("#tasks a >> nth=1")
    shows(page, 2)
    page.go_back()
    expect(page.locator(".facts")).to_contain_text(NASTY.partition('"')[0])
    expect(page.locator(".evidence summary")).to_contain_text("<b>cut&.log")
    assert page.locator("img").count() == 0
    nasty_timings()
    page = show(BUFFERS["mix-with-memset"], *TIMINGS)
    expect(page.locator("#does")).to_contain_text(f"{NASTY}: duration 6.25 us")


def test_the_answer_shows_without_scripts(show):
    page = show(DATA / "jobs" / "chain", java_script_enabled=False)
    assert page.inner_text("h1") == "Rank 2 reported no wait"
    assert page.locator(".chain .stop").all_inner_texts() == [f"rank {n}" for n in (3, 0, 1, 2)]
    assert "waiting for notify 9" in page.inner_text(".failure")


def test_a_full_task_is_cut_to_what_matters(show):
    task = wide(20000)
    task.contexts[15000].pred_cnt = 9
    page = show(write("big.bin", task.to_bytes()))
    shows(page, 15000)
    assert page.locator(".node").count() <= 120
    find(page, "notify 9999")
    shows(page, "10000 (not drawn)")
