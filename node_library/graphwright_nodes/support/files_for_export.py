"""An exported program's files. Each lies in a folder of its own, as FILES_DIR/ID/NAME."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.file_drafts import FileContent, FileDraft
from graphwright_nodes.core.files import File


class LocalFiles:
    max_bytes = 100 * 1024**2

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("FILES_DIR") or "workflow_files").resolve()

    def path_of(self, file: File) -> Path:
        if (path := next((self.folder / file["id"]).glob("*"), None)) is None:
            raise NodeError("no-file", f"`{file['name']}` is not in {self.folder}.")
        return path

    @asynccontextmanager
    async def on_disk(self, file: File) -> AsyncIterator[Path]:
        yield self.path_of(file)

    async def save(self, name: str, content: FileContent, type: str | None = None) -> File:
        with FileDraft(self.folder, name, self.max_bytes) as draft:
            await draft.take(content)
            file = draft.finish(type)
            (self.folder / file["id"]).mkdir(exist_ok=True)
            draft.path.replace(self.folder / file["id"] / file["name"])
        return file


FILES = LocalFiles()
