from collections.abc import Mapping
from typing import ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Expression,
    GraphResult,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    Settings,
    StateField,
    Writes,
    WrittenField,
    setting,
)
from graphwright_nodes.support.nesting import InnerExpression, take_outputs
from graphwright_nodes.support.programs.exporting import PROGRAM_HELPERS, program_call
from graphwright_nodes.support.programs.invocations import run_program
from graphwright_nodes.support.programs.settings import (
    REFERENCE,
    Program,
    ProgramConfig,
    field_writes,
    program_fields,
    program_state,
)

_NO_BYTES = (
    "A program gets only the name, type and size of `{}`, and can't open it. "
    "Put a Read or Function node before this one, and pass what that gives."
)


class _Passing(Settings):
    graph: Program = setting("Graph", "A StateGraph in the project, as module:name.", pattern=REFERENCE)
    inputs: dict[str, Expression] = setting(
        "Inputs", "Each key of the program's input, from the fields out here.", default={}
    )
    outputs: dict[WrittenField, InnerExpression] = setting(
        "Outputs", "Each field out here, from the keys of the program's output.", default={}
    )
    shares_state: bool = setting(
        "Use the imported fields",
        "In place of inputs and outputs, the program's state is the fields that importing it made.",
        default=False,
        advanced=True,
    )


class LangGraphConfig(ProgramConfig, _Passing):
    pass


class LangGraph(NodeType[LangGraphConfig]):
    """Run a LangGraph program from your project as one step.

    It starts afresh from `inputs` and hands back `outputs`. Each `interrupt()` is an approval in the inbox.
    Its checkpoints are in Graphwright's database, so after a crash it goes on from its last inner step. Its
    store is there too, and lasts across the workflow's runs.
    """

    name = "langgraph"
    title = "LangGraph program"
    category = "Flow"
    icon = "workflow"
    Config = LangGraphConfig
    export_helpers = PROGRAM_HELPERS
    starter: ClassVar[Mapping[str, Json]] = {"graph": ""}

    async def run(self, context: Context) -> Outcome:
        config = self.config
        if config.shares_state:
            names = program_fields(context.fields)
            state = program_state(names, context.state, context.written)
            result = await run_program(context, config, {"program": config.graph, "state": state})
            return Outcome(field_writes(names, result["writes"]))
        given = {key: await context.evaluate(source) for key, source in config.inputs.items()}
        result = await run_program(context, config, {"program": config.graph, "input": given})
        return Outcome(await take_outputs(context, config.outputs, GraphResult(result["state"], [], [])))

    def export(self, code: Exporter) -> list[str]:
        config, program = self.config, code.program(self.config.graph)
        if config.shares_state:
            call = program_call(code, config, "call_shared_program", program, "state")
            writes = Writes("writes", self.unnamed_fields(code.fields), ordered=True)
            return [f"writes = {call}", code.leave(writes)]
        given = ", ".join(f"{code.literal(key)}: {code.expression(e)}" for key, e in config.inputs.items())
        call = program_call(code, config, "call_program", program, f"{{{given}}}")
        leave = code.leave(*(code.write(name, e, inner="result") for name, e in config.outputs.items()))
        return [f"result = {call}" if "result" in leave else call, leave]

    def unnamed_fields(self, fields: Mapping[str, StateField]) -> list[str]:
        return list(program_fields(fields).values()) if self.config.shares_state else []

    def may_wait(self) -> bool:
        return True

    def summary(self) -> list[Line]:
        return [Line(self.config.graph, "code")]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        config = self.config
        if config.shares_state and (config.inputs or config.outputs):
            message = "It uses the imported fields, so it has no inputs or outputs. Clear them."
            return [Problem(message, ("inputs" if config.inputs else "outputs",))]
        if config.shares_state and not program_fields(fields):
            message = "These fields weren't imported from a program. Give inputs and outputs instead."
            return [Problem(message, ("shares_state",))]
        files = {name for name, field in fields.items() if field.type in ("file", "files")}
        warnings = [
            Problem(_NO_BYTES.format(source.strip()), ("inputs", key), is_warning=True)
            for key, source in config.inputs.items()
            if source.strip() in files
        ]
        return warnings + config.deciders.problems(fields, "deciders")
