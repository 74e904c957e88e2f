"""The component's entry point. The build imports it, and every instance starts from the memory after that."""

import ast
import datetime
import gc
import io
import json
import linecache
import math
import random
import re
import sys
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import wit_world as host

from .corrections import correct
from .preload import preload
from .replies import FILE_NAME, as_text, error_reply, value_reply
from .word_size import cap_limits, capped, widen

_GIVEN = {"json": json, "re": re, "math": math, "datetime": datetime, "_text": as_text}


class _Run(dict[str, Any]):
    """`_run`, whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self else object.__getattribute__(self, name)


class _Output(io.RawIOBase):
    """Passes prints on at once, so that they outlive a timeout."""

    room = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.room > 0:
            text = bytes(data[: 4 * self.room]).decode(errors="replace")
            self.room -= len(text)
            host.show(text)
        return len(data)


# Freed after an error, so that there is room to report a MemoryError.
_reserve = [bytes(2 * 1024 * 1024)]
_output = _Output()
_stdout = io.TextIOWrapper(_output, "utf-8", "backslashreplace", line_buffering=True)  # type: ignore[type-var]


@lru_cache(maxsize=256)
def _expression_function(source: str, names: tuple[str, ...]) -> Any:
    text = f"lambda {', '.join(names)}: (\n{source}\n)"
    return eval(compile(text, "<expression>", "eval"), dict(_GIVEN))


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    # Walking the tree is slow, and most code has no need of it.
    code = cap_limits(ast.parse(source, FILE_NAME)) if "maxsize" in source else source
    return compile(code, FILE_NAME, "exec")


def _call_code(source: str, given: dict[str, Any]) -> Any:
    # Dataclasses and pickle look for a class's module, and tracebacks for its lines.
    module = sys.modules["workflow"] = ModuleType("workflow")
    linecache.cache[FILE_NAME] = len(source), None, source.splitlines(keepends=True), FILE_NAME
    vars(module).update(_GIVEN, _run=given["_run"], _capped=capped)
    exec(_compiled(source), vars(module))
    return module.run(given["_state"], **given["_params"])


def _run_task(task: dict[str, Any], given: dict[str, Any]) -> str:
    random.seed = _seed
    if task["seed"] is None:
        sys.modules.pop("random", None)
    else:
        random.seed(task["seed"])
    if isinstance(given.get("_run"), dict):
        given["_run"] = _Run(given["_run"])
    _output.room = task["max_printed"]
    if task["is_code"]:
        value = _call_code(task["source"], given)
    else:
        value = _expression_function(task["source"], tuple(given))(*given.values())
    return value_reply(value, task["want"], task["max_length"])


class WitWorld(host.WitWorld):  # type: ignore[misc]
    def run(self, task: str, given: str) -> str:
        # In a shared instance, the last task's garbage must not count towards this one's memory.
        sys.modules.pop("workflow", None)
        gc.collect()
        try:
            return _run_task(json.loads(task), json.loads(given))
        except BaseException as error:
            _reserve.clear()
            return error_reply(error)
        finally:
            if not _stdout.closed:
                _stdout.flush()


preload()
correct()
widen()
sys.stdout = sys.stderr = _stdout
# componentize-py keeps this function, to call it when an instance starts. That would ask for 2,500 random
# bytes, which takes 10 ms and is refused in a reducer. Each task has its own seed instead.
_seed = random.seed
vars(random).update(seed=lambda: None)
# An instance copies each page of memory that it writes to. So the collector must leave these objects alone.
gc.collect()
gc.freeze()
