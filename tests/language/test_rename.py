import pytest

from graphwright.errors import BadInput
from graphwright.language.rewrite import rename_in_source
from tests.support.documents import workflow
from tests.support.edits import quietly


def rename_field(document, graph, old, new):
    return quietly(document, "rename_field", graph, old=old, new=new)


@pytest.mark.parametrize(
    ("role", "before", "after"),
    [
        ("expression", "old  +  older + 'old' # old", "新  +  older + 'old' # old"),
        ("expression", "'é' + old.old + d['old']", "'é' + 新.old + d['old']"),
        ("expression", "[old for old in old]", "[old for old in 新]"),
        ("expression", "f(old=old, key=lambda old: old)", "f(old=新, key=lambda old: old)"),
        ("expression", 'f"old: {old!r:>{old}}"', 'f"old: {新!r:>{新}}"'),
        ("expression", "old +", "old +"),
        ("template", "old {old} {{old}} {{ {'a': {'b': old}} }}", "old {old} {{新}} {{ {'a': {'b': 新}} }}"),
        (
            "code",
            "def run(s):\n out = {'old': s.get('old')}\n"
            " out['old'] += s[\"old\"] + {'old': 1}['old']\n return out, 'old'",
            "def run(s):\n out = {'新': s.get('新')}\n"
            " out['新'] += s[\"新\"] + {'old': 1}['old']\n return out, 'old'",
        ),
    ],
)
def test_only_uses_of_the_field_change(role, before, after):
    assert rename_in_source(role, before, "old", "新") == after


def nested(outer, own):
    def put(name):
        return {"nodes": {"put": {"set": {"values": {name: f"{name} + 1"}}}}, "edges": ["START -> put"]}

    private = {
        "inputs": {own: outer},
        "outputs": {outer: own},
        "graph": {"state": {own: "integer"}, **put(own)},
    }
    nodes = {
        "shared": {"subgraph": {"graph": put(outer)}},
        "private": {"subgraph": private},
        "gate": {"approval": {"message": "{{ " + outer + " }}", "edit": [outer]}},
    }
    state = {"first": "any", outer: "integer", "last": "any"}
    return workflow(
        "START -> shared -> private -> gate", state=state, nodes=nodes, input=[outer], output=[outer]
    )


def test_a_field_is_renamed_wherever_it_is_seen_and_its_namesake_is_not():
    renamed = rename_field(nested("n", "n"), "", "n", "m")
    assert renamed == nested("m", "n")
    assert list(renamed["state"]) == ["first", "m", "last"]
    assert rename_field(nested("n", "n"), "shared", "n", "m") == nested("m", "n")
    assert rename_field(nested("n", "n"), "private", "n", "m") == nested("n", "m")


def test_a_node_takes_its_edges_along():
    renamed = quietly(workflow("START -> a -> a", marks=["a"]), "rename_node", old="a", new="b")
    assert renamed["edges"] == [{"source": "START", "target": "b"}, {"source": "b", "target": "b"}]
    assert renamed["nodes"][0]["id"] == "b"


@pytest.mark.parametrize("new", ["taken", "for", "", "k", "len"])
def test_a_name_that_would_change_a_meaning_is_refused(new):
    node = {"set": {"values": {"taken": "[n + k for k in range(len('ab'))]"}}}
    with pytest.raises(BadInput):
        rename_field(
            workflow("START -> a", state={"n": "integer", "taken": "list"}, nodes={"a": node}), "", "n", new
        )


def test_a_rename_follows_an_expression_for_assignees_but_no_listed_name():
    def ask(assignees):
        return {"approval": {"message": "Go?", "assignees": assignees}}

    nodes = {"one": ask("[boss, 'boss']"), "two": ask(["boss"])}
    document = workflow("START -> one.approved -> two", state={"boss": "string"}, nodes=nodes)
    renamed = rename_field(document, "", "boss", "lead")
    assert [node["config"]["assignees"] for node in renamed["nodes"]] == ["[lead, 'boss']", ["boss"]]
