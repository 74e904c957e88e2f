"""The workflow files that a command's paths name, and the files that those link to."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

import click

from graphwright.cli.lock_file import locked_folder
from graphwright.cli.workflow_file import (
    ID_LINE,
    TESTS_SUFFIX,
    WorkflowFile,
    has_suffix,
    id_of,
    naming,
    read_bytes,
    read_file,
    read_path,
)
from graphwright.language.checks import Checked, check
from graphwright.language.document import BadDocument, read_json, without_tests
from graphwright.language.spelling import decoded
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.kit import Json

_YAML_WORKFLOW = re.compile(rf"""^({ID_LINE}|(format|nodes) *:)|\bformat["']? *: *1\b""", re.MULTILINE)


def is_one_file(paths: Sequence[Path]) -> bool:
    return len(paths) == 1 and not paths[0].is_dir()


def workflow_files(paths: Sequence[Path]) -> list[Path]:
    """Each file once. A folder without any is refused, since its name is probably wrong."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = workflows_in(path) if path.is_dir() else [path]
        if not files:
            raise click.UsageError(f"There is no workflow file in {path}.")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def workflows_in(folder: Path) -> list[Path]:
    return sorted(filter(_may_be_workflow, _data_files(folder)))


def read_all(paths: Sequence[Path]) -> list[WorkflowFile]:
    """Names every file that can't be read, and not only the first."""
    files, faults = [], []
    for path in paths:
        try:
            files.append(read_path(path))
        except click.ClickException as error:
            faults.append(error.message)
    if faults:
        raise click.ClickException("\n".join(dict.fromkeys(faults)))
    return files


def check_path(path: Path, others: Sequence[Path] = ()) -> Checked:
    """`others` are more files that its links may lead to."""
    return _check(read_path(path), others)


def check_file(file: IO[bytes]) -> Checked:
    return _check(read_file(file), ())


def _check(file: WorkflowFile, others: Sequence[Path]) -> Checked:
    @cache
    def near() -> dict[str, list[Path]]:
        return files_by_id(others) | files_by_id(neighbours(file.path.parent) if file.path.is_file() else ())

    def linked(id: str) -> Json:
        # A copy is what runs, so no file is read for it.
        if id in file.own.get("workflows", {}) or id not in near():
            return None
        return without_tests(read_path(only_file(near()[id])).own)

    with naming(file.path):
        return check(file.document, linked, file.id)


def neighbours(folder: Path) -> list[Path]:
    """The files that were pulled with those in this folder, or else only its own."""
    if (pulled := locked_folder(folder)) is None:
        return sorted(filter(has_suffix, folder.iterdir()))
    return sorted(path for path in _data_files(pulled) if locked_folder(path.parent) == pulled)


def files_by_id(paths: Sequence[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in {path.resolve(): path for path in paths if path.is_file()}.values():
        with suppress(OSError, BadDocument, TooLarge), path.open("rb") as file:
            if id := id_of(path, read_bytes(file)):
                found.setdefault(id, []).append(path)
    return found


def only_file(with_one_id: list[Path]) -> Path:
    if len(with_one_id) > 1:
        raise click.ClickException(
            f"{with_one_id[0]} and {with_one_id[1]} have the same id. "
            f"In the copy, delete or change the line that begins with `{ID_LINE.strip()}`."
        )
    return with_one_id[0]


def _data_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise click.UsageError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        files = list(filter(has_suffix, (Path(parent, name) for name in names)))
        skipped = {"node_modules", *(file.stem + TESTS_SUFFIX for file in files)}
        folders[:] = [name for name in folders if not name.startswith(".") and name not in skipped]
        yield from files


def _may_be_workflow(path: Path) -> bool:
    """A file that can't be read counts, so that a broken workflow is never passed over."""
    try:
        with path.open("rb") as file:
            data = read_bytes(file)
        if path.suffix.lower() != ".json":
            # Other tools' YAML has tags and templates that we refuse, so only its keys are looked for.
            return bool(_YAML_WORKFLOW.search(decoded(data)))
        content = read_json(data)
    except (OSError, BadDocument, TooLarge):
        return True
    return isinstance(content, dict) and not content.keys().isdisjoint(("format", "nodes"))
