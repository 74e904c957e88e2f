"""Writes the call that runs a program in an exported file."""

from graphwright_nodes.kit import Exporter
from graphwright_nodes.support.programs.settings import ProgramConfig

PROGRAM_HELPERS = (
    "graphwright_nodes.support.programs.for_export",
    "graphwright_nodes.support.programs.meter",
)


def program_call(
    code: Exporter, config: ProgramConfig, function: str, *arguments: str, retries_whole: bool = False
) -> str:
    passed = {"context": config.context, "configurable": config.configurable}
    options = [f"{name}={code.expression(source)}" for name, source in passed.items() if source]
    options += [f"meter=ProgramMeter({budget})"] if (budget := code.budget) else []
    if code.can_retry_parts and not retries_whole:
        # Then the next attempt goes on from the last inner step, as on the server.
        options.append(f"retries={code.take_retry_policy()}")
    code.expect_approvals()
    return f"{function}({', '.join([*arguments, *options])})"
