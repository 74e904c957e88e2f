"""A project's programs: those that its `langgraph.json` names, and those that its modules make."""

import json
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from graphwright.errors import BadInput, bad_input
from graphwright.team_code import Project
from graphwright.team_code.catalog import Catalog, FileProblem
from graphwright_nodes.kit import NodeError


class _Graph(BaseModel):
    path: str


class _LangGraphJson(BaseModel):
    graphs: dict[str, str | _Graph] = {}


class ListedProgram(BaseModel):
    reference: str = Field(description="As `module:name`.")
    name: str | None = Field(None, description="Its name in langgraph.json.")
    file: str | None = None
    line: int | None = None


class ProgramList(BaseModel):
    folder: str | None = Field(description="The name of the project's folder, or null if there is none.")
    items: list[ListedProgram]
    problems: list[FileProblem]
    next: None = None


def list_programs(catalog: Catalog) -> ProgramList:
    """Those of `langgraph.json` come first. Raises `NodeError`."""
    listed = ProgramList(**catalog.listing("list programs"))
    try:
        declared = declared_programs(catalog.project) if listed.folder else {}
    except BadInput as error:
        listed.problems.insert(0, FileProblem(file="langgraph.json", line=None, message=str(error)))
        return listed
    found = {item.reference: item for item in listed.items}
    named = {
        reference: found.get(reference, ListedProgram(reference=reference)).model_copy(update={"name": name})
        for name, reference in declared.items()
    }
    listed.items = [*named.values(), *(item for item in listed.items if item.reference not in named)]
    return listed


def declared_programs(project: Project) -> dict[str, str]:
    """By their names there, each as `module:name`."""
    try:
        file = project.setup().folder / "langgraph.json"
        config = _LangGraphJson.model_validate(json.loads(file.read_bytes()) if file.exists() else {})
    except NodeError as error:
        raise bad_input(error.message) from None
    except ValidationError:
        raise bad_input("In langgraph.json, `graphs` must map each name to a path.") from None
    paths = {name: graph if isinstance(graph, str) else graph.path for name, graph in config.graphs.items()}
    return {name: _reference(project, path) for name, path in paths.items()}


def named_program(project: Project, name: str | None) -> str:
    """`name` is `module:name`, `path.py:name` or a name in `langgraph.json`. With one program there, none."""
    if name and ":" in name:
        return _reference(project, name)
    declared = declared_programs(project)
    if name is None and len(declared) == 1:
        return next(iter(declared.values()))
    if name not in declared:
        known = f", or one of those in langgraph.json: {', '.join(declared)}" if declared else ""
        raise bad_input(f"Name the graph as `module:name`{known}.")
    return declared[name]


def _reference(project: Project, path: str) -> str:
    file, _, name = path.rpartition(":")
    if not file.endswith(".py") or project.folder is None:
        return path
    whole = (project.folder / file.replace("\\", "/")).resolve().with_suffix("")
    try:
        roots = [root for root in project.setup().import_paths if whole.is_relative_to(root)]
    except NodeError as error:
        raise bad_input(error.message) from None
    if not roots:
        raise bad_input(f"`{file}` is outside the project's folder.")
    return f"{'.'.join(_module_parts(whole, roots))}:{name}"


def _module_parts(file: Path, roots: list[Path]) -> tuple[str, ...]:
    """From the nearest root that is no package, as the project's own imports would name it."""
    plain = [root for root in roots if not (root / "__init__.py").exists()] or roots
    parts = min((file.relative_to(root).parts for root in plain), key=len)
    return parts[:-1] if parts[-1] == "__init__" else parts
