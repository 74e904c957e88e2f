"""`graphwright import`."""

import click

from graphwright.cli.files import open_project, printable
from graphwright.errors import Refusal
from graphwright.importing import import_program
from graphwright.importing.listing import named_program
from graphwright.language.document import write_document
from graphwright.settings import Settings


def print_import(name: str | None, settings: Settings, *, whole: bool) -> None:
    project = open_project(settings)
    try:
        imported = import_program(project, named_program(project, name), whole=whole)
    except Refusal as error:
        raise click.ClickException(printable(str(error))) from None
    click.echo(write_document(imported.document).encode(), nl=False)
    for note in imported.notes:
        click.echo(printable(note), err=True)
