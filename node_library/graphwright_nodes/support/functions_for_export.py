"""Calls a function of the team's project in an exported file."""

import asyncio
import json
import os
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.file_drafts import pieces_of
from graphwright_nodes.core.files import files_in
from graphwright_nodes.project.arguments import BadArgument
from graphwright_nodes.project.call_files import CallFiles
from graphwright_nodes.project.callables import definition_place, function_offer, function_result
from graphwright_nodes.project.results import NotJson
from graphwright_nodes.project.schemas import with_format
from graphwright_nodes.support.files_for_export import FILES
from graphwright_nodes.support.function_files import name_for_bytes

_FUNCTION_LOOP_LOCK = threading.Lock()
# For each running call, the folder in which the first of them began.
_START_FOLDERS: list[Path] = []
_SPARE_LOOPS: list[asyncio.AbstractEventLoop] = []


def call_function(
    function: Any,
    reference: str,
    arguments: Any,
    *,
    needs_result: bool = True,
    by_model: bool = False,
    files: Any = None,
) -> Any:
    """Converts the arguments by their annotations, awaits an async function, and gives the result as JSON."""
    defined = [place] if (place := definition_place(function)) else []
    try:
        with _as_in_a_child():
            given = arguments if files else json.loads(json.dumps(arguments))
            return function_result(function, given, awaited, files and files.kept, by_model=by_model)
    except NodeError:
        raise
    except BadArgument as fault:
        message = f"`{reference}` can't be called: {fault}{_place_in_project(reference, defined)}"
        raise NodeError("code-error", message, type="TypeError") from None
    except NotJson as fault:
        if not needs_result:
            return None
        message = (
            f"What `{reference}` returned {fault.verdict}: {fault}{_place_in_project(reference, defined)}"
        )
        raise NodeError("bad-write", message, type="TypeError") from None
    except (Exception, SystemExit) as error:
        frames = ((frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__))
        kind, where = type(error).__name__, _place_in_project(reference, frames)
        message = f"{kind}: {error!s:.2000}" if str(error) else kind
        raise NodeError("code-error", message + where, type=kind) from error


def call_with_files(function: Any, reference: str, arguments: Any, result_to: str, **options: Any) -> Any:
    """The function gets copies of its files, and those that it returns are copied in."""

    def fetch(file: Any) -> tuple[Path, str]:
        return (path := FILES.path_of(file)), path.name

    def store(path: str, name: str | None, type: str | None) -> Any:
        return FILES.add(name or name_for_bytes(reference, path), pieces_of(Path(path)), type)

    FILES.folder.mkdir(parents=True, exist_ok=True)  # Now, as the function may change the working directory.
    arguments = json.loads(json.dumps(arguments))
    with CallFiles(fetch, store, result_to) as files:
        given = files.given(arguments, {file["id"] for file in files_in(arguments)})
        return call_function(function, reference, given, files=files, **options)


@contextmanager
def _as_in_a_child() -> Iterator[None]:
    """A sync function finds an open event loop, and its change of folder ends with it."""
    with _FUNCTION_LOOP_LOCK:
        _START_FOLDERS.append(_START_FOLDERS[0] if _START_FOLDERS else Path.cwd())
        loop = _SPARE_LOOPS.pop() if _SPARE_LOOPS else asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        yield
    finally:
        asyncio.set_event_loop(None)
        with _FUNCTION_LOOP_LOCK:
            folder = _START_FOLDERS.pop()
            if not _START_FOLDERS:
                os.chdir(folder)
            if not loop.is_closed():
                _SPARE_LOOPS.append(loop)


def _place_in_project(reference: str, places: Iterable[tuple[str, int]]) -> str:
    """The last of these files and lines that is the project's own."""
    name = reference.partition(":")[0]
    file = Path(sys.modules[name].__file__ or "").resolve()
    folder = file.parents[name.count(".") + (file.stem == "__init__")]
    folder, found = folder.parent if folder.name == "src" else folder, ""
    for each, line in places:
        is_own = each != _place_in_project.__code__.co_filename and "site-packages" not in each
        if is_own and Path(each).is_file() and (path := Path(each).resolve()).is_relative_to(folder):
            found = f" ({path.relative_to(folder).as_posix()}, line {line})"
    return found


@cache
def _function_loop() -> asyncio.AbstractEventLoop:
    """One for all calls, since a client that a module keeps stays bound to its first loop."""
    loop = asyncio.new_event_loop()

    def serve() -> None:
        while True:
            with suppress(SystemExit):  # It stops the loop, but also fails the task that raised it.
                loop.run_forever()

    threading.Thread(target=serve, daemon=True).start()
    return loop


def awaited(awaitable: Any) -> Any:
    async def outcome() -> Any:
        return await awaitable

    with _FUNCTION_LOOP_LOCK:
        loop = _function_loop()
    return asyncio.run_coroutine_threadsafe(outcome(), loop).result()


def tool_offer(
    function: Any, description: str = "", parameters: Any = None, takes_files: bool = False
) -> tuple[str, Any]:
    """What the model is told of the function, unless the workflow says otherwise."""
    own_description, schema = function_offer(function)
    schema = schema if takes_files else with_format(schema, ("file",), None)
    return description or own_description, parameters or schema
