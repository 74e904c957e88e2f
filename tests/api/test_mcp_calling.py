"""A workflow's API key on /mcp, through the official client."""

import json
import threading
from base64 import b64decode, b64encode
from contextlib import ExitStack, contextmanager

import jsonschema
import pytest
from mcp import MCPError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from graphwright.api.mcp.schemas import input_schema, output_schema
from graphwright.examples import gallery
from graphwright.language.document import parse_document
from tests.support import invoices
from tests.support.documents import workflow
from tests.support.mcp_client import agent_of, message
from tests.support.people import payment
from tests.support.publishing import Published, bearer, greeter
from tests.support.server import eventually


@contextmanager
def calling(flow):
    with agent_of(flow.server, bearer(flow.add("keys"))) as agent:
        yield agent


@pytest.mark.parametrize("version", [*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS])
def test_each_protocol_version_gets_the_live_version_as_a_tool(server, version, monkeypatch):
    is_modern = version in MODERN_PROTOCOL_VERSIONS
    if not is_modern:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    document = greeter()
    document["state"] |= {"card": {"type": "file"}, "inner": {"type": "string", "default": "private"}}
    document["state"]["name"] |= {"description": "Whom to greet", "default": "private"}
    document["nodes"].append(
        {"id": "w", "type": "write", "config": {"name": "a.txt", "content": "name", "output": "card"}}
    )
    document["edges"].append({"source": "START", "target": "w"})
    flow = Published(server, {**document, "name": "Grüße sagen", "output": ["greeting", "card"]})
    flow.edit(greeter("Draft"))
    with agent_of(server, bearer(flow.add("keys")), "auto" if is_modern else "legacy") as agent:
        tools = agent.tools()
        assert (agent.client.protocol_version, list(tools)) == (
            version,
            ["grusse_sagen", "get_run", "get_file"],
        )
        name = {"type": "string", "description": "Whom to greet"}
        assert tools["grusse_sagen"].input_schema["properties"] == {"name": name}
        assert "private" not in str(tools)
        result = agent.result("grusse_sagen", name="Ann")
        output = json.loads(result.content[0].text)
        assert (output["greeting"], list(output)) == ("Hello Ann", ["greeting", "card"])
        assert result.structured_content == output or version < "2025-06-18"
        assert [part.name for part in result.content[1:]] == ["a.txt"] * (version >= "2025-06-18")
        assert agent.result("get_file", id=output["card"]["id"]).content[0].resource.text == "Ann"


def test_the_output_fits_its_schema_whether_or_not_it_was_written(server):
    point = {"type": "object", "properties": {"x": {"type": "integer"}}, "required": ["x"]}
    old_draft = {"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 0, "exclusiveMinimum": True}
    cases = {
        "size": ({"type": "string", "schema": {"enum": ["S", "L"]}}, "S"),
        "word": ({"type": "string", "schema": {"pattern": "^[a-z]+$", "format": "email"}}, "a"),
        "point": ({"type": "object", "schema": point}, {"x": 1}),
        "path": (
            {"type": "list", "schema": {"$defs": {"p": point}, "items": {"$ref": "#/$defs/p"}}},
            [{"x": 1}],
        ),
        "tree": ({"type": "list", "nullable": True, "schema": {"items": {"$ref": "#"}}}, [[], [[]]]),
        "pair": ({"type": "list", "schema": {"prefixItems": [{"type": "string"}], "items": point}}, ["a"]),
        "price": ({"type": "number", "schema": old_draft}, 1.5),
        "maybe": ({"type": "integer", "nullable": True}, None),
        "金额": ({"type": "any", "schema": {"oneOf": [{"type": "string"}, point]}}, "a"),
        "talk": ({"type": "messages"}, [{"role": "user", "content": "Hi", "id": "1"}]),
        "papers": ({"type": "files"}, []),
    }
    state, values = ({name: case[side] for name, case in cases.items()} for side in (0, 1))
    with calling(Published(server, workflow("START -> END", state=state))) as agent:
        tool = agent.tools()["test"]
        jsonschema.validate(values, tool.input_schema)
        assert not jsonschema.Draft202012Validator(tool.input_schema).is_valid({"path": [{}]})
        assert not jsonschema.Draft202012Validator(tool.output_schema).is_valid({"size": "M"})
        assert agent.ok("test", **values) == values
        assert agent.ok("test").items() >= {"size": "", "point": {}, "price": 0, "金额": None}.items()


@pytest.mark.parametrize("example", gallery().values(), ids=gallery())
def test_each_example_has_valid_schemas(example):
    for schema in (input_schema, output_schema):
        jsonschema.Draft202012Validator.check_schema(schema(parse_document(example)))


def test_the_invoice_example_takes_files_waits_for_a_person_and_gives_a_file(server, model):
    model.say(invoices.REPLY)
    flow = Published(server, gallery()["invoice"])
    key = bearer(flow.add("keys"))
    with agent_of(server, key) as agent, calling(flow) as stranger:
        invoice = {"name": "R-2041.pdf", "base64": b64encode(invoices.invoice()).decode()}
        receipt = server.upload("IMG_0412.jpg", invoices.receipt(), headers=key)
        assert "bad-input" in stranger.error("invoice_to_spreadsheet", invoice=receipt)
        handle = agent.ok("invoice_to_spreadsheet", invoice=invoice, receipt=receipt)["_run"]
        assert handle["status"] == "waiting"
        assert agent.ok("get_run", id=handle["id"], wait=0.05) == {"_run": handle}
        assert "not-found" in stranger.error("get_run", id=handle["id"])

        asked = agent.portal.start_task_soon(
            agent.client.call_tool, "get_run", {"id": handle["id"], "wait": 200}
        )
        server.answer(server.settled(handle)["approvals"][0], values={"lines": invoices.APPROVED})
        output, (_, link) = asked.result().structured_content, asked.result().content
        assert output == server.call("GET", f"/api/runs/{handle['id']}", headers=key)[1]["output"]
        assert invoices.rows_of(b64decode(agent.read(link.uri).blob)) == invoices.APPROVED
        assert agent.result("get_file", id=receipt["id"]).content[0].type == "image"
        assert "not-found" in stranger.error("get_file", id=output["sheet"]["id"])
        with pytest.raises(MCPError, match="no such file"):
            stranger.read(link.uri)


def test_no_path_or_url_is_opened(server, service, tmp_path):
    (mine := tmp_path / "mine.txt").write_text("private")
    flow = Published(server, workflow("START -> END", state={"one": "file", "many": "files"}))
    with calling(flow) as agent:
        for place in (str(mine), mine.as_uri(), f"{service.url}/mine.txt"):
            for given in (
                place,
                {"name": "a", "path": place},
                {"name": "a", "url": place},
                {"name": "a", "base64": place},
            ):
                assert "never opened" in agent.error("test", one=given)
            assert "never opened" in agent.error("test", many=[place])
            assert "not an id" in agent.error("get_file", id=place)
            with pytest.raises(MCPError, match="only resources"):
                agent.read(place)
        [file] = agent.ok("test", many=[{"name": str(mine), "text": "given", "base64": None}])["many"]
        assert (file["name"], server.download(file), service.requests) == ("mine.txt", b"given", {})
        assert "too-large" in agent.error("test", many=[{"name": "a", "text": ""}] * 101)


def test_a_thread_continues_a_conversation_of_its_own_key(server, model):
    model.say("Noted")
    flow = Published(server, {**gallery()["chat"], "name": "Chat"})

    def said(agent, text, **thread):
        return [each["content"] for each in agent.ok("chat", messages=text, **thread)["messages"]]

    with calling(flow) as agent, calling(flow) as other:
        thread = agent.result("chat", messages="One").content[1].text.split()[-1]
        assert said(agent, "Two", _thread=thread) == ["One", "Noted", "Two", "Noted"]
        assert said(other, "Three", _thread=thread) == said(agent, "Three") == ["Three", "Noted"]
        assert said(agent, "Four", _thread="") == said(agent, "Four", _thread="") == ["Four", "Noted"]


def test_refusals_and_failures_are_tool_errors_that_hide_what_rest_hides(server):
    flow = Published(server, greeter())
    key = flow.add("keys")
    server.ok("PUT", f"{flow.path}/keys/{key['id']}", {"rate_limit": 2})
    with agent_of(server, bearer(key)) as agent:
        assert "`name` is a required input" in agent.error("test")
        assert "`name` takes text" in agent.error("test", name=3)
        assert "this workflow takes (name)" in agent.error("test", name="Ann", greeting="Hi")
        assert "test, get_run" in agent.error("save_workflow")
        assert "`id`: this is required" in agent.error("get_run")
        assert server.ok("GET", f"{flow.path}/keys")["items"][0]["refused"] == 3

        flow.edit({**payment(), "name": "Test", "output": []})
        flow.publish()
        handle = agent.ok("test")["_run"]
        server.act(handle, "cancel")
        assert "cancelled" in agent.error("get_run", id=handle["id"])
        flow.edit(workflow("START -> stop", nodes={"stop": {"fail": {"message": "private"}}}))
        flow.publish()
        assert agent.error("test").startswith("stopped: The run failed. The workflow's owner can see why.")
        assert "Retry after" in agent.error("test")
        assert server.call("POST", f"{flow.path}/runs", {}, headers=bearer(key))[0] == 429

        server.ok("PUT", f"{flow.path}/live", {"version": None})
        assert list(agent.tools()) == ["get_run", "get_file"]
        server.ok("DELETE", f"{flow.path}/keys/{key['id']}")
        assert server.refusal("POST", "/mcp", message("tools/list"), headers=bearer(key)) == (
            401,
            "unauthorized",
        )


def test_a_key_that_is_revoked_while_it_waits_gets_no_output(server, service):
    gate = threading.Event()
    service.script["/slow"] = [{"json": "private", "gate": gate}]
    nodes = {"call": {"http": {"url": f"{service.url}/slow", "output": "found"}}}
    flow = Published(server, workflow("START -> call", nodes=nodes, state={"found": "any"}))
    key = flow.add("keys")
    with agent_of(server, bearer(key)) as agent, ExitStack() as cleanup:
        cleanup.callback(gate.set)
        called = agent.portal.start_task_soon(agent.client.call_tool, "test")
        [run] = eventually(lambda: server.ok("GET", f"/api/runs?workflow={flow.id}")["items"])
        assert agent.ok("get_run", id=run["id"], wait=0.05)["_run"]["next"].startswith(
            "The run is still working"
        )
        server.ok("DELETE", f"{flow.path}/keys/{key['id']}")
        gate.set()
        assert (called.result().is_error, "private" in str(called.result())) == (True, False)


def test_the_route_keeps_no_session_and_is_guarded_as_others_are(server):
    key = {**bearer(Published(server, greeter()).add("keys")), "Content-Type": "application/json"}
    call = message("tools/call", name="test", arguments={"name": "Ann"})
    for path in ("/mcp", "/mcp/"):
        response = server.request("POST", path, call, headers=key)
        assert response.json()["result"]["structuredContent"] == {"greeting": "Hello Ann"}
        assert "Mcp-Session-Id" not in response.headers
    assert [server.call(method, "/mcp", headers=key)[0] for method in ("GET", "DELETE")] == [405, 405]
    assert server.call("POST", "/mcp", b"{", headers=key)[1]["error"]["code"] == -32700
    assert server.refusal("POST", "/mcp", call, headers={**key, "Host": "other.test"}) == (403, "bad-host")
    assert server.refusal("POST", "/mcp", call, headers={**key, "Origin": "null"}) == (403, "bad-origin")
    assert server.refusal("POST", "/mcp", b" " * (10 * 2**20 + 1), headers=key) == (413, "too-large")
