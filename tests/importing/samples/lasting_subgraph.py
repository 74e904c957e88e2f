"""A function calls a subgraph that remembers its earlier calls."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph


class Memory(TypedDict):
    calls: Annotated[int, operator.add]


class State(TypedDict):
    calls: int
    rounds: int


helper = StateGraph(Memory).add_node("count", lambda _: {"calls": 1}).add_edge(START, "count")
helper = helper.compile(checkpointer=True)


async def ask(state: State):
    return {**await helper.ainvoke({"calls": 0}), "rounds": state["rounds"] + 1}


graph = StateGraph(State).add_node(ask).add_edge(START, "ask")
graph.add_conditional_edges("ask", lambda state: END if state["rounds"] == 3 else "ask")

INPUT = {"rounds": 0}
WHOLE = "a subgraph keeps its state"
