"""A real Chromium on a report, which must fetch nothing and log nothing."""

import os
import shutil

import pytest
from browsing import DRAWN
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture(scope="module")
def context(browser):
    with browser.new_context(offline=True) as context:
        context.set_default_timeout(10_000)
        yield context


@pytest.fixture
def visit(context):
    """Opens a file, at a view if one is given."""
    requests, faults = [], []
    with context.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))

        def visit(path, view=""):
            page.goto(path.as_uri() + view)
            page.wait_for_selector(DRAWN)
            return page

        yield visit
    assert all(url.startswith(("file:", "blob:")) for url in requests)
    assert faults == []
