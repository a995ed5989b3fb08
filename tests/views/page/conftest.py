import shutil

import pytest
from support import ffts


@pytest.fixture(scope="package")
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
    contexts, trouble = [], []

    def show(*arguments, width=1400, **options):
        assert ffts("report", *arguments, "-o", "report.html").status == 0
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("request", lambda r: "/report.html" in r.url or trouble.append(r.url))
        page.goto((here / "report.html").as_uri())
        return page

    yield show
    for context in contexts:
        context.close()
    assert trouble == []
