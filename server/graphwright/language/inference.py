"""The type of what is written to a field, where it can be told without running anything."""

import ast
from collections.abc import Iterable, Iterator

from graphwright.language.plan import NodePlan
from graphwright.language.state import Fields
from graphwright.python_source import BadSource, parse_code, parse_expression
from graphwright_nodes.kit.graph import FieldType

NUMERIC = ("integer", "number")

_WIDENINGS = {("integer", "number"), ("file", "files"), ("files", "list")}
_CONSTANTS: dict[type, FieldType] = {str: "string", int: "integer", float: "number", bool: "boolean"}
_CALLS: dict[FieldType, str] = {
    "string": "str repr format dumps join lower upper title capitalize casefold strip lstrip rstrip sub "
    "isoformat strftime removeprefix removesuffix",
    "integer": "int len count floor ceil",
    "number": "float round abs sqrt",
    "boolean": "bool any all isinstance startswith endswith isdigit",
    "list": "list sorted split splitlines findall",
    "object": "dict",
}
_RESULTS = {name: kind for kind, names in _CALLS.items() for name in names.split()}


def common_type(kinds: Iterable[FieldType]) -> FieldType:
    """The narrowest type that takes them all."""
    found = set(kinds)
    return found.pop() if len(found) == 1 else "number" if found == set(NUMERIC) else "any"


def fits(kind: FieldType, field: FieldType) -> bool:
    return field in (kind, "any") or (kind, field) in _WIDENINGS


def written_types(node: NodePlan, name: str) -> Iterator[FieldType]:
    """For each of the node's own writes to the field, its type, or `any` if that is unknown."""
    for mention in node.mentions:
        if mention.text != name or mention.access != "write" or mention.is_inner:
            continue
        if types := mention.schema.get("x-types"):
            yield types[0]
        elif value := node.value_of(mention):
            inner = node.inner.fields if node.inner else {}
            yield expression_type(value.text, inner if value.is_inner else node.fields)
        elif name not in node.overwrites and name not in node.spec.config.get("overwrite", ()):
            sources = [other.text for other in node.mentions if other.role == "code"]
            yield common_type(kind for source in sources for kind in _returned_types(source, name))


def expression_type(source: str, fields: Fields) -> FieldType:
    try:
        return _type_of(parse_expression(source), fields)
    except (BadSource, RecursionError):
        return "any"


def _returned_types(source: str, name: str) -> Iterator[FieldType]:
    try:
        dicts = [node for node in ast.walk(parse_code(source)) if isinstance(node, ast.Dict)]
        for found in dicts:
            for key, value in zip(found.keys, found.values, strict=True):
                if isinstance(key, ast.Constant) and key.value == name:
                    yield _type_of(value, {})
    except (BadSource, RecursionError):
        yield "any"


def _type_of(node: ast.expr, fields: Fields) -> FieldType:
    match node:
        case ast.Constant(value):
            return _CONSTANTS.get(type(value), "any")
        case ast.Name(name) if name in fields and not fields[name].nullable:
            return fields[name].type
        case ast.List() | ast.ListComp():
            return "list"
        case ast.Dict() | ast.DictComp():
            return "object"
        case ast.JoinedStr():
            return "string"
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return "boolean"
        case ast.UnaryOp(_, operand):
            return "integer" if _type_of(operand, fields) == "integer" else "number"
        case ast.IfExp(_, body, otherwise):
            return common_type(_type_of(part, fields) for part in (body, otherwise))
        case ast.BoolOp(_, parts) | ast.Call(ast.Name("max" | "min"), [_, _, *_] as parts):
            return common_type(_type_of(part, fields) for part in parts)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return _RESULTS.get(name, "any")
        case ast.Subscript(owner, ast.Slice()):
            return _type_of(owner, fields)
        case ast.BinOp(left, operator, right):
            return _result_of(operator, _type_of(left, fields), _type_of(right, fields))
    return "any"


def _result_of(operator: ast.operator, left: FieldType, right: FieldType) -> FieldType:
    # Only a value of the same sort can be added to a text or a list, whatever else is known about it.
    for kind in left, right:
        if kind in ("string", "list", "messages", "files", "object"):
            return kind
    if left == right == "integer" and not isinstance(operator, ast.Div | ast.Pow):
        return "integer"
    return "number" if left in NUMERIC or right in NUMERIC else "any"
