"""Finds, by their roles, the places where a node names a field or a port or holds Python."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from graphwright.json_source import as_python
from graphwright.language.document import Path
from graphwright.language.name_uses import Misuse, misuses
from graphwright.python_source import (
    AS_TEXT,
    BadSource,
    Slot,
    code_state_use,
    expression_names,
    split_template,
    template_names,
)
from graphwright_nodes.kit import Json, Settings
from graphwright_nodes.kit.graph import Node
from graphwright_nodes.kit.settings import form_schema
from graphwright_nodes.registry import node_types

SOURCE_ROLES = ("expression", "template", "code")

# These settings have pickers of their own. Text in them is like any other of this role.
_ROLE_OF_TEXT = {"model": "template", "people": "expression"}
_RETRY_WHEN = {"x-role": "expression", "x-names": ["error"]}
_THEN = {
    "propertyNames": {"x-role": "field", "x-access": "write", "title": "Then write"},
    "additionalProperties": {"x-role": "expression"},
}
_ERROR_TO = {"x-role": "field", "x-access": "write", "x-types": ["object"]}


@dataclass(frozen=True)
class Mention:
    """A setting's text. `path` leads to it from the node; with `is_key` the text is that path's last key."""

    path: Path
    text: str
    schema: dict[str, Any]
    is_key: bool = False

    @property
    def role(self) -> str:
        role: str = self.schema["x-role"]
        return _ROLE_OF_TEXT.get(role, role)

    @property
    def is_inner(self) -> bool:
        return self.schema.get("x-scope") == "inner"

    @property
    def is_in_then(self) -> bool:
        return self.path[0] == "then"

    @property
    def access(self) -> str | None:
        return self.schema.get("x-access")

    @property
    def python(self) -> str:
        """An expression as it is evaluated. Raises BadSource."""
        return as_python(self.text) if self.schema.get("x-json") else self.text

    def names(self) -> list[str]:
        """The names that it reads, which may be fields. Raises BadSource."""
        if self.role == "field":
            return [] if self.access == "write" else [self.text]
        if self.role == "code":
            return list(code_state_use(self.text).keys)
        if self.role not in SOURCE_ROLES:
            return []
        found = expression_names(self.python) if self.role == "expression" else template_names(self.text)
        return [name for name in found if name not in (AS_TEXT, *self.schema.get("x-names", ()))]

    def misuses(self, fields: Collection[str]) -> list[Misuse]:
        """Raises BadSource."""
        if self.role == "template":
            sources = [part.source for part in split_template(self.text) if isinstance(part, Slot)]
        else:
            sources = [self.python] if self.role == "expression" else []
        return list(dict.fromkeys(use for source in sources for use in misuses(source, fields)))

    def readable_names(self) -> list[str]:
        try:
            return self.names()
        except BadSource:
            return []


def mentions_of(node: Node) -> list[Mention]:
    """Works on the config as it was saved, so one wrong setting doesn't hide the others."""
    kind = node_types().get(node.type)
    found = list(_walk(node.config, form_schema(kind.Config), ("config",))) if kind else []
    if node.retry and node.retry.when is not None:
        found.append(Mention(("retry", "when"), node.retry.when, _RETRY_WHEN))
    found += _walk(node.then, _THEN, ("then",))
    if node.error_to is not None:
        found.append(Mention(("error_to",), node.error_to, _ERROR_TO))
    return found


def mentions_in_force(node: Node, config: Settings) -> list[Mention]:
    """With the defaults too, such as the connection `default`."""
    return mentions_of(node.model_copy(update={"config": config.model_dump()}))


def config_to_run(node: Node, mentions: list[Mention]) -> Json:
    """The config, with plain Python in the place of each expression that was typed as JSON."""
    config = node.config
    for mention in mentions:
        with suppress(BadSource):
            if mention.python != mention.text:
                config = _with_value(config, mention.path[1:], mention.python)
    return config


def _with_value(whole: Json, path: Path, value: Json) -> Json:
    if not path:
        return value
    changed = whole.copy()
    changed[path[0]] = _with_value(whole[path[0]], path[1:], value)
    return changed


def _walk(value: Json, schema: Json, path: Path) -> Iterator[Mention]:
    if not isinstance(schema, dict):
        return
    if "x-role" in schema:
        if isinstance(value, str):
            yield Mention(path, value, schema)
    elif "oneOf" in schema and isinstance(value, dict):
        for variant in schema["oneOf"]:
            if all(
                value.get(key) == s["const"]
                for key, s in variant.get("properties", {}).items()
                if "const" in s
            ):
                yield from _walk(value, variant, path)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, schema.get("items"), (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if "x-role" in schema.get("propertyNames", ()):
                yield Mention((*path, key), key, schema["propertyNames"], is_key=True)
            item_schema = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
            yield from _walk(item, item_schema, (*path, key))
