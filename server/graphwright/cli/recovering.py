"""`graphwright recover-owner`."""

import click

from graphwright.runs.engine import DATABASE_FILE
from graphwright.runs.people import accounts
from graphwright.runs.people.person import OWNER
from graphwright.settings import Settings
from graphwright.storage.database import Database, UnusableDatabase


def recover_owner(settings: Settings, site: str | None) -> None:
    file = settings.data_dir / DATABASE_FILE
    if not settings.database_url and not file.exists():
        raise click.ClickException(f"There is no Graphwright data in {settings.data_dir}. Give --data-dir.")
    try:
        code = accounts.recover_owner(Database(settings.database_url or file))
    except UnusableDatabase as error:
        raise click.ClickException(str(error)) from None
    link = accounts.invitation_link(site or f"http://localhost:{settings.port}", OWNER, code)
    click.echo(
        "The owner's password, sessions and API tokens no longer work; GRAPHWRIGHT_TOKEN still does.\n"
        f"With the server running, choose a new password here:\n\n  {link}\n"
    )
