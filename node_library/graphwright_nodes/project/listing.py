"""Lists the project's functions and tools. It only reads the files, so no script runs."""

import ast
import os
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from graphwright_nodes.project import names
from graphwright_nodes.project.link import Link

MAX_FILES = 5000
# Modules that are rarely meant for a workflow. They can still be named.
_UNLISTED = re.compile(
    r"tests?|test_.*|.*_test|conftest|setup|noxfile|manage|migrations|alembic|build|dist|docs|_(?!_init__).*"
)
_TOOL_MAKERS = re.compile(r"(\w+\.)*(tool|Tool|StructuredTool|from_function|create_retriever_tool)")


def python_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not names.holds_libraries(Path(parent, name)))
        yield from (Path(parent, name) for name in sorted(files) if name.endswith(".py"))


def module_name(file: Path, import_paths: Sequence[Path]) -> str:
    """By the nearest import path, so that `src/shop/orders.py` is `shop.orders`."""
    ways = (file.with_suffix("").relative_to(p).parts for p in import_paths if file.is_relative_to(p))
    nearest = min(ways, key=len)
    return ".".join(nearest).removesuffix(".__init__")


def list_functions(link: Link) -> dict[str, Any]:
    return scan_modules(_definitions)


def scan_modules(find: Callable[[str, ast.Module], list[dict[str, Any]]]) -> dict[str, Any]:
    """The `items` that `find` sees in each module, and the `problems` of files that can't be read."""
    found: dict[str, list[Any]] = {"items": [], "problems": []}
    for number, file in enumerate(python_files(names.project_folder())):
        module = module_name(file, names.import_paths())
        is_unlisted = any(map(_UNLISTED.fullmatch, module.split("."))) or module == "__init__"
        if is_unlisted or not (names.is_reference(f"{module}:name") and names.is_in_project(str(file))):
            continue
        shown = file.relative_to(names.project_folder()).as_posix()
        if number >= MAX_FILES:
            message = f"Only the first {MAX_FILES:,} files are listed. The others can still be named."
            found["problems"].append({"file": shown, "line": None, "message": message})
            break
        try:
            found["items"] += [{**each, "file": shown} for each in find(module, _parsed(file))]
        except (SyntaxError, ValueError, OSError, RecursionError) as error:
            message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            found["problems"].append(
                {"file": shown, "line": getattr(error, "lineno", None), "message": message}
            )
    return found


def _parsed(file: Path) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(file.read_bytes())


def _definitions(module: str, tree: ast.Module) -> list[dict[str, Any]]:
    found = {}
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                is_tool = any(map(_makes_tool, statement.decorator_list))
                about, given = ast.get_docstring(statement) or "", statement.args
                parameters = [each.arg for each in [*given.posonlyargs, *given.args, *given.kwonlyargs]]
            case ast.Assign([ast.Name(name)], ast.Call() as made) if _makes_tool(made):
                text = {each.arg: each.value for each in made.keywords}.get("description")
                is_tool, about, parameters = (
                    True,
                    str(text.value) if isinstance(text, ast.Constant) else "",
                    [],
                )
            case _:
                continue
        if not name.startswith("_") and name != "main":
            found[name] = {
                "reference": f"{module}:{name}",
                "kind": "tool" if is_tool else "function",
                "summary": " ".join(about.partition("\n\n")[0].split())[:300],
                "parameters": parameters,
                "line": statement.lineno,
            }
    return list(found.values())


def _makes_tool(maker: ast.expr) -> bool:
    return bool(_TOOL_MAKERS.fullmatch(ast.unparse(maker.func if isinstance(maker, ast.Call) else maker)))
