"""What an approval's handovers do to who may answer it."""

from graphwright.runs import events
from graphwright.runs.approval_view import approval_view
from graphwright.runs.deciders import barred_from, kept_team
from graphwright.runs.tables import PauseRow, RunRow
from graphwright.storage.database import Transaction
from graphwright_nodes.kit import Json


def set_handovers(pause: PauseRow, handovers: list[Json]) -> None:
    pause.handovers, pause.delegates, pause.excused = handovers, [], []
    for giver, taker in ((each["instead_of"], each["to"]) for each in handovers if not each.get("voided")):
        pause.delegates = [*(name for name in pause.delegates if name != giver), taker]
        pause.excused = [*(name for name in pause.excused if name != taker), giver]


def void_those_of_the_barred(transaction: Transaction, run: RunRow, pause: PauseRow) -> None:
    """Somebody who is barred can't choose who answers, even if they chose before they were barred."""
    barred, handovers = barred_from(pause, run), [dict(each) for each in pause.handovers]
    # Those whose vote came, through however many hands, from a barred person's choice.
    chosen: set[str] = set()
    for handover in (each for each in handovers if not each.get("voided")):
        if handover["account"] in barred or handover["instead_of"] in chosen:
            handover["voided"] = True
            chosen = chosen - {handover["instead_of"]} | {handover["to"]}
    if handovers == pause.handovers:
        return
    set_handovers(pause, handovers)
    pause.votes = [{**vote, "voided": True} if vote["by"] in chosen else vote for vote in pause.votes]
    approval = approval_view(transaction, pause, run, kept_team(transaction, run.workspace))
    pause.agreed = [vote.account for vote in approval.votes if vote.counts]
    transaction.changed.add(events.APPROVALS)
    if approval.missing:
        transaction.hooks.approval_needs_people(transaction, "stuck", approval.model_dump(mode="json"))
