"""The tasks that call and describe a function of the project."""

import inspect
import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from graphwright_nodes.project.annotations import UnreadableHint, resolved_hint
from graphwright_nodes.project.arguments import BadArgument
from graphwright_nodes.project.call_files import CallFiles
from graphwright_nodes.project.callables import (
    annotation_text,
    definition_place,
    function_offer,
    function_result,
    function_within,
    is_langchain_tool,
    parameter_default,
)
from graphwright_nodes.project.link import ChildLink, Link, Refusal
from graphwright_nodes.project.loop import finish
from graphwright_nodes.project.names import NOT_FOUND, find, is_in_project, relative_path
from graphwright_nodes.project.results import NotJson

MAX_RESULT_BYTES = 10 * 1024**2


def _find_function(reference: str) -> Any:
    found = find(reference)
    if not (callable(found) or is_langchain_tool(found)):
        raise Refusal(NOT_FOUND, f"`{reference}` is a {type(found).__name__}, not a function or a tool.")
    return found


def _place(target: Any) -> str:
    place = definition_place(target)
    return f" ({relative_path(place[0])}, line {place[1]})" if place and is_in_project(place[0]) else ""


def call(
    link: ChildLink,
    function: str,
    arguments: dict[str, Any],
    file_ids: Sequence[str] = (),
    result_to: str = "",
) -> dict[str, Any]:
    """{result}, or {unusable} with the reason why it can't be stored. Either way the call has finished."""
    target = _find_function(function)
    fetch, store = partial(link.ask, "fetch"), lambda *made: link.ask("store", made)
    try:
        with CallFiles(fetch, store, result_to, link.scratch) as files:
            given = files.given(arguments, set(file_ids))
            result = function_result(target, given, finish, files.kept, by_model=result_to == "model")
    except BadArgument as fault:
        message = f"`{function}` can't be called: {fault}{_place(target)}"
        raise Refusal("code-error", message, "TypeError") from None
    except NotJson as fault:
        return {"unusable": f"What `{function}` returned {fault.verdict}: {fault}{_place(target)}"}
    if len(json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode()) > MAX_RESULT_BYTES:
        return {"unusable": f"What `{function}` returned is over 10 MB{_place(target)}", "code": "too-large"}
    return {"result": result}


def offer(link: Link, function: str) -> list[Any]:
    return list(function_offer(_find_function(function)))


def describe(link: Link, function: str) -> dict[str, Any]:
    target = _find_function(function)
    description, schema = function_offer(target)
    is_tool = is_langchain_tool(target)
    inner = function_within(target)
    signature = inspect.signature(inner if is_tool else target)

    def type_of(annotation: Any) -> str:
        is_annotated = isinstance(annotation, str) and "Annotated[" in annotation
        hint = resolved_hint(annotation, inner) if is_annotated else annotation
        return annotation_text(annotation if isinstance(hint, UnreadableHint) else hint)

    def parameter(name: str, rule: dict[str, Any]) -> dict[str, Any]:
        own = signature.parameters.get(name)
        default = parameter_default(own) if own else rule.get("default", signature.empty)
        is_required = name in schema.get("required", ())
        return {
            "name": name,
            "type": type_of(own.annotation) if own else "",
            "description": rule.get("description", ""),
            "required": is_required,
            "default": None if is_required or default is signature.empty else f"{default!r:.80}",
        }

    return {
        "reference": function,
        "name": target.name if is_tool else function.partition(":")[2],
        "description": description,
        "parameters": [parameter(name, rule) for name, rule in schema["properties"].items()],
        "takes_others": bool(schema["additionalProperties"]),
        "returns": type_of(signature.return_annotation),
        "schema": schema,
    }
