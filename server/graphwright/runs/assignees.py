"""Finds the people that an approval's expression or groups name, before the approval opens."""

from sqlmodel import Session

from graphwright.accounts import emails, groups
from graphwright.runs.deciders import Team, team_of
from graphwright.runs.views import require_brief_run
from graphwright.runtime.assignees import NO_ASSIGNEE
from graphwright_nodes.kit import Deciders, NodeError
from graphwright_nodes.kit.people import assignee_name, is_group


def find(session: Session, run_id: str, named: list[str], deciders: Deciders) -> list[str]:
    """Fails if nobody may answer. Too few may do only with a group, which can grow while the run waits."""
    run = require_brief_run(session, run_id)
    team = team_of(session, run.workspace)
    found = list(dict.fromkeys(_name(session, text) for text in named))
    barred = run.started_by if deciders.bar_starter else []
    able = [
        each for each in team.values() if each.person.id not in barred and not each.names.isdisjoint(found)
    ]
    if len(able) >= (1 if any(name.startswith("@") for name in found) else deciders.required):
        return found
    lead = (
        f"This needs {deciders.required} people, but only {len(able)} can answer"
        if able
        else "Nobody can answer"
    )
    idle = [name for name in found if not any(name in each.names for each in able)]
    raise NodeError(
        NO_ASSIGNEE, " ".join([f"{lead}.", *(_why_not(session, team, name) for name in idle[:5])])
    )


def _name(session: Session, text: str) -> str:
    if account := emails.holder(session, text):
        return account.name
    try:
        return assignee_name(text)
    except ValueError:
        raise NodeError(NO_ASSIGNEE, f"No account has the name or address `{text}`.") from None


def _why_not(session: Session, team: Team, name: str) -> str:
    if any(name in each.names for each in team.values()):
        who = f"Everybody in `{name}`" if name.startswith("@") else f"`{name}`"
        return f"{who} started, forked or resumed this run, and is barred."
    if is_group(name) and name[1:] not in groups.names(session):
        return f"There is no group `{name}`."
    if name.startswith("@"):
        return f"Nobody in `{name}` has a role in this workspace."
    if emails.holder(session, name):
        return f"`{name}` has no role in this workspace."
    advice = f" The group is written `@{name}`." if name in groups.names(session) else ""
    return f"No account has the name or address `{name}`.{advice}"
