"""The part of a document that decides what a run does."""

from graphwright.language.document import Document
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright_nodes.kit import Json


def behaviour_of(plan: GraphPlan) -> Json:
    """Equal for documents that differ only in their looks. It covers the saved workflows that they use."""
    spec = plan.spec
    return {
        "state": {
            name: field.model_dump(exclude={"description"}) for name, field in (spec.state or {}).items()
        },
        "nodes": {id: behaviour_of_node(node) for id, node in plan.nodes.items()},
        "edges": set(spec.edges),
        "max_steps": spec.max_steps,
        "whole": isinstance(spec, Document) and (spec.input, spec.output, spec.budget, spec.branches),
    }


def behaviour_of_node(node: NodePlan) -> Json:
    policies = node.spec.model_dump(exclude={"title", "position", "config"})
    settings = {key: value for key, value in node.spec.config.items() if not (node.inner and key == "graph")}
    return policies, settings, list(map(behaviour_of, node.graphs))
