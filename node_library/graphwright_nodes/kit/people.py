"""People's names, and the settings that say who answers an approval."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from graphwright_nodes.kit.graph import StateField
from graphwright_nodes.kit.node_type import Problem
from graphwright_nodes.kit.settings import Role, Seconds, Settings, setting

# As an assignee: everybody who has that role.
APPROVERS = "@approvers"
MAX_REMINDERS = 10

_NAME = re.compile(r"\w[\w.@+-]{0,63}")


def folded(text: str) -> str:
    """The one spelling of a name, however it was typed."""
    return unicodedata.normalize("NFKC", text).strip().lower()


def account_name(text: str) -> str:
    if not _NAME.fullmatch(name := folded(text)):
        raise ValueError("a name is 1 to 64 letters, digits and . _ - + @, and starts with a letter or digit")
    return name


def assignee_name(text: str) -> str:
    """An account's name, or a group's with @ before it."""
    name = folded(text)
    return f"@{account_name(name[1:])}" if name.startswith("@") else account_name(name)


def is_group(assignee: str) -> bool:
    return assignee.startswith("@") and assignee != APPROVERS


def _assignees(value: object) -> list[str] | str:
    if isinstance(value, str):
        return value
    if not (isinstance(value, list) and all(isinstance(name, str) for name in value)):
        raise ValueError("this must be a list of names, or an expression")
    return list(dict.fromkeys(map(assignee_name, value)))


class Deciders(Settings):
    assignees: Annotated[list[str] | str, BeforeValidator(_assignees), Role("people")] = setting(
        "Assignees", "Only they can answer. With an empty list, any builder or admin can.", default=[]
    )
    required: int = setting(
        "People needed",
        "How many must give the first choice. Any other choice decides at once.",
        default=1,
        ge=1,
        le=100,
    )
    bar_starter: bool = setting(
        "Bar whoever started the run", "Also whoever forked or resumed it.", default=False
    )
    remind_every: Seconds | None = setting(
        "Remind every",
        f"While it waits, it is announced again this often, at most {MAX_REMINDERS} times.",
        default=None,
        advanced=True,
    )

    def problems(self, fields: Mapping[str, StateField], *path: str) -> list[Problem]:
        named = self.assignees
        if isinstance(named, str):
            field = fields.get(named.strip())
            if field and field.type not in ("string", "list", "any"):
                message = f"`{named.strip()}` is of type {field.type}, so it can't name anybody."
                return [Problem(message, (*path, "assignees"))]
        elif 0 < len(named) < self.required and not any(name.startswith("@") for name in named):
            message = f"This needs {self.required} people, but names only {len(named)}."
            return [Problem(message, (*path, "required"))]
        return []
