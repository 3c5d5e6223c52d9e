import os

import pytest

from tests.browser.driver import Server, chromium, find_chromium
from tests.browser.relay import Relay

THIS_MACHINE = ("http://localhost:", "https://localhost:", "http://127.0.0.1:", "blob:", "data:", "file:")


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium: put it on PATH, or set CHROMIUM to it.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def shared_server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def server(shared_server):
    """The test fails if it leaves errors in the server's log."""
    before = len(shared_server.errors())
    yield shared_server
    assert shared_server.errors()[before:] == [], shared_server.log()


@pytest.fixture
def relay(server):
    with Relay(server.port) as running:
        yield running


@pytest.fixture
def new_visitor(browser):
    """Opens pages that share no cookies. The test fails on a script error, or a request to any other machine."""
    contexts, problems = [], []

    def note_request(request):
        if not request.url.startswith(THIS_MACHINE):
            problems.append(request.url)

    def note_crashed_view(message):
        if "BidiComponent Error" in message.text:  # Streamlit catches it, so it is no script error.
            problems.append(message.text)

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", note_crashed_view)
        context.on("request", note_request)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(new_visitor):
    return new_visitor()


@pytest.fixture(autouse=True)
def patience():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
