"""The data folder's secrets: the owner's token, and the key that connections are sealed with."""

import json
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock

from graphwright.storage.database import UnusableDatabase
from graphwright.storage.files import replace_durably
from graphwright_nodes.kit import Json

KEY_FILE = "secret.key"
TOKEN_FILE = "token"


def kept_secret(file: Path, make: Callable[[], str]) -> str:
    if not file.exists():
        # Only its owner can read a temporary file, and a crash leaves no half-written secret.
        with FileLock(file.with_name("secrets.lock")):  # Several processes may start at once.
            if not file.exists():
                with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
                    draft.write(make())
                replace_durably(Path(draft.name), file)
    return file.read_text(encoding="utf-8-sig").strip()


def owner_token(folder: Path) -> str:
    with suppress(UnicodeDecodeError):
        token = kept_secret(folder / TOKEN_FILE, lambda: secrets.token_urlsafe(32))
        if token and token.isprintable():
            return token
    raise UnusableDatabase(f"{folder / TOKEN_FILE} is damaged. Delete it, and a new owner's token is made.")


class Vault:
    def __init__(self, folder: Path, key: str | None = None) -> None:
        self.key = key or kept_secret(folder / KEY_FILE, lambda: Fernet.generate_key().decode())
        self._fernet = Fernet(self.key)

    def seal(self, value: Json) -> str:
        return self._fernet.encrypt(json.dumps(value).encode()).decode()

    def open(self, sealed: str) -> Json:
        """The value, or None if it was sealed with another key."""
        try:
            return json.loads(self._fernet.decrypt(sealed))
        except InvalidToken:
            return None
