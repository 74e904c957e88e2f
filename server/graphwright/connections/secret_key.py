"""Makes sure that the secret key is the one that the stored secrets were sealed with."""

from pathlib import Path

from sqlalchemy import Connection, TableClause, column, inspect, select, table, update

from graphwright.audit.log import audit
from graphwright.connections.vault import KEY_FILE, Vault
from graphwright.storage.database import Database, UnusableDatabase

# In place of a secret that the operator has given up.
_FORGOTTEN = ""
_WITHOUT_THE_KEY = (
    "If the key is lost for good, run `graphwright forget-secrets` with the same settings. "
    "All else is kept, and you enter the connections' secrets again."
)


def _sealed_tables(connection: Connection) -> list[TableClause]:
    """Any package may store secrets, in a column named `sealed`."""
    found = inspect(connection).get_multi_columns()
    names = [name for (_, name), columns in found.items() if any(c["name"] == "sealed" for c in columns)]
    return [table(name, column("sealed")) for name in names]


def _sealed_values(connection: Connection) -> list[str]:
    tables = _sealed_tables(connection)
    return [value for each in tables for value in connection.scalars(select(each.c.sealed)) if value]


def _vault(folder: Path, key: str | None) -> Vault:
    try:
        return Vault(folder, key)
    except ValueError:
        raise UnusableDatabase(
            f"{folder / KEY_FILE} is damaged. Put back a good copy; a backup has one. "
            "If there is none, delete the file and run `graphwright forget-secrets`."
        ) from None


def open_vault(connection: Connection, folder: Path, key: str | None) -> Vault:
    """`key` is that of the settings. Without it the folder's is used, or made if no secret is stored yet."""
    sealed, file = _sealed_values(connection), folder / KEY_FILE
    if sealed and key is None and not file.exists():
        raise UnusableDatabase(
            f"{file} is missing, and the stored secrets can't be read without it. "
            "Put it back (a backup has a copy), or set GRAPHWRIGHT_SECRET_KEY to its text. "
            f"{_WITHOUT_THE_KEY}"
        )
    vault = _vault(folder, key)
    if sealed and all(vault.open(value) is None for value in sealed):
        given = f"GRAPHWRIGHT_SECRET_KEY, which takes the place of {file}," if key else file
        raise UnusableDatabase(
            f"{given} holds another secret key than the stored secrets were saved with. "
            f"Use that key; a backup has a copy. {_WITHOUT_THE_KEY}"
        )
    return vault


def forget_secrets(database: Database, folder: Path, key: str | None) -> int:
    """Gives up the secrets that today's key can't open, and says how many those were."""
    vault = _vault(folder, key)
    with database.write() as transaction:
        connection = transaction.connection()
        lost = [value for value in _sealed_values(connection) if vault.open(value) is None]
        for each in _sealed_tables(connection):
            connection.execute(update(each).where(each.c.sealed.in_(lost)).values(sealed=_FORGOTTEN))
        if lost:
            audit(transaction, "connection.secrets_forgotten", "all connections", secrets=len(lost))
        if database.postgres:
            connection.exec_driver_sql("DELETE FROM deployment WHERE name = 'key'")
    return len(lost)
