"""Finds the helpers and imports that generated code names, and only those."""

import ast
import builtins
import symtable
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from graphwright_nodes.kit import NotExportable

_HELPERS = "graphwright.export.helpers"
# The modules whose names any generated line may use.
COMMON_MODULES = tuple(
    f"{_HELPERS}.{name}" for name in ("names", "values", "workflow", "policies", "flow", "pauses", "terminal")
)
# Those that any line may use in a workflow with a LangGraph program, or with its fields.
PROGRAM_MODULES = (f"{_HELPERS}.programs",)
# Those for a workflow with independent branches.
BRANCH_MODULES = (f"{_HELPERS}.branching", f"{_HELPERS}.together")
# Those for a workflow with files.
FILE_MODULES = (f"{_HELPERS}.paths",)
# For a module that needs a server: the one that is copied in its place.
_STAND_INS = {"graphwright_nodes.project.names": f"{_HELPERS}.project"}

# What these import late is for the provider that the user picks, or for the libraries that a project has.
_WITH_OPTIONAL_IMPORTS = ("graphwright_nodes.support.models.adapters", "graphwright_nodes.project.")

# A file has one import for each name. A state's schema needs this one before Python 3.12.
_PREFERRED_ORIGINS = {("typing", "TypedDict"): "typing_extensions"}


class Block(NamedTuple):
    """Generated code, and the further modules whose names it may use."""

    code: str
    modules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """One top-level name of a module. `origin` is the module that it is imported from, if it is."""

    source: str
    origin: str | None = None
    # Its module and line.
    place: tuple[str, int] = field(default=("", 0), compare=False)


@cache
def entries(module: str) -> dict[str, Entry]:
    """Read, not imported: some of what helpers import takes seconds."""
    spec = find_spec(module)
    assert spec and spec.origin, module
    text = Path(spec.origin).read_text(encoding="utf-8")
    lines, found = text.split("\n"), {}
    for node in ast.parse(text).body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        match node:
            case ast.Import(aliases):
                for alias in aliases:
                    name = alias.asname or alias.name.partition(".")[0]
                    found[name] = Entry(f"import {ast.unparse(alias)}", alias.name)
            case ast.ImportFrom(str(origin), aliases):
                origin = _STAND_INS.get(origin, origin)
                for alias in aliases:
                    home = _PREFERRED_ORIGINS.get((origin, alias.name), origin)
                    found[alias.asname or alias.name] = Entry(
                        f"from {home} import {ast.unparse(alias)}", home
                    )
            case (
                ast.FunctionDef(name)
                | ast.AsyncFunctionDef(name)
                | ast.ClassDef(name)
                | ast.Assign([ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
            ):
                found[name] = Entry("\n".join(lines[first - 1 : node.end_lineno]), place=(module, first))
    return found


def _is_copied(entry: Entry) -> bool:
    return entry.origin is not None and entry.origin.startswith(("graphwright_nodes", _HELPERS))


@cache
def names_within(module: str) -> frozenset[str]:
    """Every name that copying from this module may bring along."""
    found: dict[str, Entry] = {}
    for name in entries(module):
        _gather(name, module, found, strict=False)
    return frozenset(found)


def global_names(code: str) -> Iterator[str]:
    """The names that the code uses and doesn't define."""
    top = symtable.symtable(code, "<export>", "exec")
    defined = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned()}
    tables = [top]
    for table in tables:
        tables += table.get_children()
        for symbol in table.get_symbols():
            # In a class, a name that is only annotated hides nothing.
            is_free = symbol.is_referenced() and not (table.get_type() == "function" and _is_enclosed(symbol))
            if is_free and symbol.get_name() not in defined and not hasattr(builtins, symbol.get_name()):
                yield symbol.get_name()


def _is_enclosed(symbol: symtable.Symbol) -> bool:
    return symbol.is_parameter() or symbol.is_assigned() or symbol.is_imported() or symbol.is_free()


@cache
def _needs(source: str) -> tuple[str, ...]:
    return tuple(global_names(source))


def _gather(name: str, module: str, found: dict[str, Entry], *, strict: bool = True) -> None:
    if (entry := entries(module).get(name)) is None or found.get(name) == entry:
        return
    if entry.origin and _is_copied(entry):
        if strict and name not in entries(entry.origin):
            raise NotExportable(
                f"The helper `{name}` can't be copied. Import it from its module, without `as`."
            )
        _gather(name, entry.origin, found, strict=strict)
        return
    if strict and name in found:
        raise NotExportable(f"Two node types bring a helper named `{name}`. Ask their authors to rename one.")
    found[name] = entry
    for needed in () if entry.origin else _needs(entry.source):
        _gather(needed, module, found, strict=strict)


@cache
def _depth(module: str) -> int:
    """Greater than that of each module that this one copies from."""
    origins = {entry.origin for entry in entries(module).values() if entry.origin and _is_copied(entry)}
    return 1 + max(map(_depth, origins), default=0)


def needed_by(blocks: Iterable[Block], common: Iterable[str]) -> dict[str, Entry]:
    """By name. A module's helpers stay together and in their order, after those that they need."""
    found: dict[str, Entry] = {}
    for code, modules in blocks:
        for name in global_names(code):
            for module in (*modules, *common):
                _gather(name, module, found)
    return dict(sorted(found.items(), key=lambda item: _rank(item[1])))


def imported_modules(needed: Iterable[Entry]) -> set[str]:
    """With those that a helper imports only when it is called, unless they are optional."""
    required = (entry for entry in needed if not entry.place[0].startswith(_WITH_OPTIONAL_IMPORTS))
    return {
        module for each in required for module in ([each.origin] if each.origin else _imports(each.source))
    }


@cache
def _imports(source: str) -> tuple[str, ...]:
    nodes = list(ast.walk(ast.parse(source))) if "import " in source else []
    plain = (alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names)
    return (*plain, *(node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module))


def _rank(entry: Entry) -> tuple[int, tuple[str, int]]:
    return 0 if entry.origin else _depth(entry.place[0]), entry.place
