"""Workers fill in the objects that they are sent, and the state holds the same ones."""

from dataclasses import dataclass
from typing import TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send


@dataclass
class Section:
    name: str
    text: str = ""


class State(TypedDict):
    sections: list[Section]
    report: str


def write(task):
    section = task["section"]
    section.text = f"About {section.name}."


graph = StateGraph(State).add_node("plan", lambda _: {"sections": [Section("a"), Section("b")]})
graph.add_sequence([write, ("gather", lambda s: {"report": " ".join(each.text for each in s["sections"])})])
graph.add_edge(START, "plan")
graph.add_conditional_edges("plan", lambda s: [Send("write", {"section": each}) for each in s["sections"]])

INPUT = {}
WHOLE = "`write` changes what it is sent in place"
