"""Describes a program as JSON, for the server to draw."""

from collections.abc import Iterator
from contextlib import suppress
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
from graphwright_nodes.project.programs.in_place import changes_in_place
from graphwright_nodes.project.programs.loading import (
    load_program,
    recursion_limit_of,
    subgraph_of,
    takes_config,
)
from graphwright_nodes.project.programs.marking import NotData
from graphwright_nodes.project.programs.reach import (
    codes_within,
    function_of,
    functions_from,
    is_own,
    objects_from,
)
from graphwright_nodes.project.programs.routes import command_choice, edge_choice
from graphwright_nodes.project.programs.schemas import class_defaults, field_type_of, json_schema_of

_PASSING = (AnyValue, EphemeralValue, Topic, UntrackedValue)


async def describe(link: Link, program: str) -> Any:
    graph = await load_program(program)
    described, words = _graph(graph), _words_from(graph.builder)
    if takes_config(program):
        described["obstacles"].insert(0, "a function makes it anew from each run's config")
    # A subgraph or a tool may read a context that the graph itself doesn't declare.
    reads_context = "context" in words and words & {"runtime", "get_runtime"}
    return {
        **described,
        "context": json_schema_of(graph.context_schema)
        if graph.context_schema
        else {}
        if reads_context
        else None,
        "reads_configurable": takes_config(program) or bool(words & {"configurable", "get_config"}),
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
        "keys": {key: _key(graph, key) for key in builder.channels},
        "input": list(builder.schemas[builder.input_schema]),
        "output": graph.output_channels,
        "nodes": {name: _node(graph, name) for name in [START, *builder.nodes]},
        "barriers": sorted([list(starts), end] for starts, end in builder.waiting_edges if end != END),
        "max_steps": recursion_limit_of(graph),
        "obstacles": _obstacles(graph),
    }


def _key(graph: Any, key: str) -> Any:
    channel, defaults = graph.builder.channels[key], class_defaults(graph.builder.schemas)
    field = field_type_of(channel)
    # The program makes a default that can't be stored by itself.
    with suppress(NotData):
        if has_reducer(channel) and channel.is_available():
            field["default"] = stored_value(channel, channel.get())
        elif not has_reducer(channel) and key in defaults:
            field["default"] = stored_value(channel, defaults[key])
    return {"field": field, "is_kept": is_kept(channel), "has_reducer": has_reducer(channel)}


def _node(graph: Any, name: str) -> Any:
    builder, nodes = graph.builder, list(graph.builder.nodes)
    spec = builder.nodes.get(name)
    choices = [edge_choice(branch, nodes) for branch in builder.branches.get(name, {}).values()]
    choices += filter(None, [spec and command_choice(spec, nodes)])
    inner, function = spec and subgraph_of(spec), spec and function_of(spec.runnable)
    return {
        "edges": sorted(end for start, end in builder.edges if start == name),
        "choices": [{**vars(choice), "sent": sorted(choice.sent)} for choice in choices],
        "defer": bool(spec and spec.defer),
        "changes_in_place": bool(function and is_own(function) and changes_in_place(function)),
        "overwrites": bool(
            spec and _words_from(spec.runnable, into_graphs=False) & {"Overwrite", "__overwrite__"}
        ),
        "inner": {**_graph(inner), "obstacles": _inner_obstacles(spec, inner)} if inner else None,
    }


def _words_from(start: Any, *, into_graphs: bool = True) -> set[str]:
    """The names and texts in the project's code that it may run."""
    functions = filter(is_own, functions_from(start, into_graphs=into_graphs))
    codes = [code for function in functions for code in codes_within(function.__code__)]
    words = (word for code in codes for word in (*code.co_names, *code.co_varnames, *code.co_consts))
    return {word for word in words if isinstance(word, str)}


def _obstacles(graph: Any) -> list[str]:
    """Why its steps can't be taken one by one, by another engine."""
    builder, found = graph.builder, []
    for key, channel in builder.channels.items():
        # `create_agent` reads this only in the conditional edge of the node that wrote it.
        is_jump = key == "jump_to" and type(channel) is EphemeralValue
        if type(channel) not in (LastValue, BinaryOperatorAggregate) and not is_jump:
            found.append(f"the key `{key}` is a channel of the kind {type(channel).__name__}")
    found += [f"LangGraph manages the key `{key}`" for key in builder.managed]
    if "langgraph_step" in _words_from(graph.builder):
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
