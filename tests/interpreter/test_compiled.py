"""The cache of the compiled form. A tiny component stands in for CPython, which takes seconds to compile."""

import os
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest
from wasmtime import wat2wasm

from graphwright.interpreter import compiled, component, files

PREFIX = "python-1"


@pytest.fixture(autouse=True)
def compiles(tmp_path, monkeypatch):
    """A list with one entry for each compile."""
    monkeypatch.setattr(files, "BUILT", tmp_path / "built")
    files.BUILT.mkdir()
    (files.BUILT / files.component_name()).write_bytes(wat2wasm("(component)"))
    count, original = [], compiled._component
    monkeypatch.setattr(compiled, "_component", lambda *given: count.append(1) or original(*given))
    return count


def load(*caches, prefix=PREFIX):
    assert compiled.load_or_compile(compiled.new_engine(), prefix, list(caches))


def test_many_at_once_compile_once(tmp_path, compiles):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(load, [tmp_path / "new/cache"] * 6))
    assert len(compiles) == 1


def test_the_compiled_form_of_the_installation_needs_no_cache(tmp_path, compiles):
    load(files.BUILT)
    load(tmp_path / "cache")
    assert (len(compiles), (tmp_path / "cache").exists()) == (1, False)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:-1] + b"\x07"]
)
def test_a_damaged_file_is_replaced(tmp_path, compiles, damage):
    load(cache := tmp_path / "cache")
    [file] = cache.glob("*.cwasm")
    file.write_bytes(damage(file.read_bytes()))
    load(cache)
    load(cache)
    assert len(compiles) == 2


def test_a_file_that_wasmtime_refuses_is_passed_over(tmp_path, compiles):
    files.store_compiled(files.BUILT, PREFIX, b"for another processor")
    load(tmp_path / "cache")
    load(tmp_path / "cache")
    assert len(compiles) == 1


def test_an_upgrade_compiles_again_and_old_files_go(tmp_path, compiles):
    assert files.compiled_prefix().endswith(version("wasmtime"))
    load(cache := tmp_path / "cache")
    [old] = cache.glob("*.cwasm")
    os.utime(old, (0, 0))
    load(cache, prefix="python-2")
    assert (len(compiles), old.exists()) == (2, False)


@pytest.mark.parametrize(("shared", "mode"), [("home/cache", 0o777), ("home/cache", 0o1777), ("home", 0o775)])
def test_nothing_is_loaded_from_where_others_can_write(tmp_path, compiles, shared, mode):
    load(tmp_path / "home/cache")
    (tmp_path / shared).chmod(mode)
    load(tmp_path / "home/cache", tmp_path / "other")
    assert (len(compiles), len([*tmp_path.glob("other/*.cwasm")])) == (2, 1)


def test_a_home_that_cannot_be_written_is_no_obstacle(tmp_path, compiles):
    (tmp_path / "home").touch()
    load(tmp_path / "home/cache")
    for _ in range(2):
        load(tmp_path / "home/cache", tmp_path / "other")
    assert len(compiles) == 2


def test_a_missing_component_names_the_command(tmp_path, monkeypatch):
    assert version("componentize-py") == component.COMPONENTIZE_VERSION
    (files.BUILT / files.component_name()).unlink()
    monkeypatch.setattr(component, "COMPONENTIZE_VERSION", "none")
    with pytest.raises(RuntimeError, match="make install"):
        load(tmp_path / "cache")
