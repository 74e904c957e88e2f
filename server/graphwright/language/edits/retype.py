"""Gives a field another type, and keeps those of its rules that still fit."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from graphwright.language.change import Change
from graphwright.language.checks.edges import listed
from graphwright.language.edits.draft import Draft, Edit
from graphwright.language.inference import NUMERIC, fits, written_types
from graphwright.language.state import LIST_TYPES, REDUCER_TYPES, read_all, rules_of
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.schemas import schema_fault
from graphwright_nodes.kit import Json, StateField
from graphwright_nodes.kit.graph import FieldType

_SCHEMA_TYPES = {"file": "object", **dict.fromkeys(LIST_TYPES, "array")}


class ChangeType(Edit):
    kind: Literal["change_type"]
    name: str
    type: FieldType

    def apply(self, draft: Draft) -> Iterator[Change]:
        old, raw = draft.field(self.name), draft.state[self.name]
        if self.type == old.type:
            return
        raw["type"] = self.type
        messages = [*self._fit_rules(old, raw), *self._fit_default(raw)]
        messages += self._effects(draft, old, StateField.model_validate(raw))
        yield from (Change(code="field", message=message, field=self.name) for message in messages)

    def _fit_rules(self, old: StateField, raw: Json) -> Iterator[str]:
        if isinstance(old.reducer, str) and self.type not in REDUCER_TYPES.get(old.reducer, [self.type]):
            yield f"The reducer `{raw.pop('reducer')}` doesn't fit the new type, and is removed."
        if old.keep_last and self.type not in LIST_TYPES:
            yield f"It will no longer keep only the last {raw.pop('keep_last')} items."
        if (schema := raw.get("schema")) is None:
            return
        wanted = _SCHEMA_TYPES.get(self.type, self.type)
        if {old.type, self.type} == set(NUMERIC):
            schema.update({"type": wanted} if schema.get("type") in NUMERIC else {})
        elif self.type != "any" and schema.get("type", wanted if old.type == "any" else None) != wanted:
            yield f"The schema {_shown(raw.pop('schema'))} doesn't fit the new type, and is removed."

    def _fit_default(self, raw: Json) -> Iterator[str]:
        if "default" not in raw or self._accepts(raw, old := raw["default"]):
            return
        converted = [json.dumps(old)] if isinstance(old, int | float) else []
        with suppress(ValueError, TypeError, RecursionError):
            converted.append(json.loads(old))
        if fitting := [value for value in converted if self._accepts(raw, value)]:
            raw["default"] = fitting[0]
            yield f"The default {_shown(old)} becomes {_shown(fitting[0])}."
        else:
            yield f"The default {_shown(raw.pop('default'))} doesn't fit the new type, and is removed."

    def _accepts(self, raw: Json, value: Json) -> bool:
        is_broken = raw.get("schema") is not None and schema_fault(raw["schema"])
        field = StateField.model_validate({**raw, "schema": None} if is_broken else raw)
        try:
            rules_of(self.name, field).accept(value, whole=True)
        except NodeError:
            return False
        return True

    def _effects(self, draft: Draft, old: StateField, new: StateField) -> Iterator[str]:
        """What the change means for the nodes that use the field."""
        name, readers, writers, misfits = self.name, [], [], []
        for _, node, mentions in draft.site.mentions_over_fields():
            written = [m for m in mentions if m.text == name and m.access in ("write", "edit")]
            kinds = [*written_types(node, name)] if written and not written[0].is_inner else []
            is_read = any(
                name in m.readable_names() or (m.role == "code" and name in node.all_reads) for m in mentions
            )
            readers += [node.id] * is_read
            writers += [node.id] * bool(written)
            misfits += [node.id] * bool(
                written and not all(fits(kind, new.type) for kind in kinds or ["any"])
            )
        if misfits and not fits(old.type, new.type):
            yield f"What {listed(misfits)} writes to `{name}` may not fit the new type, which fails the run."
        keeps_values = "any" in (old.type, new.type) or {old.type, new.type} == set(NUMERIC)
        if readers and not keeps_values:
            yield f"{listed(readers)} will read another type of value from `{name}`."
        if writers and (old.combine != new.combine or "messages" in (old.type, new.type)) and not old.reducer:
            yield f"Writes to `{name}` will be combined by `{new.combine}`, not by `{old.combine}`."
        is_required = (
            not draft.site.state_at and name in (draft.document.get("input") or ()) and new.is_required
        )
        before, after = (read_all({name: field}, {})[name] for field in (old, new))
        if (readers or writers) and not (new.has_default or is_required) and repr(before) != repr(after):
            yield f"Until something is written, `{name}` will be {_shown(after)}, not {_shown(before)}."


def _shown(value: Json) -> str:
    return f"`{json.dumps(value, ensure_ascii=False):.80}`"
