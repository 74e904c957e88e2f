"""A tool in a subgraph hands over to a node of the parent."""

from typing import Annotated

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import InjectedState, ToolNode
from langgraph.types import Command


@tool
def to_billing(state: Annotated[dict, InjectedState], call: Annotated[str, InjectedToolCallId]):
    """Hand over to billing."""
    messages = [*state["messages"], ToolMessage("Handed over", tool_call_id=call)]
    return Command(goto="billing", update={"messages": messages}, graph=Command.PARENT)


def model(state: MessagesState):
    reply = AIMessage("", tool_calls=[{"name": "to_billing", "args": {}, "id": "1"}])
    return {"messages": [GenericFakeChatModel(messages=iter([reply])).invoke(state["messages"])]}


triage = StateGraph(MessagesState).add_sequence([model, ("tools", ToolNode([to_billing]))])
builder = StateGraph(MessagesState).add_node("triage", triage.add_edge(START, "model").compile())
builder.add_node("billing", lambda s: {"messages": [("ai", f"Billing read {len(s['messages'])}")]})
graph = builder.add_edge(START, "triage").compile()

INPUT = {"messages": [{"type": "human", "content": "My invoice"}]}
