"""The connections, knowledge bases and functions that a workflow names, and that this server lacks."""

from collections.abc import Iterator

from graphwright.language.mentions import Mention, mentions_of
from graphwright.language.plan import GraphPlan
from graphwright.runs.node_services import NodeServices
from graphwright.team_code.checks import project_diagnostics
from graphwright_nodes.kit import NodeError


def missing_services(services: NodeServices, plan: GraphPlan) -> list[str]:
    """One sentence for each, with the nodes that need it."""
    needed: dict[tuple[str, str], dict[str, None]] = {}
    for path, mention in _mentions(plan, "", set()):
        if mention.role in ("connection", "knowledge") and mention.text:
            kind = mention.schema["x-kind"] if mention.role == "connection" else ""
            needed.setdefault((kind, mention.text), {})[f"`{path}`"] = None
    faults = (
        (_connection_fault(services, name, kind) if kind else _knowledge_fault(services, name), paths)
        for (kind, name), paths in needed.items()
    )
    return [
        *(f"{fault} It is used by {', '.join(paths)}." for fault, paths in faults if fault),
        *(f"At `{found.node}`: {found.message}" for found in project_diagnostics(plan, services.catalog)),
    ]


def _mentions(plan: GraphPlan, prefix: str, seen: set[GraphPlan]) -> Iterator[tuple[str, Mention]]:
    seen.add(plan)
    for node in plan.listed:
        if node.behaviour:  # Its config has the defaults too, such as the connection `default`.
            spec = node.spec.model_copy(update={"config": node.behaviour.config.model_dump()})
            yield from ((prefix + node.id, mention) for mention in mentions_of(spec))
        for graph in node.graphs:
            if graph not in seen:
                yield from _mentions(graph, f"{prefix}{node.id}/", seen)


def _connection_fault(services: NodeServices, name: str, kind: str) -> str | None:
    try:
        found = services.connections.get(name)
    except NodeError:
        return f"The secrets of the connection `{name}` are lost."
    if found is None:
        return f"There is no connection `{name}`."
    return (
        None
        if found.kind == kind
        else f"The connection `{name}` is of the kind `{found.kind}`, not `{kind}`."
    )


def _knowledge_fault(services: NodeServices, name: str) -> str | None:
    if (base := services.search.contents(name)) is None:
        return f"There is no knowledge base `{name}`."
    if base.connection and _connection_fault(services, base.connection, "openai"):
        return f"The knowledge base `{name}` lacks the connection `{base.connection}` for its embeddings."
    return None if base.editions else f"The knowledge base `{name}` has no document to search."
