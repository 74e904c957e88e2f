"""Checks on each node by itself."""

from collections import Counter
from collections.abc import Iterator

from pydantic_core import ErrorDetails

from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.checks.fixes import create_field, use_name
from graphwright.language.checks.imports import import_faults
from graphwright.language.checks.reducer_fix import give_reducer
from graphwright.language.document import (
    MAX_NESTING,
    TOO_MANY_NODES,
    Document,
    Path,
    dotted,
    fault_path,
    plain_words,
)
from graphwright.language.mentions import Mention
from graphwright.language.names import RESERVED_PORTS, name_fault, nearest
from graphwright.language.plan import NodePlan, SavedFault
from graphwright.python_source import GIVEN_NAMES, JSON_WORDS, BadSource, code_state_use
from graphwright_nodes.kit.graph import END, START
from graphwright_nodes.kit.settings import form_schema
from graphwright_nodes.registry import node_types
from graphwright_nodes.support.tools.kinds import TOOL_KINDS

# The message and the code for each.
_SAVED_FAULTS: dict[SavedFault, tuple[str, str]] = {
    "missing": ("The saved workflow that this node runs doesn't exist. Pick another.", "bad-config"),
    "recursive": ("This workflow would contain itself. Use a loop instead.", "recursive-workflow"),
    "too-deep": (f"Subgraphs may be nested at most {MAX_NESTING} deep. Flatten one.", "too-large"),
    "too-many-nodes": (TOO_MANY_NODES, "too-large"),
}
# Looking for a near name is slow, and past this many nobody reads the suggestions.
_MOST_SUGGESTIONS = 50


def check_nodes(site: Site) -> Iterator[Diagnostic]:
    for name, count in Counter(node.id for node in site.plan.listed).items():
        if count > 1:
            yield site.report(
                "duplicate-id", f"{count} nodes are named `{name}`. Rename all but one.", node=name
            )
        if fault := name_fault(name, (START, END)):
            yield site.report("bad-name", f"`{name}` can't be a node's name: {fault}", node=name)
    unknown = 0
    for node in site.plan.listed:
        yield from _check_config(site, node)
        for mention in node.mentions:
            for found in _check_mention(site, node, mention, suggest=unknown < _MOST_SUGGESTIONS):
                unknown += found.code == "unknown-field"
                yield found


def _check_config(site: Site, node: NodePlan) -> Iterator[Diagnostic]:
    def report(message: str, setting: Path, code: str = "bad-config") -> Diagnostic:
        return site.report(code, message, node=node.id, setting=setting)

    if node.kind is None:
        near = nearest(node.spec.type, node_types())
        advice = (
            f"Did you mean `{near}`?" if near else "Install the package that has it, or replace the node."
        )
        yield report(f"There is no node type `{node.spec.type}`. {advice}", ("type",), "unknown-type")
        return
    for fault in node.faults:
        yield report(_describe(node, fault), ("config", *fault_path(fault)))
    for policy in ("retry", "cache"):
        if getattr(node.spec, policy) and not node.kind.repeatable:
            message = (
                f"A {policy} here would repeat finished work or a decision. Put it on the nodes that work."
            )
            yield report(message, (policy,))
    if node.spec.cache and node.behaviour and node.behaviour.may_wait():
        yield report("A cache here could replay a person's decision. Take it off.", ("cache",))
    if node.spec.then and node.behaviour and not node.behaviour.ports():
        yield report("This node never succeeds, so nothing is written after it. Take these out.", ("then",))
    for workflow, reason in node.called_faults.items():
        message, code = _SAVED_FAULTS[reason]
        yield from (report(message, setting, code) for setting in node.settings_naming(workflow))
    if node.inner_fault:
        message, code = _SAVED_FAULTS[node.inner_fault]
        yield report(message, ("config", "workflow"), code)
    if node.inner and node.nesting and isinstance(node.inner.spec, Document):
        for name in node.inner.spec.input or []:
            field = node.inner.fields.get(name)
            if field and field.is_required and name not in node.nesting.given:
                yield report(
                    f"The saved workflow needs `{name}`. Add it to the inputs.", ("config", "inputs")
                )
    for name in node.planned.allow.types if node.planned else ():
        if name not in node_types() and name not in TOOL_KINDS:
            message = f"There is no node type `{name}`. Take it off the list."
            yield report(message, ("config", "allow", "types"), "unknown-type")
    for problem in node.behaviour.problems(site.plan.fields) if node.behaviour else ():
        fixes = (
            give_reducer(site, problem.field) if problem.code == "write-conflict" and problem.field else []
        )
        setting = ("config", *problem.setting)
        yield site.report(
            problem.code,
            problem.message,
            node=node.id,
            setting=setting,
            field=problem.field,
            fixes=fixes,
            warning=problem.is_warning,
        )


def _describe(node: NodePlan, fault: ErrorDetails) -> str:
    path = fault_path(fault)
    properties = form_schema(node.kind.Config)["properties"] if node.kind else {}
    title = properties.get(path[0], {}).get("title") if len(path) == 1 else None
    return f"{title or f'`{dotted(path)}`'}: {plain_words(fault)}."


def _check_mention(site: Site, node: NodePlan, mention: Mention, *, suggest: bool) -> Iterator[Diagnostic]:
    def report(code: str, message: str) -> Diagnostic:
        return site.report(code, message, node=node.id, setting=mention.path)

    if mention.role == "port":
        if fault := name_fault(mention.text, RESERVED_PORTS):
            yield report(
                "bad-name", f"{f'`{mention.text}`' if mention.text else 'This'} can't be a port: {fault}"
            )
        return
    try:
        names = _needed_fields(mention)
    except BadSource as error:
        yield report("bad-expression", f"This {mention.role} is invalid: {error}.")
        return
    if mention.role == "code":
        yield from (report("bad-expression", fault) for fault in import_faults(mention.text))
    scope = node.inner if mention.is_inner else site.plan
    if scope is None:
        return
    types = mention.schema.get("x-types")
    for use in mention.misuses(scope.fields):
        if use.needs == "function":
            message = (
                f"The field `{use.name}` hides Python's `{use.name}`, which is needed here. Rename the field."
            )
            yield site.report("bad-expression", message, node=node.id, field=use.name, setting=mention.path)
        elif use.text != use.name:
            yield report("bad-expression", f"`{use.text}` is a function, and no value. Call it with `()`.")
        else:
            names.append(use.name)
    for name in names:
        if not name:
            yield report("bad-config", f"{mention.schema.get('title', 'This setting')}: pick a field.")
        elif name not in scope.fields and name in JSON_WORDS and mention.role in ("expression", "template"):
            message = f"Python spells `{name}` as `{JSON_WORDS[name]}`."
            fixes = use_name(site, node, mention, name, JSON_WORDS[name])
            yield site.report("unknown-field", message, node=node.id, setting=mention.path, fixes=fixes)
        elif name not in scope.fields:
            near = nearest(name, scope.fields) if suggest else None
            owner = site.inside(node) if mention.is_inner else site
            fixes = use_name(site, node, mention, name, near) if near else []
            fixes += create_field(owner, name, mention) if owner else []
            advice = f"Did you mean `{near}`?" if near else "Create it, or use another."
            built_in = ", only a built-in of that name" if name in GIVEN_NAMES else ""
            message = f"There is no {'inner ' * mention.is_inner}field `{name}`{built_in}. {advice}"
            yield site.report(
                "unknown-field", message, node=node.id, field=name, setting=mention.path, fixes=fixes
            )
        elif types and scope.fields[name].type not in (*types, "any"):
            wanted = " or ".join(types)
            yield report(
                "bad-config", f"`{name}` is of type {scope.fields[name].type}. Pick a field of type {wanted}."
            )


def _needed_fields(mention: Mention) -> list[str]:
    if mention.role == "field":
        return [mention.text]
    if mention.role == "code":
        return list(code_state_use(mention.text).needed)
    return [name for name in mention.names() if name not in GIVEN_NAMES]
