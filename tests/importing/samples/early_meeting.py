"""An edge from two nodes fires while a third branch still runs."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict):
    log: Annotated[list[str], operator.add]


builder = StateGraph(State)
for name in "abcxyz":
    builder.add_node(name, lambda _, name=name: {"log": [name]})
builder.add_edge(START, "a").add_edge(START, "b").add_edge(["a", "b"], "c")
graph = builder.add_edge(START, "x").add_edge("x", "y").add_edge("y", "z").compile()

INPUT = {"log": []}
WHOLE = "`c` waits for several nodes and may run beside `y`"
