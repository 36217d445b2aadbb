"""A real browser on the web UI. A script error fails the test, as does anything that the page's policy blocks."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.cluster import PATIENCE_SECONDS

PHONE = {"width": 375, "height": 720}
DESKTOP = {"width": 1280, "height": 800}
# Set this to a folder to get a picture of each screen that a test checks: light, dark and at a phone's width.
SCREENSHOTS = os.environ.get("REEVE_SCREENSHOTS")
# Chromium must not reach for updates or suggestions either.
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture
def new_page():
    """Gives a page with cookies of its own on each call."""
    from playwright.sync_api import expect, sync_playwright

    assert shutil.which("chromium"), "these tests need Chromium: run hack/cluster.sh browser"
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=[ONLY_LOOPBACK, "--disable-gpu", "--disable-software-rasterizer"],
        )

        def opened(viewport=DESKTOP):
            page = browser.new_context(viewport=viewport, locale="en-GB", timezone_id="UTC").new_page()
            page.set_default_timeout(PATIENCE_SECONDS * 1000)
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("dialog", lambda dialog: (faults.append(f"a script has run: {dialog.message}"), dialog.dismiss()))
            page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
            return page

        yield opened
        browser.close()
    assert faults == []


def check_screen(page, name):
    """Assert that the page is accessible in both themes, and fits a phone."""
    from axe_playwright_python.sync_playwright import Axe

    size = page.viewport_size
    page.evaluate(Axe().axe_script)
    for scheme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("rules => axe.run({...rules, preload: false, resultTypes: ['violations']})", rules)
        serious = [one for one in found["violations"] if one["impact"] in ("serious", "critical")]
        assert [(one["id"], node["html"], node["failureSummary"]) for one in serious for node in one["nodes"]] == []
        _photograph(page, f"{name}-{scheme}")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(PHONE)
    _photograph(page, f"{name}-phone")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], f"{name} scrolls sideways"
    page.set_viewport_size(size)


def _photograph(page, name):
    if SCREENSHOTS:
        page.screenshot(path=Path(SCREENSHOTS, f"{name}.png"), full_page=True, caret="initial")


@contextmanager
def started(*words):
    """Run a server for the length of the block, and give the first line that it prints."""
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline().strip()
            assert line, f"{words} printed nothing"
            yield line
        finally:
            process.terminate()


def ui(*options):
    """`reeve ui`, whose address the block is given."""
    return started("reeve", "ui", "--no-browser", *options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        return listening.getsockname()[1]
