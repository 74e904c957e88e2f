import json
import subprocess

import pytest

from graphwright.errors import BadInput
from tests.support.project import ProjectFolder
from tests.support.server import COMMAND


def edges(graph):
    return {
        f"{e['source']}.{e.get('port', 'out')} -> {e['target']}".replace(".out", "") for e in graph["edges"]
    }


def test_only_the_real_edges_are_drawn(importer):
    assert edges(importer("dataclass_state").document) == {
        *("START -> retrieve", "answer -> END"),
        *("retrieve.retrieve -> retrieve", "retrieve.answer -> answer", "retrieve.end -> END"),
    }
    assert edges(importer("agent").document) == {
        *("START -> model", "model.tools -> tools", "model.end -> END", "tools.model -> model")
    }


def test_subgraphs_are_drawn_inside_their_nodes(importer):
    imported = importer("subgraphs")
    inner = imported.document["nodes"][1]["config"]["graph"]
    assert edges(inner) == {"START -> note", "note -> ask", "ask -> END"}
    assert (edges(inner["nodes"][1]["config"]["graph"]), imported.notes) == (
        {"START -> ask", "ask -> END"},
        [],
    )


def test_the_notes_say_what_is_not_drawn_exactly(importer):
    assert importer("handoffs").notes == [
        "The subgraph `triage` stays one node, because it may send a command to its parent."
    ]
    [note] = importer("supervisor").notes
    assert note.startswith("Nothing says where `supervisor` goes")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\nimport nothing_like_it", ".py, line 2"),
        ("graph = (", ".py, line 1"),
        ("x = 1", "defines no `graph`"),
        ("graph = [1]", "gives a `list`"),
        ("def graph(state): ...", "needs arguments"),
        ("from os import system as graph", "from outside the project"),
    ],
)
def test_a_bad_program_is_refused(project, importer, source, words):
    with pytest.raises(BadInput) as caught:
        importer(project.module(source))
    assert words in str(caught.value)


def test_the_command_reads_langgraph_json(tmp_path):
    folder = ProjectFolder(tmp_path)
    folder.write("src/shop/__init__.py", "")
    folder.write(
        "src/shop/graph.py",
        """
        import os
        from langgraph.graph import START, MessagesState, StateGraph
        print("loading")

        async def make():
            name = os.environ["NODE"]
            return StateGraph(MessagesState).add_node(name, lambda s: {}).add_edge(START, name)
        """,
    )
    folder.write(".env", "NODE=greet")
    folder.write(
        "langgraph.json", json.dumps({"graphs": {"shop": "./src/shop/graph.py:make"}, "env": ".env"})
    )
    done = subprocess.run([COMMAND, "import"], cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(done.stdout)["nodes"][0]["config"] == {"program": "shop.graph:make", "node": "greet"}
    done = subprocess.run([COMMAND, "import", "other"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "one of those in langgraph.json: shop" in done.stderr
