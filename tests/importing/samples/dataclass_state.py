"""A dataclass state, and documents in a key whose annotation says text."""

import operator
from dataclasses import dataclass, field
from typing import Annotated

from langchain_core.documents import Document
from langgraph.graph import END, START, StateGraph


@dataclass
class State:
    question: str
    documents: list[str] = field(default_factory=list)
    tries: Annotated[int, operator.add] = 0
    best: float = float("inf")
    answer: str = "unknown"


def retrieve(state: State):
    return {
        "documents": [Document(f"{state.question} {state.tries}", metadata={"n": state.tries})],
        "tries": 1,
    }


def grade(state: State):
    if state.documents[0].metadata["n"] < 7:
        return "retrieve"
    return "answer" if state.answer == "unknown" else END


def answer(state: State):
    return {"answer": state.documents[0].page_content, "best": min(state.best, 2.0)}


builder = StateGraph(State).add_node(retrieve).add_node(answer).add_edge(START, "retrieve")
graph = builder.add_conditional_edges("retrieve", grade).compile()

INPUT = {"question": "why", "tries": 5}
