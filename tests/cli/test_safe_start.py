"""What a server refuses to start with."""

import json

import pytest
from cryptography.fernet import Fernet

from graphwright.settings import Settings
from tests.support.documents import workflow
from tests.support.server import Server

CALL = workflow("START -> call", nodes={"call": {"http": {"connection": "shop", "url": "orders"}}})


@pytest.fixture
def stopped(tmp_path, service):
    """A server that isn't running, and has a connection with a secret."""
    service.script["/orders"] = [{"json": []}]
    with Server(tmp_path / "server") as server:
        shop = {"kind": "http", "base_url": service.url, "headers": {"X-Key": "s3cret"}}
        server.ok("PUT", "/api/connections/shop", shop)
    return Server(server.folder)


def test_a_missing_wrong_or_damaged_key_stops_the_start_and_loses_nothing(stopped, service, tmp_path):
    file, workflow_file = stopped.data / "secret.key", tmp_path / "call.json"
    workflow_file.write_text(json.dumps(CALL))
    right = file.read_text()
    file.unlink()
    for wrong in (None, Fernet.generate_key().decode(), "", "half a k"):
        if wrong is not None:
            file.write_text(wrong)
        said = stopped.refusal_to_start()
        assert str(file) in said
        assert "graphwright forget-secrets" in said
        assert file.exists() == (wrong is not None)
    file.unlink()
    for command in (["run", workflow_file], ["backup", tmp_path / "backup.zip"]):
        assert f"{file} is missing" in stopped.command_line(*command).stderr
    assert service.requests["/orders"] == []

    file.write_text(right + "\r\n")
    assert "nothing was deleted" in stopped.command_line("forget-secrets", "--yes").stdout
    with stopped:
        assert stopped.run(CALL)["status"] == "succeeded"
    assert service.requests["/orders"][0]["headers"]["X-Key"] == "s3cret"


def test_without_the_key_a_connection_sends_nothing_until_its_secrets_are_entered(stopped, service):
    (stopped.data / "secret.key").unlink()
    assert "Secrets deleted: 1" in stopped.command_line("forget-secrets", "--yes").stdout
    with stopped as server:
        assert [item["secrets_lost"] for item in server.ok("GET", "/api/connections")["items"]] == [True]
        [entry] = server.ok("GET", "/api/audit?action=connection.secrets_forgotten")["items"]
        assert (entry["by"], entry["details"]) == (None, {"secrets": 1})
        cached = {**CALL, "nodes": [{**CALL["nodes"][0], "cache": {"ttl": 60}}]}
        for document in (CALL, cached):
            run = server.run(document)
            assert (run["error"]["code"], run["error"]["node"]) == ("no-connection", "call")
        assert service.requests["/orders"] == []
        shop = {"kind": "http", "base_url": service.url}
        assert server.refusal("PUT", "/api/connections/shop", shop) == (422, "key-required")
        assert not server.ok("PUT", "/api/connections/shop", {**shop, "headers": {"X-Key": "new"}})[
            "secrets_lost"
        ]
        assert server.act(run, "resume")["status"] == "succeeded"


@pytest.mark.parametrize(
    "exposure", [{"GRAPHWRIGHT_ALLOWED_HOSTS": "flows.test"}, {"GRAPHWRIGHT_TRUSTED_PROXIES": "127.0.0.1"}]
)
def test_an_exposed_server_refuses_a_short_token(tmp_path, exposure):
    server = Server(tmp_path, environment=exposure)
    server.environment["GRAPHWRIGHT_TOKEN"] = "x" * 23
    assert "at least 24 characters. Make one with `openssl rand" in server.refusal_to_start()
    del server.environment["GRAPHWRIGHT_TOKEN"]
    (server.data / "token").write_text("admin\n")
    assert str(server.data / "token") in server.refusal_to_start()


def test_a_public_name_makes_a_server_exposed(tmp_path, service):
    assert not Settings(allowed_hosts=["localhost", "flows.localhost", "127.0.0.1"]).is_exposed
    with Server(tmp_path, environment={"GRAPHWRIGHT_ALLOWED_HOSTS": "flows.test"}) as server:
        run = server.run(workflow("START -> call", nodes={"call": {"http": {"url": f"{service.url}/inner"}}}))
    assert "private address" in run["error"]["message"]
    assert service.requests["/inner"] == []
