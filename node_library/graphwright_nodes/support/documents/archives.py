"""Checks an Office file before a parser opens it."""

import io
import zipfile

from graphwright_nodes.support.documents.results import Unreadable

MAX_UNPACKED_BYTES = 200 * 1024**2
# Both an old Office file and an encrypted new one are such a compound file.
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


def check_office_file(data: bytes, kind: str) -> None:
    """Refuses a DOCX, PPTX or XLSX file that is encrypted, broken or unpacks to too much."""
    if data.startswith(COMPOUND_FILE):
        raise Unreadable(f"This file has a password, or an old format. Save it as {kind} without a password.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Unreadable(f"This file unpacks to over {MAX_UNPACKED_BYTES // 1024**2} MB. Split it up.")
