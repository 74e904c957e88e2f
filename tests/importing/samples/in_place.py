"""Nodes append to a list in place. One also returns the state, so the reducer doubles the list."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict):
    items: Annotated[list, operator.add]
    count: int


def quietly(state: State):
    state["items"].append("quiet")


def openly(state: State):
    state["items"].append("open")
    state["count"] = len(state["items"])
    return state


graph = StateGraph(State).add_sequence([quietly, openly]).add_edge(START, "quietly")

INPUT = {"items": ["given"]}
