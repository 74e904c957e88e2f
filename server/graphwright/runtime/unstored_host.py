"""What the hosts that store nothing have in common."""

from collections.abc import Mapping, Sequence

from graphwright.runtime.citations import Citations
from graphwright.runtime.host import Edit, Resolution, Starter
from graphwright.runtime.past import Past
from graphwright.runtime.side_by_side import Wakes
from graphwright_nodes.core.budget import Usage, add_usage
from graphwright_nodes.kit import Deciders, Json
from graphwright_nodes.kit.services import Services


class UnstoredHost:
    def __init__(
        self, run_id: str, thread: str, workflow: str, starter: Starter | None, services: Services
    ) -> None:
        self.starter, self.has_accounts = starter, True
        self.run_id, self.thread, self.workflow, self.services = run_id, thread, workflow, services
        self.generation, self.is_stepping, self.is_draining = 0, False, False
        self.has_breakpoints, self.wakes = False, Wakes()
        self.usage: Usage = {}
        self.edits: Sequence[Edit] = ()
        self._citations = Citations()

    def spend(self, usage: Usage) -> None:
        self.usage = add_usage(self.usage, usage)

    async def citations(self, state: Mapping[str, Json]) -> Citations:
        return self._citations

    async def flush(self) -> None: ...

    def memos(self, step: str) -> Mapping[str, Json]:
        return {}

    def woken_items(self, visit: str) -> None: ...

    async def load_items(self, step: str) -> None: ...

    async def find_assignees(self, named: list[str], deciders: Deciders) -> list[str]:
        return named

    def end_of(self, pause: str) -> Resolution | None:
        return None

    async def past(self) -> Past:
        return Past()

    def release(self, scope: str) -> None: ...

    def close_pauses(self, prefix: str) -> None: ...

    async def waits_for_person(self, prefix: str) -> bool:
        return True  # No time passes here.

    async def cache_stamp(self, connections: Sequence[str], bases: Sequence[str]) -> str:
        return ""

    async def cached(self, key: str) -> None: ...

    def cache(self, key: str, value: Json, seconds: float) -> None: ...

    def is_open(self, pause: str) -> bool:
        return False

    def breaks_at(self, path: str) -> bool:
        return False
