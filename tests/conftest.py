import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.identity_provider import IdentityProvider
from tests.support.parts import open_parts
from tests.support.people import Colleague
from tests.support.postgres import MISSING, Postgres, programs
from tests.support.project import ProjectFolder
from tests.support.s3 import NO_MINIO, S3, minio_program
from tests.support.server import Server
from tests.support.services import Service

PATIENCE_MS = 20_000
DESKTOP = {"viewport": {"width": 1440, "height": 900}}

expect.set_options(timeout=PATIENCE_MS)


def without_connections(server):
    """Files run in no fixed order, so none may meet the connections of another."""
    for connection in server.ok("GET", "/api/connections")["items"]:
        server.ok("DELETE", f"/api/connections/{connection['name']}")
    server.call("DELETE", "/api/approval-webhook")
    return server


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def server(shared_server):
    """Shared by the tests of one process, so a test must not count on its lists being empty."""
    return without_connections(shared_server)


@pytest.fixture
def fresh_server(tmp_path):
    with Server(tmp_path / "server") as running:
        yield running


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """The folder of `project_server`. `project.module(source)` adds a module, and gives its name."""
    return ProjectFolder(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="session")
def shared_project_server(tmp_path_factory, project):
    environment = {"GRAPHWRIGHT_PROJECT": str(project.path)}
    with Server(tmp_path_factory.mktemp("project_server"), environment=environment) as running:
        yield running


@pytest.fixture(scope="module")
def project_server(shared_project_server):
    return without_connections(shared_project_server)


@pytest.fixture
def service():
    with Service() as running:
        yield running


@pytest.fixture
def model(server, service):
    """The scripted service, as the shared server's default connection."""
    server.ok("PUT", "/api/connections/default", service.connection)
    return service


@pytest.fixture(scope="session")
def parts(tmp_path_factory):
    return open_parts(tmp_path_factory.mktemp("parts"))


@pytest.fixture(scope="session")
def postgres():
    """A private cluster. Where PostgreSQL isn't installed its tests are skipped, except in CI."""
    if programs() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(MISSING)
    with Postgres() as running:
        yield running


@pytest.fixture
def database_url(postgres):
    """An empty PostgreSQL database."""
    return postgres.database()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    if minio_program() is None:
        pytest.skip(NO_MINIO)
    with S3(tmp_path_factory.mktemp("s3")) as running:
        yield running


@pytest.fixture(scope="session")
def shared_team(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("team")) as running:
        yield running


@pytest.fixture(scope="session")
def identity_provider(tmp_path_factory):
    with IdentityProvider(tmp_path_factory.mktemp("provider")) as running:
        yield running


@pytest.fixture(scope="session")
def sign_on_server(tmp_path_factory, identity_provider):
    with Server(tmp_path_factory.mktemp("sign_on"), environment=identity_provider.environment) as running:
        yield running


@pytest.fixture(scope="module")
def team(shared_team):
    """A server apart from the shared one, whose tests count on its owner being alone."""
    return without_connections(shared_team)


@pytest.fixture
def hire(team):
    return lambda role, name=None: Colleague(team, role, name)


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """The server on which tests add workspaces. The others have only the default one."""
    environment = {"OPENAI_API_KEY": "sk-of-the-operator"}
    with Server(tmp_path_factory.mktemp("company"), environment=environment) as running:
        yield running


# Playwright keeps an event loop running in this thread, which would break other packages' asyncio.run.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # The headless shell is the same engine, without the cost of a browser's windows.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """Opens a server's page in a new profile of a real Chromium: `open_page(server, signed_in, **options)`.

    Any page error, or request to another origin than the server's and `also`, fails the test.
    """
    contexts, faults = [], []

    def open_for(server, signed_in=True, also=None, **options):
        context = browser.new_context(base_url=server.url, **{**DESKTOP, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)

        hosts = {urlsplit(each).netloc for each in (server.url, also) if each}

        def check_origin(request):
            url = urlsplit(request.url)
            if url.scheme not in ("data", "blob") and url.netloc not in hosts:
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
