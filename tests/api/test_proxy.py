"""`serve` behind the nginx configuration that the manual gives. All of it is on loopback."""

import re
import shutil
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
import socketio

from graphwright.settings import Settings
from tests.support.documents import workflow
from tests.support.server import Server, eventually
from tests.support.watching import Watcher

PROXY = "127.0.0.2"
CAP = 3
GATED = workflow("START -> gate", nodes={"gate": {"approval": {"message": "Go?"}}})


@pytest.fixture(scope="module")
def exposed(tmp_path_factory):
    settings = {"TRUSTED_PROXIES": PROXY, "MAX_SOCKETS": str(CAP), "OUTBOUND_ALLOW": "127.0.0.1"}
    environment = {f"GRAPHWRIGHT_{name}": value for name, value in settings.items()}
    with Server(tmp_path_factory.mktemp("exposed"), environment=environment) as running:
        yield running


@pytest.fixture
def nginx(exposed, tmp_path):
    if not (program := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx isn't installed (Debian: apt-get install nginx)")
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    manual = (Path(__file__).parents[2] / "docs/deploying.md").read_text()
    site = (
        re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
        .replace("listen 443", f"listen 127.0.0.1:{port}")
        .replace("/etc/graphwright", str(tmp_path))
        .replace("127.0.0.1:7440;", f"127.0.0.1:{exposed.port}; proxy_bind {PROXY};")
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {site} }}"
    )
    with subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(lambda: process.poll() is not None or (tmp_path / "pid").exists())
            url, trust = f"https://127.0.0.1:{port}", ssl.create_default_context(cafile=certificate)
            with httpx2.Client(base_url=url, verify=trust, trust_env=False, timeout=60) as browser:
                yield SimpleNamespace(url=url, token=exposed.token, browser=browser, certificate=certificate)
        finally:
            process.kill()


@pytest.mark.parametrize(("host", "is_exposed"), [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True)])
def test_any_host_but_loopback_counts_as_exposed(host, is_exposed):
    assert Settings(host=host).is_exposed == is_exposed


def test_the_editor_its_socket_and_streams_work_through_tls(exposed, nginx):
    browser = nginx.browser
    signed_in = browser.post("/api/session", json={"token": exposed.token})
    assert "; Secure" in signed_in.headers["Set-Cookie"]
    saved = browser.post("/api/workflows", json={"document": GATED}, headers={"Origin": nginx.url})
    run = exposed.run(saved.json())
    trust = {"sslopt": {"ca_certs": str(nginx.certificate)}}
    with (
        Watcher(nginx, websocket_extra_options=trust) as watcher,
        browser.stream("GET", f"/api/runs/{run['id']}/stream") as stream,
    ):
        watcher.watch(run["id"])
        lines = stream.iter_lines()
        assert any("run.waiting" in line for line in lines)
        exposed.answer(run["approvals"][0])
        assert any("run.succeeded" in line for line in lines)
        eventually(lambda: watcher.saw(run["id"], "run.succeeded"))


def test_forwarded_headers_count_only_from_the_proxy(exposed):
    def cookie_for(sender):
        with httpx2.Client(transport=httpx2.HTTPTransport(local_address=sender), timeout=60) as client:
            answer = client.post(
                f"{exposed.url}/api/session",
                json={"token": exposed.token},
                headers={"X-Forwarded-Proto": "https"},
            )
        return answer.headers["Set-Cookie"]

    assert "; Secure" in cookie_for(PROXY)
    assert "; Secure" not in cookie_for("127.0.0.1")


def test_past_the_cap_sockets_and_streams_are_refused_and_http_answers(exposed):
    run = exposed.run(GATED)

    def admitted(stack):
        """An earlier test's places may take a moment to come free."""
        try:
            return stack.enter_context(Watcher(exposed))
        except socketio.exceptions.ConnectionError:
            return None

    with ExitStack() as stack:
        for _ in range(CAP):
            eventually(lambda: admitted(stack))
        assert not admitted(stack)
        assert exposed.refusal("GET", f"/api/runs/{run['id']}/stream") == (503, "too-many-connections")
        assert exposed.answer(run["approvals"][0])["status"] == "succeeded"
    with ExitStack() as stack:
        eventually(lambda: admitted(stack))
    assert "Traceback" not in exposed.log


def test_sigterm_ends_the_step_answers_who_waits_and_exits(exposed, service):
    gate = threading.Event()
    service.script = {"/charge": [{"gate": gate}]}
    nodes = {"charge": {"http": {"url": f"{service.url}/charge"}}}
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(
            exposed.run, workflow("START -> charge -> done", marks=["done"], nodes=nodes)
        )
        eventually(lambda: service.requests["/charge"])
        exposed.process.terminate()
        eventually(lambda: "Draining" in exposed.log)
        assert exposed.call("GET", "/api/workflows")[0] == 200
        gate.set()
        run = waiting.result()
    assert (run["status"], exposed.process.wait(60)) == ("queued", 0)
    exposed.start()
    assert exposed.ended(run)["output"] == {"log": ["done"]}
    assert len(service.requests["/charge"]) == 1
