"""A chat that trims its history, and remembers a user in the store."""

from dataclasses import dataclass

from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime


@dataclass
class Context:
    user: str
    greeting: str = "Hello"


class State(MessagesState):
    summary: str


async def answer(state: State, runtime: Runtime[Context]):
    shelf = ("notes", runtime.context.user)
    known = await runtime.store.asearch(shelf, filter={"kind": "said"})
    await runtime.store.aput(shelf, f"n{len(known)}", {"kind": "said", "text": state["messages"][-1].content})
    await runtime.store.aput(shelf, "other", {"kind": "meta"})
    earlier = [item.value["text"] for item in known]
    return {"messages": AIMessage(f"{runtime.context.greeting}, {earlier} {state.get('summary', 'none')}")}


def summarize(state: State):
    old = state["messages"][:-2]
    return {"summary": f"{len(old)} dropped", "messages": [RemoveMessage(id=message.id) for message in old]}


builder = StateGraph(State, context_schema=Context).add_node(answer).add_node(summarize)
builder.add_edge(START, "answer")
builder.add_conditional_edges(
    "answer", lambda s: len(s["messages"]) > 3, {True: "summarize", False: "__end__"}
)
graph = builder.compile()

INPUT = {"messages": [["user", "I like tea"]]}
NEXT_INPUT = {"messages": "And cake"}
CONTEXT = {"user": "ada"}
