"""An orchestrator plans sections as Pydantic models, and sends each to a worker."""

import operator
from typing import Annotated, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Send, interrupt
from pydantic import BaseModel


class Section(BaseModel):
    name: str
    words: int = 10


class State(TypedDict):
    topics: list[str]
    sections: list[Section]
    written: Annotated[list, operator.add]
    report: str


class Task(TypedDict):
    section: Section


def plan(state: State):
    return {"sections": [Section(name=topic) for topic in state["topics"]]}


def write(task: Task):
    name = task["section"].name
    return {"written": [(name, interrupt({"question": f"Tone of {name}?"}) if name in "bk" else "plain")]}


def gather(state: State):
    return {"report": ", ".join(f"{name}: {tone}" for name, tone in state["written"])}


builder = StateGraph(State).add_node(plan).add_node(write).add_node(gather)
builder.add_edge(START, "plan").add_edge("write", "gather").add_edge("gather", END)
builder.add_conditional_edges(
    "plan", lambda state: [Send("write", {"section": s}) for s in state["sections"]]
)
graph = builder

INPUT = {"topics": list("lkjihgfedcba")}
ANSWERS = ["warm", None]
