"""A real browser, for the explorer and for the exported page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield (chromium := playwright.chromium.launch(executable_path=shutil.which("chromium")))
        chromium.close()


@pytest.fixture
def tab(browser):
    """A tab that fails the test on any error, or on any request that goes beyond the page's own server."""
    context, problems = browser.new_context(reduced_motion="reduce"), []
    tab = context.new_page()
    own = ("file:", "data:", "http://127.0.0.1:")
    tab.on("pageerror", problems.append)
    tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
    tab.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    yield tab
    context.close()
    assert problems == []


def settled(tab):
    tab.wait_for_selector("body[data-drawn][aria-busy=false]")


def labels(tab):
    return set(tab.locator(".node .label").all_text_contents())


def node(tab, label):
    return tab.locator(".node").filter(has=tab.get_by_text(label, exact=True))
