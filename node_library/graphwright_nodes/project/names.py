"""Finds what `module:name` refers to. Only what the project's folder defines can be named."""

import importlib
import importlib.util
import inspect
import keyword
import symtable
import sys
import tokenize
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from graphwright_nodes.project.link import Refusal

NOT_FOUND = "not-in-project"
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "node_modules", "__pycache__"}
# Hears a module's name when its import begins, and None when it ends.
ON_IMPORT: ContextVar[Callable[[str | None], None]] = ContextVar("on_import", default=lambda name: None)

_folder = Path()
_import_paths: list[Path] = []
_accepted: dict[int, object] = {}


def open_project(folder: str, paths: list[str]) -> None:
    global _folder
    _folder = Path(folder).resolve()
    _import_paths[:] = map(Path, paths)
    sys.path[:0] = paths


def project_folder() -> Path:
    return _folder


def import_paths() -> list[Path]:
    return _import_paths


def holds_libraries(folder: Path) -> bool:
    """Whether a folder inside the project is something else than the team's code, such as a `.venv`."""
    is_environment = any((folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))
    return folder.name.startswith(".") or folder.name in _LIBRARY_FOLDERS or is_environment


@cache
def is_in_project(file: str) -> bool:
    """Links are followed, so one that leads out of the folder is outside."""
    path = Path(file)
    if not path.is_absolute() or not (path := path.resolve()).is_relative_to(_folder):
        return False
    folders = [path, *path.parents][: len(path.relative_to(_folder).parts)]
    return not any(folder.is_dir() and holds_libraries(folder) for folder in folders)


def relative_path(file: str) -> str:
    return Path(file).resolve().relative_to(_folder).as_posix()


def is_reference(text: str) -> bool:
    module, _, name = text.partition(":")
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in [*module.split("."), name])


def find(reference: str) -> object:
    """Raises `Refusal`, or whatever the module's own code raises while it is imported."""
    if not is_reference(reference):
        raise Refusal(NOT_FOUND, f"`{reference}` must look like `module:name`.")
    module_name, _, name = reference.partition(":")
    module = import_from_project(module_name)
    file = relative_path(module.__file__ or "")
    if name not in vars(module):
        raise Refusal(NOT_FOUND, f"{file} defines no `{name}`.")
    value: object = vars(module)[name]
    if not _is_defined_in_project(value):
        raise Refusal(NOT_FOUND, f"{file} takes `{name}` from outside the project, so it can't be named.")
    return value


def import_from_project(name: str) -> ModuleType:
    if _is_own(module := sys.modules.get(name)):
        return importlib.import_module(name)
    parts = name.split(".")
    places = [path.joinpath(*parts) for path in _import_paths]
    files = [file for place in places for file in (place / "__init__.py", place.with_suffix(".py"))]
    if not any(file.is_file() and is_in_project(str(file)) for file in files):
        raise Refusal(NOT_FOUND, f"The project has no module `{name}`. Only its own code can be named.")
    if _resolves_to_project(parts[0]):
        ON_IMPORT.get()(name)
        try:
            module = importlib.import_module(name)
        finally:
            ON_IMPORT.get()(None)
    if not (module and _is_own(module)):
        raise Refusal(NOT_FOUND, f"`{parts[0]}` is also a module of Python or of a library. Rename yours.")
    return module


def _resolves_to_project(top_name: str) -> bool:
    """Looking up a name with no dots imports nothing."""
    spec = None if top_name == "__main__" else importlib.util.find_spec(top_name)
    return spec is not None and any(
        map(is_in_project, spec.submodule_search_locations or [spec.origin or ""])
    )


def _globals(module: object) -> dict[str, Any]:
    """Without waking a module that loads lazily."""
    return dict(object.__getattribute__(module, "__dict__")) if issubclass(type(module), ModuleType) else {}


def _is_own(module: object) -> bool:
    return is_in_project(str(_globals(module).get("__file__")))


def _is_defined_in_project(value: Any) -> bool:
    inner = inspect.unwrap(value.func if isinstance(value, partial) else value)
    inner = inner.__func__ if inspect.ismethod(inner) else inner
    if inspect.isfunction(inner) and is_in_project(inner.__code__.co_filename):
        return True
    if id(value) not in _accepted and _is_made_in_project(value, inner):
        _accepted[id(value)] = value
    return id(value) in _accepted


def _is_made_in_project(value: object, inner: object) -> bool:
    """Whether a statement of the project made this object: a graph, a tool, or a decorated function."""
    is_code = inspect.isroutine(inner) or inspect.isclass(inner) or inspect.ismodule(inner)
    is_made = False
    for module in list(sys.modules.values()):
        held = _globals(module)
        if not (names := {name for name, other in held.items() if other is value}):
            continue
        if not _is_own(module):
            return False
        with tokenize.open(held["__file__"]) as file:
            symbols = symtable.symtable(file.read(), held["__file__"], "exec").get_symbols()
        # A `def` or `class` statement is a namespace. An assignment may only be another name for a library's.
        made = (each for each in symbols if (each.is_namespace() if is_code else not each.is_imported()))
        is_made |= any(symbol.get_name() in names for symbol in made)
    return is_made
