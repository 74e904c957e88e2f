"""One drawn node of a program. LangGraph runs it and its conditional edges; the workflow does the rest."""

from copy import copy, deepcopy
from dataclasses import replace
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.channels import BinaryOperatorAggregate
from langgraph.graph import END, START

from graphwright_nodes.project.programs.channels import is_kept, stored_write
from graphwright_nodes.project.programs.marking import marked, revived

# LangGraph's channels that make a node run, and for the tasks that `Send` makes.
_GOTO = "branch:to:"
_SENT = "__pregel_tasks"


def step_graph(graph: Any, node: str, returned: Any) -> Any:
    """The graph without its plain edges, stopping after one step. `returned` replaces the node's work."""
    builder = copy(graph.builder)
    builder.edges, builder.waiting_edges = {(START, END)}, set()
    builder.branches = {source: each for source, each in builder.branches.items() if source == node}
    builder.nodes = {name: replace(spec, defer=False) for name, spec in builder.nodes.items()}
    builder.channels = {key: _without_side_effects(channel) for key, channel in builder.channels.items()}
    if returned is not None:
        builder.nodes[node].runnable = RunnableLambda(lambda _: returned)
    compiled = builder.compile(interrupt_before="*", cache=graph.cache, name=graph.name)
    for name in builder.nodes.keys() - {node}:
        # LangGraph prepares the next nodes' input, which may be valid only with a parallel node's writes.
        compiled.nodes[name] = compiled.nodes[name].copy({"mapper": None})
    return compiled.copy({"step_timeout": graph.step_timeout})


def _without_side_effects(channel: Any) -> Any:
    """What a reducer changes in place must not look like a change by the node."""
    if type(channel) is not BinaryOperatorAggregate:
        return channel
    guarded = BinaryOperatorAggregate(channel.typ, lambda *values: channel.operator(*deepcopy(values)))
    guarded.key = channel.key
    return guarded


def triggers_of(node: str, tasks: list[Any]) -> dict[str, Any]:
    """The channel values that make the node run. A task is a `Send`, or None for a plain edge."""
    if node == START:
        return {START: {}}
    sent = [revived(task) for task in tasks if task is not None]
    return {**({_SENT: sent} if sent else {}), **({_GOTO + node: None} if None in tasks or not sent else {})}


def step_result(graph: Any, writes: list[tuple[str, Any]]) -> dict[str, Any]:
    channels, stored = graph.builder.channels, []
    destinations: list[Any] = []
    for key, value in writes:
        if key == _SENT:
            destinations.append([value.node, marked(value)])
        elif key.startswith(_GOTO):
            destinations.append([key.removeprefix(_GOTO), None])
        elif key in channels and is_kept(channels[key]):
            stored.append([key, *stored_write(channels[key], value)])
    return {"writes": stored, "next": destinations}
