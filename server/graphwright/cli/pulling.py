"""`graphwright pull`."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from graphwright.cli.file_names import FileNames
from graphwright.cli.files import printable
from graphwright.cli.folders import only_file, read_all, workflows_in
from graphwright.cli.git_history import GitHistory
from graphwright.cli.lock_file import LOCK_FILE, Entry, Lock, locked_folder, read_lock
from graphwright.cli.merging import Merge, Merger
from graphwright.cli.remote import Diverged, Remote
from graphwright.cli.workflow_file import ID_LINE, WorkflowFile, name_within, naming, tests_folder
from graphwright.language.spelling import YAML_SUFFIXES, decoded, has_comments
from graphwright.syncing.shapes import Pulled, PulledPage, as_stored, hashes_of, known_as

_HOW_TO_MERGE = (
    "Nothing was written. Commit or stash your changes, pull with --force, and merge the two in git."
)


@dataclass(frozen=True)
class PullOptions:
    dry_run: bool
    force: bool
    prune: bool


def pull_into(folder: Path, remote: Remote, options: PullOptions) -> None:
    lock, files, names = read_lock(folder), _local_files(folder), FileNames()
    workflows, deleted = _fetch(remote)
    paired, history = _paired(workflows, files), GitHistory(files)
    merges, entries = [], {}
    for pulled in workflows:
        local = paired.get(pulled.id)
        local = local or WorkflowFile(names.new(folder, pulled.document["name"], "workflow"), None, {}, {})
        with naming(local.path):
            merges.append(merge := Merger(pulled, lock, names, force=options.force).merge(local, history))
        name = name_within(folder, merge.path)
        entries[pulled.id] = Entry(file=name, workflow=pulled.workflow, seen=merge.seen)
    strays = [file for file in files if file.path not in {merge.path for merge in merges}]
    for file in strays:
        if entry := lock.workflows.get(file.id or ""):
            if options.prune and entry.workflow in deleted:
                merges.append(_removal(file, entry))
            else:
                entries[str(file.id)] = entry

    if not options.force:
        _require_no_conflict(merges)
    for merge in merges:
        _report(merge)
    for file in strays:
        if (entry := entries.get(file.id or "")) and entry.workflow in deleted:
            _print("gone", file.path, "The server no longer has it. --prune deletes the file.")
        elif entry:
            _print("kept", file.path, "It was pulled from another server or workspace.")
    if options.dry_run:
        click.echo("This was a dry run, so nothing was changed.")
        return
    # The lock comes last, so that the next pull finishes one that was cut short.
    for merge in merges:
        _apply(merge)
    _replace(folder / LOCK_FILE, Lock(folder=lock.folder, workflows=entries).text())
    if not workflows:
        click.echo("This workspace has no workflows.")


def _fetch(remote: Remote) -> tuple[list[Pulled], set[str]]:
    """The workflows, the oldest first, and the ids of the deleted ones."""
    workflows: list[Pulled] = []
    page = PulledPage(items=[], next="")
    while page.next is not None:
        page = PulledPage.model_validate(remote.call("GET", "/pull", params={"cursor": page.next}))
        workflows += page.items
    return sorted(workflows, key=lambda pulled: (pulled.created_at, pulled.id)), set(page.deleted)


def _local_files(folder: Path) -> list[WorkflowFile]:
    """Without those in an inner folder that was pulled on its own."""
    paths = workflows_in(folder) if folder.is_dir() else []
    files = read_all([path for path in paths if locked_folder(path.parent) == locked_folder(folder)])
    for id in {file.id for file in files} - {None}:
        only_file([file.path for file in files if file.id == id])
    return files


def _paired(workflows: list[Pulled], files: list[WorkflowFile]) -> dict[str, WorkflowFile]:
    """Each workflow's file: by its id or else, as for a push, by its name."""
    by_id = {file.id: file for file in files}
    paired = {each.id: file for each in workflows if (file := by_id.get(each.id) or by_id.get(each.workflow))}
    for file in (file for file in files if file.id is None):
        name, free = known_as(file.path.name, file.own), [each for each in workflows if each.id not in paired]
        found = [each for each in free if each.pushed_as == name]
        found = found or [each for each in free if each.document["name"].strip() == name]
        if len(found) == 1:
            paired[found[0].id] = file
    return paired


def _removal(file: WorkflowFile, entry: Entry) -> Merge:
    merge = Merge(file.path, [], dict.fromkeys([file.path, *file.beside]))
    if not set(hashes_of(*as_stored(file.document))) <= set(entry.seen):
        merge.conflicts[file.path] = "It was changed here, and deleted on the server."
    return merge


def _require_no_conflict(merges: list[Merge]) -> None:
    commented = [path for merge in merges for path in merge.writes if _has_comments(path)]
    conflicts = dict.fromkeys(commented, "The server's change would take its comments away.")
    conflicts.update(conflict for merge in merges for conflict in merge.conflicts.items())
    for path, reason in conflicts.items():
        _print("conflict", path, reason, err=True)
    if conflicts:
        raise Diverged(_HOW_TO_MERGE)


def _has_comments(path: Path) -> bool:
    with naming(path):
        is_yaml = path.suffix.lower() in YAML_SUFFIXES and path.exists()
        return is_yaml and has_comments(decoded(path.read_bytes()), but=ID_LINE)


def _report(merge: Merge) -> None:
    for path, text in merge.writes.items():
        _print("deleted" if text is None else "updated" if path.exists() else "created", path)
    for path in dict.fromkeys(merge.kept):
        _print("kept", path, "It has a change that the server lacks.")
    if not (merge.writes or merge.kept):
        _print("unchanged", merge.path)


def _print(word: str, path: Path, note: str = "", *, err: bool = False) -> None:
    click.echo(printable(f"{word:<10}{path}" + (note and f"\n{'':<10}{note}")), err=err)


def _apply(merge: Merge) -> None:
    for path, text in merge.writes.items():
        if text is None:
            with naming(path):
                path.unlink()
        else:
            _replace(path, text)
    with suppress(OSError):
        tests_folder(merge.path).rmdir()  # Only if it is empty.


def _replace(path: Path, text: str) -> None:
    """A full disk leaves the old file whole."""
    with naming(path):
        # Git may have given it Windows' line ends.
        if path.is_file() and path.read_bytes().replace(b"\r\n", b"\n") == text.encode():
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(text.encode())
        partial.replace(path)
