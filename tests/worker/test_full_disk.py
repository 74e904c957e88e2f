"""A really full file system: a small tmpfs, which only root can mount."""

import os
import subprocess
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import workflow
from tests.support.postgres import Postgres
from tests.support.server import Server, eventually


@pytest.fixture
def disk():
    with tempfile.TemporaryDirectory(prefix="graphwright-disk-") as folder:
        mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
        if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
            pytest.skip("a full disk is tried only where a tmpfs can be mounted")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(2**20))


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.chaos)])
def cramped(request, disk, tmp_path):
    with ExitStack() as stack:
        if request.param == "postgres":
            request.getfixturevalue("postgres")
            url = stack.enter_context(Postgres(inside=disk)).database()
            yield stack.enter_context(Cluster(tmp_path, url)).server(works=True)
        else:
            server = Server(tmp_path)
            server.data = disk / "data"
            yield stack.enter_context(server)


def test_a_full_disk_gives_clear_errors_and_no_damage(cramped, disk, service):
    server, gate, bulk = cramped, threading.Event(), os.urandom(2**20).hex()
    service.script = {"/fetch": [{"json": bulk, "gate": gate}]}
    nodes = {"fetch": {"http": {"url": f"{service.url}/fetch", "output": "text"}}}
    in_flight = server.run(workflow("START -> fetch", state={"text": "string"}, nodes=nodes), wait=0)
    waiting = server.run(workflow("START -> gate", nodes={"gate": {"approval": {"message": "Go?"}}}))
    eventually(lambda: service.requests["/fetch"])

    fill(disk)
    gate.set()
    big = workflow(state={"text": {"type": "string", "default": bulk}})
    status, refusal = server.call("POST", "/api/workflows", {"document": big})
    assert (status, refusal["error"]["code"]) == (503, "storage")
    assert "disk is full" in refusal["error"]["message"] or "No space left" in refusal["error"]["message"]
    eventually(lambda: "can't be recorded" in server.log)
    assert server.settled(waiting) == waiting
    eventually(lambda: server.call("GET", "/api/health")[0] == 503)

    (disk / "ballast").unlink()
    eventually(lambda: server.call("GET", "/api/health")[0] == 200)
    assert server.ended(in_flight)["output"] == {"text": bulk}
    assert len(server.events(in_flight, "node.finished")) == 1
    server.kill()
    server.start()
    assert server.answer(waiting["approvals"][0])["status"] == "succeeded"
    assert len(server.ok("GET", "/api/workflows")["items"]) == 2
