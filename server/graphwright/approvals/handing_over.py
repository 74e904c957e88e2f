"""Handing an approval over. One person's vote goes to another, so the number of votes never grows."""

from graphwright.accounts import emails
from graphwright.accounts.person import Person
from graphwright.approvals import inbox
from graphwright.approvals.voting import require_open
from graphwright.audit.log import audit
from graphwright.errors import Conflict, Forbidden, bad_input
from graphwright.runs import events
from graphwright.runs.approval_records import update_record
from graphwright.runs.approval_view import Handover, approval_view
from graphwright.runs.deciders import Team, barred_from, is_assignee, kept_team, named_in, voter_names
from graphwright.runs.event_types import ApprovalHandedOver
from graphwright.runs.handovers import set_handovers
from graphwright.runs.hold import require_run_released
from graphwright.runs.locking import lock_run_of
from graphwright.runs.pauses import plan_reminder
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runs.views import require_run
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.kit.people import folded

MAX_HANDOVERS = 100


def hand_over(
    database: Database, person: Person, id: str, to: str, instead_of: str | None, comment: str
) -> Handover:
    with database.write() as transaction:
        lock_run_of(transaction, id)
        team = kept_team(transaction, person.workspace)
        pause = inbox.require_visible(transaction, person, id)
        require_open(pause)
        require_run_released(run := require_run(transaction, pause.run))
        if person.id in barred_from(pause, run):
            raise Forbidden(
                "barred", "You started, forked or resumed this run, so you can't choose who answers."
            )
        if len(pause.handovers) >= MAX_HANDOVERS:
            raise Conflict("too-many", f"An approval can be handed over {MAX_HANDOVERS} times at most.")
        giver, taker = folded(instead_of or person.name), emails.name_for(transaction, to)
        # An assignee may have become an account's address since the approval opened.
        if giver not in named_in(pause):
            giver = emails.name_for(transaction, giver)
        _require_giver(person, giver, team, pause)
        if taker not in team:  # It quotes what was typed, since the account's name would be news.
            raise bad_input(f"Nobody in this workspace has the name or address `{to}`.", field="to")
        _require_taker(taker, team, pause, run)
        handover = Handover(by=person.name, instead_of=giver, to=taker, comment=comment, at=now())
        _record(transaction, run, pause, handover, person)
        approval = approval_view(transaction, pause, run, team).model_dump(mode="json")
        transaction.hooks.approval_needs_people(transaction, "handed_over", approval)
    return handover


def _require_giver(person: Person, name: str, team: Team, pause: PauseRow) -> None:
    if name != person.name and person.role != "admin":
        raise Forbidden("forbidden", "Only an admin can hand an approval over for somebody else.")
    # An assignee who has no account holds a vote too.
    holds_vote = is_assignee(team[name], pause) if name in team else name in named_in(pause)
    if not holds_vote:
        raise Forbidden("not-assigned", f"This approval isn't assigned to `{name}`.", field="instead_of")
    if name in voter_names(pause.agreed):
        raise Conflict("already-voted", f"`{name}` has already answered.", field="instead_of")


def _require_taker(name: str, team: Team, pause: PauseRow, run: RunRow) -> None:
    if team[name].person.id in barred_from(pause, run):
        raise Conflict("barred", f"`{name}` started, forked or resumed this run, and is barred.", field="to")
    if name in voter_names(pause.agreed):
        raise Conflict("already-voted", f"`{name}` has already answered.", field="to")
    if is_assignee(team[name], pause):
        raise Conflict("already-assigned", f"`{name}` can already answer, and has only one vote.", field="to")


def _record(transaction: Transaction, run: RunRow, pause: PauseRow, handover: Handover, by: Person) -> None:
    giver, taker, facts = handover.instead_of, handover.to, handover.model_dump(mode="json")
    set_handovers(pause, [*pause.handovers, {**facts, "account": by.id}])
    update_record(transaction, run, pause)
    pause.reminders = 0
    plan_reminder(pause, handover.at)
    events.append(transaction, run, [events.of_pause(pause, ApprovalHandedOver(pause.id, facts))])
    place = {"workflow": run.workflow, "workspace": run.workspace}
    details = {"approval": pause.id, "run": run.id, "instead_of": giver, "to": taker}
    audit(transaction, "approval.handed_over", run.workflow_name, by=by.id, **place, **details)
