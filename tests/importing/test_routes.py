"""What the editor asks about programs: which there are, their code, and whether a drawing still fits."""

import json
from urllib.parse import urlencode

import pytest

from graphwright.importing.listing import list_programs
from graphwright.team_code import Project
from graphwright.team_code.catalog import Catalog
from tests.support.documents import workflow
from tests.support.project import ProjectFolder

COUNTING = """
    import operator
    from typing import Annotated, TypedDict
    from langgraph.graph import END, START, StateGraph

    class State(TypedDict):
        n: int
        log: Annotated[list, operator.add]

    def count(state):
        return {"n": state["n"] + 1}

    def is_done(state):
        return END if state["n"] > 2 else "count"

    builder = StateGraph(State).add_node(count).add_edge(START, "count")
    graph = builder.add_conditional_edges("count", is_done).compile()
"""


def test_programs_are_listed_without_running_any_file(tmp_path):
    folder = ProjectFolder(tmp_path)
    folder.write("plain.py", COUNTING)
    folder.write(
        "script.py",
        f"""
        open({str(tmp_path / "ran")!r}, "w")
        pattern = re.compile("a")
        def build():
            builder = StateGraph(State)
            return builder.compile(interrupt_before=["a"])
        def needs(model): return create_agent(model)
        async def make_graph(config): return build()
        app = build()
        result = app.invoke({{}})
        agent: Any = langchain.agents.create_agent(model)
        bare = StateGraph(State)
        """,
    )
    folder.write("typo.py", "\ndef (:")
    folder.write("langgraph.json", json.dumps({"graphs": {"counter": "./plain.py:graph", "x": "far:away"}}))
    catalog = Catalog(Project(tmp_path))
    listed = list_programs(catalog)
    assert [(item.reference, item.name, item.line) for item in listed.items] == [
        ("plain:graph", "counter", 16),
        ("far:away", "x", None),
        ("script:bare", None, 11),
        ("script:agent", None, 10),
        ("script:app", None, 8),
        ("script:make_graph", None, 7),
    ]
    assert [(problem.file, problem.line) for problem in listed.problems] == [("typo.py", 1)]
    assert not (tmp_path / "ran").exists()

    folder.write("langgraph.json", '{"graphs": {"a": 1}}')
    listed = list_programs(catalog)
    assert "langgraph.json" in listed.problems[0].message


def test_without_a_project_nothing_is_listed_or_imported(server):
    assert server.ok("GET", "/api/project/programs")["folder"] is None
    status, answer = server.call("POST", "/api/project/import", {"program": "a:graph"})
    assert (status, answer["error"]["code"]) == (422, "no-project")


def code_of(server, program, node):
    parts = server.ok("GET", f"/api/project/node-code?{urlencode({'program': program, 'node': node})}")
    return [
        (part["role"], part["name"], part["library"], part["source"] and part["source"]["line"])
        for part in parts["parts"]
    ]


def test_only_the_projects_code_is_shown(project_server, project, importer):
    program = f"{project.module(COUNTING)}:graph"
    assert code_of(project_server, program, "count") == [
        ("node", "count", None, 9),
        ("edge", "is_done", None, 12),
    ]
    assert code_of(project_server, "agent:graph", "tools")[:2] == [
        ("node", "ToolNode", "langgraph", None),
        ("tool", "book", None, 11),
    ]
    assert code_of(project_server, "subgraphs:graph|inner|ask", "ask") == [("node", "ask", None, 22)]
    assert project_server.call("GET", "/api/project/node-code?program=os:system&node=a")[0] == 404


@pytest.fixture
def problems(project_server):
    def check(document):
        found = project_server.ok("POST", "/api/check", {"document": document})["diagnostics"]
        return [(each["severity"], each["message"]) for each in found if each["code"] == "bad-program"]

    return check


def test_a_drawing_that_no_longer_fits_its_program_is_told_before_the_run(project_server, project, problems):
    module = project.module(COUNTING)
    document = project_server.ok("POST", "/api/project/import", {"program": f"{module}.py:graph"})["document"]
    assert problems(document) == []

    changed = COUNTING.replace("count", "step").replace("n: int", "m: int")
    project.write(f"{module}.py", changed.replace("Annotated[list, operator.add]", "list"))
    assert [
        (severity, text.partition("` ")[2].partition(".")[0]) for severity, text in problems(document)
    ] == [
        ("error", "has no node `count`"),
        ("error", "has no key `n`"),
        ("error", "has no reducer for `log`"),
        ("warning", "has a key `m` that no field holds, so writing it fails"),
        ("warning", "has a node `step` that isn't drawn, so it never runs"),
    ]

    project.write(f"{module}.py", "\nimport nothing_here")
    [(severity, message)] = problems(document)
    assert (severity, f"{module}.py, line 1" in message) == ("error", True)


def test_a_whole_program_is_given_and_asked_for_only_its_own_keys(importer, problems):
    config = {
        "graph": "subgraphs:graph",
        "inputs": {"name": "'a'", "nmae": "'b'"},
        "outputs": {"n": "len(log) + round_s"},
    }
    document = workflow("START -> p -> END", state={"n": "integer"})
    document["nodes"] = [{"id": "p", "type": "langgraph", "config": config}]
    assert [message for _, message in problems(document)] == [
        "`subgraphs:graph` takes no input `nmae`. It takes: log, name, rounds.",
        "`subgraphs:graph` gives no output `round_s`. It gives: log, name, rounds.",
    ]
