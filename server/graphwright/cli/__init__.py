"""The `graphwright` command. Each subcommand imports what it needs, which keeps `check` quick."""

import gc
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import click
from pydantic import ValidationError

from graphwright.cli.environment import ignore_library_settings
from graphwright.settings import Settings

_FORMS = ["python", "json", "yaml", "mermaid", "ascii", "passages", "helpers"]

_file: Callable[[Any], Any] = click.argument("file", type=click.File("rb"))
_paths: Callable[[Any], Any] = click.argument(
    "paths", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
_data_dir: Callable[[Any], Any] = click.option(
    "--data-dir", type=click.Path(file_okay=False, path_type=Path), help="Where everything is stored."
)
_project: Callable[[Any], Any] = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of your own Python, which workflows can call.",
)
_workspace: Callable[[Any], Any] = click.option(
    "--workspace", default="default", help="The id or name of the workspace whose stored data it may use."
)
# A replay and an export run none of the project's code. A script may still give every command the same flag.
_unused_project: Callable[[Any], Any] = click.option("--project", expose_value=False, hidden=True)


def _remote(command: Callable[..., None]) -> Any:
    """The options that name a server."""
    for option in (
        click.option("--workspace", help="Its id or name.  [default: your first]"),
        click.option(
            "--token", required=True, envvar="GRAPHWRIGHT_TOKEN", show_envvar=True, help="A builder's."
        ),
        click.option("--url", required=True, help="The server's address."),
    ):
        command = option(command)
    return command


def _settings(**flags: Any) -> Settings:
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        raise click.UsageError(f"The setting {problem['loc'][0]} is wrong: {problem['msg']}.") from None


@click.group()
@click.version_option(package_name="graphwright")
def main() -> None:
    """A visual builder for LangGraph workflows."""
    # With Python's default of 700, garbage collection takes much of the start-up time.
    gc.set_threshold(50_000)
    ignore_library_settings()
    # As on stderr, a character that the encoding lacks is escaped. On Windows, a pipe isn't UTF-8.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def launch() -> None:
    """Runs the command, and exits without Python's clean-up, which is slow and waits for busy threads."""
    try:
        main()
    except SystemExit as end:
        with suppress(BrokenPipeError):
            sys.stdout.flush()
        if isinstance(end.code, str):
            click.echo(end.code, err=True)
        os._exit(1 if isinstance(end.code, str) else end.code or 0)


@main.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on.  [default: 7440]")
@_data_dir
@_project
@click.option("--no-browser", is_flag=True, default=None, help="Print the link, but don't open it.")
@click.option("--no-worker", is_flag=True, default=None, help="Let `graphwright worker` execute the runs.")
def serve(**flags: Any) -> None:
    """Serve the editor and the API, and run workflows."""
    from graphwright.cli.serving import serve

    serve(_settings(**flags))


@main.command()
@_data_dir
@_project
def worker(**flags: Any) -> None:
    """Run workflows for the servers on a PostgreSQL database."""
    from graphwright.cli.process import work

    work(_settings(**flags))


@main.command()
@_file
@click.option("--input", "given", default="{}", metavar="JSON", help="The run's input. A file is its path.")
@click.option(
    "--files-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="workflow_files",
    show_default=True,
    help="Where the output's files are saved.",
)
@_data_dir
@_project
@_workspace
def run(file: IO[bytes], given: str, files_dir: Path, workspace: str, **flags: Any) -> None:
    """Run a workflow file with no server, and print its output as JSON."""
    from graphwright.cli.running import run_file

    run_file(file, given, files_dir, _settings(**flags), workspace)


@main.command()
@_paths
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML here too.")
@click.option("--coverage", is_flag=True, help="List the nodes and ports that no test reaches.")
@_project
def test(paths: tuple[Path, ...], junit: Path | None, coverage: bool, project: Path | None) -> None:
    """Replay the tests of workflow files or folders. Exits with 1 if any fails, and 2 if a file can't run."""
    from graphwright.cli.testing import test_paths

    test_paths(paths, junit, _settings(project=project), coverage=coverage)


@main.command("import")
@click.argument("graph", required=False)
@click.option("--whole", is_flag=True, help="Keep it as one node.")
@_project
def import_(graph: str | None, whole: bool, project: Path | None) -> None:
    """Print the workflow for a LangGraph program: MODULE:NAME, or its name in langgraph.json."""
    from graphwright.cli.importing import print_import

    settings = _settings(project=project)
    print_import(graph, settings if settings.project else _settings(project=Path.cwd()), whole=whole)


@main.command()
@_data_dir
@click.option("--url", help="Where you reach the server.  [default: http://localhost:7440]")
def recover_owner(data_dir: Path | None, url: str | None) -> None:
    """Sign the owner out everywhere, and print a link that sets their password."""
    from graphwright.cli.maintenance import recover_owner

    recover_owner(_settings(data_dir=data_dir), url)


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_data_dir
def backup(file: Path, data_dir: Path | None) -> None:
    """Write all stored data to a zip file. Safe while the server runs."""
    from graphwright.cli.maintenance import back_up

    back_up(_settings(data_dir=data_dir), file)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_data_dir
@click.option("--resume", is_flag=True, help="Put nothing on hold. Use it if the old server has stopped.")
def restore(file: Path, data_dir: Path | None, resume: bool) -> None:
    """Fill an empty data folder, or an empty PostgreSQL database, from a backup of either."""
    from graphwright.cli.maintenance import restore

    restore(_settings(data_dir=data_dir), file, resume=resume)


@main.command()
@_data_dir
@click.confirmation_option(prompt="Secrets that the current key can't decrypt will be deleted. Continue?")
def forget_secrets(data_dir: Path | None) -> None:
    """Delete the secrets that a lost secret key encrypted, so that the server can start."""
    from graphwright.cli.maintenance import forget_secrets

    forget_secrets(_settings(data_dir=data_dir))


@main.command()
@_paths
@_project
def check(paths: tuple[Path, ...], project: Path | None) -> None:
    """Print the diagnostics of workflow files or folders. Exits with 1 if any is an error."""
    from graphwright.cli.checking import check_paths

    check_paths(paths, _settings(project=project))


@main.command()
@_file
@click.option("--as", "form", type=click.Choice(_FORMS), default="python")
@click.option("--split", is_flag=True, help="Import the helpers from the file that --as helpers prints.")
@_data_dir
@_unused_project
@_workspace
def export(file: IO[bytes], form: Any, split: bool, workspace: str, data_dir: Path | None) -> None:
    """Print a workflow file as plain LangGraph Python, JSON, YAML or a diagram, or print its passages."""
    from graphwright.cli.exporting import export_file

    export_file(file, form, _settings(data_dir=data_dir), workspace, split=split)


@main.command()
@_paths
@_remote
@click.option("--publish", is_flag=True, help="Also make a live version of each workflow that has changed.")
@click.option("--note", default="", help="The note of those versions, such as the commit.")
@click.option("--dry-run", is_flag=True, help="Show the differences, and change nothing.")
@click.option("--force", is_flag=True, help="Overwrite newer edits on the server.")
@click.option("--allow-errors", is_flag=True, help="Also save drafts that can't run.")
@_unused_project
def push(paths: tuple[Path, ...], url: str, token: str, workspace: str | None, **flags: Any) -> None:
    """Send workflow files or folders to a server: all of them, or none.

    Exits with 1 for a file with errors, 3 for a newer edit on the server, and 4 if the server fails.
    """
    from graphwright.cli.pushing import PushOptions, push_paths
    from graphwright.cli.remote import Remote

    push_paths(paths, Remote(url, token, workspace), PushOptions(**flags))


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_remote
@click.option("--prune", is_flag=True, help="Delete the files of workflows that the server no longer has.")
@click.option("--dry-run", is_flag=True, help="List the changes, and write nothing.")
@click.option("--force", is_flag=True, help="Overwrite local changes.")
@_unused_project
def pull(folder: Path, url: str, token: str, workspace: str | None, **flags: Any) -> None:
    """Fetch a server's workflows and their tests as YAML.

    Exits with 1 for a file that can't be read, 3 if a local change would be lost, and 4 if the server fails.
    """
    from graphwright.cli.pulling import PullOptions, pull_into
    from graphwright.cli.remote import Remote

    pull_into(folder, Remote(url, token, workspace), PullOptions(**flags))
