"""Files in an agent's calls. The model knows each by a short name, and can pass on only those it has met."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from graphwright_nodes.core.files import File, files_in, is_file
from graphwright_nodes.kit import Json, NodeError
from graphwright_nodes.support.models.file_names import short_name
from graphwright_nodes.support.models.history import attached
from graphwright_nodes.support.tools.calls import Tool, result_text
from graphwright_nodes.support.tools.schemas import resolved, with_each_part

_ABOUT_A_FILE = "The name of a file in this conversation, as you were given it."


def taking_files(tool: Tool) -> Tool:
    """A parameter with the format `file` is offered as text, since services don't know that format."""
    offered = _with_file_names(tool.parameters)
    return (
        tool if offered == tool.parameters else replace(tool, parameters=offered, file_schema=tool.parameters)
    )


def _with_file_names(schema: Json) -> Json:
    if schema.get("format") != "file":
        return with_each_part(schema, _with_file_names)
    about = f"{schema.get('description', '')} {_ABOUT_A_FILE}".strip()
    return {"type": "string", **{k: v for k, v in schema.items() if k != "format"}, "description": about}


def files_met(messages: Iterable[Json]) -> list[File]:
    return _distinct_files(file for message in messages for file in attached(message))


def _distinct_files(files: Iterable[File]) -> list[File]:
    return list({(file["id"], file["name"]): file for file in files}.values())


def with_given_files(tool: Tool, arguments: Json, met: Sequence[File]) -> Json:
    """The arguments, with a file in the place of each name. Raises `no-file` for any other name."""

    def filled(value: Json, schema: Json) -> Json:
        schema = resolved(schema, tool.file_schema)
        branches = (branch for key in ("anyOf", "oneOf", "allOf") for branch in schema.get(key, ()))
        rules = [schema, *(resolved(branch, tool.file_schema) for branch in branches)]
        if isinstance(value, list):
            by_place: Json = next((rule["prefixItems"] for rule in rules if "prefixItems" in rule), [])
            rest = next((rule["items"] for rule in rules if "items" in rule), None)
            return [filled(item, by_place[n] if n < len(by_place) else rest) for n, item in enumerate(value)]
        if isinstance(value, dict):
            named = {key: part for rule in rules for key, part in rule.get("properties", {}).items()}
            rest = next(filter(None, (rule.get("additionalProperties") for rule in rules)), None)
            return {key: filled(item, named.get(key, rest)) for key, item in value.items()}
        if not (isinstance(value, str) and any(rule.get("format") == "file" for rule in rules)):
            return value
        may_be_text = any(rule.get("type") == "string" and rule.get("format") != "file" for rule in rules)
        if value == schema.get("default") or (may_be_text and not _files_named(value, met)):
            return value
        return _only_file_named(value, met)

    return filled(arguments, tool.file_schema) if tool.file_schema else arguments


def _files_named(name: str, met: Sequence[File]) -> list[File]:
    return [file for file in met if name in (short_name(file), file["name"])]


def _only_file_named(name: str, met: Sequence[File]) -> File:
    if len(found := _files_named(name, met)) == 1:
        return found[0]
    problem = "Several files are" if found else "No file in this conversation is"
    names = ", ".join(map(short_name, (found or met)[-50:])) or "none"
    raise NodeError("no-file", f"{problem} named `{name:.200}`. The files are: {names}.")


def told_result(result: Json) -> tuple[str, list[File]]:
    """A result's text for the model, and the files within it."""
    if not (files := _distinct_files(files_in(result))):
        return result_text(result), []
    named = _with_short_names(result)
    # MCP servers, and the last message of a workflow, give text with files after it.
    is_lines = isinstance(result, list) and isinstance(result[0], str) and all(map(is_file, result[1:]))
    return "\n".join(filter(None, named)) if is_lines else result_text(named), files


def _with_short_names(value: Json) -> Json:
    if is_file(value):
        return short_name(value)
    if isinstance(value, dict):
        return {key: _with_short_names(item) for key, item in value.items()}
    return list(map(_with_short_names, value)) if isinstance(value, list | tuple) else value


def with_made_files(added: Sequence[Json], tools: Iterable[Tool]) -> list[Json]:
    """Callers and approvers see the answer, so it gets no file that a tool only looked up for the model."""
    *earlier, answer = added
    attaching = {tool.name for tool in tools if tool.attaches_files}
    made = files_met(message for message in earlier if message.get("name") in attaching)
    return [*earlier, {**answer, "attachments": made} if made else answer]
