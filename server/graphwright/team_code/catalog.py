"""What the editor and the checker ask about the project."""

import threading
from typing import Any, Literal

from cachetools import TTLCache
from pydantic import BaseModel, Field

from graphwright.team_code.project import Project
from graphwright_nodes.kit import Json, NodeError

SECONDS = 60
# How long we remember that a module hangs on import, unless it is edited.
_REMEMBER_SECONDS = 300


class ListedFunction(BaseModel):
    reference: str = Field(description="As `module:name`.")
    kind: Literal["function", "tool"]
    summary: str
    parameters: list[str]
    file: str
    line: int


class FileProblem(BaseModel):
    file: str
    line: int | None
    message: str


class FunctionList(BaseModel):
    folder: str | None = Field(description="The name of the project's folder, or null if there is none.")
    items: list[ListedFunction]
    problems: list[FileProblem]
    next: None = None


class FunctionParameter(BaseModel):
    name: str
    type: str
    description: str
    required: bool
    default: str | None = Field(description="As Python writes it.")


class FunctionInfo(BaseModel):
    reference: str
    name: str
    description: str
    parameters: list[FunctionParameter]
    takes_others: bool
    returns: str
    arguments: dict[str, Any] = Field(alias="schema", description="The JSON Schema that a model is given.")


class SourceCode(BaseModel):
    file: str
    line: int
    text: str


class Catalog:
    """Its methods block, and raise `NodeError`."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._hangs: TTLCache[tuple[str, str], NodeError] = TTLCache(1000, _REMEMBER_SECONDS)
        self._lock = threading.Lock()

    def functions(self) -> FunctionList:
        return FunctionList(**self.listing("list"))

    def listing(self, task: str) -> dict[str, Json]:
        """The `folder`, and the `items` and `problems` of a task that reads all of its modules."""
        if self.project.folder is None:
            return {"folder": None, "items": [], "problems": []}
        return {"folder": self.project.folder.name, **self._run(task, {})}

    def describe(self, reference: str) -> FunctionInfo:
        return FunctionInfo(**self.ask_about(reference, "describe", {"function": reference}))

    def source(self, reference: str) -> SourceCode:
        return SourceCode(**self.ask_about(reference, "source", {"reference": reference}))

    def ask_about(self, reference: str, task: str, arguments: dict[str, Json]) -> Json:
        """Runs a task that imports `reference`. Each edit of a draft asks again, so a hang is remembered."""
        # Two modules that may import any other have the same version.
        module = (reference.partition(":")[0], self.project.version_now(reference))
        with self._lock:
            known = self._hangs.get(module)
        if known:
            raise NodeError(known.code, known.message, type=known.type)
        try:
            return self._run(task, arguments)
        except NodeError as error:
            if error.code == "timeout":
                error.message = f"Importing the module took over {SECONDS} seconds."
                with self._lock:
                    self._hangs[module] = error
            raise

    def _run(self, task: str, arguments: dict[str, Json]) -> Json:
        return self.project.run_blocking(task, arguments, seconds=SECONDS, owner="editor")
