"""Runs an agent in an exported file."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from anyio.from_thread import start_blocking_portal
from langgraph.errors import GraphBubbleUp
from langgraph.graph import START, StateGraph
from langgraph.types import Send, interrupt
from typing_extensions import TypedDict

from graphwright_nodes.core.approvals import ask_until_valid
from graphwright_nodes.core.fields import Field
from graphwright_nodes.core.retry import Retries
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import Connection, Json, NodeError
from graphwright_nodes.support.http.exchange import new_client
from graphwright_nodes.support.mcp_session import McpSession
from graphwright_nodes.support.models.for_export import Model
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.turns import Turns
from graphwright_nodes.support.tools.calls import (
    Tool,
    approval_note,
    call_fault,
    call_question,
    failure_text,
    rejection_text,
    result_message,
    result_text,
    shortened,
    turn_message,
)
from graphwright_nodes.support.tools.mcp import with_server_tools


class AgentState(TypedDict):
    turns: Annotated[list[Json], operator.add]
    added: Annotated[list[Json], operator.add]


def answer_call(tools: dict[str, Tool], call: Json, approve: Any) -> Json:
    return result_message(call, shortened(use_tool(tools, call, approve)))


def run_agent(
    model: Model,
    opening: list[Json],
    tools: list[Tool],
    retries: Retries,
    turns: Turns,
    approve: Any = None,
    answer: Any = answer_call,
) -> Json:
    """The messages that an agent adds. The last is its answer."""
    visit, offers = VISIT.get(), [tool.offer() for tool in tools]

    def take_turn(state: AgentState) -> Json:
        request = ModelRequest([*opening, *state["added"]], offers)
        with start_blocking_portal() as portal:
            turn = portal.call(turns.take, model.send, request, len(state["turns"]) + 1)
        return {"turns": [turn], "added": [turn_message(turn)]}

    def calls_to_make(state: AgentState) -> list[Send]:
        *earlier, last = (turn["calls"] for turn in state["turns"])
        numbered = enumerate(last, sum(map(len, earlier)))
        with_files = [message for message in [*opening, *state["added"]] if message.get("attachments")]
        return [Send("call", {**call, "number": n, "with_files": with_files}) for n, call in numbered]

    def make_call(call: Json) -> Json:
        path = f"{visit.path}.{call['name']}[{call['number']}]"
        VISIT.set(replace(visit, path=path, parent=visit))
        return {"added": [answer({tool.name: tool for tool in tools}, call, approve)]}

    # Each turn and call is a step of its own, so an approval repeats none of them.
    loop: Any = StateGraph(AgentState)
    loop.add_node("turn", lambda state: retries.run(partial(take_turn, state)))
    loop.add_node("call", make_call)
    loop.add_edge(START, "turn").add_edge("call", "turn")
    loop.add_conditional_edges("turn", calls_to_make, ["call"])
    return loop.compile().invoke({"added": []}, {"recursion_limit": 2 * turns.max_turns + 1})["added"]


def use_tool(tools: dict[str, Tool], call: Json, approve: Any) -> str:
    if fault := call_fault(tools, call):
        return fault
    tool = tools[call["name"]]
    return (approve if tool.needs_approval else run_tool)(tool, tool.arguments(call))


def run_tool(tool: Tool, arguments: Json) -> str:
    try:
        return result_text(tool.run(arguments))
    except GraphBubbleUp:  # An interrupt is not a failure.
        raise
    except NodeError as error:
        return failure_text(error)
    except Exception as error:  # noqa: BLE001
        return f"Error: {type(error).__name__}: {error}"


def ask_before_tool(tool: Tool, asked: Json) -> str:
    question = {**call_question(tool, asked), "comment": True}
    rules = Field("arguments", (dict,), schema=partial(misfit, schema=tool.parameters))

    def ask(question: Json) -> Json:
        """A rejected call isn't made, so no edit of it can be wrong."""
        answer = interrupt(question)
        is_rejected = isinstance(answer, dict) and answer.get("choice") == "rejected"
        return {**answer, "values": {}} if is_rejected else answer

    answer = ask_until_valid(ask, question, {"arguments": rules})
    if answer["choice"] != "approved":
        return rejection_text(answer["comment"])
    arguments = answer["values"].get("arguments", asked)
    return approval_note(asked, arguments, answer["comment"]) + run_tool(tool, arguments)


@contextmanager
def mcp_tools(
    tools: list[Tool], server: Connection, picks: list[Json], retries: Retries, files: Any = None
) -> Iterator[list[Tool]]:
    """`tools` and those of an MCP server, for as long as its session lasts."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(new_client()) as http:
        session = McpSession(http, server, VISIT.get().timeout, files and files.save)
        try:
            listed = retries.run(partial(portal.call, session.tools))
            yield with_server_tools(tools, server.name, listed, picks, partial(portal.call, session.call))
        finally:
            portal.call(session.aclose)
