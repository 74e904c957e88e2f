"""A hash of the code that a name depends on, read from the files without running them."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from graphwright.hashing import digest
from graphwright.team_code.setup import Setup
from graphwright_nodes.project.listing import python_files
from graphwright_nodes.project.names import is_reference

_IMPORTS_BY_NAME = re.compile(rb"import_module|__import__|spec_from_file|runpy|sys\.path")


class _Module(NamedTuple):
    hash: str
    # Each import's number of leading dots, and its name. None if only running the module would tell.
    imports: list[tuple[int, str]] | None


@lru_cache(maxsize=256)
def _read(source: bytes) -> _Module:
    imports: list[tuple[int, str]] = []
    hash = hashlib.sha256(source).hexdigest()
    try:
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                imports += [(0, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                imports += [(node.level, f"{node.module or ''}.{alias.name}") for alias in node.names]
    except (SyntaxError, ValueError, RecursionError):  # The project's Python may be newer than ours.
        return _Module(hash, None)
    return _Module(hash, None if _IMPORTS_BY_NAME.search(source) else imports)


def _module(file: Path) -> _Module:
    try:
        return _read(file.read_bytes())
    except OSError:
        return _Module("", [])


def _files_of(name: str, roots: list[Path]) -> Iterator[Path]:
    """The module's file, and those of the packages around it."""
    for place in roots:
        for part in filter(None, name.split(".")):
            yield from filter(Path.is_file, [place / f"{part}.py", place / part / "__init__.py"])
            if not (place := place / part).is_dir():
                break


def code_version(setup: Setup, reference: str) -> str:
    """Of the module and the project's modules that it imports. Every copy of the folder gives the same."""
    roots, found = setup.import_paths, {}
    todo = list(_files_of(reference.partition(":")[0], roots)) if is_reference(reference) else []
    while todo:
        if (file := todo.pop()) in found:
            continue
        found[file], imports = _module(file)
        if imports is None:
            found = {each: _module(each).hash for each in python_files(setup.folder)}
            break
        for dots, name in imports:
            todo += _files_of(name, list(file.parents[dots - 1 : dots]) if dots else roots)
    return digest(sorted((file.name, hash) for file, hash in found.items()))
