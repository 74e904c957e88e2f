"""How a project's child processes start: the interpreter, the import paths and the environment."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError

from graphwright_nodes.kit import NodeError


class _LangGraphJson(BaseModel):
    dependencies: list[str] = []
    env: str | dict[str, str] = {}


@dataclass(frozen=True)
class Setup:
    """A child whose setup is no longer the project's is replaced."""

    folder: Path
    python: Path
    import_paths: list[Path]
    environment: dict[str, str] = field(repr=False)
    # Installing a package changes the time of its folder.
    installed_at: list[int]


def read_setup(folder: Path, inherited: Mapping[str, str]) -> Setup:
    if not folder.is_dir():
        raise NodeError("no-project", f"The project's folder, {folder}, is gone.")
    config, venv = _read_config(folder), folder / ".venv"
    python, environment = Path(sys.executable), dict(inherited)
    if venv.is_dir():
        python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        if not python.exists():
            raise NodeError("no-project", "The project's .venv has no working Python. Create it again.")
        for name in ("PYTHONPATH", "PYTHONHOME"):
            environment.pop(name, None)
        search_path = os.pathsep.join([str(python.parent), environment.get("PATH", os.defpath)])
        environment |= {"VIRTUAL_ENV": str(venv), "PATH": search_path}
    environment |= _read_variables(folder / config.env) if isinstance(config.env, str) else config.env
    environment = {name: v for name, v in environment.items() if not name.upper().startswith("GRAPHWRIGHT_")}
    environment |= {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}
    libraries = [*venv.glob("lib/*/site-packages"), *venv.glob("Lib/site-packages")]
    installed_at = [path.stat().st_mtime_ns for path in libraries]
    return Setup(folder, python, _import_paths(folder, config), environment, installed_at)


def _import_paths(folder: Path, config: _LangGraphJson) -> list[Path]:
    paths = []
    for local in [folder, *((folder / name).resolve() for name in config.dependencies if name[:1] == ".")]:
        # A dependency may be a package itself, and is then imported by its folder's name.
        is_package = local != folder and (local / "__init__.py").is_file()
        paths += [local.parent] if is_package else [local, local / "src"]
    return [path for path in dict.fromkeys(paths) if path.is_dir()]


def _read_config(folder: Path) -> _LangGraphJson:
    try:
        return _LangGraphJson.model_validate(json.loads((folder / "langgraph.json").read_bytes()))
    except FileNotFoundError:
        return _LangGraphJson()
    except ValidationError as error:
        problem = error.errors()[0]
        place = f"`{problem['loc'][0]}`: " if problem["loc"] else ""
        raise NodeError("no-project", f"langgraph.json can't be read. {place}{problem['msg']}.") from None
    except (OSError, ValueError) as error:
        raise NodeError("no-project", f"langgraph.json can't be read. {error}") from None


def _read_variables(file: Path) -> dict[str, str]:
    """A missing file is no error: it is rarely committed, and a deployment sets the variables itself."""
    try:
        found = dotenv_values(file, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise NodeError("no-project", f"{file.name} can't be read. {error}") from None
    return {name: value for name, value in found.items() if value is not None}
