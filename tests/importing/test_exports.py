"""A workflow with a LangGraph program, exported, gives what the program gives."""

import asyncio
import subprocess
import sys
from types import ModuleType

import pytest
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from ruff import find_ruff_bin

from graphwright.export.forms import export
from graphwright.language.checks import check
from tests.importing.compare import SAMPLE_NAMES, comparable, inputs_of, load_sample, on_langgraph, passed_to
from tests.support.agents import agent
from tests.support.documents import workflow
from tests.support.exports import load, python_of, run_script

THREAD = {"configurable": {"thread_id": "t"}}
WHOLE_TOO = ["agent", "chat_memory", "traps"]
HEAD = """
import operator, sys
from typing import Annotated, TypedDict
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.config import get_stream_writer
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt

calls = []

class State(TypedDict):
    name: str
    input: str
    log: Annotated[list, operator.add]

def note(text):
    calls.append(text)
    return {"log": [text]}

def chain(*nodes, **options):
    return StateGraph(State).add_sequence(nodes).add_edge(START, nodes[0].__name__).compile(**options)

def charge(state): return note("charge")
def ship(state): return note(f"ship to {state.get('name', 'nobody')}")
"""
PAYING = """
def confirm(state):
    return {"name": interrupt({"question": "Who?", "amount": 5}, response_schema={"type": "string"})}
graph = chain(charge, confirm, ship)
"""
NESTED = """
def confirm(state, config): return {"name": interrupt("Who?") + config["configurable"]["suffix"]}
inner = chain(charge, confirm)
builder = StateGraph(State).add_sequence([("pay", inner), ship]).add_edge(START, "pay")
graph = builder.compile()
"""


@pytest.fixture(autouse=True)
def in_project(project, importer, monkeypatch):
    monkeypatch.syspath_prepend(project.path)


@pytest.fixture(scope="module")
def document_of(importer):
    return lambda name, whole=False: importer(name, whole=whole).document


@pytest.fixture(scope="module")
def module_of(project):
    sources = {
        "paying": PAYING,
        "nested": NESTED,
        "stopping": "graph = chain(charge, ship, interrupt_before=['ship'])",
        "failing": FAILING,
        "talking": TALKING,
        "flaky": FLAKY,
    }
    return {name: project.module(HEAD + source) for name, source in sources.items()}


def answered(value):
    return {"choice": "answered", "values": {"answer": value}}


def finish(graph, given, answers):
    state = graph.invoke(given, THREAD)
    while waiting := sorted(state.get("__interrupt__", ()), key=lambda each: each.value["message"]):
        state = graph.invoke(Command(resume={each.id: answers.pop(0) for each in waiting}), THREAD)
    return state


def own_state(module, **config):
    config = {"inputs": {"log": "[]"}, "outputs": {"result": "[name, len(log), input]"}, **config}
    return {"langgraph": {"graph": f"{module}:graph", **config}}


def around(module, config=(), **more):
    nodes = {"it": own_state(module, **dict(config))}
    return workflow("START -> it", nodes=nodes, state={"result": "any"}, **more)


@pytest.mark.parametrize(
    ("name", "whole"), [*((name, False) for name in SAMPLE_NAMES), *((name, True) for name in WHOLE_TOO)]
)
def test_a_sample_gives_langgraphs_result(document_of, name, whole):
    program, document = load_sample(name), document_of(name, whole)
    exported, answers = load(document), list(map(answered, getattr(program, "ANSWERS", [])))
    # As `run` does, but on one thread.
    exported.run_to_end = lambda graph, given, prompt: finish(graph, given, answers)
    for given in inputs_of(program):
        output = exported.run({**given, **passed_to(program)})
    assert not answers
    output = comparable({document["state"][name]["program_key"]: value for name, value in output.items()})
    wanted = on_langgraph(program)
    assert {key: output[key] for key in wanted} == wanted


def test_the_split_form_is_tidy_and_asks_at_the_terminal(document_of, project):
    checked = check(document_of("map_reduce"))
    main, helpers = (export(checked, form, list, split=True) for form in ("python", "helpers"))
    assert main.filename == "map_reduce_workflow.py"
    assert "from map_reduce import graph as map_reduce_graph\n" in main.text
    assert "n_plan -->|" in export(checked, "mermaid", list).text
    files = [project.write(each.filename, each.text) for each in (main, helpers)]
    files.append(project.write("all_in_one.py", python_of(document_of("agent"))))
    assert not any("graphwright" in file.read_text() for file in files)
    for command in (["check"], ["format", "--check"]):
        lint = [find_ruff_bin(), *command, "--isolated", "--no-cache", *files]
        subprocess.run(lint, check=True, cwd=project.path)
    output = run_script(files[0], {"topics": ["k", "b"]}, ["answered", '"warm"', "answered", ""])
    assert (output["report"], output["sections"][0]) == ("k: None, b: warm", {"name": "k", "words": 10})
    for file in files:
        file.unlink()


@pytest.mark.parametrize("form", ["own state", "drawn subgraph"])
def test_another_process_takes_the_answer_and_repeats_nothing(module_of, document_of, tmp_path, form):
    """A fresh copy of the exported module has only the database in common with the first."""
    module = module_of["paying" if form == "own state" else "nested"]
    document = around(module) if form == "own state" else document_of(module)
    text = python_of(document)
    assert ("subgraph=pay_graph" in text) == (form == "drawn subgraph")

    def invoke(given):
        exec(text, vars(exported := ModuleType("exported")))
        sys.modules[module].calls.clear()
        with SqliteSaver.from_conn_string(str(tmp_path / "runs.db")) as saver:
            state = exported.builder.compile(checkpointer=saver).invoke(given, THREAD)
        return state, sys.modules[module].calls

    state, calls = invoke({} if form == "own state" else {"configurable_": {"suffix": "!"}})
    assert (state["__interrupt__"][0].value["message"], calls) == ("Who?", ["charge"])
    if form == "own state":
        state, calls = invoke(Command(resume=answered(5)))
        assert ("must fit its schema" in state["__interrupt__"][0].value["refused"], calls) == (True, [])
    state, calls = invoke(Command(resume=answered("Ada")))
    if form == "own state":
        assert (state["result"], calls) == (["Ada", 2, ""], ["ship to Ada"])
    else:
        assert (state["log"], calls) == (["charge", "ship to Ada!"], ["ship to Ada!"])


def test_nodes_go_between_drawn_ones_with_renamed_fields_and_ports(module_of, document_of):
    document = document_of(module_of["paying"])
    document["state"]["who"] = document["state"].pop("name")
    document["input"], document["output"] = ["log"], ["who", "log"]
    document["nodes"][1]["config"]["routes"] = [{"port": "confirmed"}]
    document["nodes"] += [
        {"id": "mark", "type": "set", "config": {"values": {"log": "[f'before: {who}']"}}},
        {"id": "check", "type": "approval", "config": {"message": "Go?", "edit": ["who"]}},
    ]
    chain = "START -> charge -> mark -> confirm.confirmed -> check.approved -> ship"
    document["edges"] = workflow(chain)["edges"]
    state = finish(
        load(document).graph, {}, [answered("Ada"), {"choice": "approved", "values": {"who": "Bo"}}]
    )
    assert state == {"who": "Bo", "log": ["charge", "before: ", "ship to Bo"]}


def test_each_item_of_a_map_in_a_subgraph_asks_by_itself(module_of):
    item = {
        "state": {"result": "any"},
        "nodes": {"it": own_state(module_of["paying"])},
        "edges": ["START -> it"],
    }
    each = {"map": {"over": "[1, 2]", "collect": {"names": "result[0]"}, "graph": item}}
    nodes = {"sub": {"subgraph": {"graph": {"nodes": {"each": each}, "edges": ["START -> each"]}}}}
    exported = load(workflow("START -> sub", nodes=nodes, state={"names": "list"}))
    (calls := sys.modules[module_of["paying"]].calls).clear()
    state = exported.run_to_end(exported.graph, {}, lambda question: answered(question["node"]))
    assert state["names"] == ["sub/each[0]/it", "sub/each[1]/it"]
    assert sorted(calls) == ["charge", "charge", "ship to sub/each[0]/it", "ship to sub/each[1]/it"]


def test_a_key_that_nothing_wrote_shows_the_default_of_its_class(document_of):
    assert load(document_of("pydantic_state")).run({"lines": [{"price": "1", "count": 3}]})["tax"] == 0.5


def test_a_node_that_takes_tasks_refuses_to_run_with_none(document_of):
    document = document_of("map_reduce")
    document["edges"].append({"source": "START", "target": "write"})
    exported = load(document, unchecked=True)
    with pytest.raises(exported.NodeError, match="`write` was reached with no task"):
        exported.run({"topics": ["a"]})


def test_a_static_stop_is_an_approval(module_of):
    exported = load(around(module_of["stopping"]))
    asked = exported.graph.invoke({}, THREAD)["__interrupt__"][0].value
    assert asked["message"] == "The program has stopped before `ship`. Go on?"
    assert exported.graph.invoke(Command(resume={"choice": "approved"}), THREAD)["result"] == ["", 2, ""]
    with pytest.raises(exported.NodeError, match="A person stopped"):
        exported.run_to_end(exported.graph, {}, lambda _: {"choice": "rejected"})


class SyncStore(InMemoryStore):
    """As LangGraph's `SqliteStore` is."""

    async def abatch(self, ops):
        raise NotImplementedError


def test_a_program_uses_the_graphs_store_and_takes_langchains_messages(document_of):
    exported, store = load(document_of("chat_memory")), SyncStore()
    store.put(("notes", "ada"), "old", {"kind": "said", "text": "earlier"})
    graph = exported.builder.compile(checkpointer=InMemorySaver(), store=store)
    given = {"messages": [HumanMessage("Hi")], "context": {"user": "ada"}}
    assert asyncio.run(graph.ainvoke(given, THREAD))["messages"][-1].content == "Hello, ['earlier'] none"
    assert store.get(("notes", "ada"), "n1").value == {"kind": "said", "text": "Hi"}


FLAKY = """
def flaky(state):
    note("try")
    return {"name": interrupt("Who?") if calls.count("try") > 1 else 1 / 0}
graph = chain(charge, flaky)
"""


def test_a_retry_goes_on_from_the_inner_step_that_failed(module_of):
    retry = {"max_attempts": 2, "initial_interval": 0.01, "when": "error['type'] == 'ZeroDivisionError'"}
    nodes = {"it": {**own_state(module_of["flaky"]), "retry": retry}}
    exported = load(workflow("START -> it", nodes=nodes, state={"result": "any"}))
    assert finish(exported.graph, {}, [answered("Ada")])["result"] == ["Ada", 1, ""]
    assert sys.modules[module_of["flaky"]].calls == ["charge", "try", "try", "try"]


FAILING = """
def fail(state):
    return {"key": lambda: {}["key"], "exit": sys.exit, "odd": lambda: {"name": object()}}[state["input"]]()
graph = chain(fail)
"""


@pytest.mark.parametrize("how", ["key", "exit", "odd"])
def test_a_failure_is_the_servers(project_server, module_of, how):
    document = around(module_of["failing"], {"inputs": {"input": repr(how)}})
    served, exported = project_server.run(document, {})["error"], load(document)
    with pytest.raises(exported.NodeError) as caught:
        exported.run({})
    assert (caught.value.code, caught.value.node) == (served["code"], "it"), served
    assert caught.value.message == served["message"]


TALKING = """
def talk(state):
    get_stream_writer()({"stage": "talking"})
    usage = {"input_tokens": 60, "output_tokens": 10, "total_tokens": 70}
    model = GenericFakeChatModel(messages=iter([AIMessage(text, usage_metadata=usage) for text in "abc"]))
    return {"name": "".join(model.invoke("Hi").text for _ in state["input"])}
graph = chain(talk)
"""


def test_the_stream_and_the_budget_reach_into_a_program(module_of):
    config = {"inputs": {"input": "result"}}
    exported = load(around(module_of["talking"], config, budget={"tokens": 100}))
    modes = ["custom", "messages"]
    events = list(exported.graph.stream({"result": ".."}, THREAD, stream_mode=modes, subgraphs=True))
    assert [data for _, mode, data in events if mode == "custom"] == [{"stage": "talking"}]
    assert [data[0].text for _, mode, data in events if mode == "messages"] == ["a", "b"]
    with pytest.raises(exported.NodeError) as caught:
        exported.run({"result": "..."})
    assert caught.value.code == "over-budget"


def test_the_helpers_of_programs_go_with_those_of_other_types(module_of):
    module = module_of["paying"]
    document = agent({"kind": "python", "function": f"{module}:note"})
    nodes = {
        "it": own_state(module, outputs={}),
        "call": {"python": {"function": f"{module}:note", "inputs": {"text": "str(datetime.date.today())"}}},
        "get": {"http": {"url": "https://example.com"}},
        "ask": {"approval": {"message": "Go?", "deadline": 5}, "timeout": 5, "cache": {"ttl": 5}},
    }
    more = workflow("START -> it -> call -> get -> ask", nodes=nodes)
    both = {key: [*document[key], *more[key]] for key in ("nodes", "edges")}
    assert load({**document, **both}, unchecked=True).builder.nodes.keys() >= nodes.keys()
