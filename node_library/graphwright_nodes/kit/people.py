"""People's names, and the settings that say who answers an approval."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from graphwright_nodes.kit.node_type import Problem
from graphwright_nodes.kit.settings import Role, Settings, setting

# As an assignee: everybody who has that role.
APPROVERS = "@approvers"

_NAME = re.compile(r"\w[\w.@+-]{0,63}")


def folded(text: str) -> str:
    """The one spelling of a name, however it was typed."""
    return unicodedata.normalize("NFKC", text).strip().lower()


def account_name(text: str) -> str:
    if not _NAME.fullmatch(name := folded(text)):
        raise ValueError("a name is 1 to 64 letters, digits and . _ - + @, and starts with a letter or digit")
    return name


def _assignees(names: list[str]) -> list[str]:
    return list(dict.fromkeys(APPROVERS if folded(n) == APPROVERS else account_name(n) for n in names))


class Deciders(Settings):
    assignees: Annotated[list[str], AfterValidator(_assignees), Role("people")] = setting(
        "Assignees", "Only they can answer. With none, any builder or admin can.", default=[]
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

    def shortfall(self, *path: str) -> list[Problem]:
        if self.assignees and APPROVERS not in self.assignees and self.required > len(self.assignees):
            message = f"This needs {self.required} people, but names only {len(self.assignees)}."
            return [Problem(message, (*path, "required"))]
        return []
