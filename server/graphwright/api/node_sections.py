"""A node type's section of the node reference, as lines of Markdown."""

import json
from collections.abc import Iterator

from graphwright.api.catalog import NodeTypeInfo
from graphwright_nodes.kit import Json

_ROLE_WORDS = {
    "people": "list of names, or expression",
    "json": "any JSON",
    "json-schema": "JSON Schema",
    "duration": "seconds",
    "mcp-tools": "list: tool name",
    "workflow": "workflow id",
}


def _kind(schema: Json) -> str:
    if role := schema.get("x-role"):
        types = " or ".join(schema.get("x-types", ()))
        return f"{types} {_ROLE_WORDS.get(role, role)}".strip()
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{choice}`" for choice in schema.get("enum") or [schema["const"]])
    if "items" in schema:
        return f"list: {_kind(schema['items'])}"
    if isinstance(schema.get("additionalProperties"), dict):
        keys = _kind(schema["propertyNames"]) if "propertyNames" in schema else "name"
        return f"{keys} → {_kind(schema['additionalProperties'])}"
    return str(schema.get("type", "object"))


def _rows(schema: Json, prefix: str = "") -> Iterator[str]:
    for name, setting in schema.get("properties", {}).items():
        default = (
            f"`{json.dumps(setting['default'])}`" if setting.get("default") not in (None, [], {}, "") else ""
        )
        default = "required" if name in schema.get("required", ()) else default
        meaning = f"{setting.get('title', name)}. {setting.get('description', '')}".strip()
        yield f"| `{prefix}{name}` | {_kind(setting)} | {default} | {meaning} |"
        items = setting.get("items", {})
        for variant in items.get("oneOf") or items.get("anyOf") or [items]:
            kind = variant.get("properties", {}).get("kind", {}).get("const", "")
            yield from _rows(variant, f"{prefix}{name}[{kind}].")


def section(info: NodeTypeInfo) -> Iterator[str]:
    ports = ", ".join(f"`{port}`" for port in info.ports) or "none"
    yield f"\n## {info.type}\n\n**{info.title}.** {info.description}\n\n{info.help}\n"
    yield f"Ports of a new node: {ports}. Policies: {', '.join(info.policies)}.\n"
    yield "| setting | takes | default | meaning |\n|---|---|---|---|"
    yield from dict.fromkeys(_rows(info.config_schema))
