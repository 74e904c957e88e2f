"""The connections, knowledge bases and functions that a workflow names, and that its workspace lacks."""

from collections.abc import Iterator

from graphwright.language.mentions import mentions_in_force
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.runs.node_services import WorkspaceServices
from graphwright.team_code.checks import project_diagnostics
from graphwright_nodes.kit import NodeError

_ANY_KIND = "any"


def missing_services(services: WorkspaceServices, plan: GraphPlan) -> list[str]:
    """One sentence for each, with the nodes that need it."""
    needed: dict[tuple[str, str], dict[str, None]] = {}
    for path, node in _nodes(plan, "", set()):
        for need in _needs(node):
            needed.setdefault(need, {})[f"`{path}`"] = None
    faults = (
        (_connection_fault(services, name, kind) if kind else _knowledge_fault(services, name), paths)
        for (kind, name), paths in needed.items()
    )
    return [
        *(f"{fault} It is used by {', '.join(paths)}." for fault, paths in faults if fault),
        *(
            f"At `{found.node}`: {found.message}"
            for found in project_diagnostics(plan, services.shared.catalog)
        ),
    ]


def _needs(node: NodePlan) -> Iterator[tuple[str, str]]:
    """The kind and the name of each connection. A knowledge base has no kind."""
    for mention in mentions_in_force(node.spec, node.behaviour.config) if node.behaviour else ():
        if mention.role in ("connection", "knowledge") and mention.text:
            yield mention.schema["x-kind"] if mention.role == "connection" else "", mention.text
    if node.planned:
        yield from ((_ANY_KIND, name) for name in node.planned.allow.connections)
        yield from (("", name) for name in node.planned.allow.knowledge)


def _nodes(plan: GraphPlan, prefix: str, seen: set[GraphPlan]) -> Iterator[tuple[str, NodePlan]]:
    seen.add(plan)
    for node in plan.listed:
        yield prefix + node.id, node
        for graph in node.graphs:
            if graph not in seen:
                yield from _nodes(graph, f"{prefix}{node.id}/", seen)


def _connection_fault(services: WorkspaceServices, name: str, kind: str) -> str | None:
    try:
        found = services.connection(name)
    except NodeError:
        return f"The secrets of the connection `{name}` are lost."
    if found is None:
        return f"There is no connection `{name}`."
    return (
        None
        if kind in (found.kind, _ANY_KIND)
        else f"The connection `{name}` is of the kind `{found.kind}`, not `{kind}`."
    )


def _knowledge_fault(services: WorkspaceServices, name: str) -> str | None:
    if (base := services.contents(name)) is None:
        return f"There is no knowledge base `{name}`."
    if base.connection and _connection_fault(services, base.connection, "openai"):
        return f"The knowledge base `{name}` lacks the connection `{base.connection}` for its embeddings."
    return None if base.editions else f"The knowledge base `{name}` has no document to search."
