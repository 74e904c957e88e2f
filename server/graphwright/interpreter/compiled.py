"""Loads the component as machine code. Compiling takes seconds, so the result is kept."""

import os
import time
from contextlib import suppress
from pathlib import Path

from wasmtime import Config, Engine, WasmtimeError
from wasmtime.component import Component

from graphwright.interpreter import files

# The most that wasmtime allows. CPython needs it for deep recursion through C.
MAX_STACK = 2 * 1024 * 1024
_KEEP_SECONDS = 30 * 24 * 3600


def new_engine(target: str | None = None) -> Engine:
    config = Config()
    if target:
        config.target = target
    config.max_wasm_stack = MAX_STACK
    return Engine(config)


def load(engine: Engine, prefix: str, folder: Path, *, verify: bool = True) -> Component | None:
    for file in files.compiled_files(prefix, [folder]):
        if not verify or files.is_intact(file):
            with suppress(WasmtimeError):  # It is cut short, or was compiled for another processor.
                return Component.deserialize_file(engine, str(file))
    return None


def load_or_compile(engine: Engine, prefix: str, cache_candidates: list[Path]) -> Component:
    # The checksum would add half to a worker's start. Like an installed library, this file goes without.
    if found := load(engine, prefix, files.BUILT, verify=False):
        return found
    caches = []
    for cache in files.private_folders(cache_candidates):
        caches.append(cache)
        if found := load(engine, prefix, cache):
            return found
        with suppress(OSError):  # The folder is read-only, or the disk is full.
            return _compile_into(cache, engine, prefix)
    return Component(engine, _component(caches, None))


def _compile_into(cache: Path, engine: Engine, prefix: str) -> Component:
    from filelock import FileLock  # Slow to import, and seldom needed.

    with FileLock(cache / "lock"):
        if found := load(engine, prefix, cache):
            return found
        for old in cache.glob("python-*"):
            if old.stat().st_mtime < time.time() - _KEEP_SECONDS:
                old.unlink()
        compiled = Component(engine, _component([cache], cache)).serialize()
        return Component.deserialize_file(engine, str(files.store_compiled(cache, prefix, compiled)))


def _component(caches: list[Path], keep_in: Path | None) -> bytes:
    """In a checkout, the guest's source may be newer than the last build."""
    from graphwright.interpreter.component import build_component

    name = files.component_name()
    for folder in (files.BUILT, *caches):
        if os.access(folder / name, os.R_OK):
            return (folder / name).read_bytes()
    component = build_component()
    if keep_in:
        files.store(keep_in / name, component)
    return component
