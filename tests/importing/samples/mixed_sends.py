"""Sends to two nodes, whose writes LangGraph merges in the order of sending."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send


class State(TypedDict):
    sources: list[str]
    found: Annotated[list[str], operator.add]
    asked: int


builder = StateGraph(State).add_node("count", lambda s: {"asked": s.get("asked", 0) + len(s["sources"])})
builder.add_node("web", lambda n: {"found": [f"web {n}"]}).add_node(
    "docs", lambda n: {"found": [f"docs {n}"]}
)
builder.add_conditional_edges(
    "count", lambda s: [Send(to, n) for n, to in enumerate(s["sources"])], ["web", "docs"]
)
graph = builder.add_edge(START, "count").compile()

INPUT = {"sources": ["web", "docs", "web"]}
NEXT_INPUT = {"sources": ["docs"]}
WHOLE = "gets a Send and may run in one step with"
