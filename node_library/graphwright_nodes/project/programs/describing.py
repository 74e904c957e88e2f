"""Describes a program as JSON, for the server to draw."""

from collections.abc import Iterator
from typing import Any

from langgraph.channels import (
    AnyValue,
    BinaryOperatorAggregate,
    EphemeralValue,
    LastValue,
    Topic,
    UntrackedValue,
)
from langgraph.graph import END, START
from langgraph.pregel import Pregel

from graphwright_nodes.project.link import Link
from graphwright_nodes.project.programs.channels import has_reducer, is_kept, stored_value
from graphwright_nodes.project.programs.loading import load_program, recursion_limit_of, subgraph_of
from graphwright_nodes.project.programs.marking import NotData
from graphwright_nodes.project.programs.reach import codes_within, functions_from, is_own, objects_from
from graphwright_nodes.project.programs.routes import command_choice, edge_choice
from graphwright_nodes.project.programs.schemas import field_type_of, json_schema_of

_PASSING = (AnyValue, EphemeralValue, Topic, UntrackedValue)


async def describe(link: Link, program: str) -> Any:
    graph = await load_program(program)
    context = graph.context_schema and json_schema_of(graph.context_schema)
    return {
        **_graph(graph),
        "context": context,
        "reads_configurable": bool(_words_in(graph) & {"configurable", "get_config"}),
        "notes": list(_notes(graph)),
    }


def _notes(graph: Any) -> Iterator[str]:
    """Where it may give another result than on its own."""
    if graph.store is not None:
        yield "The program has a store of its own. Here it uses Graphwright's, which starts empty."
    if _has_lasting_subgraph(graph):
        yield "A subgraph with `checkpointer=True` keeps its state only within one run, not across a thread."
    for key, channel in graph.builder.channels.items():
        if getattr(channel, "accumulate", False) or not (is_kept(channel) or type(channel) in _PASSING):
            yield f"The key `{key}` starts afresh in each run of a thread."


def _graph(graph: Any) -> Any:
    builder = graph.builder
    return {
        "keys": {key: _key(channel) for key, channel in builder.channels.items()},
        "input": list(builder.schemas[builder.input_schema]),
        "output": graph.output_channels,
        "nodes": {name: _node(graph, name) for name in [START, *builder.nodes]},
        "barriers": sorted([list(starts), end] for starts, end in builder.waiting_edges if end != END),
        "max_steps": recursion_limit_of(graph),
        "obstacles": _obstacles(graph),
    }


def _key(channel: Any) -> Any:
    about: Any = {
        "field": field_type_of(channel),
        "is_kept": is_kept(channel),
        "has_reducer": has_reducer(channel),
    }
    try:
        if has_reducer(channel) and channel.is_available():
            about["field"]["default"] = stored_value(channel, channel.get())
    except NotData:
        pass  # The program makes the first value itself, and writing it fails with the reason.
    return about


def _node(graph: Any, name: str) -> Any:
    builder, nodes = graph.builder, list(graph.builder.nodes)
    spec = builder.nodes.get(name)
    choices = [edge_choice(branch, nodes) for branch in builder.branches.get(name, {}).values()]
    choices += filter(None, [spec and command_choice(spec, nodes)])
    inner = spec and subgraph_of(spec)
    return {
        "edges": sorted(end for start, end in builder.edges if start == name),
        "choices": [{**vars(choice), "sent": sorted(choice.sent)} for choice in choices],
        "defer": bool(spec and spec.defer),
        "inner": {**_graph(inner), "obstacles": _inner_obstacles(spec, inner)} if inner else None,
    }


def _words_in(graph: Any) -> set[Any]:
    """The names and texts in the project's code that the graph may run."""
    functions = filter(is_own, functions_from(graph.builder, into_graphs=True))
    codes = [code for function in functions for code in codes_within(function.__code__)]
    return {word for code in codes for word in (*code.co_names, *code.co_consts) if isinstance(word, str)}


def _obstacles(graph: Any) -> list[str]:
    """Why its steps can't be taken one by one, by another engine."""
    builder, found = graph.builder, []
    for key, channel in builder.channels.items():
        # `create_agent` reads this only in the conditional edge of the node that wrote it.
        is_jump = key == "jump_to" and type(channel) is EphemeralValue
        if type(channel) not in (LastValue, BinaryOperatorAggregate) and not is_jump:
            found.append(f"the key `{key}` is a channel of the kind {type(channel).__name__}")
    found += [f"LangGraph manages the key `{key}`" for key in builder.managed]
    if "langgraph_step" in _words_in(graph):
        found.append("it reads LangGraph's count of steps")
    if graph.interrupt_before_nodes or graph.interrupt_after_nodes:
        found.append("it is compiled with `interrupt_before` or `interrupt_after`")
    if any(getattr(spec, "is_error_handler", False) for spec in builder.nodes.values()):
        found.append("a node has an error handler")
    if _has_lasting_subgraph(graph):
        found.append("a subgraph keeps its state from one visit to the next")
    return found


def _has_lasting_subgraph(graph: Any) -> bool:
    """It may be a node, or a function or a tool may call it."""
    held = objects_from(graph.builder, into_graphs=True)
    return any(isinstance(item, Pregel) and item.checkpointer is True for item in held)


def _inner_obstacles(spec: Any, inner: Any) -> list[str]:
    found = _obstacles(inner)
    functions = functions_from(inner.builder, into_graphs=True)
    if any("PARENT" in code.co_names for function in functions for code in codes_within(function.__code__)):
        found.append("it may send a command to its parent")
    if spec.retry_policy or spec.cache_policy or getattr(spec, "timeout", None):
        found.append("its node has a policy")
    if not issubclass(spec.input_schema, dict):
        found.append("it is given an object as its input")
    return found
