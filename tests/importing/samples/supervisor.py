"""Commands with no annotation, nodes that are objects and partials, and a node that retries."""

import operator
from functools import partial
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, RetryPolicy

attempts = []


class State(TypedDict):
    todo: list[str]
    done: Annotated[list[str], operator.add]


class Supervisor:
    def __call__(self, state: State):
        goto = state["todo"][0] if state["todo"] else END
        return Command(goto=goto, update={"todo": state["todo"][1:]})


def work(state: State, name: str):
    attempts.append(name)
    if len(attempts) % 2:
        raise ConnectionError
    return Command(goto="supervisor", update={"done": [name]})


builder = StateGraph(State).add_node("supervisor", Supervisor()).add_edge(START, "supervisor")
for name in ("error", "else"):
    builder.add_node(name, partial(work, name=name), retry_policy=RetryPolicy(0.01, jitter=False))
graph = builder.compile()

INPUT = {"todo": ["else", "error", "else"]}
