"""Checks an Office file before a parser opens it."""

import io
import zipfile
from copy import copy

from graphwright_nodes.support.documents.results import Unreadable

MAX_UNPACKED_BYTES = 200 * 1024**2
_MAX_ZIP_ENTRIES = 20_000
# Both an old Office file and an encrypted new one are such a compound file.
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1")


def check_office_file(data: bytes, kind: str) -> None:
    """Refuses a DOCX, PPTX or XLSX file that is encrypted, broken or unpacks to too much."""
    if data.startswith(COMPOUND_FILE):
        raise Unreadable(f"This file has a password, or an old format. Save it as {kind} without a password.")
    too_large = Unreadable(f"This file unpacks to over {MAX_UNPACKED_BYTES // 1024**2} MB. Split it up.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if len(entries) > _MAX_ZIP_ENTRIES:
            raise Unreadable(f"This file has over {_MAX_ZIP_ENTRIES:,} parts. Split it up.")
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise too_large
        if any(entry.flag_bits & 1 for entry in entries):
            raise Unreadable(f"This file has a password. Save it as {kind} without one.")
        room = MAX_UNPACKED_BYTES
        for entry in entries:
            if (room := room - _unpacked_size(archive, entry, room)) < 0:
                raise too_large


def _unpacked_size(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, limit: int) -> int:
    """The size that an entry states may be a lie, so it is unpacked in pieces, up to just past the limit."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("Office packs in no other way, and zipfile unpacks the others whole.")
    unbounded, size = copy(entry), 0
    unbounded.file_size = 2 * MAX_UNPACKED_BYTES
    with archive.open(unbounded) as content:
        while size <= limit and (piece := content.read(1024**2)):
            size += len(piece)
    return size
