"""One key holds an item of another, and a node changes that item."""

from typing import TypedDict

from langgraph.graph import START, StateGraph


class State(TypedDict):
    tasks: list[dict]
    current: dict


def finish(state: State):
    state["current"]["done"] = True


graph = StateGraph(State).add_sequence([("pick", lambda s: {"current": s["tasks"][0]}), finish])
graph.add_edge(START, "pick")

INPUT = {"tasks": [{"done": False}]}
WHOLE = "`finish` changes an object in place, and `tasks` and `current` may share it"
