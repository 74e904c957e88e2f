"""`graphwright export`."""

from typing import IO

import click

from graphwright.cli.errors import explain_errors
from graphwright.cli.folders import check_file
from graphwright.cli.workspaces import chosen_workspace
from graphwright.errors import Refusal
from graphwright.export.forms import Form, export
from graphwright.knowledge.search import all_passages
from graphwright.knowledge.tables import BaseName
from graphwright.settings import Settings
from graphwright.storage.database import DATABASE_FILE, Database
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.kit import Json


def export_file(file: IO[bytes], form: Form, settings: Settings, workspace: str, *, split: bool) -> None:
    def passages_of(base: str) -> list[Json]:
        if not (saved := settings.data_dir / DATABASE_FILE).exists():
            raise click.ClickException(f"There is no database in {settings.data_dir}. Give --data-dir.")
        with explain_errors(settings):
            database = Database(saved)
            return all_passages(database, BaseName(database.fetch(chosen_workspace, workspace).id, base))

    try:
        made = export(check_file(file), form, passages_of, split=split)
    except (Refusal, TooLarge) as error:
        raise click.ClickException(f"{file.name}: {error}") from None
    click.echo(made.text.encode(), nl=False)
    if form == "python":
        click.echo(
            "This code runs outside the sandbox. Read it first, unless you wrote the workflow.", err=True
        )
    if made.helpers:
        click.echo(f"It needs {made.helpers} beside it. Export that with --as helpers.", err=True)
    if made.passages:
        click.echo(f"It needs {made.passages} beside it. Export that with --as passages.", err=True)
