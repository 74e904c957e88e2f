"""Which approvals a person sees, and how much of each."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Text, exists, false, func, literal, or_, true, type_coerce
from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, select

from graphwright.accounts.person import Person
from graphwright.accounts.roles import in_each_workspace
from graphwright.accounts.tables import AccountRow, GroupMemberRow
from graphwright.errors import not_found
from graphwright.files.tables import RunFileRow
from graphwright.runs.approval_view import Approval, ApprovalStatus, approval_view
from graphwright.runs.deciders import Team, own_names, team_of
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runs.views import WITHOUT_INPUT, require_brief_run
from graphwright.storage.paging import read_rows, stored_bytes
from graphwright_nodes.kit import Json
from graphwright_nodes.kit.people import APPROVERS

# The keys that an approval form needs. Only builders may see a field's default or reducer.
_FORM_KEYS = ("type", "schema", "nullable", "description")
_RUN_OF_PAUSE = col(RunRow.id) == PauseRow.run


def _contains(names: Mapped[Any], name: str) -> ColumnElement[bool]:
    # JSON escapes no character of a name, so a quoted name matches only a whole list item.
    return type_coerce(names, Text).contains(f'"{name}"', autoescape=True)


def _assigned_to(person: Person) -> ColumnElement[bool]:
    """`is_assignee` as an SQL condition."""
    assignees = col(PauseRow.assignees)
    # Of the characters in a name, only `_` means something in a pattern.
    quoted = literal('"@') + func.replace(GroupMemberRow.group, "_", "/_") + '"'
    in_group = exists().where(
        col(GroupMemberRow.account) == person.name, type_coerce(assignees, Text).contains(quoted, escape="/")
    )
    return ~_contains(col(PauseRow.excused), person.name) & or_(
        *(_contains(assignees, name) for name in own_names(person)),
        in_group.correlate(PauseRow),
        _contains(col(PauseRow.delegates), person.name),
        assignees == [] if person.builds else false(),
    )


def is_assigned(session: Session, person: Person, pause: PauseRow) -> bool:
    return (
        session.exec(select(PauseRow.id).filter_by(id=pause.id).where(_assigned_to(person))).first()
        is not None
    )


def _visible_to(person: Person) -> ColumnElement[bool]:
    if person.builds:
        return true()
    # Hide closed approvals that were assigned to an earlier account with the same name.
    joined = select(AccountRow.created_at).where(AccountRow.name == person.name).scalar_subquery()
    is_pending = col(PauseRow.status) == "pending"
    is_theirs = (
        is_pending | (col(PauseRow.created_at) >= joined) | _contains(col(PauseRow.assignees), APPROVERS)
    )
    return (_assigned_to(person) & is_theirs) | (~is_pending & _contains(col(PauseRow.votes), person.id))


def _listed_for(person: Person, status: ApprovalStatus | None) -> ColumnElement[bool]:
    wanted = col(PauseRow.status) == status if status else true()
    is_here = col(PauseRow.workspace) == person.workspace
    return (col(PauseRow.kind) == "approval") & wanted & is_here & _visible_to(person)


def require_visible(session: Session, person: Person, id: str) -> PauseRow:
    pause = session.exec(select(PauseRow).where(PauseRow.id == id, _listed_for(person, None))).first()
    if pause is None:
        raise not_found("approval")
    return pause


def _view(session: Session, person: Person, pause: PauseRow, run: RunRow, team: Team) -> Approval:
    view = approval_view(session, pause, run, team)
    if person.builds:
        return view
    fields = {
        name: {key: field[key] for key in _FORM_KEYS if key in field} for name, field in view.fields.items()
    }
    node = view.node.rpartition("/")[2]
    return view.model_copy(update={"run": "", "workflow": "", "node": node, "fields": fields})


def approval(session: Session, person: Person, id: str) -> Approval:
    pause = require_visible(session, person, id)
    return _view(
        session, person, pause, require_brief_run(session, pause.run), team_of(session, person.workspace)
    )


def approvals(
    session: Session, person: Person, status: ApprovalStatus | None, cursor: int | None, limit: int
) -> tuple[list[Approval], str | None, int]:
    """Returns a page, the next cursor and the total. Only pending ones are listed oldest first."""
    number, oldest_first = col(PauseRow.number), status == "pending"
    order, numbers = (
        number if oldest_first else number.desc(),
        select(number).where(_listed_for(person, status)),
    )
    if cursor is not None:
        numbers = numbers.where(number > cursor if oldest_first else number < cursor)
    # Without a status no index has this order, and sorting whole rows would read them all.
    query = select(PauseRow, RunRow).join(RunRow, _RUN_OF_PAUSE).options(WITHOUT_INPUT).order_by(order)
    query = query.where(number.in_(session.exec(numbers.order_by(order).limit(limit + 1)).all()))
    total = session.exec(select(func.count()).select_from(PauseRow).where(_listed_for(person, status))).one()
    team = team_of(session, person.workspace)
    size = stored_bytes(PauseRow.request, PauseRow.answer, PauseRow.votes, RunRow.thread, RunRow.error)
    rows, has_more = read_rows(session, query, size, limit)
    items = [_view(session, person, pause, run, team) for pause, run in rows]
    return items, str(rows[-1][0].number) if has_more else None, total


def answerable_by_workspace(session: Session, person: Person) -> dict[str, int]:
    """How many approvals this person can answer now, in each of their workspaces that has any."""
    barred = col(PauseRow.bar_starter) & _contains(col(RunRow.started_by), person.id)
    is_theirs = (
        (col(PauseRow.workspace) == there.workspace) & _assigned_to(there)
        for there in in_each_workspace(session, person)
    )
    query = select(PauseRow.workspace, func.count()).select_from(PauseRow).join(RunRow, _RUN_OF_PAUSE)
    query = query.where(PauseRow.kind == "approval", PauseRow.status == "pending", or_(false(), *is_theirs))
    query = query.where(~barred, ~col(RunRow.on_hold), ~_contains(col(PauseRow.agreed), person.id))
    return dict(session.exec(query.group_by(PauseRow.workspace)).all())


def pending_fingerprint(session: Session, person: Person) -> object:
    """A value that changes when the person's pending approvals, or their votes or handovers, change."""
    size = func.length(col(PauseRow.votes)) + func.length(col(PauseRow.handovers))
    query = select(PauseRow.id, size).where(_listed_for(person, "pending"))
    return dict(session.exec(query).all())


def approvals_with(session: Session, person: Person, file: str) -> Iterator[Json]:
    """The person's approvals that may show this file, of the runs that hold it."""
    texts = (type_coerce(column, Text) for column in (PauseRow.request, PauseRow.votes))
    query = select(PauseRow.id).join(RunFileRow, col(RunFileRow.run) == PauseRow.run)
    query = query.where(
        RunFileRow.file == file, _listed_for(person, None), or_(*(t.contains(file) for t in texts))
    )
    for id in session.exec(query.order_by(col(PauseRow.number).desc())).all():
        yield approval(session, person, id).model_dump()
