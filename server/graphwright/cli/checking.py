"""`graphwright check`: prints the diagnostics of files."""

from collections.abc import Sequence
from pathlib import Path

import click

from graphwright.cli.files import describe, open_project, printable
from graphwright.cli.folders import check_path, is_one_file, workflow_files
from graphwright.settings import Settings
from graphwright.team_code.catalog import Catalog
from graphwright.team_code.checks import with_project_checks


def check_paths(paths: Sequence[Path], settings: Settings) -> None:
    has_errors, catalog = False, Catalog(open_project(settings))
    files = workflow_files(paths)
    for path in files:
        try:
            checked = with_project_checks(check_path(path, files), catalog)
        except click.ClickException as error:
            error.show()
            has_errors = True
            continue
        prefix = "" if is_one_file(paths) else f"{printable(str(path))}: "
        for line in [*map(describe, checked.diagnostics)] or ["No problems found."]:
            click.echo(prefix + line)
        has_errors |= bool(checked.errors)
    raise SystemExit(1 if has_errors else 0)
