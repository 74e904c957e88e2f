"""`python -m graphwright.interpreter.build` brings the folder `built` up to date."""

from wasmtime.component import Component

from graphwright.interpreter import files
from graphwright.interpreter.compiled import load, new_engine
from graphwright.interpreter.component import build_component


def build() -> None:
    files.BUILT.mkdir(exist_ok=True)
    component, prefix, engine = files.BUILT / files.component_name(), files.compiled_prefix(), new_engine()
    if not component.exists():
        files.store(component, build_component())
    current = files.compiled_files(prefix, [files.BUILT])
    if not load(engine, prefix, [files.BUILT]):
        current = [
            files.store_compiled(files.BUILT, prefix, Component.from_file(engine, component).serialize())
        ]
    for old in {*files.BUILT.iterdir()} - {component, *current}:
        old.unlink()


if __name__ == "__main__":
    build()
