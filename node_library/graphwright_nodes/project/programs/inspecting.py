"""What the editor shows of a program: its keys and nodes, and the code behind each node."""

import inspect
from typing import Any

from langgraph.graph import START

from graphwright_nodes.project.link import Link
from graphwright_nodes.project.programs.channels import has_reducer, is_kept
from graphwright_nodes.project.programs.loading import load_program, node_spec, subgraph_of
from graphwright_nodes.project.programs.reach import function_of, functions_from, is_own
from graphwright_nodes.project.programs.schemas import field_type_of
from graphwright_nodes.project.sources import source_of

_MAX_HELD = 8


async def outline(link: Link, program: str) -> Any:
    graph = await load_program(program)
    builder = graph.builder
    return {
        "keys": {
            key: {**field_type_of(channel), "has_reducer": has_reducer(channel), "is_kept": is_kept(channel)}
            for key, channel in builder.channels.items()
        },
        "input": [key for key in builder.schemas[builder.input_schema] if key in builder.channels],
        "output": graph.output_channels,
        "nodes": list(builder.nodes),
    }


async def node_code(link: Link, program: str, node: str) -> Any:
    graph = await load_program(program)
    parts = [] if node == START else _parts_of(node_spec(graph, program, node))
    edges = graph.builder.branches.get(node, {}).values()
    return {"parts": [*parts, *(_part("edge", branch.path) for branch in edges)]}


def _parts_of(spec: Any) -> list[Any]:
    runnable = spec.runnable
    if subgraph_of(spec):
        return [{"role": "subgraph", "name": runnable.name, "library": None, "source": None}]
    main = _part("node", runnable)
    if isinstance(tools := getattr(runnable, "tools_by_name", None), dict):
        return [main, *({**_part("tool", tool), "name": name} for name, tool in tools.items())]
    if main["source"]:
        return [main]
    # A chain or a middleware's node holds the project's functions.
    held = [function for function in functions_from(runnable) if is_own(function)]
    return [main, *(_part("helper", function) for function in held[:_MAX_HELD])]


def _part(role: str, runnable: Any) -> Any:
    """Only the project's code is shown. Of a library's, only its name and its package."""
    function = runnable if inspect.isfunction(runnable) else function_of(runnable)
    source = source_of(function or runnable)
    is_wrapper = type(runnable).__name__ in ("RunnableCallable", "RunnableLambda", "StructuredTool", "Tool")
    named = function if function and (source or is_wrapper) else type(runnable)
    library = None if source else (named.__module__ or "").partition(".")[0]
    return {"role": role, "name": named.__name__, "library": library, "source": source}
