"""Every hook. A lower package calls one to tell the packages above it, inside its own transaction.

`parts.py` and the dispatchers in `worker/` add the handlers.
"""

from collections.abc import Callable, Collection
from typing import Any, Generic, Literal, NamedTuple, ParamSpec, TypeVar

from graphwright_nodes.kit import Json

Arguments = ParamSpec("Arguments")
Transaction = TypeVar("Transaction")


class Job(NamedTuple):
    """Background work; `worker/jobs.py` lists the kinds. A job holds only ids, and is safe to repeat."""

    kind: Literal["advance", "expire", "announce", "index", "embed"]
    arguments: tuple[str | int, ...]


class Hook(Generic[Arguments]):
    def __init__(self) -> None:
        self._handlers: list[Callable[Arguments, object]] = []

    def add(self, handler: Callable[Arguments, object]) -> None:
        self._handlers.append(handler)

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        for handler in self._handlers:
            handler(*arguments, **named)


class Hooks(Generic[Transaction]):
    """The comment on each hook names its arguments after the transaction."""

    def __init__(self) -> None:
        # (job, seconds): a worker must do the job, after this delay, if the transaction commits.
        self.job_added: Hook[Transaction, Job, float] = Hook()
        # (run, generation, lease): work on the run must stop.
        self.run_cancelled: Hook[Transaction, str, int, str | None] = Hook()
        # (why, approval): the approval, as the API shows it, is to be announced as `approval.WHY`.
        self.approval_needs_people: Hook[Transaction, str, dict[str, Json]] = Hook()
        # (account, name, workspace, role): the account had this role there, and now has another or none.
        self.role_ended: Hook[Transaction, str, str, str, str] = Hook()
        # (group, left): its members have changed, and the accounts with these names have left it.
        self.group_changed: Hook[Transaction, str, Collection[str]] = Hook()
        # (workflow, tests): a document was saved with these saved tests in it.
        self.tests_imported: Hook[Transaction, str, list[Json]] = Hook()
        # (workflow, renaming): the `Renaming` leads from the names of the version that was live before.
        self.version_made_live: Hook[Transaction, str, Any] = Hook()
        # (account, workspace, new_owner): it may no longer build there. `new_owner`, if any, gets its keys.
        self.builder_removed: Hook[Transaction, str, str, str | None] = Hook()
