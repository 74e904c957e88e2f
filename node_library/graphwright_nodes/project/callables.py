"""A function or a LangChain tool: what it takes, and how it is called. Exports copy this."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from decimal import localcontext
from functools import partial
from typing import Annotated, Any

from graphwright_nodes.project.annotations import UnreadableHint, is_langchain, resolved_hint
from graphwright_nodes.project.arguments import BadArgument, converted_argument, pydantic_faults, refuse_paths
from graphwright_nodes.project.docstrings import split_docstring
from graphwright_nodes.project.results import NotJson, result_as_json
from graphwright_nodes.project.schemas import PATH_FORMATS, schema_of_hint, with_format


def is_langchain_tool(target: Any) -> bool:
    return is_langchain(type(target), "BaseTool")


def function_within(target: Any) -> Any:
    """The function that holds the code of a tool, a partial, a decorated function or a callable object."""
    if is_langchain_tool(target):
        target = getattr(target, "func", None) or getattr(target, "coroutine", None) or target._run
    while isinstance(target := inspect.unwrap(target), partial):
        target = target.func
    if callable(target) and not (inspect.isroutine(target) or inspect.isclass(target)):
        target = type(target).__call__
    return getattr(target, "__func__", target)


def function_parameters(target: Any) -> dict[str, inspect.Parameter]:
    """With their annotations resolved, and without `*args`."""
    owner, found = function_within(target), {}
    for name, each in inspect.signature(target).parameters.items():
        hint = Any if each.annotation is each.empty else resolved_hint(each.annotation, owner)
        if _is_pydantic_field(field := each.default):
            notes = [*field.metadata, *filter(None, [field.description])]
            if notes and not isinstance(hint, UnreadableHint):
                hint = Annotated[(hint, *notes)]
            each = each.replace(default=each.empty) if field.is_required() else each
        if each.kind is not each.VAR_POSITIONAL:
            found["**" if each.kind is each.VAR_KEYWORD else name] = each.replace(annotation=hint)
    return found


def _is_pydantic_field(default: Any) -> bool:
    bases = type(default).__mro__
    return any((base.__module__, base.__name__) == ("pydantic.fields", "FieldInfo") for base in bases)


def parameter_default(parameter: inspect.Parameter, *, call_factory: bool = False) -> Any:
    """The value itself, also where it is written as `Field(10)`."""
    default = parameter.default
    if not _is_pydantic_field(default):
        return default
    if default.default_factory and not call_factory:
        return default.default_factory
    return default.get_default(call_default_factory=True)


def function_offer(target: Any) -> tuple[str, dict[str, Any]]:
    """Its description, and the JSON Schema of its arguments."""
    if is_langchain_tool(target):
        from langchain_core.utils.function_calling import convert_to_openai_tool

        offered = convert_to_openai_tool(target)["function"]
        docstring = offered.get("description", "")
        schema = with_format(offered["parameters"], (*PATH_FORMATS, "binary"))
        schema.setdefault("properties", {})
        schema.setdefault("additionalProperties", "__arg1" in schema["properties"])
    else:
        parameters = function_parameters(target)
        others = parameters.pop("**", None)
        docstring = inspect.getdoc(function_within(target)) or ""
        schema = {
            "type": "object",
            "properties": {name: _parameter_schema(each) for name, each in parameters.items()},
            "required": [name for name, each in parameters.items() if each.default is each.empty],
            "additionalProperties": others is not None and (schema_of_hint(others.annotation) or True),
        }
    description, described = split_docstring(docstring, schema["properties"])
    for name, about in described.items():
        schema["properties"][name].setdefault("description", about)
    return description, schema


def _parameter_schema(parameter: inspect.Parameter) -> dict[str, Any]:
    schema = schema_of_hint(parameter.annotation)
    # The agent fills in a default that the schema names, so only one that comes back the same is named.
    if type(default := parameter_default(parameter)) in (str, int, float, bool):
        with suppress(NotJson, BadArgument):
            default = result_as_json(default)
            if type(converted_argument(default, parameter.annotation, "")) is type(default):
                schema["default"] = default
    return schema


def annotation_text(annotation: Any) -> str:
    """As the author would write it, such as `list[Order] | None`."""
    if annotation is inspect.Parameter.empty:
        return ""
    if hasattr(annotation, "__metadata__"):
        return annotation_text(annotation.__origin__)
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return re.sub(r"""('[^']*'|"[^"]*")|\b(?:[A-Za-z_]\w*\.)+(?=[A-Za-z_])""", r"\1", text)


def _require_names(given: dict[str, Any], known: list[str], required: list[str], is_open: bool) -> None:
    if not is_open and (unknown := [name for name in given if name not in known]):
        raise BadArgument(f"there is no parameter `{unknown[0]}`")
    if missing := [name for name in required if name not in given]:
        raise BadArgument(f"the parameter `{missing[0]}` needs a value")


def function_result(
    target: Any,
    given: dict[str, Any],
    wait_for: Callable[[Any], Any],
    keep: Any = None,
    by_model: bool = False,
) -> Any:
    """As JSON. What the call sets in a context variable, such as the `decimal` context, ends with it."""
    if by_model:
        refuse_paths(given, function_offer(target)[1])

    def run() -> Any:
        with localcontext():
            result = start_function(target, given)
            return result_as_json(wait_for(result) if inspect.isawaitable(result) else result, keep=keep)

    return copy_context().run(run)


def start_function(target: Any, given: dict[str, Any]) -> Any:
    """The function's result, or an awaitable of it. Raises `BadArgument` before the function runs."""
    if is_langchain_tool(target):
        return _run_langchain_tool(target, given)
    parameters = function_parameters(target)
    others = parameters.pop("**", None)
    required = [name for name, each in parameters.items() if each.default is each.empty]
    _require_names(given, list(parameters), required, others is not None)
    values = {
        name: parameter_default(each, call_factory=True)
        for name, each in parameters.items()
        if name not in given and _is_pydantic_field(each.default)
    }
    for name, value in given.items():
        parameter: Any = parameters.get(name, others)
        is_default = value is None and parameter_default(parameter) is None
        values[name] = value if is_default else converted_argument(value, parameter.annotation, name)
    by_position = [each for each in parameters.values() if each.kind is each.POSITIONAL_ONLY]
    first = [values.pop(each.name, each.default) for each in by_position]
    result = target(*first, **values)
    return _collected(result) if inspect.isasyncgen(result) else result


async def _collected(items: Any) -> list[Any]:
    return [item async for item in items]


def _run_langchain_tool(tool: Any, given: dict[str, Any]) -> Any:
    schema = function_offer(tool)[1]
    # LangChain drops an argument that the tool doesn't have.
    _require_names(
        given, list(schema["properties"]), schema.get("required", []), schema["additionalProperties"]
    )

    def refuse(error: Any) -> str:
        raise BadArgument(pydantic_faults(error)) from None

    # Unlike `invoke`, `run` doesn't take arguments that hold "type": "tool_call" for a whole call.
    is_async = getattr(tool, "coroutine", None) and not getattr(tool, "func", None)
    checked = (
        tool if tool.handle_validation_error else tool.model_copy(update={"handle_validation_error": refuse})
    )
    fields = getattr(tool.args_schema, "model_fields", {})
    given = {name: _tool_argument(value, fields.get(name)) for name, value in given.items()}
    return checked.arun(given) if is_async else checked.run(given)


def _tool_argument(value: Any, field: Any) -> Any:
    """LangChain reads a model by its aliases alone. One that it would misread is made here."""
    if not (field and isinstance(value, dict | list)):
        return value
    from pydantic import TypeAdapter

    try:
        made = converted_argument(value, field.annotation, "")
    except BadArgument:
        return value  # The tool's own validation decides.
    with suppress(ValueError, TypeError):
        if TypeAdapter(field.annotation).validate_python(value) == made:
            return value
    return made


def definition_place(target: Any) -> tuple[str, int] | None:
    """The file and the first line of the function's code."""
    code = getattr(function_within(target), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else None
