"""Names a class, and finds it again. A name may come from a workflow's state, so it imports no library."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module

from graphwright_nodes.project.link import Refusal
from graphwright_nodes.project.names import find

# Modules whose classes a state often holds, though the program may import them only inside a function.
_USUAL_MODULES = (
    *("collections", "datetime", "decimal", "fractions", "ipaddress", "pathlib", "uuid"),
    "langchain_core.documents.base",
)


def class_name(kind: type) -> str:
    return kind.__qualname__ if kind.__module__ == "builtins" else f"{kind.__module__}:{kind.__qualname__}"


@cache
def class_named(name: str) -> type:
    module, _, path = name.rpartition(":")
    if module in _USUAL_MODULES:
        import_module(module)
    elif module and module not in sys.modules:
        with suppress(Refusal):
            find(f"{module}:{path.partition('.')[0]}")
    found = getattr(sys.modules.get(module or "builtins"), "__dict__", {}).get(path)
    if isinstance(found, type):
        return found
    # A class inside a function or another class, or a generic one with its parameters.
    for kind in _every_class():
        if isinstance(kind.__module__, str) and class_name(kind) == name:
            return kind
    raise Refusal("code-error", f"The state holds a `{name:.200}`, but the project has no such class.")


def _every_class() -> Iterator[type]:
    todo: list[type] = [object]
    seen: set[int] = set()
    while todo:
        yield (kind := todo.pop())
        below: list[type] = type.__subclasses__(kind)
        todo += [each for each in below if id(each) not in seen]
        seen.update(map(id, below))
