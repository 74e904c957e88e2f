"""Tells a model how to write a document that a subgraph will run."""

import inspect
import json
from collections.abc import Iterator

from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.planned.admission import holders_of, needed_fields, wanted_types
from graphwright.language.planned.allowance import type_for_tool
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.planned import Allowance
from graphwright_nodes.kit.settings import form_schema
from graphwright_nodes.registry import node_types

_FORMAT = """\
Your answer is a workflow document, which will be checked and then run. This one shows the form:
{"format": 1, "name": "Greet", "branches": "independent",
 "state": {"who": {"type": "string", "default": "Ada"}, "text": {"type": "string"}},
 "nodes": [{"id": "greet", "type": "set", "title": "Greet", "config": {"values": {"text": "'Hi ' + who"}}}],
 "edges": [{"source": "START", "target": "greet"}, {"source": "greet", "target": "END"}]}

- `state` declares every field that a node reads or writes. A type is string, integer, number, boolean, \
list, object, messages, file, files or any.
- Ids and field names have letters, digits and underscores. Give each node a short `title` for people.
- An edge leaves by the port `out`, unless it has a `port`, such as a router's case or an approval's choice.
- Several edges from one port start parallel branches. A node where they meet waits for them all. Two \
branches may write one field only if it has a `reducer`, such as "add".
- In the schemas below, `x-role` says what a string is. An `expression` is Python over the fields, so text \
in it needs quotes. A `template` is text with {{ expression }} in it. A `field` is the name of a field."""

_FOR_FORMS = ("title", "x-advanced", "x-icon", "x-access", "x-kind", "additionalProperties")


def guide_to(graph: GraphPlan, field: str) -> str | None:
    """For the first node over the graph's fields whose document is this field, if there is one."""
    holder = next(iter(holders_of(graph, field)), None)
    return "\n\n".join([_FORMAT, "\n".join(_terms(holder)), *_types(holder)]) if holder else None


def _terms(holder: NodePlan) -> Iterator[str]:
    assert holder.nesting and holder.planned
    allow, wanted = holder.planned.allow, wanted_types(holder)

    def described(name: str) -> str:
        field = wanted.get(name)
        return f"{name} ({', '.join(filter(None, [field.type, field.description]))})" if field else name

    lists = {
        "Declare these fields, which are filled before it starts": [*map(described, holder.nesting.given)],
        "Declare and write these fields, which are its result": [*map(described, needed_fields(holder))],
        "Beside END, an edge may lead to": [f"END:{name}" for name in holder.planned.exits],
        "Use no connections but": allow.connections,
        "Use no knowledge bases but": allow.knowledge,
        "Use no functions but": allow.functions,
    }
    yield from (f"{lead}: {'; '.join(names)}." for lead, names in lists.items() if names)
    if "http" in allow.types and not allow.any_url:
        yield "Each request must name a connection, and its `url` must be a path that starts with /."
    yield "Use only the node types below. Each has the JSON Schema of its `config`."


def _types(holder: NodePlan) -> Iterator[str]:
    assert holder.planned
    allow = holder.planned.allow
    for kind in filter(None, map(node_types().get, allow.types)):
        schema = json.dumps(_brief(form_schema(kind.Config), allow), ensure_ascii=False)
        yield f"## {kind.name}\n{' '.join(inspect.cleandoc(kind.__doc__ or '').split())}\n{schema}"


def _brief(schema: Json, allow: Allowance) -> Json:
    """Without the advanced settings, the tools that aren't allowed, and what only a form needs."""
    if not isinstance(schema, dict):
        return schema
    brief = {key: value for key, value in schema.items() if key not in _FOR_FORMS}
    for key in ("items", "propertyNames", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            brief[key] = _brief(schema[key], allow)
    if properties := schema.get("properties"):
        usual = (name for name in properties if not properties[name].get("x-advanced"))
        brief["properties"] = {name: _brief(properties[name], allow) for name in usual}
    if variants := schema.get("oneOf"):
        kinds = (variant.get("properties", {}).get("kind", {}).get("const") for variant in variants)
        brief["oneOf"] = [
            _brief(variant, allow)
            for variant, kind in zip(variants, kinds, strict=True)
            if kind is None or type_for_tool(kind) in allow.types
        ]
    return brief
