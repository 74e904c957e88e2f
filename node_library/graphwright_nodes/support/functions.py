"""Calls a function of the team's project, for the `python` node and the `python` tool."""

from collections.abc import Mapping
from functools import partial

from graphwright_nodes.kit import CodeVersions, Context, Json, NodeError, Problem
from graphwright_nodes.project.names import is_reference
from graphwright_nodes.support.project import run_in_project

FUNCTION_HELPERS = ("graphwright_nodes.support.functions_for_export",)


async def call_in_project(
    context: Context, function: str, arguments: Mapping[str, Json], *, needs_result: bool = True
) -> Json:
    request = {"function": function, "arguments": dict(arguments)}
    # A resume keeps the result of a finished call, unless its code was edited in the meantime.
    version = await context.service(CodeVersions).version(function)
    await context.idempotency_key("function", request, context.visit_key, version)
    reply = await context.outside("function", request, partial(run_in_project, context, "call", request))
    if needs_result and "unusable" in reply:
        raise NodeError(reply.get("code", "bad-write"), reply["unusable"], type="TypeError")
    return reply.get("result")


def reference_problems(function: str) -> list[Problem]:
    if is_reference(function):
        return []
    advice = "Name it as `module:name`, such as `shop.orders:refund`." if function else "Choose a function."
    return [Problem(advice, ("function",))]
