"""The commands `backup`, `restore`, `recover-owner` and `forget-secrets`."""

from pathlib import Path

import click

from graphwright.accounts import accounts
from graphwright.accounts.person import OWNER
from graphwright.backups import archive
from graphwright.cli.errors import explain_errors
from graphwright.connections import secret_key
from graphwright.files.backends import open_backend
from graphwright.settings import Settings
from graphwright.storage.database import DATABASE_FILE, Database


def _existing_database(settings: Settings) -> Database:
    file = settings.data_dir / DATABASE_FILE
    if not settings.database_url and not file.exists():
        raise click.ClickException(f"There is no Graphwright data in {settings.data_dir}. Give --data-dir.")
    return Database(settings.database_url or file)


def recover_owner(settings: Settings, site: str | None) -> None:
    with explain_errors(settings):
        code = accounts.recover_owner(_existing_database(settings))
    link = accounts.invitation_link(site or f"http://localhost:{settings.port}", OWNER, code)
    click.echo(
        "The owner's password, sessions and API tokens no longer work; GRAPHWRIGHT_TOKEN still does.\n"
        f"With the server running, choose a new password here:\n\n  {link}\n"
    )


def forget_secrets(settings: Settings) -> None:
    with explain_errors(settings):
        database = _existing_database(settings)
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        count = secret_key.forget_secrets(database, settings.data_dir, settings.secret_key)
    if count:
        click.echo(f"Secrets deleted: {count}. Start the server, and enter them again under Connections.")
    else:
        click.echo("The current key decrypts every stored secret, so nothing was deleted.")


def back_up(settings: Settings, file: Path) -> None:
    with explain_errors(settings):
        backend = open_backend(settings.file_store, settings.data_dir)
        missing = archive.back_up(
            settings.data_dir, settings.database_url, settings.secret_key, backend, file
        )
    click.echo(f"Wrote {file}. It holds the key to your connections' secrets, so keep it private.")
    if missing:
        raise click.ClickException(
            f"The backup lacks files that are missing or damaged in {backend}: {len(missing)}, "
            f"such as {min(missing)}. Give this command the server's GRAPHWRIGHT_FILE_STORE and --data-dir."
        )


def restore(settings: Settings, file: Path, *, resume: bool) -> None:
    with explain_errors(settings):
        backend = open_backend(settings.file_store, settings.data_dir)
        archive.restore(
            file, settings.data_dir, settings.database_url, settings.secret_key, backend, on_hold=not resume
        )
    if resume:
        click.echo("Restored. Unfinished runs continue, and triggers fire, when the server starts.")
    else:
        click.echo("Restored, and on hold: no run continues and no trigger fires until an admin releases it.")
