"""`graphwright export`."""

from typing import IO

import click

from graphwright.cli.files import check_file
from graphwright.runs.engine import DATABASE_FILE
from graphwright.runs.exporting import Form, export
from graphwright.runs.refusal import Refusal
from graphwright.settings import Settings
from graphwright.storage.database import Database
from graphwright_nodes.kit.errors import TooLarge


def export_file(file: IO[bytes], form: Form, settings: Settings) -> None:
    checked, database = check_file(file), None
    if form == "passages":
        if not (saved := settings.data_dir / DATABASE_FILE).exists():
            raise click.ClickException(f"There is no database in {settings.data_dir}. Give --data-dir.")
        database = Database(saved)
    try:
        made = export(checked, form, database)
    except (Refusal, TooLarge) as error:
        raise click.ClickException(f"{file.name}: {error}") from None
    click.echo(made.text.encode(), nl=False)
    if form == "python":
        click.echo(
            "This code runs outside the sandbox. Read it first, unless you wrote the workflow.", err=True
        )
    if made.passages:
        click.echo(f"It needs {made.passages} beside it. Export that with --as passages.", err=True)
