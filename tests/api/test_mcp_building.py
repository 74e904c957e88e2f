"""A builder's token on /mcp, through the official client."""

import json
import re

import pytest

from tests.support.documents import workflow
from tests.support.mcp_client import agent_of, message
from tests.support.people import socket_of
from tests.support.publishing import greeter
from tests.support.server import eventually
from tests.support.workspaces import HEADER, Workspace


@pytest.fixture(scope="module")
def agent(server):
    with agent_of(server) as connected:
        yield connected


def test_the_tools_are_few_and_small(agent):
    tools = agent.tools()
    assert " ".join(tools) == (
        "read_guide list_node_types list_workflows get_workflow check_workflow "
        "save_workflow try_workflow get_run run_tests"
    )
    assert len(agent.ok("read_guide")) < 6000
    assert "router: Choose a path" in agent.ok("list_node_types")
    assert "`cases[].when` | expression | required" in agent.ok("list_node_types", types=["router"])
    assert "The types are: agent" in agent.error("list_node_types", types=["nothing"])
    assert agent.ok("read_guide", example="invoice")["output"] == ["sheet", "total"]


def test_the_guides_example_runs_and_only_a_person_answers_it(server, agent):
    server.ok(
        "PUT",
        "/api/connections/shop",
        {"kind": "http", "base_url": "http://shop.test", "headers": {"X-Key": "private"}},
    )
    guide = agent.ok("read_guide")
    assert ("- `shop`: http" in guide, "private" in guide) == (True, False)
    saved = agent.ok("save_workflow", document=json.loads(re.search("```json(.*?)```", guide, re.DOTALL)[1]))
    assert (saved["errors"], saved["warnings"]) == ([], [])
    assert agent.ok("list_workflows")["workflows"][0]["id"] == saved["id"]

    run = agent.ok("try_workflow", id=saved["id"], input={"amount": 500})
    assert (run["status"], run["approvals"]) == ("waiting", [{"node": "ask", "message": "Refund 500?"}])
    server.answer(server.settled(run)["approvals"][0])
    done = agent.ok("get_run", id=run["id"])
    assert done["output"] == {"note": "Refunded 500"}
    assert [step.get("ports") for step in done["steps"]] == [["large"], ["approved"], None]


def test_errors_failures_and_failed_tests_say_what_to_mend(server, agent):
    document = greeter()
    del document["state"]["greeting"]
    document["output"] = []
    [error] = agent.ok("check_workflow", document=document)["errors"]
    id = agent.ok("save_workflow", document=document)["id"]
    assert agent.ok("check_workflow", id=id)["errors"] == [error]
    assert "check_workflow lists" in agent.error("try_workflow", id=id)
    assert agent.ok("save_workflow", id=id, revision=1, patch=error["fixes"][0]["patch"])["errors"] == []

    assert "no tests" in agent.ok("run_tests", id=id)["note"]
    run = agent.ok("try_workflow", id=id, input={"name": "A" * 5000})
    assert run["steps"][0]["wrote"]["greeting"].endswith("A… (4,706 more characters)")
    server.ok("POST", f"/api/workflows/{id}/tests", {"name": "Greets", "run": run["id"]})
    assert agent.ok("run_tests", id=id) == {"passed": 1, "failed": []}
    broken = {"op": "replace", "path": "/nodes/0/config/values/greeting", "value": "name[9]"}
    agent.ok("save_workflow", id=id, revision=2, patch=[broken])
    assert [(test["name"], test["node"]) for test in agent.ok("run_tests", id=id)["failed"]] == [
        ("Greets", "greet")
    ]
    failed = json.loads(agent.error("try_workflow", id=id, input={"name": "Ann"}))["error"]
    assert (failed["node"], failed["type"]) == ("greet", "IndexError")


def test_a_bad_save_changes_nothing(server, agent):
    saved = server.create(greeter())
    id = saved["id"]
    saved = server.ok("PUT", f"/api/workflows/{id}", {"document": greeter("Newer"), "revision": 1})
    rename = {"op": "replace", "path": "/name", "value": "Changed"}
    for words, arguments in [
        ("stale-revision", {"revision": 1, "document": greeter()}),
        ("stale-revision", {"revision": 1, "patch": [rename]}),
        ("give `id`, `revision`", {"document": greeter()}),
        ("patch[1]", {"revision": 2, "patch": [rename, {"op": "remove", "path": "/nodes/7"}]}),
        ("`copy`", {"revision": 2, "patch": [{"op": "copy", "from": "", "path": "/a"}]}),
        ("nodes[0]", {"revision": 2, "document": {**greeter(), "nodes": [3]}}),
        ("without `tests`", {"revision": 2, "document": {**greeter(), "tests": [{"name": "Greets"}]}}),
    ]:
        assert words in agent.error("save_workflow", id=id, **arguments)
    assert "not an id" in agent.error("try_workflow", id=f"{id}/versions?")
    assert server.ok("GET", f"/api/workflows/{id}") == saved


def test_a_save_keeps_the_layout_and_is_told_to_those_who_watch(server, agent):
    def placed(x):
        return {"set": {"values": {}}, "position": [x, 0]}

    inner = {"nodes": {"b": placed(2)}, "edges": ["START -> b"]}
    nodes = {"a": {"subgraph": {"graph": inner}, "position": [1, 0]}}
    document = workflow("START -> a -> END", nodes=nodes, terminals={"START": [0, 0], "END": [9, 0]})
    document["nodes"][0]["title"] = "Last key"
    kept = {
        "notes": [{"id": "n", "text": "Why", "position": [0, 9]}],
        "renames": [{"kind": "node", "graph": "", "old": "first", "new": "a"}],
    }
    id = server.create(document | kept)["id"]
    with socket_of(server, {"Authorization": f"Bearer {server.token}"}) as (client, seen):
        assert client.call("watch_workflow", {"workflow": "none"})["error"]["code"] == "not-found"
        client.call("watch_workflow", {"workflow": id})
        eventually(lambda: ("workflow", {"id": id, "revision": 1}) in seen)
        read = agent.ok("get_workflow", id=id)["document"]
        assert {key: read.pop(key) for key in kept} == kept
        assert not re.search("position|terminals", str(read))
        agent.ok("save_workflow", id=id, revision=1, document=read)
        eventually(lambda: ("workflow", {"id": id, "revision": 2}) in seen)
    saved = server.ok("GET", f"/api/workflows/{id}")["document"]
    assert (saved, list(saved["nodes"][0])) == (document | kept, list(document["nodes"][0]))


def test_a_builder_has_just_the_access_of_each_workspace(team, hire):
    builder, (built, used, closed) = hire("builder"), (Workspace(team) for _ in range(3))
    built.admit(builder, "builder")
    used.admit(builder, "member")
    id_in = {space: space.create(greeter())["id"] for space in (built, used, closed)}
    token = builder.token_headers()
    with agent_of(team, token) as agent:
        assert agent.ok("save_workflow", id=id_in[built], revision=1, patch=[])["errors"] == []
        assert "forbidden" in agent.error("try_workflow", id=id_in[used])
        assert "not-found" in agent.error("check_workflow", id=id_in[closed])
    with agent_of(team, {**token, HEADER: built.id}) as agent:
        assert [each["id"] for each in agent.ok("list_workflows")["workflows"]] == [id_in[built]]
    assert team.call("POST", "/mcp", message("tools/list"), headers={**token, HEADER: used.id})[0] == 403
