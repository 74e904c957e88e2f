"""`graphwright run`: runs a file as the server does, on a scratch database."""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import IO

import click

from graphwright.approvals import voting
from graphwright.cli.errors import explain_errors
from graphwright.cli.files import check_file, describe, mcp_programs, open_project, printable
from graphwright.cli.interrupts import is_interrupt, read_answer
from graphwright.connections.addresses import AddressRule
from graphwright.connections.secret_key import open_vault
from graphwright.errors import Conflict, Refusal
from graphwright.files.store import open_store
from graphwright.language.document import BadDocument, read_json
from graphwright.parts import Parts, node_services
from graphwright.runs import events
from graphwright.runs.approval_view import Approval
from graphwright.runs.lifecycle import Runs
from graphwright.runs.starting import Origin, RunRequest
from graphwright.runs.views import Run
from graphwright.settings import Settings
from graphwright.storage.database import DATABASE_FILE, Database
from graphwright.team_code import Project
from graphwright.team_code.catalog import Catalog
from graphwright.team_code.checks import with_project_checks
from graphwright.worker.direct import dispatch_directly
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.core.streams import print_json, read_stdin_line
from graphwright_nodes.kit import Json


def run_file(file: IO[bytes], given: str, settings: Settings) -> None:
    project = open_project(settings)
    checked = with_project_checks(check_file(file), Catalog(project))
    for diagnostic in checked.diagnostics:
        _print(describe(diagnostic))
    if checked.errors:
        raise SystemExit(1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        parts = _scratch_parts(Path(scratch), settings, project)
        try:
            if not isinstance(values := read_json(given), dict):
                raise BadDocument("It must be a JSON object.")
            workflow = parts.workflows.create(checked.standalone)
            run_id, _ = parts.starter.start(RunRequest(workflow.id, values), Origin())
            run = _follow(parts.database, parts.runs, run_id)
        except (Refusal, BadDocument, TooLarge) as error:
            raise click.ClickException(f"--input: {error}") from None
    if run.error:
        place = f" at {run.error.node}" if run.error.node else ""
        raise click.ClickException(f"{run.error.code}{place}: {run.error.message}")
    print_json(run.output)


def _scratch_parts(scratch: Path, settings: Settings, project: Project) -> Parts:
    """The run is stored in a scratch database. Connections and knowledge come from the user's, if any."""
    with explain_errors(settings):
        database, saved = Database(scratch / DATABASE_FILE), settings.data_dir / DATABASE_FILE
        if settings.database_url or saved.exists():
            source, folder = Database(settings.database_url or saved), settings.data_dir
        else:
            source, folder = database, scratch
        with source.read() as session:
            vault = open_vault(session.connection(), folder, settings.secret_key)
    rule = AddressRule(server_on_loopback=True)
    files = open_store(database, scratch, max_mb=settings.max_file_mb)
    services = node_services(source, vault, rule, mcp_programs(settings), files, project)
    parts = Parts(database, services, settings.max_runs)
    dispatch_directly(database, parts.executor, parts.loop)
    return parts


def _print(text: str, *, end: bool = True) -> None:
    click.echo(printable(text), err=True, nl=end)


def _follow(database: Database, runs: Runs, run_id: str) -> Run:
    after, mid_line = 0, False
    while True:
        run = runs.get(run_id, 0.05)
        new_events = database.fetch(events.read, run_id, after, sys.maxsize)
        for event in new_events:
            after = event.seq
            if event.type == "token":
                _print(event.data["text"], end=False)
                mid_line = True
            elif line := _progress(event):
                _print("\n" * mid_line + line)
                mid_line = False
        if run.finished_at:
            return run
        if run.status == "waiting":
            _handle_wait(database, run)


def _progress(event: events.Event) -> str | None:
    match event.type:
        case "node.finished":
            facts = ", ".join([f"{event.data['duration_ms']:.0f} ms", *event.data.get("marks", ())])
            return f"{event.node} -> {', '.join(event.data['ports'])} ({facts})"
        case "node.retrying" | "node.failed":
            return f"{event.node}: {event.type.removeprefix('node.')}: {event.data['error']['message']}"
        case "node.detail" if event.data["kind"] in ("print", "traceback"):
            return str(event.data["text"]).rstrip("\n")
        case "node.detail" if event.data["kind"] == "inner_step":
            path, took = " > ".join(event.data["path"]), f"{event.data['duration_ms']:.0f} ms"
            return f"{event.node} > {path}: {event.data['status']} ({took})"
        case "node.waiting":
            return f"{event.node}: waiting"
    return None


def _handle_wait(database: Database, run: Run) -> None:
    if run.approvals:
        _ask(database, run.approvals[0])
    elif run.waits and not any(wait.until for wait in run.waits):
        raise click.ClickException(f"`{run.waits[0].node}` waits for an event. Only a server takes events.")
    else:
        time.sleep(0.05)


def _ask(database: Database, approval: Approval) -> None:
    _print(f"\n{approval.node}: {approval.message}")
    for name, value in approval.values.items():
        if not (is_interrupt(approval) and name == "answer"):
            _print(f"  {name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
    while True:
        try:
            voting.answer_at_terminal(database, approval.id, *_answer(approval))
            return
        except (Refusal, BadDocument, TooLarge) as error:
            _print(str(error))
            if isinstance(error, Conflict):
                return


def _answer(approval: Approval) -> tuple[str, dict[str, Json], str]:
    """The choice, the edits and the comment."""
    if is_interrupt(approval):
        return (
            approval.choices[0],
            {"answer": read_answer(approval, partial(_prompt, needed_for=approval))},
            "",
        )
    choice = None
    while choice not in approval.choices:
        choice = _prompt(f"Your choice ({', '.join(approval.choices)})", approval).strip()
    values = {name: value for name in approval.edit for value in _edit(name, approval)}
    return choice, values, _prompt("Comment", None)


def _edit(name: str, approval: Approval) -> list[Json]:
    is_text = approval.fields[name]["type"] == "string"
    typed = _prompt(f"New {name}{'' if is_text else ', as JSON'} (Enter keeps it)", None)
    return [typed if is_text else read_json(typed)] if typed else []


def _prompt(prompt: str, needed_for: Approval | None) -> str:
    _print(f"{prompt}: ", end=False)
    line = read_stdin_line()
    if not line and needed_for:
        raise click.ClickException(f"`{needed_for.node}` needs a person's answer. Run this at a terminal.")
    return line.rstrip("\r\n")
