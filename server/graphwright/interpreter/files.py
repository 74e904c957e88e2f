"""Where the component and its compiled form are kept. A file's name holds a hash of what it was made from."""

import hashlib
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

GUEST = Path(__file__).with_name("guest")
# The build fills it. It is as trusted as the Python files beside it.
BUILT = Path(__file__).with_name("built")


def guest_sources() -> list[Path]:
    return sorted(file for file in GUEST.iterdir() if file.suffix in (".py", ".wat", ".wit"))


def component_name() -> str:
    sources = [*guest_sources(), Path(__file__).with_name("component.py")]
    return f"python-{hashlib.sha256(b''.join(map(Path.read_bytes, sources))).hexdigest()[:16]}.wasm"


def compiled_prefix() -> str:
    # Workers are given the result, which spares them these slow imports.
    import platform
    from importlib.metadata import version

    return f"{Path(component_name()).stem}-{sys.platform}-{platform.machine()}-{version('wasmtime')}"


def compiled_files(prefix: str, folders: list[Path]) -> list[Path]:
    return [file for folder in folders for file in sorted(folder.glob(f"{prefix}-*.cwasm"))]


def is_intact(compiled: Path) -> bool:
    """wasmtime runs a compiled file without checking it, so its name ends in a checksum."""
    checksum = 0
    with suppress(OSError), compiled.open("rb") as file:
        while block := file.read(256 * 1024):
            checksum = zlib.crc32(block, checksum)
        return compiled.stem.endswith(f"-{checksum:08x}")
    return False


def store_compiled(folder: Path, prefix: str, data: bytes | bytearray) -> Path:
    return store(folder / f"{prefix}-{zlib.crc32(data):08x}.cwasm", data)


def store(file: Path, data: bytes | bytearray) -> Path:
    """Other processes see the whole file or none, and keep the one that they have open."""
    part = file.with_suffix(f".{os.getpid()}.part")
    try:
        part.write_bytes(data)
        part.chmod(0o644)
        return part.replace(file)
    finally:
        part.unlink(missing_ok=True)


def private_folders(candidates: list[Path]) -> Iterator[Path]:
    """Those that exist or can be made, and that no other user can change. A compiled file is machine code."""
    for candidate in candidates:
        with suppress(OSError):
            for missing in [each for each in (*reversed(candidate.parents), candidate) if not each.exists()]:
                missing.mkdir(mode=0o700, exist_ok=True)
            if _is_private(folder := candidate.resolve()):
                yield folder


def _is_private(folder: Path) -> bool:
    if sys.platform == "win32":  # The candidates are in the user's own profile.
        return True
    for each in (folder, *folder.parents):
        found = each.stat()
        # In a sticky folder such as /tmp, others can add entries but can't replace ours.
        is_sticky_parent = each != folder and found.st_mode & stat.S_ISVTX
        is_shared = found.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not is_sticky_parent
        if is_shared or found.st_uid not in (0, os.geteuid()):
            return False
    return True
