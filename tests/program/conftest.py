import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytest.register_assert_rewrite("support", "serving")
expect.set_options(timeout=60_000)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server(in_empty_folder):
    from serving import Server  # After its assertions have been registered.

    with Server() as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(browser):
    """The test fails if a script throws, breaks the page's policy, or asks another host."""
    tab = browser.new_page(viewport={"width": 1280, "height": 900})
    faults = []
    own = ("http://127.0.0.1:", "blob:", "data:", "file:")
    tab.on("pageerror", faults.append)
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line))
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield tab
    tab.close()
    assert not faults
