"""Where the bytes lie: in a folder, or in an S3 bucket. Each raises OSError when it fails."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING
from uuid import uuid4

from graphwright.storage.files import replace_durably
from graphwright_nodes.core.file_drafts import PIECE_BYTES

if TYPE_CHECKING:
    from obstore.store import S3Store


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()

    def __str__(self) -> str:
        return str(self._path)

    def path_of(self, key: str) -> Path:
        return self._path / key

    def has(self, key: str) -> bool:
        return self.path_of(key).is_file()

    def put(self, key: str, draft: Path) -> None:
        target = self.path_of(key)
        target.parent.mkdir(parents=True, exist_ok=True)
        # The draft may be on another disk, and then the move is a copy.
        beside = target.with_name(f"{target.name}.{uuid4().hex}.part")
        try:
            shutil.move(draft, beside)
            replace_durably(beside, target)
        finally:
            beside.unlink(missing_ok=True)

    def pieces(self, key: str, start: int, stop: int) -> Iterator[bytes]:
        return _pieces_between(self.path_of(key).open("rb"), start, stop)

    def delete(self, key: str) -> None:
        """Also what a killed `put` left of it."""
        target = self.path_of(key)
        for path in [target, *target.parent.glob(f"{target.name}.*.part")]:
            path.unlink(missing_ok=True)


def _pieces_between(source: IO[bytes], start: int, stop: int) -> Iterator[bytes]:
    with source:
        source.seek(start)
        while piece := source.read(min(PIECE_BYTES, stop - source.tell())):
            yield piece


class Bucket:
    """obstore reads the endpoint, the region and the credentials from the usual AWS_ variables."""

    def __init__(self, url: str) -> None:
        self._url = url

    def __str__(self) -> str:
        return self._url

    @cached_property
    def _store(self) -> "S3Store":
        from obstore.store import S3Store

        endpoints = (os.environ.get(name, "") for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT"))
        return S3Store.from_url(
            self._url,
            client_options={
                "allow_http": any(endpoint.startswith("http://") for endpoint in endpoints),
                # A download lasts as long as its client takes.
                "timeout": timedelta(days=1),
                "read_timeout": timedelta(minutes=1),
            },
            retry_config={"max_retries": 4, "retry_timeout": timedelta(minutes=1)},
        )

    @contextmanager
    def _failing_as_os_error(self) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except BaseError as error:
            raise OSError(str(error).partition("\n\nDebug source")[0]) from error

    def has(self, key: str) -> bool:
        with suppress(FileNotFoundError), self._failing_as_os_error():
            return bool(self._store.head(key))
        return False

    def put(self, key: str, draft: Path) -> None:
        with self._failing_as_os_error():
            self._store.put(key, draft, max_concurrency=1)  # Each part that is under way takes 5 MB.

    def pieces(self, key: str, start: int, stop: int) -> Iterator[bytes]:
        with self._failing_as_os_error():
            found = self._store.get(key, options={"range": (start, stop)} if stop else {})

        def stream() -> Iterator[bytes]:
            with self._failing_as_os_error():
                yield from map(bytes, found.stream(PIECE_BYTES))

        return stream()

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError), self._failing_as_os_error():
            self._store.delete(key)


Backend = Folder | Bucket


def open_backend(location: str | None, data_dir: Path) -> Backend:
    if location and location.startswith("s3://"):
        return Bucket(location)
    return Folder(Path(location) if location else data_dir / "files")


def key_of(space: str, id: str) -> str:
    return f"{space}/{id[:2]}/{id}"
