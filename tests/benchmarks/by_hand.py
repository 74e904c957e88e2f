"""The baseline: the benchmarks' graphs as one would write them, on LangGraph's own SQLite saver."""

import asyncio
import uuid
from contextlib import contextmanager
from itertools import pairwise
from typing import TypedDict

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph


class Count(TypedDict):
    n: int


class Reply(TypedDict):
    reply: str


def _on(thread=None):
    return {"configurable": {"thread_id": thread or uuid.uuid4().hex}}


def _model(connection):
    names = ("base_url", "api_key", "model")
    return ChatOpenAI(**{name: connection[name] for name in names}, streaming=True, max_retries=0)


def _one_node(state, node):
    return StateGraph(state).add_node("only", node).add_edge(START, "only")


@contextmanager
def chain(file, length):
    """Gives a function that runs the chain once."""
    builder, names = StateGraph(Count), [f"n{number}" for number in range(length)]
    for name in names:
        builder.add_node(name, lambda state: {"n": state["n"] + 1})
    for edge in pairwise([START, *names, END]):
        builder.add_edge(*edge)
    with SqliteSaver.from_conn_string(str(file)) as saver:
        graph = builder.compile(checkpointer=saver)

        def run():
            assert graph.invoke({"n": 0}, _on(), durability="sync") == {"n": length}

        yield run


def chat(file, connection, said):
    model = _model(connection)
    builder = _one_node(MessagesState, lambda state: {"messages": model.invoke(state["messages"][-20:])})
    with SqliteSaver.from_conn_string(str(file)) as saver:
        graph = builder.compile(checkpointer=saver)
        for text in said:
            graph.invoke({"messages": [("user", text)]}, _on("chat"), durability="sync")


@contextmanager
def askers(file, connection, prompt, count):
    """Gives a function that makes `count` runs at once, each of which asks the model."""
    model = _model(connection)

    async def ask(state):
        return {"reply": (await model.ainvoke(prompt)).text}

    async def run():
        async with AsyncSqliteSaver.from_conn_string(str(file)) as saver:
            graph = _one_node(Reply, ask).compile(checkpointer=saver)
            runs = [graph.ainvoke({"reply": ""}, _on(), durability="sync") for _ in range(count)]
            assert all(state["reply"] for state in await asyncio.gather(*runs))

    with asyncio.Runner() as runner:
        yield lambda: runner.run(run())
