"""A real browser. The tests of the demo share a daemon, and each changes its own."""

from contextlib import closing

import pytest
from playwright.sync_api import expect
from web.chromium import launched

from support.daemon import serving
from support.processes import run_here

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")  # Playwright holds this thread's event loop while it runs.
def browser():
    with launched() as it:
        yield it


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "ledger"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DREAMLEDGER_EMBEDDING", "none")
        assert run_here("--ledger", folder, "demo").status == 0
        with serving(folder) as daemon:
            daemon.call("progress.record", event="rewind")
            yield daemon


@pytest.fixture
def page(browser):
    """Any error in a script, and any breach of the Content-Security-Policy, fails the test."""
    errors = []
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        yield page
    assert [each for each in errors if not each.startswith("Failed to load resource")] == []
