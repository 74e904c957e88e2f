"""What a push would change in each workflow, and whose edits that would overwrite."""

from dataclasses import dataclass, field
from difflib import unified_diff

from sqlmodel import Session

from graphwright.language.document import completed
from graphwright.language.links import with_links
from graphwright.language.spelling import write_yaml
from graphwright.saved_tests import store
from graphwright.saved_tests.tables import SavedTestRow
from graphwright.syncing.matching import by_file_id, file_ids, match_files
from graphwright.syncing.shapes import Outcome, Push, PushedFile, as_stored, hash_of, hashes_of
from graphwright.syncing.tables import LastPushRow
from graphwright.workflows.copies import relinked
from graphwright.workflows.tables import WorkflowRow
from graphwright_nodes.kit import Json


@dataclass
class Change:
    file: PushedFile
    outcome: Outcome
    workflow: str
    row: WorkflowRow | None
    last: LastPushRow | None
    # The draft to store, with this server's ids in its links.
    draft: dict[str, Json]
    # The draft on the server and the one to store, as files have them.
    before: Json
    after: Json
    # What to remember of this push.
    hashes: list[str]
    # Whether `force` took it past a conflict.
    is_forced: bool = False
    added_tests: list[Json] = field(default_factory=list)
    removed_tests: list[SavedTestRow] = field(default_factory=list)

    @property
    def changes_draft(self) -> bool:
        return self.row is None or hash_of(self.draft) != hash_of(completed(self.row.document))

    def difference(self) -> str:
        """Of a test that only comes or goes, the outcome's note says enough."""
        old = {row.body["name"]: row.body for row in self.removed_tests}
        pairs = [(self.before, self.after, "")] if self.changes_draft else []
        pairs += [(old[t["name"]], t, f", test “{t['name']}”") for t in self.added_tests if t["name"] in old]
        return "".join(
            line
            for before, after, part in pairs
            for line in unified_diff(_lines(before), _lines(after), f"server{part}", self.file.file + part)
        )


def _lines(value: Json) -> list[str]:
    return write_yaml(value).splitlines(keepends=True) if value else []


def plan_changes(session: Session, workspace: str, push: Push, by: str, new_ids: list[str]) -> list[Change]:
    """`new_ids` has an id for each file, in case it is a new workflow."""
    matches, ids = match_files(session, workspace, push.files), file_ids(session, workspace)
    workflows = [match.workflow or id for match, id in zip(matches, new_ids, strict=True)]
    for file, workflow in zip(push.files, workflows, strict=True):
        ids[workflow] = ids.get(workflow) or file.id
    on_server = by_file_id(ids)

    def in_files(document: Json) -> Json:
        return with_links(document, lambda id: ids.get(id) or id)

    changes, history = [], set(push.history)
    for file, match, workflow in zip(push.files, matches, workflows, strict=True):
        row, (sent, tests) = session.get(WorkflowRow, workflow), as_stored(file.document)
        draft = with_links(relinked(session, row, sent) if row else sent, lambda id: on_server.get(id, id))
        change = Change(
            file,
            Outcome(file=file.file, workflow=match.workflow, faults=[match.fault] if match.fault else []),
            workflow,
            row,
            session.get(LastPushRow, workflow),
            draft,
            before=row and in_files(completed(row.document)),
            after=in_files(draft),
            hashes=[hash_of(draft), *hashes_of(sent, tests)],
        )
        last = change.last
        seen = {*file.seen, *(last.hashes if last and _follows(file, last, history, by) else ())}
        _compare(change, tests, store.rows(session, workflow), seen)
        if push.force and change.outcome.conflicts:
            change.outcome.notes.append("A newer edit on the server is overwritten.")
            change.outcome.conflicts, change.is_forced = [], True
        changes.append(change)
    return changes


def _follows(file: PushedFile, last: LastPushRow, history: set[str], by: str) -> bool:
    """Whether this push continues the last one. Without git's word, one account's folder is one line."""
    if file.tracked and last.blobs:
        return history.issuperset(last.blobs)
    return (last.by, last.folder) == (by, file.folder)


def _draft_conflict(change: Change, row: WorkflowRow, seen: set[str]) -> str | None:
    file, last = change.file, change.last
    current = {hash_of(change.before), hash_of(completed(row.document))}
    mark = last and last.undo_mark(current, row.revision)
    # Only a pull gives a file the server's own id, and a first revision has no later edit.
    is_first = file.id == row.id and row.revision == 1 and not last
    name, when = change.before["name"], f"{row.updated_at:%Y-%m-%d %H:%M} UTC"
    # Under another name, it may be a copy that kept its original's id.
    if ({mark} if mark else current) & seen or (is_first and name == change.after["name"]):
        return None
    if not (last or file.seen):
        return f"“{name}” is already on the server (saved {when}), and this file may not come from it."
    is_pushed = last and current.intersection(last.hashes)
    how = (
        "pushed by someone else, or from another folder or checkout" if is_pushed else "edited on the server"
    )
    return f"“{name}” was {how} ({when}), and this file lacks that."


def _compare(change: Change, tests: list[Json], saved: list[SavedTestRow], seen: set[str]) -> None:
    outcome, last = change.outcome, change.last
    if change.row and change.changes_draft:
        if conflict := _draft_conflict(change, change.row, seen):
            outcome.conflicts.append(conflict)
        elif last and hash_of(change.draft) in last.earlier:
            outcome.notes.append("This goes back to an earlier draft.")
        if change.before["name"] != change.after["name"]:
            outcome.notes.append(f"“{change.before['name']}” is renamed to “{change.after['name']}”.")

    sent, stored = set(map(hash_of, tests)), {hash_of(row.body) for row in saved}
    change.added_tests = [test for test in tests if hash_of(test) not in stored]
    added = [test["name"] for test in change.added_tests]
    for row in (row for row in saved if hash_of(row.body) not in sent):
        name, is_seen = row.body["name"], hash_of(row.body) in seen
        if is_seen or name in added:
            change.removed_tests.append(row)
        else:
            outcome.notes.append(f"The test “{name}” is only on the server, and stays there.")
        if name in added and not is_seen:
            outcome.conflicts.append(
                f"The test “{name}” was changed on the server, and this file lacks that."
            )

    removed = [row.body["name"] for row in change.removed_tests]
    outcome.notes += [f"The test “{name}” is {'changed' if name in removed else 'added'}." for name in added]
    outcome.notes += [f"The test “{name}” is removed." for name in removed if name not in added]
    if change.changes_draft or added or removed:
        outcome.change = "updated" if change.row else "created"
