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
from graphwright_nodes.support.function_files import result_to
from graphwright_nodes.support.functions import (
    FUNCTION_HELPERS,
    call_in_project,
    exported_call,
    reference_problems,
)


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
    prints is kept for the debugger. A parameter annotated `Path` or `bytes` takes a file, and a returned
    `Path` becomes one.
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
        to = result_to(context.fields, config.output)
        result = await call_in_project(
            context, config.function, arguments, to, needs_result=bool(config.output)
        )
        return Outcome([Write(config.output, result)] if config.output else [])

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        given = ", ".join(f"{code.literal(name)}: {code.expression(e)}" for name, e in config.inputs.items())
        to = result_to(code.fields, config.output)
        call = exported_call(code, config.function, f"{{{given}}}", to, needs_result=bool(config.output))
        if not config.output:
            return [call, code.leave()]
        return [f"result = {call}", code.leave(Write(config.output, "result"))]

    def summary(self) -> list[Line]:
        module, _, name = self.config.function.rpartition(":")
        call = Line(f"{name}({', '.join(self.config.inputs)})", "code")
        return [call, Line(module, "code", label="from")] if module else []

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        return reference_problems(self.config.function)
