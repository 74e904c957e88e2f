"""A node's config. Each setting is declared once; its role tells the form and the checker what it is."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetJsonSchemaHandler
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import CoreSchema, PydanticUndefined

from graphwright_nodes.core.results import MAX_SECONDS
from graphwright_nodes.core.schemas import schema_fault
from graphwright_nodes.kit.graph import FieldType

RoleName = Literal[
    "expression",
    "template",
    "code",
    "field",
    "port",
    "connection",
    "model",
    "json",
    "json-schema",
    "graph",
    "workflow",
    "knowledge",
    "function",
    "parameter",
    "program",
    "mcp-tools",
    "names",
    "people",
    "secret",
    "text",
    "duration",
]


@dataclass(frozen=True)
class Role:
    """What a setting means, given in `Annotated`. It appears in the JSON Schema as `x-` keys.

    For a field: `access` is what the node does to it (`edit` reads it, and may set it past its reducer),
    and `types` are the types that it may have. For an expression: `names` are given to it beside the
    fields. `scope="inner"` speaks of the inner graph's fields. `kind` is a connection's kind.
    For a list of `names`, `kind` says of what: `types`, `connections` or `knowledge`.
    An expression with `json` may also be typed as JSON with `{{ }}` in it. The node gets it as plain Python.
    """

    role: RoleName
    access: Literal["read", "write", "edit"] | None = None
    types: tuple[FieldType, ...] = ()
    names: tuple[str, ...] = ()
    scope: Literal["inner"] | None = None
    kind: str | None = None
    json: bool = False

    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        hints = {f"x-{key}": list(v) if isinstance(v, tuple) else v for key, v in vars(self).items() if v}
        return {**({"type": "object"} if self.role == "graph" else handler(core)), **hints}


def writes(*types: FieldType) -> Role:
    """The role of a setting that names a field to write, of one of these types."""
    return Role("field", access="write", types=types)


def _usable_schema(schema: dict[str, Any]) -> dict[str, Any]:
    if fault := schema_fault(schema):
        raise ValueError(f"this is no valid JSON Schema: {fault}")
    return schema


Expression = Annotated[str, Role("expression")]
Template = Annotated[str, Role("template")]
Code = Annotated[str, Role("code")]
# Sentences, taken as they are.
Text = Annotated[str, Role("text")]
# For a kind of connection: text that is stored encrypted and never shown again.
Secret = Annotated[str, Role("secret")]
Port = Annotated[str, Role("port")]
ReadField = Annotated[str, Role("field", access="read")]
WrittenField = Annotated[str, writes()]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS), Role("duration")]
JsonSchema = Annotated[dict[str, Any], AfterValidator(_usable_schema), Role("json-schema")]


def setting(
    title: str,
    description: str | None = None,
    *,
    default: Any = PydanticUndefined,
    advanced: bool = False,
    **constraints: Any,
) -> Any:
    """A setting with its label and hint. The form folds an `advanced` one away."""
    extra: dict[str, Any] | None = {"x-advanced": True} if advanced else None
    return Field(default, title=title, description=description, json_schema_extra=extra, **constraints)


class Settings(BaseModel):
    """The base of a node type's config, and of any object inside it."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, serialize_by_alias=True)


class _FormSchema(GenerateJsonSchema):
    """A schema that a form can follow: in declared order, and with "optional" meaning "left out"."""

    def nullable_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().default_schema(schema)
        return {key: value for key, value in generated.items() if (key, value) != ("default", None)}

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().dict_schema(schema)
        keys = self.generate_inner(schema["keys_schema"])
        return {**generated, "propertyNames": keys} if "x-role" in keys else generated

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        return value


@cache
def form_schema(settings: type[Settings]) -> dict[str, Any]:
    """The JSON Schema of a config, with its definitions written out in place."""
    schema = settings.model_json_schema(schema_generator=_FormSchema)
    definitions = schema.pop("$defs", {})

    def inline(part: Any) -> Any:
        if isinstance(part, list):
            return [inline(item) for item in part]
        if not isinstance(part, dict):
            return part
        shared = definitions[part["$ref"].rpartition("/")[2]] if "$ref" in part else {}
        return {key: inline(value) for key, value in {**shared, **part}.items() if key != "$ref"}

    return dict(inline(schema))
