"""`graphwright push`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import click

from graphwright.cli.files import printable
from graphwright.cli.folders import files_by_id, neighbours, only_file, read_all, workflow_files
from graphwright.cli.git_history import GitHistory
from graphwright.cli.lock_file import Lock, locked_folder, read_lock
from graphwright.cli.remote import Diverged, Refused, Remote
from graphwright.cli.workflow_file import WorkflowFile, tests_folder
from graphwright.syncing.shapes import Outcome, Outcomes, Push, PushedFile

_HOW_TO_MERGE = "Pull and merge them, or overwrite them with --force."
_NOT_LIVE = "Version {} already holds this, and someone has chosen not to run it. --force publishes it again."


@dataclass(frozen=True)
class PushOptions:
    publish: bool
    note: str
    dry_run: bool
    force: bool
    allow_errors: bool


def push_paths(paths: Sequence[Path], remote: Remote, options: PushOptions) -> None:
    files = read_all(workflow_files(paths))
    history = GitHistory(files)
    push = Push(
        files=_to_send(files, history),
        history=sorted(history.blobs),
        force=options.force,
        allow_errors=options.allow_errors,
        to_publish=options.publish,
        dry_run=options.dry_run,
    )
    try:
        outcomes = Outcomes.model_validate(remote.call("POST", "/push", json=push.model_dump())).items
    except Refused as refusal:
        raise _explained(refusal) from None
    if not options.dry_run:
        for file, sent in zip(files, push.files, strict=True):
            history.note_pushed(file, sent.blobs)
    for outcome in outcomes:
        _print(f"{outcome.change:<10}{outcome.file}", outcome.notes, outcome.difference)
    for outcome in outcomes:
        _publish(remote, outcome, options)
    if options.dry_run:
        click.echo("This was a dry run, so nothing was changed.")


def _to_send(files: list[WorkflowFile], history: GitHistory) -> list[PushedFile]:
    @cache
    def near(folder: Path) -> dict[str, list[Path]]:
        return files_by_id(neighbours(folder))

    sent = []
    for file in files:
        pushed = PushedFile(file=printable(file.path.as_posix()), document=file.document, id=file.id)
        pushed.blobs, pushed.tracked = history.blobs_of(file), history.tracks(file)
        if file.id:
            # A copy that is pushed alone would replace its original.
            only_file(near(file.path.parent).get(file.id, [file.path]))
        if file.path.is_file() and (folder := locked_folder(file.path.parent)):
            lock = read_lock(folder)
            pushed.folder, pushed.seen = lock.folder, _seen(file, folder, lock)
        sent.append(pushed)
    return sent


def _seen(file: WorkflowFile, folder: Path, lock: Lock) -> list[str]:
    if (entry := lock.workflows.get(file.id or "")) is None:
        return []
    was, own = folder / entry.file, tests_folder(file.path)
    if tests_folder(was).is_dir() and not was.exists() and not own.exists():
        raise click.ClickException(
            f"{file.path} was moved without its tests. Move {tests_folder(was)} to {own}."
        )
    return entry.seen


def _explained(refusal: Refused) -> click.ClickException:
    for outcome in map(Outcome.model_validate, refusal.error.get("items", ())):
        if reasons := [*outcome.faults, *outcome.conflicts]:
            _print(f"{'refused':<10}{outcome.file}", reasons, outcome.difference, err=True)
    match refusal.error["code"]:
        case "newer-edit":
            return Diverged(f"{refusal.message} {_HOW_TO_MERGE}")
        case "stale-revision":
            return Diverged(refusal.message)
        case "too-large":
            return click.ClickException(f"{refusal.message} Nothing was changed. Try fewer files at a time.")
    return refusal


def _publish(remote: Remote, outcome: Outcome, options: PushOptions) -> None:
    if (plan := outcome.publishing) is None:
        return
    if plan.state == "inner":
        _print(f"{'inside':<10}{outcome.file}", ["It is published only inside the workflows that use it."])
    elif plan.state == "live":
        _print(f"{'live':<10}{outcome.file}, still as version {plan.version}")
    elif plan.state == "not-live" and not options.force:
        _print(f"{'not live':<10}{outcome.file}", [_NOT_LIVE.format(plan.version)])
    elif options.dry_run:
        _print(f"{'published':<10}{outcome.file}")
    else:
        order = {"note": options.note, "fingerprint": plan.fingerprint}
        try:
            version = remote.call("POST", f"/workflows/{outcome.workflow}/versions", json=order)
        except Refused as refusal:
            kind = Diverged if refusal.error["code"] == "stale-draft" else click.ClickException
            raise kind(f"{outcome.file} was saved, but not published. {refusal.message}") from None
        warnings = [f"Warning: {warning}" for warning in version["warnings"]]
        _print(f"{'published':<10}{outcome.file}, as version {version['number']}", warnings)


def _print(line: str, notes: Sequence[str] = (), difference: str = "", *, err: bool = False) -> None:
    told = [line, *(f"{'':<10}{note}" for note in notes), *filter(None, [difference.removesuffix("\n")])]
    click.echo(printable("\n".join(told)), err=err)
