"""Finds the workflow that each file stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from graphwright.language.document import completed
from graphwright.syncing.shapes import PushedFile, known_as
from graphwright.syncing.tables import LastPushRow
from graphwright.workflows.tables import WorkflowRow


@dataclass
class Match:
    """With neither, the file is a new workflow."""

    workflow: str | None = None
    fault: str | None = None


def file_ids(session: Session, workspace: str) -> dict[str, str | None]:
    """For each workflow of the workspace, the id that a pushed file gave it."""
    query = select(WorkflowRow.id, LastPushRow.file_id).outerjoin(LastPushRow)
    return dict(session.exec(query.where(WorkflowRow.workspace == workspace)).all())


def by_file_id(ids: dict[str, str | None]) -> dict[str, str]:
    """A workflow's id on this server names it too, since that is what the editor's exports hold."""
    return {**{id: id for id in ids}, **{file_id: id for id, file_id in ids.items() if file_id}}


def match_files(session: Session, workspace: str, files: Sequence[PushedFile]) -> list[Match]:
    ids = file_ids(session, workspace)
    known = by_file_id(ids)
    matches = [Match(known.get(file.id or "")) for file in files]
    claimed = {match.workflow for match in matches}
    names = [] if all(match.workflow for match in matches) else _names(session, workspace)
    for index, file in enumerate(files):
        if not matches[index].workflow:
            # Two different ids are two workflows, whatever their names.
            free = [each for each in names if not (file.id and (ids[each[0]] or each[0] in claimed))]
            matches[index] = _by_name(known_as(file.file, file.document), free)
    _refuse_twins(files, matches)
    return matches


# A workflow's id, its name, and its name in the last pushed file.
_Names = tuple[str, str, str | None]


def _names(session: Session, workspace: str) -> list[_Names]:
    query = select(WorkflowRow.id, WorkflowRow.document, col(LastPushRow.name)).outerjoin(LastPushRow)
    rows = session.exec(query.where(WorkflowRow.workspace == workspace).execution_options(yield_per=20))
    return [(id, completed(dict(document))["name"].strip(), pushed_as) for id, document, pushed_as in rows]


def _by_name(name: str, names: list[_Names]) -> Match:
    found = [id for id, _, pushed_as in names if pushed_as == name]
    found = found or [id for id, current, _ in names if current == name]
    if len(found) > 1:
        return Match(
            fault=f"{len(found)} workflows are called “{name}”. Rename some, or pull to get their ids."
        )
    return Match(found[0] if found else None)


def _refuse_twins(files: Sequence[PushedFile], matches: list[Match]) -> None:
    first: dict[tuple[str, str], PushedFile] = {}
    for file, match in sorted(zip(files, matches, strict=True), key=lambda pair: pair[0].id is None):
        name = ("name", known_as(file.file, file.document))
        own = [("workflow", match.workflow)] if match.workflow else []
        own.append(("id", file.id) if file.id else name)
        if twin := next((first[key] for key in own if key in first), None):
            match.fault = f"It stands for the same workflow as {twin.file}. Give one another name or id."
        first.update(dict.fromkeys([*own, name], file))
