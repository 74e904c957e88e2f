"""A request's body that is a file, or multipart. It is streamed from disk."""

import asyncio
import hashlib
import json
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import httpx2

from graphwright_nodes.core.file_drafts import ANY_BYTES, pieces_of
from graphwright_nodes.core.files import File, files_in, is_file, plain_name
from graphwright_nodes.core.values import as_text
from graphwright_nodes.kit import Files, Json
from graphwright_nodes.support.http.request import BODY_METHODS, bad_body

_FILE_AS_TEXT = re.compile(r'\[?\{"id": "[0-9a-f]{64}", "name": ')


def split_upload(method: str, parts: Mapping[str, Json]) -> tuple[dict[str, Json], dict[str, Json]]:
    """The parts for `build_request`, and the upload: {file}, {multipart} or nothing."""
    rest = dict(parts)
    if is_file(rest.get("body")):
        return rest, {"file": rest.pop("body")}
    if any(files_in(rest.get("form"))):
        raise bad_body("A `form` can't carry a file, so use `multipart`", rest["form"])
    if method in BODY_METHODS and any(files_in(rest.get("spare"))):
        rest["multipart"] = rest.pop("spare")
    if "multipart" not in rest:
        return rest, {}
    if not isinstance(form := rest.pop("multipart"), dict) or is_file(form):
        raise bad_body("`multipart` must give an object of texts and files, such as {'file': invoice}", form)
    if not list(_multipart_pairs(form)):
        raise bad_body("`multipart` must give at least one text or file", form)
    return rest, {"multipart": form}


def _multipart_pairs(form: Mapping[str, Json]) -> Iterator[tuple[str, Json]]:
    """A list of texts and files is a repeated name. Anything deeper is one part of JSON."""

    def is_nested(value: Json) -> bool:
        return isinstance(value, dict | list) and not is_file(value)

    for name, value in form.items():
        is_repeated = isinstance(value, list) and not any(map(is_nested, value))
        for item in value if is_repeated else [value]:
            if is_nested(item) and any(files_in(item)):
                raise bad_body(
                    f"A file must be a part of its own, so `{name:.80}` can't hold one inside", item
                )
            if isinstance(item, str) and _FILE_AS_TEXT.match(item):
                raise bad_body(f"To send a file as `{name:.80}`, put no quotes around its {{{{ }}}}", item)
            if item is not None:
                yield name, item


@dataclass
class _StreamedBody:
    """It starts again for each redirect, and reads the disk off the event loop."""

    pieces: Callable[[], Iterable[bytes]]

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pieces = iter(self.pieces())
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            yield piece


@asynccontextmanager
async def with_upload(
    request: httpx2.Request, upload: Mapping[str, Json], files: Files
) -> AsyncIterator[httpx2.Request]:
    """A copy of the request with the upload as its body."""
    headers = request.headers.copy()
    async with AsyncExitStack() as held:

        async def part_of(value: Json) -> Any:
            if not is_file(value):
                return None, as_text(value), "application/json" if isinstance(value, dict | list) else None
            path = await held.enter_async_context(files.on_disk(value))
            return plain_name(value["name"]), held.enter_context(path.open("rb")), _type_to_send(value)

        if file := upload.get("file"):
            path = await held.enter_async_context(files.on_disk(file))
            headers.setdefault("Content-Type", _type_to_send(file))
            headers["Content-Length"], body = (
                str(path.stat().st_size),
                _StreamedBody(partial(pieces_of, path)),
            )
        else:
            # A repeat has the same boundary, since a service may compare bodies by their idempotency key.
            boundary = hashlib.sha256(json.dumps(upload).encode()).hexdigest()[:32]
            label = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
            form = [(name, await part_of(value)) for name, value in _multipart_pairs(upload["multipart"])]
            encoded = httpx2.Request("POST", request.url, headers=label, files=form)
            own = re.sub(r"(?i);\s*boundary=[^;]*", "", headers.get("Content-Type", ""))
            kind = own if own.lower().startswith("multipart/") else "multipart/form-data"
            headers["Content-Type"] = f"{kind}; boundary={boundary}"
            headers["Content-Length"] = encoded.headers["Content-Length"]
            body = _StreamedBody(lambda: cast(Iterable[bytes], encoded.stream))
        headers.pop("Transfer-Encoding", None)
        yield httpx2.Request(
            request.method, request.url, headers=headers, content=body, extensions=request.extensions
        )


def _type_to_send(file: File) -> str:
    """A node may have put any text there."""
    return file["type"] if re.fullmatch(r"[!-~][ -~]*", file["type"]) else ANY_BYTES
