"""Works out whom a question goes to, where the run's data or a group decides that."""

import json
from typing import TYPE_CHECKING

from graphwright.hashing import digest
from graphwright_nodes.kit import Context, Deciders, Json, NodeError
from graphwright_nodes.kit.people import folded, is_group

if TYPE_CHECKING:
    from graphwright.runtime.host import Host

# The kind of the recorded call.
PEOPLE = "people"
NO_ASSIGNEE = "no-assignee"

_MAX_ASSIGNEES = 100
_MAX_LENGTH = 254


async def assignees_of(context: Context, host: "Host", deciders: Deciders, question: str) -> Json:
    """Gives {named, found}: the assignees as the node names them, and with accounts for addresses.

    A node runs again for its answer. By then the people may be gone, so the first result is kept.
    """
    given = deciders.assignees
    if isinstance(given, list) and not any(map(is_group, given)):
        return {"named": given, "found": given}  # These may be invited while it waits.
    if not host.has_accounts:
        return {"named": [], "found": []}

    async def work() -> Json:
        named = given if isinstance(given, list) else _listed(given, await context.evaluate(given))
        found = await context.outside(
            PEOPLE, {}, lambda: host.find_assignees(named, deciders), key=f"{PEOPLE} {digest(named, 8)}"
        )
        return {"named": named, "found": found or named}

    return await context.once(f"assignees of {question}", work)


def _listed(expression: str, value: Json) -> list[str]:
    def refuse(why: str) -> NodeError:
        shown = json.dumps(value, ensure_ascii=False)[:200]
        return NodeError(NO_ASSIGNEE, f"The assignees, `{expression}`, gave {shown}. {why}")

    items = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    if not all(isinstance(item, str) and len(item) <= _MAX_LENGTH for item in items):
        raise refuse("They must be a name, an email address, an @group, or a list of those.")
    named = list(dict.fromkeys(filter(None, map(folded, items))))
    if not named:
        raise refuse("That names nobody.")
    if len(named) > _MAX_ASSIGNEES:
        raise refuse(f"At most {_MAX_ASSIGNEES} can be named. Use a group.")
    return named
