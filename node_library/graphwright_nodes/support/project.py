"""Runs the team's own code for a node."""

from collections.abc import Mapping

from graphwright_nodes.kit import Context, Json, ProjectCode, TaskHandler

DEFAULT_SECONDS = 300


async def run_in_project(
    context: Context,
    task: str,
    arguments: Mapping[str, Json],
    handler: TaskHandler | None = None,
    *,
    seconds: float | None = DEFAULT_SECONDS,
) -> Json:
    """Runs a task of `project/tasks.py`, and puts its prints and its traceback on the step.

    The node's own timeout takes the place of `seconds`.
    """
    return await context.service(ProjectCode).run(
        task,
        arguments,
        handler,
        on_output=lambda kind, text: context.record(kind, text=text),
        seconds=None if context.timeout else seconds,
    )
