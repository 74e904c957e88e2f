"""Uneven branches that meet: at an edge from both, at a plain node, and at a deferred one."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict):
    log: Annotated[list[str], operator.add]


builder = StateGraph(State)
for name in ["a b", "a1", "a2", "both", "short", "long", "longer", "twice", "last"]:
    builder.add_node(
        name, lambda s, name=name: {"log": [f"{name} saw {len(s['log'])}"]}, defer=name == "last"
    )
builder.add_edge(START, "a b").add_edge(START, "a1").add_edge("a1", "a2").add_edge(["a b", "a2"], "both")
builder.add_conditional_edges("both", lambda _: ["short", "long"], ["short", "long"])
builder.add_edge("long", "longer").add_edge("short", "twice").add_edge("longer", "twice")
graph = builder.add_edge("short", "last").add_edge("twice", "last").compile()

INPUT = {"log": []}
