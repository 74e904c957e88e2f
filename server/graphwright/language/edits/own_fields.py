"""Gives a subgraph fields of its own, with inputs and outputs that keep the data flowing, or undoes that."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from graphwright.errors import bad_input
from graphwright.language.change import Change
from graphwright.language.edits.draft import Draft, Edit
from graphwright.language.edits.paste import field_differences
from graphwright.language.names import unused
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.state import read_all
from graphwright_nodes.core.schemas import misfit, schema_fault
from graphwright_nodes.kit import Json, StateField

_SUMS = {("add", "integer"), ("add", "number")}
_SEQUENCES = {("add", "string"), ("add", "list"), ("add", "files")}
# Handing back what the outer field already holds changes nothing.
_MERGES = {("merge", "object"), ("messages", "messages")}


class SetOwnFields(Edit):
    kind: Literal["own_fields"]
    node: str
    own: bool

    def apply(self, draft: Draft) -> Iterator[Change]:
        node = draft.node(self.node)
        inner, config = draft.inside(node).plan, draft.raw(node)["config"]
        if not (node.nesting and node.nesting.may_share_state):
            raise bad_input(f"The graph of `{node.id}` always has fields of its own.")
        if self.own and inner.shares_state:
            passing = _Passing(draft, node)
            config["graph"] = {"state": passing.state} | {
                k: v for k, v in config["graph"].items() if k != "state"
            }
            config.update(inputs=passing.inputs, outputs=passing.outputs)
            yield from passing.changes
        elif not self.own and not inner.shares_state:
            yield from self._share(draft, inner, config)

    def _share(self, draft: Draft, inner: GraphPlan, config: Json) -> Iterator[Change]:
        """Nothing changes if the inputs and outputs are just those that sharing stands for."""
        state, inputs, outputs = (
            config["graph"].pop("state"),
            config.pop("inputs", {}),
            config.pop("outputs", {}),
        )
        used = _used(inner)
        for name in used:
            draft.state.setdefault(name, state[name])
        shared = draft.reopened()
        same, path = _Passing(shared, shared.node(self.node)), draft.site.path_of(self.node)
        yield from same.changes
        for name in dict.fromkeys([*used, *outputs]):
            messages = []
            if name in used and inputs.get(name) != same.inputs.get(name):
                start = f"from `{inputs[name]:.80}`" if name in inputs else "afresh"
                messages.append(f"Inside, `{name}` will no longer start {start} on each visit.")
            if name in outputs and (
                outputs[name] != same.outputs.get(name) or self._is_skewed(same, name, inputs)
            ):
                messages.append(f"`{name}` will no longer get `{outputs[name]:.80}` when the subgraph ends.")
            elif name in same.outputs and name not in outputs:
                messages.append(f"Writes to `{name}` will reach the outer graph.")
            yield from (Change(code="field", message=text, node=path, field=name) for text in messages)
            if name in used and name in draft.plan.fields:
                theirs = _without_start(state[name]) if name in inputs else state[name]
                sides = map(StateField.model_validate, (theirs, same.state[name]))
                yield from field_differences(name, next(sides), next(sides), "The inner nodes")

    def _is_skewed(self, same: "_Passing", name: str, inputs: dict[str, str]) -> bool:
        """Whether the field that should remember the old value got something else."""
        return name in same.starts and inputs.get(same.starts[name]) != name


def _used(inner: GraphPlan) -> list[str]:
    names = {name for node in inner.listed for name in (*node.all_reads, *node.writes)}
    return [name for name in inner.fields if name in names]


def _without_start(definition: Json) -> Json:
    return {key: value for key, value in definition.items() if key not in ("default", "optional", "reset")}


@dataclass
class _Passing:
    """The fields, inputs and outputs with which a subgraph does what it does by sharing fields."""

    draft: Draft
    node: NodePlan
    state: dict[str, Json] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    # For a field that adds, the inner field that remembers its value at the start.
    starts: dict[str, str] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)

    def __post_init__(self) -> None:
        assert self.node.inner
        nodes = self.node.inner.listed
        for name in _used(self.node.inner):
            self.state[name] = _without_start(self.draft.state[name])
            is_read = any(name in node.all_reads for node in nodes)
            if any(name in node.writes for node in nodes):
                self._pass_out(name, is_read=is_read, is_set=any(name in node.overwrites for node in nodes))
            else:
                self._pass_in(name)

    def _pass_in(self, name: str) -> None:
        self.inputs[name], outer = name, self.node.fields[name]
        schema, empty = outer.json_schema, read_all({name: outer}, {})[name]
        may_be_empty = not (outer.has_default or outer.nullable)
        if may_be_empty and schema and not schema_fault(schema) and misfit(empty, schema=schema):
            self._note(name, f"While `{name}` is empty it doesn't fit its schema, and passing it in fails.")

    def _pass_out(self, name: str, *, is_read: bool, is_set: bool) -> None:
        outer = self.node.fields[name]
        rule = (str(outer.combine), outer.type) if not (is_set or outer.nullable) else None
        self.outputs[name] = name
        rivals = self.draft.site.rivals(self.node, name)
        if rule in _SUMS | _SEQUENCES | _MERGES and not is_read:
            # It starts empty, and ends as what the subgraph added.
            self.state[name].pop("schema", None)
            rivals = [rival for rival in rivals if name in rival.overwrites]
        elif rule in _SUMS | _SEQUENCES and not outer.keep_last:
            self._pass_in(name)
            start = self.starts[name] = unused(f"{name}_before", {*self.node.fields, *self.state})
            self.state[start], self.inputs[start] = {"type": outer.type}, name
            self.outputs[name] = f"{name} - {start}" if rule in _SUMS else f"{name}[len({start}):]"
            rivals = [rival for rival in rivals if name in rival.overwrites]
        else:
            self._pass_in(name)
            is_extreme = rule and outer.combine in ("max", "min") and outer.has_default
            if not (outer.combine == "replace" or rule in _MERGES or is_extreme):
                self._note(
                    name, f"The whole inner `{name}` will go through the outer field's reducer once more."
                )
        if rivals:
            self._note(
                name,
                f"`{name}` will be written on every visit, and `{rivals[0].id}` may write it at once.",
            )

    def _note(self, name: str, message: str) -> None:
        path = self.draft.site.path_of(self.node.id)
        self.changes.append(Change(code="value", message=message, node=path, field=name))
