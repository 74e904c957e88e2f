"""An export fails where the server fails, with the same code."""

from types import SimpleNamespace

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from tests.support.documents import workflow
from tests.support.exports import load


def alone(node, **state):
    return workflow("START -> n", state=state, nodes={"n": node})


def code(body, **config):
    return {"code": {"source": f"def run(state):\n    {body}", **config}}


def each(over, node, state, **config):
    graph = {"state": state, "nodes": {"inner": node}, "edges": ["START -> inner"]}
    return {"map": {"over": over, "graph": graph, **config}}


NOTHING = {"set": {"values": {}}}


@pytest.mark.parametrize(
    ("field", "source", "code"),
    [
        ("integer", "True", "bad-write"),
        ("integer", "2**64", "bad-write"),
        ("number", "float('nan')", "bad-write"),
        ("string", "None", "bad-write"),
        ("any", "{1}", "bad-write"),
        ("any", "datetime.date(2020, 1, 1)", "bad-write"),
        ("messages", "{'role': 'robot', 'content': ''}", "bad-write"),
        ("messages", "('user', 'Hi')", None),
        ({"type": "messages", "default": "Hi"}, "x[0].content", "expression-error"),
        ("string", "'é' * 6 * 2**20", "too-large"),
        ("any", "json.loads('[' * 101 + ']' * 101)", "too-large"),
        ({"type": "integer", "reducer": "add", "default": 2**63}, "x", "bad-write"),
        ({"type": "any", "reducer": "merge", "default": 1}, "2", "bad-write"),
        ({"type": "list", "reducer": {"expression": "new[old[0]]"}}, "[1]", "bad-write"),
        ({"type": "list", "reducer": {"expression": "len(new)"}}, "[1]", "bad-write"),
    ],
)
def test_a_write(same_ending, field, source, code):
    assert same_ending(alone({"set": {"values": {"x": source}}}, x=field)) == code


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (code("return 1"), "code-error"),
        (code("return {}, 'elsewhere'"), "code-error"),
        (code("return [1, 2, 3]"), "code-error"),
        (code("raise KeyError"), "code-error"),
        (code("return {'x': 1}"), "bad-write"),
        ({"wait": {"seconds": "'soon'"}}, "expression-error"),
        ({"wait": {"seconds": "10**10"}}, "expression-error"),
        ({**code("raise KeyError"), "retry": {"when": "1 // x"}}, "expression-error"),
        (each("'abc'", NOTHING, {}), "expression-error"),
        (each("range(10001)", NOTHING, {}), "too-large"),
        (each("['a']", NOTHING, {"n": "integer"}, inputs={"n": "item"}), "bad-write"),
        (each("[1]", {"fail": {"message": "No"}}, {}), "stopped"),
    ],
)
def test_a_node(same_ending, node, code):
    assert same_ending(alone(node, x="integer")) == code


def test_a_fault_in_merging_takes_no_error_port_and_skips_no_item(same_ending):
    state = {"n": {"type": "integer", "reducer": "add", "default": 1, "schema": {"maximum": 1}}}
    node = each("[1]", {"set": {"values": {"n": "1"}}}, state, on_item_error="skip")
    assert same_ending(workflow("START -> m.error -> END", nodes={"m": node})) == "bad-write"


def test_an_inner_step_limit_takes_the_outer_error_port(same_ending):
    again = {"router": {"cases": [{"port": "again", "when": "not why"}]}}
    inner = {"max_steps": 3, "nodes": {"spin": again}, "edges": ["START -> spin.again -> spin"]}
    nodes = {
        "sub": {"subgraph": {"graph": inner}, "error_to": "why"},
        "tell": {"set": {"values": {"why": "{**why, 'message': ''}"}}},
    }
    assert same_ending(workflow("START -> sub.error -> tell", state={"why": "object"}, nodes=nodes)) is None


def test_a_shared_subgraph_knows_what_was_never_written(same_ending):
    nodes = {"a": {"set": {"values": {"x": "5"}}}, "b": {"set": {"values": {"seen": "x", "word": "'ab'"}}}}
    node = {"subgraph": {"graph": {"nodes": nodes, "edges": ["START -> a -> b"]}}}
    word = {"type": "string", "schema": {"minLength": 2}}
    document = alone(node, x={"type": "integer", "reducer": "multiply"}, seen="integer", word=word)
    assert same_ending(document) is None


@pytest.mark.parametrize(("nap", "code"), [(0, None), (3, "timeout")])
def test_a_timer_counts_towards_a_timeout_but_not_max_steps(server, nap, code):
    more = {"router": {"cases": [{"port": "again", "when": "polls < 3", "values": {"polls": "polls + 1"}}]}}
    nodes = {"nap": {"wait": {"seconds": str(nap)}}, "more": more}
    inner = {"max_steps": 3, "nodes": nodes, "edges": ["START -> nap -> more.again -> nap"]}
    node = {"subgraph": {"graph": inner}, "timeout": 0.2 if code else 60, "error_to": "why"}
    document = workflow(
        "START -> n.error -> END", state={"polls": "integer", "why": "object"}, nodes={"n": node}
    )
    for output in (server.ended(server.run(document))["output"], load(document).run({})):
        assert (output["polls"], output["why"].get("code")) == (0 if code else 3, code)


ASK, EVENT = {"approval": {"message": "Go?"}}, {"wait": {"event": "paid"}}
WORK = code("pass")


@pytest.mark.parametrize(
    ("pause", "waited", "work", "code"),
    [(ASK, 1000, 40, None), (ASK, 0, 60, "timeout"), (EVENT, 10, 40, None), (EVENT, 30, 40, "timeout")],
)
def test_a_timeout_lasts_through_pauses_and_stands_still_for_a_person(tmp_path, pause, waited, work, code):
    """Of its 100 seconds, two steps take `work` each. A pause follows each of them."""
    port = "approved" if pause is ASK else "out"
    nodes = {"one": WORK, "first": pause, "two": WORK, "second": pause}
    inner = {"nodes": nodes, "edges": [f"START -> one -> first.{port} -> two -> second"]}
    document, clock = alone({"subgraph": {"graph": inner}, "timeout": 100}), [1000.0]

    def go_on(given):
        module = load(document)
        module.time = SimpleNamespace(time=lambda: clock[0])
        module.run_code = lambda *_: clock.append(clock.pop() + work)
        with SqliteSaver.from_conn_string(str(tmp_path / "runs.db")) as saver:
            try:
                module.builder.compile(checkpointer=saver).invoke(given, {"configurable": {"thread_id": 1}})
            except module.NodeError as error:
                return error.code

    assert go_on({}) is None
    clock[0] += waited
    answer = Command(resume={"choice": port})
    assert [go_on(answer), go_on(answer)] == [None, code]


def test_the_command_names_the_code_and_the_node(exported):
    with pytest.raises(SystemExit, match=r"^stopped at n: Enough$"):
        exported(alone({"fail": {"message": "Enough"}}))
