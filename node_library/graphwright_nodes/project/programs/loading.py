"""Finds a program: `module:name`, and `module:name|node` for the subgraph in one of its nodes."""

import inspect
from typing import Any

from langgraph._internal._config import DEFAULT_RECURSION_LIMIT, merge_configs
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph

from graphwright_nodes.project.link import Refusal
from graphwright_nodes.project.names import find

_LOADED: dict[str, Any] = {}


async def load_program(reference: str, configurable: Any = None) -> Any:
    """The compiled graph. One that is made from a config is made anew for a run's `configurable`."""
    if configurable and takes_config(reference):
        return await _compiled_program(reference, configurable)
    if reference not in _LOADED:
        outer, _, node = reference.rpartition("|")
        if not outer:
            _LOADED[reference] = await _compiled_program(reference, {})
        elif inner := subgraph_of(node_spec(await load_program(outer), outer, node)):
            _LOADED[reference] = inner
        else:
            raise changed_since_import(f"The node `{node}` of `{outer}` is no subgraph.")
    return _LOADED[reference]


def takes_config(reference: str) -> bool:
    found = None if "|" in reference else find(reference)
    return inspect.isfunction(found) and "config" in inspect.signature(found).parameters


async def bound_config(reference: str) -> Any:
    """What `with_config` gave the graph and those around it. The outermost counts most."""
    outer = reference.rpartition("|")[0]
    return merge_configs((await load_program(reference)).config, await bound_config(outer) if outer else None)


async def _compiled_program(reference: str, configurable: Any) -> Any:
    found: Any = find(reference)
    # `langgraph.json` may name a function that makes the graph, from nothing or from a config.
    if inspect.isfunction(found):
        needed = [p for p in inspect.signature(found).parameters.values() if p.default is p.empty]
        if [parameter.name for parameter in needed] not in ([], ["config"]):
            raise Refusal("bad-config", f"`{reference}` is a function that needs arguments, not a graph.")
        found = found(config={"configurable": configurable}) if takes_config(reference) else found()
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
