"""A person's edit, as a test holds it and a replay makes it.

It takes the place of the writes that the person saw. What other branches added to the same fields stays.
"""

from collections.abc import Collection
from dataclasses import replace

from graphwright.language.state import Fields, Reduce
from graphwright.runs.branch_history import Position
from graphwright.runs.tables import EventRow
from graphwright.runtime import keys
from graphwright.runtime.frame import Frame, after_writes, replaces
from graphwright_nodes.kit import Json


def _path(scope: str, node: str) -> str:
    return "/".join(filter(None, [keys.scope_path(scope), node]))


def kept_writers(edit: EventRow, history: list[Position]) -> list[str]:
    """From the last checkpoints before a `state.edited` event, which have the edit in them."""
    latest = {at.scope: at for at in history if at.seq < edit.seq}
    going_on = (at for at in latest.values() if at.frame.pending)
    values = edit.data["values"]
    return sorted({_path(at.scope, node) for at in going_on for name, node in at.writers if name in values})


def adds(fields: Fields, values: Collection[str], write: Json) -> bool:
    """Whether a write can stay beside an edit of these fields."""
    return write[0] not in values or not replaces(fields, write)


def edited(
    frame: Frame, scope: str, fields: Fields, values: dict[str, Json], kept: list[str], reduce: Reduce
) -> Frame:
    def stays(write: Json, node: str) -> bool:
        return write[0] not in values or (adds(fields, values, write) and _path(scope, node) in kept)

    parts = frame.with_part_writes(lambda _, writes: [w for w in writes if stays(w, w[3])]).parts
    log = frame.log and [write for write in frame.log if stays(write, "")]
    added = [write for write in log or () if write[0] in values]
    frame = frame.edited(values)
    return replace(frame, parts=parts, log=log, values=after_writes(fields, frame.values, added, reduce))
