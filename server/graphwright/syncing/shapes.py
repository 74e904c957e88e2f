"""What the commands and the server send each other."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from graphwright.hashing import digest
from graphwright.language.document import completed, without_tests
from graphwright.language.saved_test import SavedTest
from graphwright_nodes.kit import Json

ID_PATTERN = r"^[A-Za-z0-9_.-]{1,100}$"
FileId = Annotated[str, Field(pattern=ID_PATTERN)]


def as_stored(document: dict[str, Json]) -> tuple[dict[str, Json], list[Json]]:
    """The draft and the tests that a file stands for, whichever defaults it spells out."""
    return completed(without_tests(document)), list(map(stored_test, document.get("tests", ())))


def stored_test(test: Json) -> Json:
    return SavedTest.model_validate(test).model_dump(exclude_defaults=True)


def hash_of(part: Json) -> str:
    """Of a draft or of one test. The order of keys counts, since it is the order of a form's fields."""
    return digest(part, 16)


def hashes_of(draft: Json, tests: Iterable[Json]) -> list[str]:
    return [hash_of(draft), *sorted(map(hash_of, tests))]


class _Sent(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class PushedFile(_Sent):
    file: str = Field(max_length=4096, description="Its path, for messages.")
    document: dict[str, Any] = Field(description="With its tests. Its links hold the ids of files.")
    id: FileId | None = Field(None, description="Without one, the file finds its workflow by name.")
    folder: FileId | None = Field(None, description="The id in its folder's lock.")
    seen: list[str] = Field([], description="The hashes that the lock has from the last pull.")
    blobs: list[str] = Field([], description="Git's ids of the file and of its tests' files.")
    tracked: bool = Field(False, description="Whether `history` covers this file's past.")


class Push(_Sent):
    files: list[PushedFile] = Field(min_length=1, max_length=2000)
    history: list[str] = Field([], description="Git's ids of what the checkout has held or pushed.")
    force: bool = Field(False, description="Overwrite newer edits.")
    allow_errors: bool = Field(False, description="Save drafts that can't run.")
    to_publish: bool = Field(False, description="Refuse what can't be published, and fill in `publishing`.")
    dry_run: bool = False


class Publishing(BaseModel):
    """`due` asks for a new version. With `inner`, it is published only inside the workflows that use it."""

    state: Literal["due", "live", "not-live", "inner"]
    version: int | None = Field(None, description="The version that already holds this draft.")
    fingerprint: str


class Outcome(BaseModel):
    file: str
    workflow: str | None = Field(None, description="Its id on this server, if it exists.")
    change: Literal["created", "updated", "unchanged"] = "unchanged"
    difference: str = Field("", description="From the server's YAML to the file's, if nothing was saved.")
    notes: list[str] = []
    faults: list[str] = []
    conflicts: list[str] = []
    publishing: Publishing | None = None


class Outcomes(BaseModel):
    items: list[Outcome]


class Pulled(BaseModel):
    id: str = Field(pattern=ID_PATTERN, description="Its id in files.")
    workflow: str = Field(description="Its id on this server.")
    created_at: datetime
    document: dict[str, Any] = Field(description="Its links hold the ids of files.")
    tests: list[dict[str, Any]]
    pushed_as: str | None = Field(None, description="Its name in the last pushed file.")
    pushed: list[str] = Field([], description="The hashes of what was last pushed.")
    pushed_earlier: list[str] = []
    pushed_from: str | None = Field(None, description="The folder of the last push, if it was the sender's.")
    pushed_blobs: list[str] = Field([], description="Git's ids of the files of the last push.")
    undo_mark: str | None = Field(None, description="For the lock, if a save has undone a push.")


class PulledPage(BaseModel):
    items: list[Pulled]
    next: str | None
    deleted: list[str] = Field([], description="On the last page, the ids of deleted workflows.")


def known_as(file: str, document: dict[str, Json]) -> str:
    """The name by which a file finds its workflow. Files that give none aren't all one "Untitled"."""
    return str(document.get("name", "").strip() or PureWindowsPath(file).stem)
