"""Finds a program: `module:name`, and `module:name|node` for the subgraph in one of its nodes."""

import inspect
from typing import Any

from langgraph._internal._config import DEFAULT_RECURSION_LIMIT
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph

from graphwright_nodes.project.link import Refusal
from graphwright_nodes.project.names import find

_LOADED: dict[str, Any] = {}


async def load_program(reference: str) -> Any:
    """The compiled graph."""
    if reference not in _LOADED:
        outer, _, node = reference.rpartition("|")
        if not outer:
            _LOADED[reference] = await _compiled(reference)
        elif inner := subgraph_of(node_spec(await load_program(outer), outer, node)):
            _LOADED[reference] = inner
        else:
            raise changed_since_import(f"The node `{node}` of `{outer}` is no subgraph.")
    return _LOADED[reference]


async def _compiled(reference: str) -> Any:
    found: Any = find(reference)
    # `langgraph.json` may name a function that makes the graph, from nothing or from a config.
    if inspect.isfunction(found):
        needed = [p for p in inspect.signature(found).parameters.values() if p.default is p.empty]
        if [parameter.name for parameter in needed] not in ([], ["config"]):
            raise Refusal("bad-config", f"`{reference}` is a function that needs arguments, not a graph.")
        found = found(*[{"configurable": {}}] * len(needed))
        found = await found if inspect.isawaitable(found) else found
    if isinstance(found, StateGraph):
        found = found.compile()
    if not isinstance(found, CompiledStateGraph):
        kind = type(found).__name__
        raise Refusal("bad-config", f"`{reference}` gives a `{kind}`. Name a StateGraph, compiled or not.")
    if "__root__" in found.builder.channels:
        message = (
            f"The state of `{reference}` has no keys. Make it a TypedDict, a dataclass or a Pydantic model."
        )
        raise Refusal("bad-config", message)
    return found


def node_spec(graph: Any, reference: str, node: str) -> Any:
    if node not in graph.builder.nodes:
        raise changed_since_import(f"`{reference}` has no node `{node}`.")
    return graph.builder.nodes[node]


def subgraph_of(spec: Any) -> Any:
    return spec.runnable if isinstance(spec.runnable, CompiledStateGraph) else None


def recursion_limit_of(graph: Any) -> int:
    return int((graph.config or {}).get("recursion_limit", DEFAULT_RECURSION_LIMIT))


def changed_since_import(problem: str) -> Refusal:
    return Refusal("bad-config", f"{problem} If the program has changed, import it again.")
