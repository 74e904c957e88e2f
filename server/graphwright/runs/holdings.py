"""Which of the things that were written each field of a scope holds, for each of its independent branches."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Generic, TypeVar

from graphwright.runtime import keys
from graphwright.runtime.frame import Frame
from graphwright_nodes.core.branches import Branch, nodes_of

Item = TypeVar("Item", bound=Hashable)


@dataclass
class View(Generic[Item]):
    """`known` has the bit of each write that came before it, also of those that were replaced since."""

    fields: dict[str, dict[int, Item]] = field(default_factory=dict)
    known: int = 0
    # Whether its branch goes no further.
    has_ended: bool = False

    def copy(self) -> "View[Item]":
        return View(dict(self.fields), self.known)

    def among(self, names: Iterable[str]) -> list[Item]:
        return [item for name in names for item in self.fields.get(name, {}).values()]

    def write(self, name: str, number: int, item: Item | None, *, is_added: bool) -> None:
        """No two writes of a run have the same `number`. It is the place of the write's bit."""
        kept = self.fields.get(name, {}) if is_added else {}
        self.fields[name] = kept if item is None else {**kept, number: item}
        self.known |= 1 << number


def merged(views: list[View[Item]]) -> View[Item]:
    """A write is gone if any view has seen it and no longer holds it."""
    result = View[Item]()
    for name in {name for view in views for name in view.fields}:
        held = [(view.known, view.fields.get(name, {})) for view in views]
        if all(items is held[0][1] for _, items in held):
            result.fields[name] = held[0][1]
            continue
        result.fields[name] = {
            number: item
            for _, items in held
            for number, item in items.items()
            if all(number in theirs or not known >> number & 1 for known, theirs in held)
        }
    for view in views:
        result.known |= view.known
    return result


# Stands for the id of a branch while a graph has no others.
_WHOLE = ""


@dataclass
class Holdings(Generic[Item]):
    """What a visit writes is read by others only after the checkpoint that takes it in."""

    # What all branches start from. Without branches, that is the state.
    base: View[Item]
    _frame: Frame = field(default_factory=lambda: Frame({}))
    # By branch: what its open visits read, and that with what they have written.
    _read: dict[str, View[Item]] = field(default_factory=dict)
    _written: dict[str, View[Item]] = field(default_factory=dict)
    # All that branches have written since they split, also those that have ended.
    _apart: View[Item] = field(default_factory=View)
    _taken_in: int = 0

    def copy(self) -> "Holdings[Item]":
        read, written = ({id: v.copy() for id, v in views.items()} for views in (self._read, self._written))
        return Holdings(self.base.copy(), self._frame, read, written, self._apart.copy(), self._taken_in)

    @property
    def known(self) -> int:
        """To any of its branches."""
        return reduce(or_, (view.known for view in self._written.values()), self.base.known | self._taken_in)

    @property
    def views(self) -> dict[str | None, View[Item]]:
        """What each branch reads, and under None what they all start from."""
        return dict([(None, self.base), *self._read.items()])

    def fields_with(self, items: set[Item]) -> set[str]:
        """While branches are apart, both before their split and with the writes that they have finished."""
        views = self.base, self._apart
        return {name for view in views for name in view.fields if items.intersection(view.among([name]))}

    def _branch_of(self, visit: str) -> str:
        return self._frame.branch_at(keys.step_of(visit), keys.split_visit(visit)[1]) or _WHOLE

    def read_by(self, visit: str) -> View[Item]:
        return self._read.get(self._branch_of(visit), self.base)

    def written_by(self, visit: str) -> View[Item]:
        """The visits of one step in lockstep share it."""
        if (keys.step_of(visit), keys.split_visit(visit)[1]) not in self._frame.open_visits:
            return self.base  # A fork tells of the visits that it inherits.
        return self._written.setdefault(self._branch_of(visit), self.read_by(visit).copy())

    def edit(self, name: str, *, is_added: bool) -> None:
        """What branches added since they split may stay, and so may what no checkpoint has taken in yet."""
        gone = self.base.known | (0 if is_added else self._taken_in)
        for view in self.base, self._apart, *self._read.values(), *self._written.values():
            held = view.fields.get(name, {}).items()
            view.fields[name] = {number: item for number, item in held if not gone >> number & 1}
        self.base.fields.pop(name, None)

    def move_to(self, frame: Frame) -> None:
        """Call it for each of the scope's checkpoints."""
        old, new = self._frame.branches, frame.branches
        moved = [id for id in old if not _is_same(old[id], new.get(id))]
        if _WHOLE in self._written and (new or set(self._frame.open_visits) != set(frame.open_visits)):
            self.base = merged([self.base, self._written.pop(_WHOLE)])
        left = {id: self._written.pop(id, self._read[id]) for id in moved}
        self._frame, self._apart = frame, merged([self._apart, *left.values()])
        self._taken_in |= self._apart.known
        if old and not new:
            # The branch that goes on alone hasn't met those that ended. They have left no writes.
            going_on = [view for view in left.values() if not view.has_ended]
            known = merged([self.base, *going_on]).known
            self.base = merged([self.base, self._apart])
            self.base.known, self._apart = known, View()
        self._read = {id: view for id, view in self._read.items() if id not in moved}
        for id in new.keys() - self._read.keys():
            # A resume may have put the branch anywhere.
            sources = [each for each in moved if _leads_to(old[each], new[id])] or (
                [id] if id in old else moved
            )
            self._read[id] = merged([self.base, *(left[each] for each in sources)])


def _is_same(old: Branch, new: Branch | None) -> bool:
    return new is not None and {**old, "streak": 0} == {**new, "streak": 0}


def _leads_to(old: Branch, new: Branch) -> bool:
    ran = nodes_of(old) if old["is_running"] else []
    return any(edge[0] in ran or (edge in old["edges"] and not ran) for edge in new["edges"])
