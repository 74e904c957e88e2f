"""Voting on an approval: who may vote, and when the votes decide it."""

from dataclasses import dataclass

from sqlmodel import Session, select

from graphwright.accounts.person import Person
from graphwright.approvals import inbox
from graphwright.audit.log import audit
from graphwright.errors import Conflict, Forbidden
from graphwright.event_loop import EventLoop
from graphwright.files.references import hold
from graphwright.language.state import rules_of
from graphwright.runs import events, later_edits, status
from graphwright.runs.approval_records import update_record
from graphwright.runs.approval_view import Approval, approval_view
from graphwright.runs.deciders import barred_from, kept_team
from graphwright.runs.event_types import ApprovalAnswered, ApprovalVoted
from graphwright.runs.hold import require_run_released
from graphwright.runs.inputs import refusing
from graphwright.runs.locking import lock_run_of
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.runs.views import require_run
from graphwright.runs.wording import Wording, basis_of, edits_so_far, revision_of, wording_after
from graphwright.sandbox import Sandbox
from graphwright.storage.columns import now
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.core.approvals import accept_answer
from graphwright_nodes.kit import Json, NodeError, StateField

_TERMINAL = "terminal"


@dataclass(frozen=True)
class Ballot:
    """`revision` is the approval's revision that the person saw."""

    choice: str
    values: dict[str, Json]
    comment: str = ""
    revision: int = 0


class Voting:
    def __init__(self, database: Database, sandbox: Sandbox, loop: EventLoop) -> None:
        self._database, self._sandbox, self._loop = database, sandbox.portion(), loop

    def vote(self, person: Person, id: str, ballot: Ballot) -> str:
        """Returns the run's id."""
        # The sandbox mustn't hold up other writes. The revision shows that nothing changed in between.
        pause, _ = self._database.fetch(_open_to, person, id, ballot.revision)
        edits = _accepted_edits(pause, ballot.choice, ballot.values)
        message = self._restated(pause, edits_so_far(pause, edits)) if edits else None
        with self._database.write() as transaction:
            lock_run_of(transaction, id)
            team = kept_team(transaction, person.workspace)
            pause, run = _open_to(transaction, person, id, ballot.revision)
            hold(transaction, run.id, ballot.values)
            before = approval_view(transaction, pause, run, team)
            given = _record_vote(pause, ballot, edits, person.name, account=person.id, message=message)
            approval = approval_view(transaction, pause, run, team)
            pause.agreed = [vote.account for vote in approval.votes if vote.counts]
            if ballot.choice != approval.choices[0] or len(pause.agreed) >= approval.required:
                _decide(transaction, run, pause, given)
            else:
                events.append(transaction, run, [events.of_pause(pause, ApprovalVoted(id, given))])
                if edits and any(vote.counts for vote in before.votes):
                    _report_voided(transaction, approval)
            update_record(transaction, run, pause)
            facts: dict[str, Json] = {
                "approval": id,
                "run": run.id,
                "choice": ballot.choice,
                "edited": list(edits),
            }
            action = "approval.voted" if pause.status == "pending" else "approval.decided"
            audit(
                transaction,
                action,
                run.workflow_name,
                by=person.id,
                workflow=run.workflow,
                workspace=run.workspace,
                **facts,
            )
        return run.id

    def preview(self, person: Person, id: str, values: dict[str, Json], revision: int) -> Wording:
        """The question as it would stand after these edits."""
        pause, _ = self._database.fetch(_open_to, person, id, revision)
        edits = edits_so_far(pause, _accepted_edits(pause, pause.request["choices"][0], values))
        return wording_after(pause, edits, self._restated(pause, edits))

    def _restated(self, pause: PauseRow, edits: dict[str, Json]) -> str | None:
        basis = basis_of(pause)
        if basis["template"] is None or not edits:
            return None
        names = {**basis["names"], **pause.request["values"], **edits}
        try:
            return self._loop.run(self._sandbox.render(basis["template"], names, None))
        except NodeError:
            return None


def answer_at_terminal(
    database: Database, id: str, choice: str, values: dict[str, Json], comment: str
) -> None:
    """`graphwright run` has no accounts, so one answer decides, and assignees are ignored."""
    with database.write() as transaction:
        lock_run_of(transaction, id)
        pause = transaction.exec(select(PauseRow).where(PauseRow.id == id)).one()
        require_open(pause)
        edits = _accepted_edits(pause, choice, values)
        hold(transaction, pause.run, values)
        given = _record_vote(pause, Ballot(choice, values, comment), edits, _TERMINAL, account=_TERMINAL)
        _decide(transaction, require_run(transaction, pause.run), pause, given)


def _open_to(session: Session, person: Person, id: str, revision: int) -> tuple[PauseRow, RunRow]:
    """The approval and its run, if the person may vote on it now."""
    pause = inbox.require_visible(session, person, id)
    require_open(pause)
    run = require_run(session, pause.run)
    require_run_released(run)
    if person.name in pause.excused:
        raise Forbidden("not-assigned", "Your vote on this approval was handed over to somebody else.")
    if not inbox.is_assigned(session, person, pause):
        raise Forbidden("not-assigned", f"This approval is assigned to: {', '.join(pause.assignees)}.")
    if person.id in barred_from(pause, run):
        raise Forbidden("barred", "You started, forked or resumed this run, so someone else must answer.")
    if person.id in pause.agreed:
        raise Conflict("already-voted", "You have already answered. This approval needs another person.")
    if revision != (current := revision_of(pause)):
        message = "Somebody has edited the values. Look at them again before you answer."
        raise Conflict("stale-revision", message, revision=current)
    return pause, run


def require_open(pause: PauseRow) -> None:
    if pause.status == "answered":
        raise Conflict("already-answered", "This approval was already answered.")
    if pause.status == "closed" and pause.request.get("later_edits"):
        raise Conflict(
            "closed", "This approval is closed, because an edit changed what it asks. Answer the new one."
        )
    if pause.status != "pending" or (pause.expires_at and pause.expires_at <= now()):
        raise Conflict("closed", "This approval is closed: its deadline passed, or its run ended.")


def _is_rejected_call(pause: PauseRow, choice: str) -> bool:
    """Such a call isn't made, so no edit of it counts."""
    return bool(pause.request.get("tool")) and choice != pause.request["choices"][0]


def _accepted_edits(pause: PauseRow, choice: str, values: dict[str, Json]) -> dict[str, Json]:
    """Checks an answer. An unchanged value doesn't count as an edit."""
    request = pause.request
    editable = {
        name: rules_of(name, StateField.model_validate(request["fields"][name])) for name in request["edit"]
    }
    question = {**request, "values": {**request["values"], **edits_so_far(pause)}}
    if basis_of(pause)["scope"] == request["visit"]:
        # Its values are no fields of the state, so nothing has checked those that are left as they are.
        values = {name: question["values"][name] for name in editable} | values
    with refusing():
        edits: dict[str, Json] = accept_answer(
            question, editable, choice, {} if _is_rejected_call(pause, choice) else values
        )
    return edits


def _record_vote(pause: PauseRow, ballot: Ballot, edits: dict[str, Json], by: str, **stored: Json) -> Json:
    """Returns the vote as events show it, without what is only `stored`."""
    at = now().isoformat()
    vote = {"choice": ballot.choice, "values": edits, "comment": ballot.comment, "by": by, "at": at}
    pause.votes = [*pause.votes, {**vote, **stored}]
    return vote


def _report_voided(transaction: Transaction, approval: Approval) -> None:
    why = "stuck" if approval.missing else "edited"
    transaction.hooks.approval_needs_people(transaction, why, approval.model_dump(mode="json"))


def _decide(transaction: Transaction, run: RunRow, pause: PauseRow, deciding: Json) -> None:
    """The last vote, with everybody's edits, becomes the approval's one answer."""
    edits = {} if _is_rejected_call(pause, deciding["choice"]) else edits_so_far(pause)
    pause.status, pause.answer = "answered", {**deciding, "values": edits}
    events.append(transaction, run, [events.of_pause(pause, ApprovalAnswered(pause.id, pause.answer))])
    if edits and not pause.request.get("tool"):
        scope = basis_of(pause)["scope"]
        # The same node's other approvals are about other passes of a loop.
        resting = later_edits.resting_on(transaction, run, scope, edits)
        others = [other for other in resting if other.node != pause.node]
        editor = next(vote["by"] for vote in reversed(pause.votes) if vote["values"])
        later_edits.note_edit(transaction, run, others, scope, edits, editor)
    status.wake(transaction, run, pause)
