"""Debian's Chromium, or any other on the PATH, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.needs import needed

NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def launched():
    path = needed(next(filter(None, map(shutil.which, NAMES)), None), "Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()
