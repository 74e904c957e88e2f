"""`python -m graphwright.interpreter.build` brings the folder `built` up to date."""

import platform
import sys

from wasmtime.component import Component

from graphwright.interpreter import files
from graphwright.interpreter.compiled import load, new_engine
from graphwright.interpreter.component import build_component

# An image is often built on one processor and run on another. A named target uses no optional instructions.
_TARGET = f"{platform.machine()}-unknown-linux-gnu" if sys.platform == "linux" else None


def build() -> None:
    files.BUILT.mkdir(exist_ok=True)
    component, prefix = files.BUILT / files.component_name(), files.compiled_prefix()
    if not component.exists():
        files.store(component, build_component())
    current = files.compiled_files(prefix, [files.BUILT])
    if not load(new_engine(), prefix, files.BUILT):
        compiled = Component.from_file(new_engine(_TARGET), component).serialize()
        current = [files.store_compiled(files.BUILT, prefix, compiled)]
    for old in {*files.BUILT.iterdir()} - {component, *current}:
        old.unlink()


if __name__ == "__main__":
    build()
