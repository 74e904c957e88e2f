"""The rules of a field that holds a key of a LangGraph program's state."""

from collections.abc import Sequence

from graphwright_nodes.core.fields import UNSET, Field
from graphwright_nodes.core.marks import TYPE, has_marks
from graphwright_nodes.core.values import Json


class ProgramField(Field):
    """LangGraph checks no types, and a run's input passes through the reducer like any write.

    The `reducer` takes a list with the old value, or an empty one, and the list of writes. Without one,
    the `default` is never written: it only shows what the program's own class will put in.
    """

    def typed(self, value: Json) -> Json:
        return value

    def accept_input(self, value: Json, *, whole: bool) -> Json:
        if has_marks(value):
            raise self.error(f"can't take the key `{TYPE}` as input, because that marks Python's objects")
        return self.accept(value)

    def write(self, old: Json, new: Json) -> Json:
        return self.write_all(old, [new])

    def write_all(self, old: Json, writes: Sequence[Json]) -> Json:
        if not writes:
            return old
        new = self.reducer([] if old is UNSET else [old], list(writes)) if self.reducer else writes[-1]
        return self.accept(new, whole=True)

    def opening(self, old: Json, given: Json, *, new_thread: bool) -> Json:
        if new_thread or self.reset or old is UNSET:
            old = self.default if self.reducer else UNSET
        return old if given is UNSET else self.write(old, self.accept(given))
