"""The formats that can be written, by a name's ending."""

from collections.abc import Callable
from typing import TypeAlias

from graphwright_nodes.core.files import plain_name
from graphwright_nodes.kit import Json, NodeError

FileWriter: TypeAlias = Callable[[Json], bytes]

# The module and the function. A module is loaded when it is needed, and an export copies only those.
WRITERS = {
    ".csv": ("csv_file", "csv_bytes"),
    ".docx": ("docx_file", "docx_bytes"),
    ".htm": ("html_file", "html_bytes"),
    ".html": ("html_file", "html_bytes"),
    ".json": ("text_file", "json_bytes"),
    ".markdown": ("text_file", "markdown_bytes"),
    ".md": ("text_file", "markdown_bytes"),
    ".txt": ("text_file", "text_bytes"),
    ".xlsx": ("xlsx_file", "xlsx_bytes"),
}
VERBATIM_WRITER = ("text_file", "text_bytes")
UNKNOWN_ENDING = (
    "End the name with .csv, .xlsx, .json, .md, .html, .docx or .txt. "
    "For another format of text, turn on `verbatim`."
)


class Unwritable(Exception):
    """The message names the cause, and what to do."""


def name_ending(name: str) -> str:
    _, dot, ending = name.rstrip(". \t\r\n").rpartition(".")
    return (dot + ending).lower() if dot else ""


def written_name(name: str) -> str:
    """`{{ title }}.csv` with no title would be a hidden file that has no ending."""
    name = plain_name(name.strip())
    return f"file{name}" if name.rfind(".") == 0 else name


def file_bytes(name: str, content: Json, writer: FileWriter | None) -> bytes:
    try:
        if writer is None:
            raise Unwritable(UNKNOWN_ENDING)
        return writer(content)
    except Unwritable as error:
        raise NodeError("unwritable", f"`{name}` can't be written. {error}") from None


def wrong_content(content: Json, wanted: str) -> Unwritable:
    gave = "null" if content is None else f"{content!r:.60}"
    return Unwritable(f"`content` must give {wanted}, and gave {gave}.")
