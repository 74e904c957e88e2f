"""What a folder last had in common with a server. `pull` makes this file, and it belongs in git."""

import secrets
from pathlib import Path

import click
from pydantic import BaseModel, Field, ValidationError

from graphwright.language.document import BadDocument, read_json
from graphwright.syncing.shapes import ID_PATTERN, FileId
from graphwright_nodes.core.errors import TooLarge

LOCK_FILE = ".graphwright.lock"


class Entry(BaseModel):
    # From the lock's folder, with `/`.
    file: str
    # Its id on the server that it was pulled from.
    workflow: str
    # The hashes of the document and of each test.
    seen: list[str]


class Lock(BaseModel):
    # The same in every checkout of the folder. It tells their pushes from those of another folder.
    folder: str = Field(default_factory=lambda: secrets.token_hex(8), pattern=ID_PATTERN)
    workflows: dict[FileId, Entry] = {}

    def id_of(self, file: str) -> str | None:
        return next((id for id, entry in self.workflows.items() if entry.file == file), None)

    def text(self) -> str:
        in_order = dict(sorted(self.workflows.items()))
        return self.model_copy(update={"workflows": in_order}).model_dump_json(indent=2) + "\n"


def locked_folder(folder: Path) -> Path | None:
    """The nearest folder with a lock: this one, or one around it."""
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / LOCK_FILE).is_file()), None)


def read_lock(folder: Path) -> Lock:
    path = folder / LOCK_FILE
    try:
        return Lock.model_validate(read_json(path.read_bytes()))
    except FileNotFoundError:
        return Lock()
    except OSError as error:
        raise click.ClickException(f"{path}: {error.strerror}") from None
    except (BadDocument, TooLarge, ValidationError):
        message = f"{path} is damaged. After a merge, keep either side's version of it, and pull again."
        raise click.ClickException(message) from None
