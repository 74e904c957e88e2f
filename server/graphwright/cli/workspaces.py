"""The option `--workspace`."""

import click
from sqlmodel import Session, select

from graphwright.storage.workspaces import WorkspaceRow, find_workspace


def chosen_workspace(session: Session, id_or_name: str) -> WorkspaceRow:
    if (row := find_workspace(session, id_or_name)) is None:
        names = ", ".join(sorted(session.exec(select(WorkspaceRow.name))))
        raise click.ClickException(f"There is no workspace `{id_or_name}`. The data folder has: {names}.")
    return row
