"""A pytest plugin with Chromium's fixtures."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.factories import PASSWORD, signed_in

expect.set_options(timeout=60_000)


@pytest.fixture
def browser_arguments():
    return []


@pytest.fixture
def browser(browser_arguments):
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=browser_arguments)


@pytest.fixture
def open_page(browser):
    """Opens a page as a new person. A script error or a CSP violation fails the test."""
    faults = []

    def opened(width=1180, height=820, touch=False, **options):
        page = browser.new_context(
            viewport={"width": width, "height": height}, has_touch=touch, is_mobile=touch, **options
        ).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "console",
            lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        )
        return page

    yield opened
    assert not faults


@pytest.fixture
def accept():
    def accepted(page, link, username=None):
        page.goto(link)
        if username:
            page.get_by_label("Full name").fill(username.title())
            page.get_by_label("Username").fill(username)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: "/welcome/" not in url)
        return page

    return accepted


@pytest.fixture
def look():
    """Checks that a page fits its screen. BEAUTYCLINIC_SCREENSHOTS names a folder to keep pictures in."""

    def looked(page, name):
        page.wait_for_load_state()
        if folder := os.environ.get("BEAUTYCLINIC_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name

    return looked


@pytest.fixture
def page_of(live_server, open_page, monkeypatch):
    """A signed-in page of a site in this process, so that a test can use factories and do the workers' jobs."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop in this thread

    def opened(person, *size, **options):
        page = open_page(*size, base_url=live_server.url, **options)
        session = signed_in(person).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        return page

    return opened
