"""Stores an event's large writes as changes to the checkpoint that its step started from.

Otherwise a loop that sets `l` to `l + [x]` would store the whole list at each pass. Such an event has
`changes` in place of `writes` and `each_write`, so every reader of those must use `WholeWrites`.
"""

from collections.abc import Iterable, Iterator

from pydantic_core import from_json, to_json
from sqlmodel import Session

from graphwright.runs.checkpoints import Checkpoint, CheckpointReader
from graphwright.runs.tables import EventRow
from graphwright.runtime.keys import split_visit
from graphwright.storage.delta import diff, patch
from graphwright_nodes.kit import Json

_MIN_BYTES = 1000


def _old_value(frame: Json, node: str, name: str) -> Json:
    """While branches are apart, what the node last wrote on one of them is likelier to be close."""
    for part in reversed(frame.get("parts", {}).values()):
        for write in reversed(part["writes"]):
            if (write[0], write[3]) == (name, node):
                return write[1]
    return frame["values"].get(name)


def with_changes(data: dict[str, Json], start: Checkpoint) -> dict[str, Json]:
    """The data of a `node.finished` or `node.kept` event, as it is stored."""

    def change(name: str, value: Json) -> Json:
        old = _old_value(start.data, split_visit(data["visit"])[1], name)
        is_worth_it = old and type(old) is type(value) and len(to_json(value)) >= _MIN_BYTES
        return diff(old, value) if is_worth_it else ["=", value]

    writes = {name: change(name, value) for name, value in data["writes"].items()}
    if all(made[0] == "=" for made in writes.values()):
        return data
    changes = {"checkpoint": start.id, "writes": writes}
    if each := data.get("each_write"):
        changes["each_write"] = [[name, change(name, value), overwrite] for name, value, overwrite in each]
    return {**{key: value for key, value in data.items() if key not in changes}, "changes": changes}


class WholeWrites:
    """Gives events back as they were emitted. It is quickest for events in their order."""

    def __init__(self, session: Session) -> None:
        self._checkpoints = CheckpointReader(session)

    def data(self, type: str, stored: Json) -> Json:
        if type not in ("node.finished", "node.kept") or "changes" not in stored:
            return stored
        data = dict(stored)
        changes = data.pop("changes")
        before = self._checkpoints.frame(data["scope"], changes["checkpoint"])
        node = split_visit(data["visit"])[1]

        def whole(name: str, change: Json) -> Json:
            old = None if change[0] == "=" else from_json(to_json(_old_value(before, node, name)))
            return patch(old, change)

        data["writes"] = {name: whole(name, change) for name, change in changes["writes"].items()}
        if each := changes.get("each_write"):
            data["each_write"] = [[name, whole(name, change), overwrite] for name, change, overwrite in each]
        return data

    def rows(self, rows: Iterable[EventRow]) -> Iterator[EventRow]:
        for row in rows:
            data = self.data(row.type, row.data)
            yield row if data is row.data else EventRow(**{**row.model_dump(exclude={"data"}), "data": data})
