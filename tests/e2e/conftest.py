"""A real Chromium, signed in. Any page error, or request to another origin, fails the test."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 20_000
DESKTOP = {"viewport": {"width": 1440, "height": 900}}

expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running in this thread, which would break other packages' asyncio.run.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Opens a server's page in a new browser profile: `open_page(server, signed_in=True, **options)`."""
    contexts, faults = [], []

    def open_for(server, signed_in=True, **options):
        context = browser.new_context(base_url=server.url, **{**DESKTOP, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)

        def check_origin(request):
            url = urlsplit(request.url)
            if url.scheme not in ("data", "blob") and url.netloc != urlsplit(server.url).netloc:
                faults.append(f"request to {request.url}")

        def check_policy(message):
            if "Content Security Policy" in message.text:
                faults.append(message.text)

        context.on("request", check_origin)
        context.on("console", check_policy)
        context.on("weberror", lambda fault: faults.append(fault.error.stack or fault.error.message))
        if signed_in:
            assert context.request.post("/api/session", data={"token": server.token}).ok
        return context.new_page()

    yield open_for
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page, server):
    """Signed in to the shared server, and not yet on any page."""
    return open_page(server)
