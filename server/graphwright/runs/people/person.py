"""Somebody who is signed in."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["admin", "builder", "approver"]

OWNER = "owner"
# The topic of a commit that may have signed somebody out.
PEOPLE = "people"


@dataclass(frozen=True)
class Person:
    name: str
    role: Role
    # The id of the session or API token that they came with. The owner's own token has none.
    pass_id: str | None = None
