"""An Overwrite wins over a parallel write."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Overwrite


class State(TypedDict):
    log: Annotated[list, operator.add]


graph = StateGraph(State).add_node("add", lambda _: {"log": ["added"]})
graph.add_node("clear", lambda _: {"log": Overwrite(["cleared"])})
graph.add_edge(START, "add").add_edge(START, "clear")

INPUT = {"log": ["old"]}
WHOLE = "`clear` gives an Overwrite"
