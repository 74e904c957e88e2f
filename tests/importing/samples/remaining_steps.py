"""A loop that watches the recursion limit, with a key that lasts for one step."""

from typing import Annotated, TypedDict

from langgraph.channels import EphemeralValue
from langgraph.graph import END, START, StateGraph
from langgraph.managed import RemainingSteps


class State(TypedDict):
    n: int
    hint: Annotated[int, EphemeralValue]
    left: RemainingSteps


def step(state: State):
    return {"n": state["n"] + state.get("hint", 1)}


builder = StateGraph(State).add_node(step).add_edge(START, "step")
graph = builder.add_conditional_edges("step", lambda s: END if s["left"] < 10_000 else "step").compile()

INPUT = {"n": 0, "hint": 100}
WHOLE = "the key `hint` is a channel of the kind EphemeralValue"
