"""Previews of files: their pages as pictures, and the start of their text or rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from flask import Response, request
from pydantic import BaseModel, Field

from graphwright.api.file_access import require_readable
from graphwright.api.files import using_the_store
from graphwright.api.shapes import ById, Query, blueprint, use
from graphwright.documents.previews.turns import Previews, Task
from graphwright_nodes.core.files import plain_name
from graphwright_nodes.kit import File

routes = blueprint("file_previews")

_RELEASE = version("graphwright")
_JPEG = {"content": {"image/jpeg": {"schema": {"type": "string", "format": "binary"}}}}


class FilePages(BaseModel):
    count: int
    sizes: list[tuple[float, float]] = Field(description="The width and height of the first 2,000 pages.")


class FileExcerpt(BaseModel):
    """It has `text`, or `columns` and `rows`."""

    text: str
    columns: list[str]
    rows: list[list[Any]]
    warnings: list[str]
    is_cut: bool


class ByPage(ById):
    page: int = Field(ge=1)


class PictureQuery(Query):
    width: int = Field(1200, ge=16, le=3200, description="In pixels. An image is never enlarged.")


class ExcerptQuery(Query):
    form: Literal["markdown", "rows", "plain"] = Field(
        "markdown", description="`plain` gives a text file's own characters."
    )
    name: str | None = Field(None, description="Its ending tells the format.")


def _preview(file: File, task: Task, content_type: str, **options: str | int) -> Response:
    @contextmanager
    def on_disk() -> Iterator[Path]:
        with using_the_store() as store, store.on_disk(file["id"]) as path:
            yield path

    # A browser keeps it, and asks each time whether it may still show it.
    response = Response(content_type=content_type, headers={"Cache-Control": "private, no-cache"})
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.set_etag(tag := f"{file['id']}-{_RELEASE}")
    if tag in request.if_none_match:
        response.status_code = 304
    else:
        response.data = use(Previews).make(task, on_disk, **options)
    return response


@routes.get("/files/<id>/pages", responses={200: FilePages, 304: None})
def get_file_pages(path: ById) -> Response:
    """The pages of a PDF or an image"""
    return _preview(require_readable(path.id), "page_sizes", "application/json")


@routes.get("/files/<id>/pages/<page>", responses={200: _JPEG, 304: None})
def get_file_page(path: ByPage, query: PictureQuery) -> Response:
    """One page of a PDF or an image, as a picture"""
    file = require_readable(path.id)
    return _preview(file, "page_picture", "image/jpeg", page=path.page, width=query.width)


@routes.get("/files/<id>/excerpt", responses={200: FileExcerpt, 304: None})
def get_file_excerpt(path: ById, query: ExcerptQuery) -> Response:
    """The start of a file's text, or its first rows"""
    file = require_readable(path.id)
    name = plain_name(query.name or file["name"])
    return _preview(file, "excerpt", "application/json", name=name, media_type=file["type"], form=query.form)
