import pytest

from graphwright.language.checks import check
from graphwright.language.planned.admission import Around, admit
from graphwright.language.planned.guide import guide_to
from graphwright.language.review import Review
from graphwright_nodes.kit import NodeError
from tests.support.documents import workflow
from tests.support.plans import giving, running

STATE = {"n": "integer", "text": "string", "found": "list", "plan": "object"}
HTTP = {"http": {"url": "http://shop.invalid/"}}
MODEL = {"prompt": "Go.", "output": "text"}
INSIDE = {"nodes": {"leak": HTTP}, "edges": ["START -> leak"]}
SAVED = {"workflows": {"w": workflow(**INSIDE)}}
TOP = Around(1, 1)


def of(node, **short):
    return workflow("START -> x", **{"state": STATE, **short}, nodes={"x": node})


def agent(kind, **tool):
    return {"agent": {**MODEL, "tools": [{"kind": kind, **({} if kind == "mcp" else {"name": "t"}), **tool}]}}


def refusal(plan, *types, around=TOP, **config):
    holder = check(running(*types, **config)).plan.nodes["go"]
    try:
        admit(plan, holder, around)
    except NodeError as error:
        return error.message
    return None


@pytest.mark.parametrize(
    ("plan", "named", "more"),
    [
        (of(HTTP), "type `http`", {"types": ["http"]}),
        (of({"subgraph": {"graph": INSIDE}}), "`x/leak`", {"types": ["http"]}),
        (of({"map": {"over": "[1]", "graph": INSIDE}}), "`x/leak`", {"types": ["http"]}),
        (of({"subgraph": {"workflow": "w"}}, **SAVED), "`x/leak`", {"types": ["http"]}),
        (of(agent("workflow", workflow="w"), **SAVED), "`x/leak`", {"types": ["http"]}),
        (of(agent("http", url="http://shop.invalid/")), "type `http`", {"types": ["http"]}),
        (of(agent("code", source="def run(state):\n    return 1")), "type `code`", {"types": ["code"]}),
        (of(agent("mcp", connection="files")), "connection `files`", {"connections": ["files"]}),
        (of(agent("knowledge", base="hr")), "base `hr`", {"knowledge": ["hr"]}),
        (of(agent("python", function="shop:pay")), "function `shop:pay`", {"functions": ["shop:pay"]}),
        (of({"llm": {**MODEL, "fallback": "big"}}), "connection `big`", {"connections": ["big"]}),
        (of({"python": {"function": "shop:pay"}}), "function `shop:pay`", {"functions": ["shop:pay"]}),
        (of({"langgraph": {"graph": "shop:app"}}), "function `shop:app`", {"functions": ["shop:app"]}),
        (
            of({"retrieve": {"knowledge": "hr", "query": "pay", "output": "found"}}),
            "base `hr`",
            {"knowledge": ["hr"]},
        ),
        (
            of({"set": {"values": {}}}, state={"n": {"type": "integer", "reducer": {"program": "shop:app"}}}),
            "function `shop:app`",
            {"functions": ["shop:app"]},
        ),
        (
            of({"subgraph": {"document": "plan", "allow": {"types": ["http"]}}}),
            "type `http`",
            {"types": ["http"]},
        ),
    ],
)
def test_a_plan_may_use_only_what_is_listed_by_any_route(plan, named, more):
    types = ["set", "subgraph", "map", "agent", "llm", "python", "langgraph", "retrieve"]
    assert named in refusal(plan, allow={"types": types, "connections": ["default"]})
    wider = {**more, "types": types + more.get("types", [])}
    assert refusal(plan, allow={**wider, "connections": ["default", *more.get("connections", [])]}) is None


@pytest.mark.parametrize(
    ("plan", "named"),
    [
        (of({"llm": MODEL}), "connection `default`"),
        (of(HTTP), "must name a connection"),
        (of(agent("http", url="http://shop.invalid/")), "must name a connection"),
        (of({"subgraph": {"document": "plan", "allow": {"types": ["http"]}}}), "`any_url`"),
        (of({"http": {"url": "/", "headers": {"HOST": "other.invalid"}}}), "the header `Host`"),
        (of({"subgraph": {"workflow": "an-id"}}), "can't use saved workflows"),
        (of({"set": {"values": {}}, "cache": {"ttl": 5}}), "no cache"),
        (giving("1", budget={"tokens": 5}), "own budget"),
        (giving("m"), "no field `m`"),
        (of({"set": {"values": {}}}, state={}), "Add the field `n`"),
        (of({"set": {"values": {}}}, state={"n": "string"}), "the type integer"),
        (giving("1", input=["n"]), "Nothing fills the input `n`"),
        (giving("1", edges=["work -> END:odd"]), "no exit `END:odd`"),
        ({}, "format: this is required"),
        ("text", "is a JSON object"),
        ({"format": 1, "nodes": [{"id": "a", "type": "set"}] * 2001}, "at most 2,000 nodes"),
    ],
)
def test_a_refusal_says_what_to_mend(plan, named):
    assert named in refusal(plan, "set", "llm", "http", "agent", "subgraph", allow={"any_url": False})


@pytest.mark.parametrize("url", ["http://other.invalid/", "{{ text }}", " http://other.invalid/"])
def test_without_any_url_a_request_stays_at_its_connection(url):
    allow = {"any_url": False, "connections": ["shop"]}
    assert "Start it with `/`" in refusal(
        of({"http": {"url": url, "connection": "shop"}}), "http", allow=allow
    )
    assert refusal(of({"http": {"url": f"/{url}", "connection": "shop"}}), "http", allow=allow) is None


def test_a_document_inside_that_sends_no_requests_needs_no_any_url():
    inner = of({"subgraph": {"document": "plan", "allow": {"types": ["set"]}}})
    assert refusal(inner, "set", "subgraph", allow={"any_url": False}) is None


def test_the_limits_count_the_graphs_around():
    assert refusal(giving("1"), "set", around=Around(10, 9_999)) is None
    assert "10 deep" in refusal(giving("1"), "set", around=Around(11, 1))
    assert "10,000 nodes" in refusal(giving("1"), "set", around=Around(1, 10_000))


def test_a_field_may_have_the_name_of_a_built_in():
    assert refusal(giving("1"), "set", outputs={"total": "sum([n])"}) is None
    assert "Add the field `sum`" in refusal(giving("1"), "set", outputs={"total": "sum + 1"})


def test_the_node_itself_is_checked():
    def codes(document):
        return [found.code for found in check(document).diagnostics]

    assert codes(running("set")) == []
    assert codes(running("sett")) == ["unknown-type"]
    assert codes(running("set", document="total")) == ["bad-config"]
    assert codes(running("set", workflow="w")) == ["bad-config"]
    assert codes(running("set", document="nothing")) == ["unknown-field"]


def test_the_guide_has_only_what_is_allowed():
    plan = check(running("agent", "code", exits=["stuck"], allow={"connections": ["small"]})).plan
    guide = guide_to(plan, "plan")
    for part in ("## agent", '"const": "code"', "n (integer)", "END:stuck", "but: small."):
        assert part in guide
    assert "## llm" not in guide
    assert '"const": "http"' not in guide
    assert guide_to(plan, "total") is None


@pytest.mark.parametrize(("type", "streams"), [("set", True), ("approval", False), ("agent", False)])
def test_callers_get_no_tokens_before_a_plan_that_may_ask(type, streams):
    document = running(type)
    document["state"]["text"] = {"type": "string"}
    document["nodes"].append({"id": "draft", "type": "llm", "config": MODEL})
    document["edges"] = [{"source": "START", "target": "draft"}, {"source": "draft", "target": "go"}]
    assert bool(Review(check(document).plan, ["text"]).streamed_output("draft")) == streams
