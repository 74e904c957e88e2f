"""Works out where a node may go beside its plain edges: by conditional edges, `Command` and `Send`."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from langgraph.graph import END

from graphwright_nodes.project.programs.reach import (
    FunctionTree,
    closure_of,
    function_of,
    functions_from,
    is_own,
    trees_of,
)

_LISTS = (ast.List, ast.Tuple, ast.ListComp)


@dataclass
class Choice:
    """What one conditional edge, or a node's commands, may choose."""

    # Each destination with its label.
    labels: dict[str, str] = field(default_factory=dict)
    sent: set[str] = field(default_factory=set)
    # Whether it may choose several destinations at once. None if its code doesn't show that.
    several: bool | None = False
    # True if nothing says where it goes, so that it may go to any node.
    is_open: bool = False


def edge_choice(branch: Any, nodes: list[str]) -> Choice:
    function = function_of(branch.path)
    trees = trees_of(function) if function else []
    labels = {to: label if isinstance(label, str) else to for label, to in (branch.ends or {}).items()}
    returned = [(function, value) for tree in trees for value in _returned(tree) if function]
    targets = [(each, target) for each in functions_from(branch.path) for target in _send_targets(each)]
    choice = _choice(returned or None, targets, labels, nodes, is_mapped=bool(labels))
    if choice.several is None and len(choice.sent) < 2 and trees and all(map(_is_declared_single, trees)):
        choice.several = False
    return choice


def command_choice(spec: Any, nodes: list[str]) -> Choice | None:
    labels = dict(spec.ends) if isinstance(spec.ends, dict) else {to: to for to in spec.ends or ()}
    # A subgraph reaches this graph only by `Command.PARENT`, and its other commands are its own.
    near = [function for function in functions_from(spec.runnable) if is_own(function)]
    far = [f for f in functions_from(spec.runnable, into_graphs=True) if is_own(f) and f not in near]
    gotos = [(f, goto) for f in near for goto in _gotos(f, only_to_parent=False)]
    gotos += [(f, goto) for f in far for goto in _gotos(f, only_to_parent=True)]
    senders = [*near, *(function for function, _ in gotos)]
    targets = [(function, target) for function in senders for target in _send_targets(function)]
    if not (labels or gotos or targets):
        return None
    choice = _choice(gotos if gotos or targets else None, targets, labels, nodes, is_mapped=False)
    if choice.several is False and {function for function, _ in gotos} - {function_of(spec.runnable)}:
        choice.several = None  # Each of a ToolNode's tools may give a command.
    return choice


def _choice(
    values: list[tuple[FunctionType, ast.expr]] | None,
    targets: list[tuple[FunctionType, ast.expr]],
    declared: dict[str, str],
    nodes: list[str],
    *,
    is_mapped: bool,
) -> Choice:
    """`values` give the destinations, if they are known. With `is_mapped`, they are a path map's keys."""
    leaves = [(function, leaf) for function, value in values or () for leaf in _alternatives(value)]
    parts = [(function, part) for function, leaf in leaves for part in _items(leaf)]
    names = [_text_of(part, function) for function, part in parts if not _is_send(part)]
    sent = [_text_of(leaf, function) for function, target in targets for leaf in _alternatives(target)]
    choice = Choice(dict(declared), is_open=not declared and (values is None or None in (*names, *sent)))
    for name in [*nodes, END] if choice.is_open else [*([] if is_mapped else names), *sent]:
        if name and name in (*nodes, END):
            choice.labels.setdefault(name, name)
    choice.sent = {name for name in choice.labels if name != END and (name in sent or None in sent)}
    lists = [leaf for _, leaf in leaves if isinstance(leaf, _LISTS)]
    if len(choice.labels.keys() - {END}) < 2:
        return choice
    if any(len(choice.sent) > 1 or not all(map(_is_send, _items(leaf))) for leaf in lists):
        choice.several = True
    elif values is None or not all(_is_single(leaf, function) for function, leaf in leaves):
        choice.several = None
    return choice


def _returned(tree: FunctionTree) -> Iterator[ast.expr]:
    if isinstance(tree, ast.Lambda):
        yield tree.body
        return
    todo: list[ast.AST] = list(tree.body)
    for part in todo:
        if isinstance(part, ast.Return) and part.value:
            yield part.value
        elif not isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            todo += ast.iter_child_nodes(part)


def _calls(function: FunctionType, name: str) -> Iterator[ast.Call]:
    for tree in trees_of(function):
        yield from (call for call in ast.walk(tree) if isinstance(call, ast.Call) and _callee(call) == name)


def _callee(call: ast.Call) -> str:
    return ast.unparse(call.func).partition("[")[0].rpartition(".")[2]


def _keyword(call: ast.Call, name: str) -> ast.expr | None:
    """`**more` may hold it too."""
    return next((keyword.value for keyword in call.keywords if keyword.arg in (name, None)), None)


def _gotos(function: FunctionType, *, only_to_parent: bool) -> Iterable[ast.expr]:
    calls = (call for call in _calls(function, "Command") if _keyword(call, "graph") or not only_to_parent)
    return filter(None, (_keyword(call, "goto") for call in calls))


def _send_targets(function: FunctionType) -> Iterable[ast.expr]:
    calls = _calls(function, "Send") if is_own(function) or "Send" in function.__globals__ else ()
    return filter(None, (call.args[0] if call.args else _keyword(call, "node") for call in calls))


def _is_send(value: ast.expr) -> bool:
    return isinstance(value, ast.Call) and _callee(value) == "Send"


def _alternatives(value: ast.expr) -> list[ast.expr]:
    if isinstance(value, ast.IfExp):
        return [*_alternatives(value.body), *_alternatives(value.orelse)]
    if isinstance(value, ast.BoolOp) and isinstance(value.op, ast.Or):
        return [leaf for part in value.values for leaf in _alternatives(part)]
    return [value]


def _items(value: ast.expr) -> list[ast.expr]:
    if not isinstance(value, _LISTS):
        return [value]
    items = [value.elt] if isinstance(value, ast.ListComp) else value.elts
    return [leaf for item in items for leaf in _alternatives(item)]


def _text_of(value: ast.expr, function: FunctionType) -> str | None:
    """The text that it always gives: a literal, or a constant such as END."""
    found: object = value.value if isinstance(value, ast.Constant) else None
    if isinstance(value, ast.Name) and value.id not in function.__code__.co_varnames:
        outer = closure_of(function)
        found = outer.get(value.id) or (function.__globals__.get(value.id) if value.id.isupper() else None)
    return found if type(found) is str else None


def _is_single(value: ast.expr, function: FunctionType) -> bool:
    """Whether it gives at most one destination. A list here sends to one node."""
    is_plain = isinstance(value, (ast.Constant, ast.Compare, ast.JoinedStr, *_LISTS))
    return is_plain or _is_send(value) or _text_of(value, function) is not None


def _is_declared_single(tree: FunctionTree) -> bool:
    """Whether its annotation allows no list but one of `Send`."""
    annotation = getattr(tree, "returns", None)
    names = {part.id for part in ast.walk(annotation) if isinstance(part, ast.Name)} if annotation else {""}
    text = ast.unparse(annotation).lower().replace("list[send]", "") if annotation else ""
    return names <= {"str", "bool", "Literal", "END", "Send", "list", "List"} and "list" not in text
