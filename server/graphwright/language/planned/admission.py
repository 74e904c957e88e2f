"""Checks a document that is made at run time, before any of it runs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from graphwright.language.checks import check
from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.document import (
    MAX_NESTING,
    MAX_NODES_IN_ALL,
    TOO_MANY_NODES,
    BadDocument,
    completed,
    dotted,
    parse_document,
    without_any_tests,
)
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.planned.allowance import NOT_ALLOWED, check_allowance
from graphwright.language.planner import Planner
from graphwright.python_source import GIVEN_NAMES, expression_names
from graphwright_nodes.core.errors import TooLarge
from graphwright_nodes.kit import Json, NodeError, StateField

_ALIKE_TYPES = (
    {"integer", "number"},
    {"list", "messages"},
    {"list", "files"},
    {"object", "file"},
    {"file", "files"},
)
_MOST_LISTED = 20


@dataclass(frozen=True)
class Around:
    """How deep the graph is in its run, and how many nodes the documents around it have."""

    depth: int
    size: int


@lru_cache(32)
def plan_of(document: str) -> GraphPlan:
    """For what `admit` gave. It isn't checked again, so a later release's checks can't stop a waiting run."""
    return Planner().plan(parse_document(json.loads(document)))


def admit(raw: Json, holder: NodePlan, around: Around) -> str:
    """The document as the text that a run stores. Raises NodeError with the diagnostics."""
    try:
        checked = check(raw)
    except (BadDocument, TooLarge) as fault:
        code = "too-large" if isinstance(fault, TooLarge) else "bad-document"
        found = Diagnostic(code=code, severity="error", message=str(fault), graph="", fixes=[])
        raise _refusal([found]) from None
    assert holder.planned
    site = Site(checked.plan, raw)
    errors = [*check_allowance(site, holder.planned.allow), *_misfits(site, holder, around), *checked.errors]
    if errors:
        raise _refusal(errors)
    return json.dumps(completed(without_any_tests(raw)), ensure_ascii=False)


def refusal_by_all(raw: Json, holders: list[NodePlan], around: Around) -> str | None:
    """The first holder's message, if none of them would run the document."""
    messages = []
    for holder in holders:
        try:
            admit(raw, holder, around)
        except NodeError as error:
            messages.append(error.message)
    return messages[0] if len(messages) == len(holders) else None


def holders_of(graph: GraphPlan, field: str) -> list[NodePlan]:
    """The nodes over the graph's fields whose document is this field."""
    found = []
    for node in graph.listed:
        if node.planned and node.planned.document.strip() == field:
            found.append(node)
        elif node.inner and node.inner.shares_state:
            found += holders_of(node.inner, field)
    return found


def needed_fields(holder: NodePlan) -> list[str]:
    """Those that the node's outputs read when the graph has ended."""
    assert holder.planned
    names = (name for source in holder.planned.outputs.values() for name in expression_names(source))
    inner = (mention for mention in holder.mentions if mention.is_inner and mention.role == "expression")
    # `sum` is a field in `sum + 1`, and Python's own in `sum(prices)`.
    as_values = {use.name for mention in inner for use in mention.misuses(())}
    return [name for name in dict.fromkeys(names) if name not in GIVEN_NAMES or name in as_values]


def wanted_types(holder: NodePlan) -> dict[str, StateField]:
    """By inner field, the outer one that it is copied from or to as it is."""
    assert holder.planned
    copied = {
        source.strip(): name for name, source in holder.planned.outputs.items() if name in holder.fields
    }
    # A reducer may take a write of another type than its field's.
    copied = {inner: name for inner, name in copied.items() if holder.fields[name].combine == "replace"}
    for key in (mention for mention in holder.mentions if mention.is_inner and mention.is_key):
        if (value := holder.value_of(key)) and value.text.strip() in holder.fields:
            copied[key.text] = value.text.strip()
    return {inner: holder.fields[name] for inner, name in copied.items()}


def _misfits(site: Site, holder: NodePlan, around: Around) -> Iterator[Diagnostic]:
    """Where the graph doesn't fit the node that runs it."""
    assert holder.nesting and holder.planned
    plan, given, exits = site.plan, holder.nesting.given, holder.planned.exits
    if around.depth + plan.depth > MAX_NESTING:
        message = f"Subgraphs may be nested at most {MAX_NESTING} deep, counting those around this one."
        yield site.report("too-large", message)
    if around.size + plan.size > MAX_NODES_IN_ALL:
        yield site.report("too-large", TOO_MANY_NODES)
    wanted = wanted_types(holder)
    for name in dict.fromkeys([*given, *needed_fields(holder)]):
        why = "is filled when the graph starts" if name in given else "is read when the graph ends"
        if name not in plan.fields:
            yield site.report("unknown-field", f"Add the field `{name}` to `state`: it {why}.", field=name)
        elif name in wanted and not _may_fit(plan.fields[name].type, wanted[name].type):
            message = f"Give the field `{name}` the type {wanted[name].type}: it {why}."
            yield site.report("bad-config", message, field=name)
    for name in plan.document.input or ():
        if name in plan.fields and plan.fields[name].is_required and name not in given:
            message = f"Nothing fills the input `{name}`. Give it a default, or take it out of `input`."
            yield site.report("bad-config", message, field=name)
    for name in (name for name in plan.exits if name not in exits):
        ends = ", ".join(["END", *(f"END:{exit}" for exit in exits)])
        yield site.report(NOT_ALLOWED, f"There is no exit `END:{name}` here. Use only: {ends}.")


def _may_fit(one: str, other: str) -> bool:
    types = {one, other}
    return len(types) == 1 or "any" in types or types in _ALIKE_TYPES


def _refusal(errors: list[Diagnostic]) -> NodeError:
    """The message has the errors too, so that a prompt can quote it."""
    listed = errors[:_MOST_LISTED]
    lines = [f"- {_place(error)}{error.message}" for error in listed]
    lines += [f"It has {len(errors)} errors in all."] if len(errors) > len(listed) else []
    diagnostics = [error.model_dump(exclude={"fixes"}) for error in listed]
    message = "\n".join(["The document can't run.", *lines])
    return NodeError("invalid-workflow", message, about={"diagnostics": diagnostics})


def _place(error: Diagnostic) -> str:
    setting = f", `{dotted(error.setting)}`" if error.setting else ""
    return f"At `{error.node}`{setting}: " if error.node else ""
