"""Subgraphs two deep. One hands back its whole state, so the log doubles, and the innermost asks twice."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import interrupt


class Outer(TypedDict):
    log: Annotated[list[str], operator.add]
    name: str
    rounds: int


class Inner(TypedDict):
    log: Annotated[list[str], operator.add]
    name: str
    own: str


def ask(state: Inner, config):
    names = [
        interrupt("First name?"),
        interrupt("Last name?"),
        *map(config["configurable"].get, ("suffix", "bound")),
    ]
    return {"name": " ".join(names), "log": [state.get("own", "no own")]}


innermost = StateGraph(Inner).add_node(ask).add_edge(START, "ask").compile()
inner = StateGraph(Inner).add_sequence(
    [
        ("note", lambda s: {"own": s.get("name", "nobody")}),
        ("ask", innermost.with_config(configurable={"bound": "inner"})),
    ]
)
builder = StateGraph(Outer).add_node("count", lambda s: {"rounds": s.get("rounds", 0) + 1, "log": ["count"]})
builder.add_node(
    "inner", inner.add_edge(START, "note").compile().with_config(configurable={"bound": "outer"})
)
builder.add_edge(START, "count").add_edge("count", "inner")
graph = builder.add_conditional_edges("inner", lambda s: END if s["rounds"] == 2 else "count").compile()

INPUT = {"log": ["start"]}
CONFIGURABLE = {"suffix": "Jr"}
ANSWERS = ["Ann", "Lee", "Bo", "Ng"]
