from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Expression,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    Role,
    Settings,
    StateField,
    Write,
    WrittenField,
    setting,
)
from graphwright_nodes.support.functions import FUNCTION_HELPERS, call_in_project, reference_problems


class PythonConfig(Settings):
    function: Annotated[str, Role("function")] = setting("Function")
    inputs: dict[Annotated[str, Role("parameter")], Expression] = setting(
        "Inputs", "An expression for each parameter.", default={}
    )
    output: WrittenField | None = setting("Save the result to", default=None)


class Python(NodeType[PythonConfig]):
    """Call a Python function from your own project.

    Start Graphwright with `--project DIR`, and name a function or a LangChain tool in that folder as
    `module:name`. It may be async, and use any library that the project has installed. It runs in a process
    of its own, for up to 5 minutes unless the node has a timeout. An exception is `code-error`. What it
    prints is kept for the debugger.
    """

    name = "python"
    title = "Function"
    category = "Data"
    icon = "square-function"
    Config = PythonConfig
    export_helpers = FUNCTION_HELPERS
    starter: ClassVar[Mapping[str, Json]] = {"function": ""}
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        arguments = {name: await context.evaluate(source) for name, source in config.inputs.items()}
        context.record("function", function=config.function, arguments=arguments)
        result = await call_in_project(context, config.function, arguments, needs_result=bool(config.output))
        return Outcome([Write(config.output, result)] if config.output else [])

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        given = ", ".join(f"{code.literal(name)}: {code.expression(e)}" for name, e in config.inputs.items())
        parts = f"{code.imported(config.function)}, {code.literal(config.function)}, {{{given}}}"
        if not config.output:
            return [f"call_function({parts}, needs_result=False)", code.leave()]
        return [f"result = call_function({parts})", code.leave(Write(config.output, "result"))]

    def summary(self) -> list[Line]:
        module, _, name = self.config.function.rpartition(":")
        call = Line(f"{name}({', '.join(self.config.inputs)})", "code")
        return [call, Line(module, "code", label="from")] if module else []

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        return reference_problems(self.config.function)
