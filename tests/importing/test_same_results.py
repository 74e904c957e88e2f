import pytest

from graphwright.language.checks import check
from tests.importing.compare import SAMPLE_NAMES, load_sample, on_graphwright, on_langgraph


@pytest.mark.parametrize("whole", [False, True], ids=["drawn", "whole"])
@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_a_program_gives_langgraphs_result(project_server, importer, name, whole):
    program, imported = load_sample(name), importer(name, whole=whole)
    nodes = imported.document["nodes"]
    if whole or hasattr(program, "WHOLE"):
        assert [node["type"] for node in nodes] == ["langgraph"]
        assert whole or program.WHOLE in imported.notes[0]
    else:
        drawn = {node.get("title", node["id"]) for node in nodes}
        assert drawn >= set(getattr(program.graph, "builder", program.graph).nodes), imported.notes
    warnings = {found.code for found in check(imported.document).diagnostics}
    assert warnings == ({"runs-twice"} if (name, whole) == ("parallel", False) else set())
    wanted, output = on_langgraph(program), on_graphwright(project_server, program, imported.document)
    assert {key: output[key] for key in wanted} == wanted
