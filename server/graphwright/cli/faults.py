"""Turns the ways that opening the data can fail into a line for the operator."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from filelock import Timeout
from sqlalchemy.exc import DBAPIError

from graphwright.settings import Settings
from graphwright.storage.database import UnusableDatabase


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise click.ClickException(
            f"Another Graphwright is using {settings.data_dir}. Stop it first."
        ) from None
    except (UnusableDatabase, OSError) as error:
        raise click.ClickException(str(error)) from None
    except DBAPIError as error:
        raise click.ClickException(f"The database refused: {error.orig}") from None
