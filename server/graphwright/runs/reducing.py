"""The sandbox of a process that has a project."""

import threading

from graphwright.language.state import ProgramKey
from graphwright.sandbox import Sandbox
from graphwright.team_code import Project
from graphwright_nodes.kit import Json, NodeError

_AT_ONCE = 2


class ProjectSandbox(Sandbox):
    """A program's reducer is the team's own code, so it runs in the project's process."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project, self._calling = project, threading.Semaphore(_AT_ONCE)

    def reduce(self, source: str | ProgramKey, old: Json, new: Json) -> Json:
        if isinstance(source, str):
            return super().reduce(source, old, new)
        try:
            # It doesn't queue behind nodes, which may take an hour while this holds a thread.
            with self._calling:
                arguments = {**source._asdict(), "old": old, "writes": new}
                return self._project.run_blocking("reduce", arguments, owner=None)
        except NodeError as error:
            code = "bad-write" if error.code == "code-error" else error.code
            raise NodeError(code, error.message, type=error.type) from None
