"""What LangGraph does that our own workflows don't."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Overwrite


def extend_in_place(old, new):
    old.extend(new)
    return old


State = TypedDict(
    "State",
    {
        "product": Annotated[int, operator.mul],
        "lowest": Annotated[int, lambda old, new: max(old, new)],
        "log": Annotated[list, operator.add],
        "grown": Annotated[list, extend_in_place],
        "replaced": Annotated[list, operator.add],
        "count": int,
        "class": str,
        "_hidden key": dict,
    },
)


def first(state):
    writes = {"product": 2, "lowest": -7, "log": ["first"], "grown": [1], "replaced": Overwrite(["new"])}
    return {**writes, "unknown": 1, "count": str(state.get("count", "unset")), "class": (1, None)}


def second(state):
    return {
        **state,
        "_hidden key": {"__type__": "data", "keys": sorted(state), "repr": repr(state["class"])},
        "grown": [2],
    }


graph = StateGraph(State).add_sequence([first, second]).add_edge(START, "first")

INPUT = {"product": 5, "lowest": -5, "replaced": ["old"]}
