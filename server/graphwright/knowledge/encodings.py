"""Shows how a document reads in an encoding, so that a person can choose the right one."""

import re
from itertools import islice

from pydantic import BaseModel, Field

from graphwright.errors import bad_input

_PREVIEW_LINES = 8
_PREVIEW_BYTES = 200
# Only lines with a byte beyond ASCII differ from one encoding to the next.
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")


class EncodingPreview(BaseModel):
    lines: list[str] = Field(description="The first lines that hold more than ASCII.")
    fits: bool = Field(description="Whether these lines are valid in the encoding. They may still be wrong.")


def checked_encoding(name: str) -> str:
    try:
        b"a\xff".decode(name, "replace")
    except (LookupError, ValueError):
        raise bad_input(f"There is no encoding named `{name}`. Try windows-1252 or gb18030.") from None
    return name


def encoding_preview(body: bytes, encoding: str) -> EncodingPreview:
    lines = []
    for found in islice(_BEYOND_ASCII.finditer(body), _PREVIEW_LINES):
        lead = re.split(rb"[\r\n]", body[max(0, found.start() - _PREVIEW_BYTES // 2) : found.start()])[-1]
        line = (lead + found[0][:_PREVIEW_BYTES]).decode(encoding, "replace")
        # The cut may fall within a character.
        lines.append(f"{line[:-1]}…" if len(found[0]) > _PREVIEW_BYTES else line)
    return EncodingPreview(lines=lines, fits=not any("\ufffd" in line for line in lines))
