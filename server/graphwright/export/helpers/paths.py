"""To the program's caller, a file is a path. Text that a node wrote is never taken as one."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import START

from graphwright.export.helpers.branching import BranchingWorkflow
from graphwright.export.helpers.namespaces import leave_note, take_note
from graphwright.export.helpers.workflow import Workflow
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import Field
from graphwright_nodes.core.file_drafts import pieces_of
from graphwright_nodes.core.file_paths import paths_as_files, replace_files
from graphwright_nodes.core.files import File, FileField, FilesField
from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.support.files_for_export import FILES


class LocalFile(dict[str, Any]):
    """A file's object, which `open` and `Path` also take."""

    def __fspath__(self) -> str:
        return str(FILES.path_of(self))


class PathField(FileField):
    def shown(self, file: Any) -> Any:
        return file and LocalFile(file)


class PathsField(FilesField):
    def shown(self, files: Any) -> Any:
        return files and list(map(LocalFile, files))


def file_at(path: Any) -> File:
    """Copies a file in, and gives its object."""
    return FILES.add(Path(path).name, pieces_of(Path(path)))


def files_as_paths(value: Any) -> Any:
    def path_of(file: File) -> Any:
        # Another service's answer may hold an object that only looks like a file.
        return str(FILES.path_of(file)) if file["id"] in FILES.beside or FILES.find(file) else file

    return replace_files(value, path_of)


class PathWorkflow(Workflow):
    """Its input may hold paths."""

    def start(self, state: Any, config: RunnableConfig) -> Any:
        if isinstance(given := state[START], dict) and not VISIT.get(None):
            fields = {key: self.fields[key] for key in self.inputs if key in given}
            state[START] = given | {k: paths_as_files(f, given[k], file_at) for k, f in fields.items()}
        return super().start(state, config)


class BranchingPathWorkflow(PathWorkflow, BranchingWorkflow):
    pass


def asking_with_paths(ask: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """An approval shows paths, and takes them as edits."""
    # Each answer is read again after the next one. A refusal must stand, even if its file exists by then.
    refusals, turns = take_note("paths") or {}, map(str, count())

    def ask_for_paths(question: Any) -> Any:
        editable = {f.name: f for f in VISIT.get().fields.values() if f.name in question.get("edit", ())}
        shown = {key: _as_asked(editable.get(key), value) for key, value in question["values"].items()}

        def edit(key: str, new: Any) -> Any:
            if isinstance(field := editable.get(key), FileField) and new == shown[key]:
                return question["values"][key]
            return paths_as_files(field, new, file_at) if field else new

        refused: dict[str, str] = {}
        while True:
            turn, answer = next(turns), ask({**question, "values": shown, **refused})
            if not (isinstance(answer, dict) and isinstance(answer.get("values"), dict)):
                return answer
            if turn not in refusals:
                try:
                    return {**answer, "values": {k: edit(k, new) for k, new in answer["values"].items()}}
                except NodeError as error:
                    refusals[turn] = f"{error.code}: {error}"
            leave_note("paths", refusals)
            refused = {"refused": refusals[turn]}

    return ask_for_paths


def _as_asked(editable: Field | None, value: Any) -> Any:
    if editable and not isinstance(editable, FileField):
        return value  # A path within it would come back as text.
    return "" if value is None and type(editable) is PathField else files_as_paths(value)
