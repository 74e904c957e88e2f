"""An exported program's files. Each lies in a folder of its own, as FILES_DIR/ID/NAME."""

import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cached_property
from pathlib import Path

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.file_drafts import FileContent, FileDraft, pieces_of
from graphwright_nodes.core.files import File, is_file, plain_name


class LocalFiles:
    def __init__(self) -> None:
        # The names of the workflow's own files, which lie beside the program, by id.
        self.beside: dict[str, str] = {}

    @property
    def max_bytes(self) -> int:
        return int(float(os.environ.get("MAX_FILE_MB") or 100) * 1024**2)

    @cached_property
    def folder(self) -> Path:
        return Path(os.environ.get("FILES_DIR") or "workflow_files").resolve()

    def find(self, file: File) -> Path | None:
        """Its path, which ends in its name."""
        if not is_file(file):
            return None
        path = self.folder / file["id"] / plain_name(file["name"])
        sources = list(path.parent.glob("*"))
        if file["id"] in self.beside:
            sources.append(Path(__file__).with_name(self.beside[file["id"]]))
        for source in sources:
            if not path.exists() and source.is_file():
                self.add(path.name, pieces_of(source))  # Other bytes get another folder.
        return path if path.exists() else None

    def path_of(self, file: File) -> Path:
        if path := self.find(file):
            return path
        if name := self.beside.get(file["id"]):
            raise NodeError("no-file", f"Put the workflow's own `{name}`, unchanged, beside this program.")
        raise NodeError("no-file", f"`{file['name']}` is not in {self.folder}.")

    @asynccontextmanager
    async def on_disk(self, file: File) -> AsyncIterator[Path]:
        yield self.path_of(file)

    def add(self, name: str, pieces: Iterable[bytes], type: str | None = None) -> File:
        with FileDraft(self.folder, name, self.max_bytes) as draft:
            draft.add(pieces)
            return self._keep(draft, type)

    async def save(self, name: str, content: FileContent, type: str | None = None) -> File:
        with FileDraft(self.folder, name, self.max_bytes) as draft:
            await draft.take(content)
            return self._keep(draft, type)

    def _keep(self, draft: FileDraft, type: str | None) -> File:
        file = draft.finish(type)
        (self.folder / file["id"]).mkdir(exist_ok=True)
        draft.path.replace(self.folder / file["id"] / file["name"])
        return file


FILES = LocalFiles()
