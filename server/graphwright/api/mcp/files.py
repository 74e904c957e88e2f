"""Files in a tool's arguments and results. Nothing that an argument names is ever opened or fetched."""

from base64 import b64decode, b64encode
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from mcp import types
from mcp_types.version import is_version_at_least
from pydantic import Field

from graphwright.api.access import site
from graphwright.api.mcp import rest
from graphwright.api.mcp.rest import Refused
from graphwright.api.mcp.tool import Result
from graphwright.language.state import Fields
from graphwright_nodes.core.files import files_in, is_file
from graphwright_nodes.kit import Json

MAX_READ_MB = 5
_MOST_LINKS = 20
_MOST_UPLOADS = 100
_FIRST_VERSION_WITH_LINKS = "2025-06-18"
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def how_to_give() -> str:
    return (
        'Give a file as {"name", "base64"} or {"name", "text"}. Or upload it with '
        f'`curl "{site()}/api/files?name=NAME" -H "Authorization: Bearer $KEY" --data-binary @FILE`, '
        "where KEY is this server's bearer token, and give the object that comes back. "
        "A path or a URL is never opened."
    )


def with_files_stored(fields: Fields, input: dict[str, Json]) -> dict[str, Json]:
    """The input, after an upload of each file that it gives by its content."""
    stored = dict(input)
    for name, value in input.items():
        if name in fields and fields[name].type in ("file", "files"):
            is_list = isinstance(value, list) and fields[name].type == "files"
            if is_list and sum(not is_file(item) for item in value) > _MOST_UPLOADS:
                raise Refused(f"too-large: `{name}` takes {_MOST_UPLOADS} files by content. Upload the rest.")
            stored[name] = [_stored(name, item) for item in value] if is_list else _stored(name, value)
    return stored


def _stored(field: str, value: Json) -> Json:
    if value is None or is_file(value):
        return value
    # Some models give every key of a schema, with null for those that they don't need.
    match {key: part for key, part in value.items() if part is not None} if isinstance(value, dict) else {}:
        case {"name": str(name), "text": str(text), **others} if others.keys() <= {"type", "size"}:
            content = text.encode()
        case {"name": str(name), "base64": str(digits), **others} if others.keys() <= {"type", "size"}:
            try:
                content = b64decode("".join(digits.split()), validate=True)
            except ValueError:
                raise Refused(
                    f"bad-input: The `base64` of `{field}` is not base64. {how_to_give()}"
                ) from None
        case _:
            raise Refused(f"bad-input: `{field}` takes a file. {how_to_give()}")
    return rest.send("POST", "files", body=content, name=name).get_json()


def _url(id: str) -> str:
    return f"{site()}/api/files/{id}"


def id_in(url: str) -> str:
    with suppress(ValueError):
        if (path := urlsplit(url).path).startswith("/api/files/"):
            return path.removeprefix("/api/files/")
    raise Refused("The only resources are the files that results link to.")


def with_links(result: Result, protocol_version: str) -> Result:
    if is_version_at_least(protocol_version, _FIRST_VERSION_WITH_LINKS):
        files = {file["id"]: file for file in files_in(result.structured_content)}
        result.content += [
            types.ResourceLink(uri=_url(id), name=file["name"], mime_type=file["type"], size=file["size"])
            for id, file in list(files.items())[:_MOST_LINKS]
        ]
    return result


def contents(id: str) -> types.TextResourceContents | types.BlobResourceContents:
    with rest.send("GET", "files", id) as response:
        if (response.content_length or 0) > MAX_READ_MB * 1024**2:
            advice = f"Download it from {_url(id)}, with the same bearer token."
            raise Refused(f"too-large: This file is over {MAX_READ_MB} MB. {advice}")
        content, kind = response.get_data(), response.mimetype
    if b"\0" not in content and kind != "application/pdf":
        with suppress(UnicodeError):
            return types.TextResourceContents(uri=_url(id), mime_type=kind, text=content.decode())
    return types.BlobResourceContents(uri=_url(id), mime_type=kind, blob=b64encode(content).decode())


def get_file(id: Annotated[str, Field(description="The file's `id`.")]) -> Result:
    """Get the content of a file in a run's output: as text, as an image, or else as base64."""
    found = contents(id)
    if isinstance(found, types.BlobResourceContents) and found.mime_type in _PICTURES:
        return Result(content=[types.ImageContent(data=found.blob, mime_type=found.mime_type)])
    return Result(content=[types.EmbeddedResource(resource=found)])
