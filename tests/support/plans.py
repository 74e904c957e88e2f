"""Graphs that are made at run time, and workflows that run them."""

from tests.support.documents import workflow


def giving(expression, **short):
    """A plan that writes `n`."""
    nodes = {"work": {"set": {"values": {"n": expression}}}}
    return workflow("START -> work", state={"n": "integer"}, nodes=nodes, **short)


def asking(expression, field="kept"):
    """A plan that writes a field of its own, asks a person, and then writes `n` from it."""
    nodes = {
        "work": {"set": {"values": {field: expression}}},
        "gate": {"approval": {"message": "Go?", "edit": [field]}},
        "end": {"set": {"values": {"n": field}}},
    }
    state = {"n": "integer", field: "integer"}
    return workflow("START -> work -> gate.approved -> end", state=state, nodes=nodes)


def planned(*types, document="plan", **config):
    allow = {"types": list(types), **config.pop("allow", {})}
    return {"subgraph": {"document": document, "allow": allow, "outputs": {"total": "n"}, **config}}


def running(*types, **config):
    state = {"plan": "object", "total": "integer"}
    return workflow("START -> go", state=state, nodes={"go": planned(*types, **config)})


def announcement():
    """What a model may answer in the gallery's example."""

    def model(title, prompt, output):
        return {"llm": {"prompt": prompt, "output": output}, "title": title}

    nodes = {
        "naming": model("Think of a name", "Give one name for this: {{ task }}", "name"),
        "slogan": model("Think of a slogan", "Give one slogan for this: {{ task }}", "slogan"),
        "announce": model("Write the announcement", "Announce {{ name }}, with {{ slogan }}.", "result"),
    }
    return workflow(
        "START -> naming -> announce -> END",
        "START -> slogan -> announce",
        name="Announce the bakery",
        branches="independent",
        state=dict.fromkeys(["task", "name", "slogan", "result"], "string"),
        nodes=nodes,
    )
