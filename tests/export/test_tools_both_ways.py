"""Each call is made by the server's agent and by an export's, which must do the same."""

import json

import pytest

from graphwright_nodes.core.schemas import misfit
from tests.support.agents import agent, told
from tests.support.documents import workflow
from tests.support.exports import load
from tests.support.services import call

TAKES = {"properties": {"id": {"type": "integer"}, "note": {"type": "string"}, "tags": {"type": "array"}}}


@pytest.fixture
def use(agreed, service):
    """What the model is told of its one call."""

    def run(tool, arguments, **document):
        service.say(*[{"calls": [call("act", arguments)]}, "Done."] * 2)
        agreed({**agent({"name": "act", **tool}), **document})
        results = [request["json"]["messages"][-1]["content"] for request in service.requests["model"][1::2]]
        assert results[0] == results[1]
        return told(service)[0]

    return run


@pytest.fixture
def request_of(use, service):
    def run(url, arguments, **settings):
        service.script["/to"] = [lambda seen: {"json": [seen["path"], seen["json"]]}]
        result = use({"kind": "http", "parameters": TAKES, "url": service.url + url, **settings}, arguments)
        return result if result.startswith("Error") else json.loads(result)

    return run


@pytest.mark.parametrize(
    ("method", "url", "settings", "wanted"),
    [
        ("POST", "/to", {}, ["/to", {"id": 3, "note": "late"}]),
        ("PATCH", "/to/{{ args['id'] }}", {}, ["/to/3", {"note": "late"}]),
        ("POST", "/to/{{ args['id'] }}", {"query": {"n": "{{ args.get('note') }}"}}, ["/to/3?n=late", None]),
        ("POST", "/to", {"json": "{'only': args['id']}"}, ["/to", {"only": 3}]),
        ("GET", "/to/args?v=1", {}, ["/to/args?v=1&id=3&note=late", None]),
        ("DELETE", "/to", {"query": {"n": "{{ args['id'] }}"}}, ["/to?n=3", None]),
    ],
)
def test_arguments_that_no_setting_places_are_sent(request_of, method, url, settings, wanted):
    assert repr(request_of(url, {"id": 3.0, "note": "late"}, method=method, **settings)) == repr(wanted)


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"query": {"id": "{{ args['id'] }}", "note": '{{ args["note"] }}'}}, ["/to?id=3", None]),
        ({"json": "args"}, ["/to", {"id": 3}]),
        ({"json": "{'id': args['id'], 'more': {'note': args['note']}}"}, ["/to", {"id": 3, "more": {}}]),
        ({"json": """{"id": {{ args['id'] }}, "note": "{{ args['note'] }}"}"""}, ["/to", {"id": 3}]),
        (
            {"json": "[args['note'] if 'note' in args else 'no', args.get('note', 5), args['tags'] or []]"},
            ["/to", ["no", 5, []]],
        ),
    ],
)
def test_an_optional_argument_may_be_left_out(request_of, settings, wanted):
    assert request_of("/to", {"id": 3}, method="PUT", **settings) == wanted


def test_a_model_changes_no_more_of_the_address_than_the_author_allowed(request_of, service):
    assert "`id` is a part of this tool's address" in request_of("/to/{{ args['id'] }}", {}, method="DELETE")
    assert "takes no argument `user`" in request_of("/to?user=me", {"user": "admin"})
    assert service.requests["/to"] == []


def test_an_answer_that_is_not_text_is_a_file(use, service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tool = {"kind": "http", "url": f"{service.url}/to/a.zip"}
    state = {"answer": {"type": "string"}, "doc": {"type": "file"}}
    service.script["/to"] = [{"body": "é".encode("utf-16"), "headers": {"Content-Type": "text/plain"}}]
    assert use(tool, {}, state=state) == "é"
    service.script["/to"] = [{"body": b"PK\0", "headers": {"Content-Type": "application/zip"}}]
    assert use(tool, {}, state=state).startswith("a.zip#")
    service.say({"calls": [call("act")]}, "Done.")
    load(agent({"name": "act", **tool})).run({})
    assert "(application/zip) is binary" in told(service)[0]


def test_code_gets_none_for_an_optional_argument_without_a_default(use):
    source = "def run(state, id, note, *, tags=['own']):\n    return [list(range(id)), note, tags]"
    assert (
        use({"kind": "code", "parameters": TAKES, "source": source}, {"id": 2.0}) == '[[0, 1], null, ["own"]]'
    )


def test_integers_and_defaults_are_found_through_references_and_optional_types(use):
    def optional(schema):
        return {"anyOf": [schema, {"type": "null"}]}

    line = {"properties": {"count": optional({"type": "integer"}), "unit": {"default": "kg"}}}
    schema = {"properties": {"line": optional({"$ref": "#/$defs/line"})}, "$defs": {"line": line}}
    echo = {"kind": "code", "parameters": schema, "source": "def run(state, line):\n    return line"}
    assert use(echo, {"line": {"count": 2.0}}) == '{"count": 2, "unit": "kg"}'


def test_the_references_of_a_workflows_inputs_resolve(use, service):
    tree = {"properties": {"kids": {"items": {"$ref": "#"}}, "default": {"$ref": "#/$defs/a"}}}
    state = {
        "树": {"type": "object", "schema": {**tree, "$defs": {"a": {"type": "string"}}}},
        "size": {"type": "any", "schema": {"$ref": "#/definitions/a", "definitions": {"a": {"maximum": 3}}}},
    }
    saved = {"workflows": {"inner": workflow("START -> END", state=state, nodes={})}}
    given = {"树": {"kids": [{"default": "leaf"}]}, "size": 2}
    assert json.loads(use({"kind": "workflow", "workflow": "inner"}, given, **saved)) == given
    schema = service.requests["model"][0]["json"]["tools"][0]["function"]["parameters"]
    assert misfit({"树": {"kids": [{"default": 1}]}}, schema).startswith("at 树.kids.0.default")
    assert misfit({"size": 4}, schema).startswith("at size")


def test_remaining_arguments_that_hold_a_file_go_as_multipart(agreed, service, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    service.script["/from"] = [{"body": b"PK\0", "headers": {"Content-Type": "application/zip"}}]
    service.script["/to"] = [{"json": 1}]
    takes = {"properties": {"doc": {"type": "string", "format": "file"}}}
    document = agent(
        {"kind": "http", "name": "get", "url": f"{service.url}/from/a.zip"},
        {"kind": "http", "name": "put", "url": f"{service.url}/to", "method": "POST", "parameters": takes},
    )
    service.say(*[{"calls": [call("get")]}, {"calls": [call("put", {"doc": "a.zip"})]}, "Done."] * 2)
    agreed({**document, "state": {**document["state"], "doc": {"type": "file"}}})
    served, exported = (request["body"] for request in service.requests["/to"])
    assert served == exported
    assert b'name="doc"; filename="a.zip"\r\nContent-Type: application/zip\r\n\r\nPK\0\r\n' in served
