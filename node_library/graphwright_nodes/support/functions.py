"""Calls a function of the team's project, for the `python` node and the `python` tool."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from graphwright_nodes.core.files import files_in, plain_name
from graphwright_nodes.kit import CodeVersions, Context, Exporter, Files, Json, NodeError, Problem
from graphwright_nodes.project.names import is_reference
from graphwright_nodes.support.function_files import ResultTo, name_for_bytes
from graphwright_nodes.support.project import run_in_project

FUNCTION_HELPERS = ("graphwright_nodes.support.functions_for_export",)


async def call_in_project(
    context: Context,
    function: str,
    arguments: Mapping[str, Json],
    result_to: ResultTo,
    *,
    needs_result: bool = True,
) -> Json:
    request: dict[str, Json] = {"function": function, "arguments": dict(arguments)}
    # Only this one is told apart, so that the calls of older saved tests still match.
    request |= {"result_to": result_to} if result_to == "file" else {}
    # A resume keeps the result of a finished call, unless its code was edited in the meantime.
    version = await context.service(CodeVersions).version(function)
    await context.idempotency_key("function", request, context.visit_key, version)

    async def work() -> Json:
        ids = [file["id"] for file in files_in(request["arguments"])]
        async with AsyncExitStack() as held:
            task = {**request, "file_ids": ids, "result_to": result_to}
            return await run_in_project(context, "call", task, partial(_answer, context, function, held))

    reply = await context.outside("function", request, work)
    if needs_result and "unusable" in reply:
        raise NodeError(reply.get("code", "bad-write"), reply["unusable"], type="TypeError")
    return reply.get("result")


async def _answer(context: Context, function: str, held: AsyncExitStack, kind: str, asked: Json) -> Json:
    """The child's `fetch` and `store`. Only paths cross the pipe."""
    files = context.service(Files)
    if kind == "fetch":
        path = await held.enter_async_context(files.on_disk(asked))
        return [str(path.absolute()), plain_name(asked["name"])]
    made, name, declared_type = asked
    return await files.save(name or name_for_bytes(function, made), Path(made), declared_type)


def exported_call(
    code: Exporter, function: str, arguments: str, result_to: ResultTo, *, needs_result: bool = True
) -> str:
    parts = [code.imported(function), code.literal(function), arguments]
    parts += [repr(result_to)] * code.has_files + ["needs_result=False"] * (not needs_result)
    parts += ["by_model=True"] * (result_to == "model")
    return f"{'call_with_files' if code.has_files else 'call_function'}({', '.join(parts)})"


def reference_problems(function: str) -> list[Problem]:
    if is_reference(function):
        return []
    advice = "Name it as `module:name`, such as `shop.orders:refund`." if function else "Choose a function."
    return [Problem(advice, ("function",))]
