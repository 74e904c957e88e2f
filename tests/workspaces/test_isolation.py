"""What a name, an id or a count means stops at the edge of its workspace."""

import json
import secrets

import pytest
from sqlalchemy import event

from graphwright.app import create_app
from graphwright.connections.mcp_programs import read_programs
from graphwright.connections.store import Connections
from graphwright.connections.vault import Vault
from graphwright.settings import Settings
from tests.support.documents import workflow
from tests.support.knowledge import Base, by_topic
from tests.support.people import Colleague, payment, socket_of
from tests.support.publishing import Published, greeter
from tests.support.server import eventually
from tests.support.services import Service
from tests.support.workspaces import Workspace

ASKING = workflow(
    "START -> ask",
    state={"reply": "string"},
    nodes={"ask": {"llm": {"prompt": "Hello?", "output": "reply"}, "cache": {"ttl": 600}}},
)
SEARCHING = workflow(
    "START -> find",
    state={"found": "list"},
    nodes={"find": {"retrieve": {"knowledge": "Manual", "query": "refund", "output": "found"}}},
)


@pytest.fixture
def one(company):
    return Workspace(company)


@pytest.fixture
def other(company):
    return Workspace(company)


def test_a_connections_name_and_a_cached_result_are_the_workspaces_own(company, one, other, service):
    assert [each["source"] for each in company.ok("GET", "/api/connections")["items"]] == ["environment"]
    assert other.ok("GET", "/api/connections")["items"] == []
    one.ok("PUT", "/api/connections/default", service.connection)
    service.say("First")
    assert one.run(ASKING)["output"] == {"reply": "First"}
    assert other.run(ASKING)["error"]["code"] == "no-connection"
    assert Published(other, ASKING).publish()["warnings"]
    other.ok("PUT", "/api/connections/default", service.connection)
    service.say("Second")
    assert other.run(ASKING)["output"] == {"reply": "Second"}
    one.ok("DELETE", "/api/connections/default")
    assert len(other.ok("GET", "/api/connections")["items"]) == 1


def test_a_knowledge_base_is_searched_embedded_and_exported_in_its_workspace(
    company, one, other, service, tmp_path
):
    service.embed = by_topic
    one.ok("PUT", "/api/connections/embedder", service.connection)
    embeddings = {"connection": "embedder", "model": "topics"}
    assert Base(one, "Manual", embeddings).add("one.txt", "Money back in a week.")["status"] == "ready"
    assert other.refusal("POST", "/api/knowledge", {"name": "Manual", "embeddings": embeddings})[0] == 422
    assert other.run(SEARCHING)["error"]["code"] == "no-knowledge"
    Base(other, "Manual").add("other.txt", "No refund, ever.")
    for space, source in ((one, "one.txt"), (other, "other.txt")):
        run = space.run(SEARCHING)
        assert [passage["source"] for passage in run["output"]["found"]] == [source]
        exported = company.request("GET", f"/api/workflows/{run['workflow']}/export?as=passages").text
        assert ("one.txt" in exported, "other.txt" in exported) == (space is one, space is other)
    (file := tmp_path / "search.json").write_text(json.dumps(SEARCHING))
    done = company.command_line("run", file, "--workspace", other.name)
    assert [passage["source"] for passage in json.loads(done.stdout)["found"]] == ["other.txt"]


def test_a_workflow_uses_only_those_of_its_workspace_and_moves_by_export(company, one, other):
    inner = one.create(greeter("Hush"))
    call = {"workflow": inner["id"], "inputs": {"name": "'A'"}, "outputs": {"said": "greeting"}}
    outer = workflow("START -> call", state={"said": "string"}, nodes={"call": {"subgraph": call}})
    assert one.run(outer)["output"] == {"said": "Hush A"}
    stray = other.create(outer)
    assert other.ok("POST", "/api/check", {"document": outer})["diagnostics"]
    for method, end in [("POST", "runs"), ("POST", "versions"), ("GET", "export"), ("GET", "draft")]:
        assert "Hush" not in company.request(method, f"/api/workflows/{stray['id']}/{end}", {}).text
    assert other.refusal("POST", f"/api/workflows/{stray['id']}/runs", {})[1] == "invalid-workflow"
    exported = one.ok("GET", f"/api/workflows/{one.create(outer)['id']}/export")
    assert other.run(other.ok("POST", "/api/workflows/import", exported))["output"] == {"said": "Hush A"}
    other.create({**outer, "name": "Stray"})
    assert "Stray" not in json.dumps(
        one.ok("POST", f"/api/workflows/{inner['id']}/effects", {"action": "delete"})
    )


def test_an_id_in_a_body_or_a_query_reaches_no_further_than_one_in_a_path(one, other):
    run, own = one.run(greeter(), {"name": "A"}), other.create(greeter())
    about = {"document": greeter(), "workflow": run["workflow"]}
    for method, path, body in [
        ("POST", "/api/preview", {**about, "kind": "expression", "source": "name"}),
        ("POST", "/api/export", {**about, "as": "json", "tests": True}),
        ("POST", "/api/check", about),
        ("POST", "/api/rename", {**about, "kind": "field", "old": "name", "new": "who"}),
        ("POST", f"/api/workflows/{own['id']}/tests", {"name": "Taken", "run": run["id"]}),
        ("GET", f"/api/runs?workflow={run['workflow']}", None),
    ]:
        assert other.refusal(method, path, body) == (404, "not-found"), path


def test_a_file_of_another_workspace_is_neither_sent_nor_named_into_a_run(one, other):
    file, stranger = one.upload("pay.txt", secrets.token_hex().encode()), other.hire("builder")
    state = {"doc": {"type": "file", "default": file}, "text": "string"}
    reading = workflow(
        "START -> read", state=state, nodes={"read": {"read": {"file": "doc", "output": "text"}}}
    )
    assert one.run(reading)["status"] == "succeeded"
    path = f"/api/workflows/{stranger.ok('POST', '/api/workflows', {'document': reading})['id']}/runs?wait=60"
    assert stranger.refusal("POST", path, {"input": {"doc": file}})[0] == 422
    assert stranger.ok("POST", path, {})["status"] == "failed"
    assert stranger.refusal("GET", f"/api/files/{file['id']}")[0] == 404
    # A link to a file names no workspace, so any of the reader's will do.
    one.admit(stranger, "builder")
    assert other.download(file, headers=stranger.headers)


def test_approvals_are_answered_counted_and_measured_by_workspace(company, one, other):
    ann, bob = one.hire("approver"), Colleague(company, "builder")
    [named] = other.run(payment(assignees=[ann.name]))["approvals"]
    assert (named["missing"], named["without_account"]) == (1, [ann.name])
    assert ann.refused_answer(named) == bob.refused_answer(named) == (404, "not-found")
    other.admit(ann, "member")
    with socket_of(company, ann.headers) as (client, seen):
        client.call("watch_inbox")
        eventually(lambda: seen == [("inbox", {"pending": 0, "elsewhere": {other.id: 1}})])
        one.run(payment(assignees=["@approvers"]))
        other.run(payment(assignees=["@approvers"]))
        eventually(lambda: seen[-1] == ("inbox", {"pending": 1, "elsewhere": {other.id: 1}}))
        assert [each["pending"] for each in ann.ok("GET", "/api/workspaces")["items"]] == [1, 1]
        assert ann.answer(named)["status"] == "answered"
        eventually(lambda: seen[-1] == ("inbox", {"pending": 1}))
    builder = one.hire("builder")
    assert "graphwright_approvals_pending 1.0" in builder.ok("GET", "/api/metrics")
    assert {each["role"] for each in builder.ok("GET", "/api/people")["items"]} == {"admin", None}
    assert "graphwright_approvals_pending 1.0" not in one.ok("GET", "/api/metrics")
    assert not any(each["workspaces"].keys() - {"default"} for each in bob.ok("GET", "/api/people")["items"])


def test_a_handover_does_not_tell_whose_address_it_is_in_another_workspace(company, one, other):
    name, address = f"hidden-{other.id}", f"{other.id}@example.com"
    other.ok("POST", "/api/people", {"name": name, "role": "builder"})
    company.ok("PUT", f"/api/people/{name}/email", {"email": address})
    run = one.run(payment())
    status, answer = one.call(
        "POST", f"/api/approvals/{run['approvals'][0]['id']}/handovers", {"to": address}
    )
    assert (status, "hidden" in json.dumps(answer)) == (422, False)
    one.act(run, "cancel")


def test_each_workspace_announces_to_its_own_webhook(company, one, other, service):
    with Service() as second:
        for space, receiver in ((one, service), (other, second)):
            space.ok("PUT", "/api/approval-webhook", {"url": f"{receiver.url}/hook"})
        company.run(payment())
        for space, receiver in ((one, service), (other, second)):
            [approval] = space.run(payment())["approvals"]
            [sent] = eventually(lambda receiver=receiver: receiver.requests["/hook"])
            assert sent["json"]["link"] == f"{company.url}/w/{space.id}/inbox/{approval['id']}"
        other.ok("DELETE", "/api/approval-webhook")
    assert [bool(each.ok("GET", "/api/approval-webhook")["host"]) for each in (one, other)] == [True, False]
    one.ok("DELETE", "/api/approval-webhook")


@pytest.mark.parametrize("filter", ["", "workflow=w", "status=waiting", "thread=t"])
def test_a_list_of_runs_uses_the_index_of_its_filter(parts, tmp_path, filter):
    app, plans = create_app(Settings(token="t", data_dir=tmp_path), parts, Vault(tmp_path)), []

    def explain(connection, cursor, statement, parameters, *_):
        if "ORDER BY run.number" in statement:
            plans.extend(cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters))

    event.listen(parts.database.engine, "before_cursor_execute", explain)
    app.flask.test_client().get(f"/api/runs?{filter}", headers={"Authorization": "Bearer t"})
    event.remove(parts.database.engine, "before_cursor_execute", explain)
    assert f"ix_run_{filter.partition('=')[0] or 'workspace'} " in plans[0][3]


def test_the_operator_says_which_workspaces_get_an_mcp_server(parts, tmp_path):
    servers = {"notes": {"command": "notes"}, "ledger": {"command": "ledger", "workspaces": ["f00d"]}}
    (file := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    connections = Connections(parts.database, Vault(tmp_path), read_programs(file))
    found = {id: [name for name in servers if connections.get(id, name)] for id in ("default", "f00d", "0")}
    assert found == {"default": ["notes"], "f00d": ["ledger"], "0": []}
