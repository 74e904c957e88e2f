from functools import partial
from typing import Annotated, Any, Literal

from anyascii import anyascii
from pydantic import ConfigDict, model_validator

from graphwright_nodes.kit import Context, Exporter, Json, JsonSchema, Problem, Role, ToolCall, setting
from graphwright_nodes.support.functions import (
    FUNCTION_HELPERS,
    call_in_project,
    exported_call,
    reference_problems,
)
from graphwright_nodes.support.project import run_in_project
from graphwright_nodes.support.tools.calls import as_parameters
from graphwright_nodes.support.tools.with_parameters import ToolWithParameters


class PythonTool(ToolWithParameters):
    """A function or a LangChain tool from your own project. The model sees its signature and docstring."""

    model_config = ConfigDict(title="Python function", json_schema_extra={"x-icon": "square-function"})
    export_helpers = FUNCTION_HELPERS

    kind: Literal["python"]
    function: Annotated[str, Role("function", kind="tool")] = setting("Function")
    parameters: JsonSchema = setting(
        "Arguments", "Takes the place of the function's signature.", default={}, advanced=True
    )

    @model_validator(mode="before")
    @classmethod
    def _named_after_function(cls, given: Any) -> Any:
        if isinstance(given, dict) and "name" not in given and isinstance(given.get("function"), str):
            return {**given, "name": anyascii(given["function"].rpartition(":")[2])[:64] or "function"}
        return given

    async def load_offer(self, context: Context) -> tuple[str, Json]:
        request = {"function": self.function}
        read = partial(context.outside, "tools", request, partial(run_in_project, context, "offer", request))
        description, schema = await context.once(f"function {self.name}", read)
        return self.description or description, self.parameters or schema

    async def run(self, context: Context, call: ToolCall) -> Json:
        return await call_in_project(context, self.function, call.arguments, "model")

    def exported_offer(self, code: Exporter) -> str:
        own = {
            "description": self.description,
            "parameters": self.parameters and as_parameters(self.parameters),
            "takes_files": code.has_files,
        }
        given = "".join(f", {key}={code.literal(value)}" for key, value in own.items() if value)
        return f"*tool_offer({code.imported(self.function)}{given})"

    def export(self, code: Exporter) -> str:
        return exported_call(code, self.function, "args", "model")

    def problems(self) -> list[Problem]:
        return [*reference_problems(self.function), *super().problems()]
