"""One workflow on disk: its file, and its saved tests in the folder beside it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import click
from pydantic import ValidationError

from graphwright.cli.lock_file import locked_folder, read_lock
from graphwright.language.document import BadDocument, dotted, fault_path, plain_words
from graphwright.language.saved_test import SavedTest
from graphwright.language.spelling import YAML_SUFFIXES, decoded, read_spelled
from graphwright.syncing.shapes import ID_PATTERN
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import Json

SUFFIXES = (".json", *YAML_SUFFIXES)
TESTS_SUFFIX = ".tests"
# A comment, so that the document itself is the same as on the server.
ID_LINE = "# graphwright-id: "

_ID = re.compile(rf"^{ID_LINE.strip()}(.*)", re.MULTILINE)


@dataclass(frozen=True)
class WorkflowFile:
    path: Path
    # What links to it hold, and what finds it on a server. A file that was never pulled may have none.
    id: str | None
    # As the file itself has it.
    own: dict[str, Json]
    beside: dict[Path, Json]

    @property
    def document(self) -> dict[str, Json]:
        tests = [*self.own.get("tests", ()), *self.beside.values()]
        return {**self.own, "tests": tests} if tests else self.own


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turns the faults of a file into messages that name it."""
    try:
        yield
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror}") from None
    except TooLarge as error:
        raise click.ClickException(f"{path}: too-large: {error}") from None
    except BadDocument as error:
        raise click.ClickException(f"{path}: {error}") from None


def read_bytes(file: IO[bytes]) -> bytes:
    # The limit of 5 MB is on the content; indentation or UTF-16 may double the bytes.
    if len(data := file.read(MAX_VALUE_BYTES + 1)) > MAX_VALUE_BYTES:
        raise TooLarge("A workflow file may be at most 5 MB.")
    return data


def id_in(text: str) -> str | None:
    id = found[1].strip() if (found := _ID.search(text)) else None
    if id is not None and not re.fullmatch(ID_PATTERN, id):
        raise BadDocument(f"After `{ID_LINE.strip()}`, give up to 100 of A to Z, digits, `-`, `_` and `.`.")
    return id


def read_path(path: Path) -> WorkflowFile:
    with naming(path), click.open_file(path, "rb") as file:
        return read_file(file)


def read_file(file: IO[bytes]) -> WorkflowFile:
    path = Path(str(getattr(file, "name", "-")))
    with naming(path):
        data = read_bytes(file)
        own = read_spelled(data, path.suffix).document()
        if not path.is_file():
            return WorkflowFile(path, None, own, {})
        tests = {each: _read_test(each) for each in _test_files(tests_folder(path))}
        return WorkflowFile(path, id_of(path, data), own, tests)


def id_of(path: Path, data: bytes) -> str | None:
    """The lock stands in for the comment, which JSON can't hold and a tool may drop."""
    if (id := id_in(decoded(data))) or not (folder := locked_folder(path.parent)):
        return id
    return read_lock(folder).id_of(name_within(folder, path))


def name_within(folder: Path, path: Path) -> str:
    return (path.parent.resolve() / path.name).relative_to(folder.resolve()).as_posix()


def tests_folder(path: Path) -> Path:
    return path.with_suffix(TESTS_SUFFIX)


def has_suffix(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def _test_files(folder: Path) -> list[Path]:
    return sorted(filter(has_suffix, folder.iterdir()), key=lambda path: path.stem) if folder.is_dir() else []


def _read_test(path: Path) -> Json:
    with naming(path), path.open("rb") as file:
        spelled = read_spelled(read_bytes(file), path.suffix)
        try:
            SavedTest.model_validate(spelled.value)
        except ValidationError as error:
            fault = error.errors()[0]
            raise spelled.placed(BadDocument(plain_words(fault), dotted(fault_path(fault)))) from None
        return spelled.value
