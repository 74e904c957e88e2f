"""`graphwright run`: runs a file as the server does, on a scratch database."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import click

from graphwright.approvals import voting
from graphwright.cli.errors import explain_errors
from graphwright.cli.files import describe, mcp_programs, open_project, printable
from graphwright.cli.folders import check_file
from graphwright.cli.interrupts import is_interrupt, read_answer
from graphwright.cli.run_files import RunFiles
from graphwright.cli.workspaces import chosen_workspace
from graphwright.connections.addresses import AddressRule
from graphwright.connections.secret_key import open_vault
from graphwright.errors import Conflict, Refusal
from graphwright.files.references import distinct_files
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
from graphwright_nodes.kit import Json, StateField

_HOW_TO_TYPE = {"string": "", "file": ", as a path", "files": ", as a path or a JSON list of them"}


def run_file(file: IO[bytes], given: str, files_dir: Path, settings: Settings, workspace: str) -> None:
    project = open_project(settings)
    checked = with_project_checks(check_file(file), Catalog(project))
    for diagnostic in checked.diagnostics:
        _print(describe(diagnostic))
    if checked.errors:
        raise SystemExit(1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        parts, files = _scratch_parts(Path(scratch), settings, project, workspace)
        for own in distinct_files(_without_tests(checked.standalone)):
            if not files.find_own(own, Path(file.name).parent):
                _print(f"warning: `{own['name']}` is neither beside the workflow nor in the data folder.")
        try:
            if not isinstance(values := read_json(given), dict):
                raise BadDocument("It must be a JSON object.")
            values = files.take_paths(checked.plan.document.input_fields, values)
            workflow = parts.workflows.create(files.workspace, checked.standalone)
            run_id, _ = parts.starter.start(RunRequest(workflow.id, values), Origin())
            run = _follow(
                parts.database,
                parts.runs,
                run_id,
                partial(_ask, parts.database, files, Path(scratch, "shown")),
            )
        except (Refusal, BadDocument, TooLarge) as error:
            raise click.ClickException(f"--input: {error}") from None
        if run.error:
            place = f" at {run.error.node}" if run.error.node else ""
            raise click.ClickException(f"{run.error.code}{place}: {run.error.message}")
        print_json(files.save_output(run.output, files_dir))


def _without_tests(document: Json) -> Json:
    inner = [_without_tests(each) for each in document.get("workflows", {}).values()]
    return {**document, "tests": [], "workflows": inner}


def _scratch_parts(
    scratch: Path, settings: Settings, project: Project, workspace: str
) -> tuple[Parts, RunFiles]:
    """The run is stored in a scratch database. Connections and knowledge come from the user's, if any."""
    with explain_errors(settings):
        database, saved = Database(scratch / DATABASE_FILE), settings.data_dir / DATABASE_FILE
        if settings.database_url or saved.exists():
            source, folder = Database(settings.database_url or saved), settings.data_dir
        else:
            source, folder = database, scratch
        with source.read() as session:
            vault = open_vault(session.connection(), folder, settings.secret_key)
            chosen = chosen_workspace(session, workspace)
        with database.write() as transaction:
            transaction.merge(chosen)
    rule = AddressRule(server_on_loopback=True)
    files = open_store(database, scratch, max_mb=settings.max_file_mb)
    services = node_services(source, vault, rule, mcp_programs(settings), files, project)
    parts = Parts(database, replace(services, has_accounts=False), settings.max_runs)
    dispatch_directly(database, parts.executor, parts.loop)
    return parts, RunFiles(
        files, open_store(source, folder, settings.file_store if source is not database else None), chosen.id
    )


def _print(text: str, *, end: bool = True) -> None:
    click.echo(printable(text), err=True, nl=end)


def _follow(database: Database, runs: Runs, run_id: str, ask: Callable[[Approval], None]) -> Run:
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
            _handle_wait(run, ask)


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


def _handle_wait(run: Run, ask: Callable[[Approval], None]) -> None:
    if run.approvals:
        ask(run.approvals[0])
    elif run.waits and not any(wait.until for wait in run.waits):
        raise click.ClickException(f"`{run.waits[0].node}` waits for an event. Only a server takes events.")
    else:
        time.sleep(0.05)


def _ask(database: Database, files: RunFiles, folder: Path, approval: Approval) -> None:
    """The files that it shows are copied to `folder`, for the person to open."""
    fields = {name: StateField.model_validate(approval.fields[name]) for name in approval.edit}
    _print(f"\n{approval.node}: {approval.message}")
    for name, value in files.as_paths(approval.values, folder).items():
        if not (is_interrupt(approval) and name == "answer"):
            _print(f"  {name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}")
    while True:
        try:
            choice, edits, comment = _answer(approval)
            voting.answer_at_terminal(database, approval.id, choice, files.take_paths(fields, edits), comment)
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
    kind = approval.fields[name]["type"]
    typed = _prompt(f"New {name}{_HOW_TO_TYPE.get(kind, ', as JSON')} (Enter keeps it)", None)
    is_path = kind in ("file", "files") and not typed.startswith(("[", '"')) and typed != "null"
    return [typed if kind == "string" or is_path else read_json(typed)] if typed else []


def _prompt(prompt: str, needed_for: Approval | None) -> str:
    _print(f"{prompt}: ", end=False)
    line = read_stdin_line()
    if not line and needed_for:
        raise click.ClickException(f"`{needed_for.node}` needs a person's answer. Run this at a terminal.")
    return line.rstrip("\r\n")
