"""Builds the component: CPython, with a snapshot of its memory after `guest/app.py` was imported."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import wasmtime

from graphwright.interpreter.files import GUEST, guest_sources

# It decides the version of CPython. Change it together with pyproject.toml and docs/format.md.
COMPONENTIZE_VERSION = "0.25.1"
_COMPONENTIZE = "import componentize_py; componentize_py.script()"


def build_component() -> bytes:
    _require_componentize()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "app/guest").mkdir(parents=True)
        for source in guest_sources():
            shutil.copy(source, folder / "app/guest")
        library = wasmtime.wat2wasm((GUEST / "hash_seed.wat").read_text())
        (folder / "app/hash_seed.cpython-314-wasm32-wasi.so").write_bytes(library)
        # componentize-py lets the guest import from the active environment, so we name an empty one.
        (folder / "empty/site-packages").mkdir(parents=True)
        arguments = ["-d", "app/guest/world.wit", "componentize", "-p", "app", "guest.app", "-o", "out.wasm"]
        done = subprocess.run(
            [sys.executable, "-c", _COMPONENTIZE, *arguments],
            cwd=folder,
            env={**os.environ, "VIRTUAL_ENV": str(folder / "empty")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"componentize-py failed: {done.stderr}")
        return (folder / "out.wasm").read_bytes()


def _require_componentize() -> None:
    try:
        if version("componentize-py") == COMPONENTIZE_VERSION:
            return
    except PackageNotFoundError:
        pass
    raise RuntimeError(
        "its Python isn't built. In the checkout, run `make install`, or `pip install --editable .` again"
    )
