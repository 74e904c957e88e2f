"""Takes the place of `graphwright_nodes.project.names`, which needs a project that a server has opened."""

import pkgutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from graphwright_nodes.project.link import Refusal

# The team's programs, by `module:name`.
PROGRAMS: dict[str, Any] = {}


def find(reference: str) -> Any:
    """A program, or a class that a state names. No library is imported for a state."""
    if reference in PROGRAMS:
        return PROGRAMS[reference]
    package = reference.partition(":")[0].partition(".")[0]
    spec = find_spec(package) if package.isidentifier() else None
    if spec and any(map(is_in_project, spec.submodule_search_locations or [spec.origin or ""])):
        return pkgutil.resolve_name(reference)
    raise Refusal("not-in-project", f"The project has no `{reference}`.")


def _project_folder() -> Path:
    name = next(iter(PROGRAMS)).partition(":")[0]
    file = Path(sys.modules[name].__file__ or "").resolve()
    folder = file.parents[name.count(".") + (file.stem == "__init__")]
    return folder.parent if folder.name == "src" else folder


def is_in_project(file: str) -> bool:
    if file == is_in_project.__code__.co_filename or "site-packages" in file:
        return False
    return Path(file).is_absolute() and Path(file).resolve().is_relative_to(_project_folder())


def relative_path(file: str) -> str:
    return Path(file).resolve().relative_to(_project_folder()).as_posix()
