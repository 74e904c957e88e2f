"""For one scope of a resumed run: which earlier work it goes on with, and who has taken which part of it.

The entries are memos, so they are stored together with the events that tell of them. They outlive their
step and the run's end, because forks and saved tests read them. Their keys are stored, and never change.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Protocol

from graphwright.runtime import keys
from graphwright_nodes.kit import Json

PREFIX = "ledger "
# Has taken what a fork must do again.
FORK = "fork"


class Memos(Protocol):
    def memos(self, step: str) -> Mapping[str, Json]: ...

    def remember(self, step: str, key: str, value: Json) -> None: ...


class MemoTable:
    """A run's memos, by step, in memory."""

    def __init__(self, steps: Mapping[str, Mapping[str, Json]] | None = None) -> None:
        self.steps = {step: dict(memos) for step, memos in (steps or {}).items()}

    def memos(self, step: str) -> Mapping[str, Json]:
        return self.steps.get(step, {})

    def remember(self, step: str, key: str, value: Json) -> None:
        self.steps.setdefault(step, {})[key] = value


@dataclass(frozen=True)
class Origin:
    """The scope that a new scope replaces. It `continues` from there, or else starts at the top again."""

    scope: str
    continues: bool


@dataclass(frozen=True)
class Link:
    """Marks a visit that may find earlier work."""

    # The fingerprint that it last ran with. With None, whichever it has now counts as the same.
    work: str | None
    # The unfinished visits whose place it takes, the newest first.
    continues: list[str] = field(default_factory=list)
    # The run's generation when the visit last started over because its work had changed, or 0.
    since: int = 0

    def after(self, visit: str) -> "Link":
        return Link(self.work, [visit, *self.continues], self.since)


@dataclass(frozen=True)
class Place:
    """The scope in which one of a visit's inner runs takes place."""

    scope: str
    origin: Origin | None = None
    # The `sameness` of a map's item.
    item: str | None = None


class Ledger:
    def __init__(self, memos: Memos, scope: str) -> None:
        self._memos, self.scope, self._step = memos, scope, PREFIX + scope

    def of(self, scope: str) -> "Ledger":
        return Ledger(self._memos, scope)

    @property
    def _entries(self) -> Mapping[str, Json]:
        return self._memos.memos(self._step)

    def _set(self, key: str, value: Json) -> None:
        self._memos.remember(self._step, key, value)

    def _named(self, kind: str) -> dict[str, Json]:
        found = self._entries.items()
        return {key.removeprefix(f"{kind} "): v for key, v in found if v and key.startswith(f"{kind} ")}

    @property
    def is_empty(self) -> bool:
        return not self._entries

    @property
    def origin(self) -> Origin | None:
        return Origin(**found) if (found := self._entries.get("origin")) else None

    @property
    def is_replaced(self) -> bool:
        return bool(self._entries.get("replaced"))

    def begin(self, origin: Origin) -> None:
        earlier = self.of(origin.scope)
        self._set("origin", vars(origin))
        earlier._set("replaced", True)
        for kind in ("taken", "handover") if origin.continues else ():
            for name, value in earlier._named(kind).items():
                self._set(f"{kind} {name}", value)

    def link(self, visit: str) -> Link | None:
        return Link(**found) if (found := self._entries.get(f"link {visit}")) else None

    def links(self) -> dict[str, Link]:
        return {visit: Link(**found) for visit, found in self._named("link").items()}

    def set_link(self, visit: str, link: Link) -> None:
        self._set(f"link {visit}", vars(link))

    def lineage(self, visit: str) -> list[str]:
        return [visit, *(link.continues if (link := self.link(visit)) else ())]

    def hand_over(self, node: str, link: Link, memos: Mapping[str, Json]) -> None:
        """A coming visit to the node goes on with the work of an unfinished one."""
        self._set(f"handover {node} {link.continues[0]}", {"link": vars(link), "memos": dict(memos)})

    def handovers(self) -> dict[str, Link]:
        return {node: Link(**found["link"]) for node, found in self._named("handover").items()}

    def take_handover(self, node: str, work: str) -> tuple[Link, Mapping[str, Json]] | None:
        """Of several, one whose fingerprint is `work` comes first."""
        found = {name: each for name, each in self._named("handover").items() if name.split()[0] == node}
        if not found:
            return None
        name = min(found, key=lambda name: found[name]["link"]["work"] != work)
        self._set(f"handover {name}", False)
        return Link(**found[name]["link"]), found[name]["memos"]

    def taker(self, part: str) -> Json:
        """Who has taken this visit, call or inner scope of the earlier work."""
        return self._entries.get(f"taken {part}") or None

    def take(self, part: str, taker: Json) -> None:
        self._set(f"taken {part}", taker)

    def leftovers(self, visit: str) -> tuple[int, list[str]]:
        """When its inner runs were last matched, and the earlier scopes that none of them continues."""
        generation, scopes = self._entries.get(f"leftovers {visit}") or (0, [])
        return generation, scopes

    def set_leftovers(self, visit: str, generation: int, scopes: list[str]) -> None:
        self._set(f"leftovers {visit}", [generation, scopes])

    def copy_for_fork(self, fork: "Ledger", is_cut: Callable[[str], bool]) -> list[str]:
        """`is_cut` tells the visits that run again. Returns the parts that those had taken."""
        redone = []
        for key, value in self._entries.items():
            kind, _, name = key.partition(" ")
            if kind == "taken" and value and is_cut(value[0]):
                redone.append(name.rpartition(" ")[2])
                fork._set(key, [FORK])
            elif kind != "handover" and (kind == "taken" or not is_cut(name)):
                fork._set(key, value)
        return redone

    def _places(self, visit: str) -> Mapping[str, Json] | None:
        return found["at"] if (found := self._entries.get(f"places {visit}")) else None

    def place(self, visit: str, index: int | None) -> Place | None:
        return _place(found) if (found := (self._places(visit) or {}).get(str(index))) else None

    def places(self, visit: str) -> list[Place]:
        return list(map(_place, (self._places(visit) or {}).values()))

    def is_matched(self, visit: str) -> bool:
        """Whether the visit's inner runs have places that are still right."""
        return bool(self._entries.get(f"matched {visit}"))

    def outdate_places(self, visit: str) -> None:
        self._set(f"matched {visit}", False)

    def has_place_for(self, scope: str) -> bool:
        """False for an inner scope that a resume has replaced or dropped."""
        holder = keys.visit_holding(scope)
        if self._places(holder) is None:
            return not self.of(scope).is_replaced
        place = self.place(holder, keys.index_of(scope))
        return bool(place and place.scope == scope)

    def set_places(self, visit: str, places: Mapping[int | None, Place]) -> None:
        self._set(f"places {visit}", {"at": {str(index): asdict(place) for index, place in places.items()}})
        self._set(f"matched {visit}", True)


def _place(stored: Json) -> Place:
    return Place(stored["scope"], stored["origin"] and Origin(**stored["origin"]), stored["item"])
