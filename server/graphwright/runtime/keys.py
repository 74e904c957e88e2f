"""The keys that tell a run's steps, visits and inner runs apart. They are stored, so they never change.

A scope is one run of one graph; the top one is "". Step 3 of it is "/3", its visit to `each` is "/3.each",
and that visit's item 2 is the scope "/3.each~2~HASH", where the hash stands for the item's inputs.
A saved workflow that a node calls has the node's name for it added: "/3.agent~2~HASH~research".
"""

import re

from graphwright.hashing import digest
from graphwright_nodes.kit import Json

TOP = ""
# A step's memos have the node's id as their key, alone for its result, or with one of these.
STARTED = "#started"
USAGE = "#usage"
EXPIRIES = "#expiries"
TIME = "#time"
# The key under which `once` saves a map's list.
ITEMS = "items"
# The key, beside it, of the memo that says which of those items wait.
WAITING = "waiting items"


def step_key(scope: str, step: int) -> str:
    return f"{scope}/{step}"


def visit_key(scope: str, step: int, node: str) -> str:
    return f"{step_key(scope, step)}.{node}"


def split_visit(visit: str) -> tuple[str, str]:
    """The key of its step, and its node's id."""
    scope, _, last = visit.rpartition("/")
    step, _, node = last.partition(".")
    return f"{scope}/{step}", node


def is_visit(key: str) -> bool:
    """Whether it is a visit's key, and not a scope's."""
    return "." in (last := key.rpartition("/")[2]) and "~" not in last


def step_of(visit: str) -> int:
    return int(visit.rpartition("/")[2].partition(".")[0])


def first_visit(key: str) -> tuple[int, str]:
    """The step and the node that a key begins with, once its scope and the slash after that are cut off."""
    step, _, node = re.split("[~/]", key, maxsplit=1)[0].partition(".")
    return int(step), node


def branch_breakpoint(visit: str) -> str:
    """A step in lockstep has one breakpoint, under the step's key. Each independent branch has its own."""
    return f"{inside(visit)}breakpoint"


def held_by(breakpoint: str) -> str:
    """What the keys of the visits that a breakpoint holds start with."""
    return breakpoint.removesuffix("breakpoint") if breakpoint.endswith("~breakpoint") else f"{breakpoint}."


def top_step(visit: str) -> int:
    return int(visit.split("/")[1].partition(".")[0])


def is_item_memo(key: str) -> bool:
    """Whether a memo's key is like those under which a map saves its items' results."""
    return key.rstrip("0123456789").endswith("#")


def inside(visit: str) -> str:
    """What every key within the visit starts with."""
    return f"{visit}~"


def inner_scope(visit: str, index: int | None, inputs: Json, called: str = "") -> str:
    return f"{inside(visit)}{'' if index is None else index}~{digest(inputs, 8)}{called and f'~{called}'}"


def salted(scope: str, generation: int) -> str:
    """Another key for an inner run whose own was used before the run was resumed."""
    return f"{scope}-{generation}"


def inputs_hash(scope: str) -> str:
    return scope.rpartition("/")[2].split("~")[2].partition("-")[0]


def parent_scope(scope: str) -> str:
    return scope.rpartition("/")[0]


def visit_holding(scope: str) -> str:
    return scope and f"{parent_scope(scope)}/{scope.rpartition('/')[2].partition('~')[0]}"


def index_of(scope: str) -> int | None:
    """None for the one run of a subgraph."""
    return int(index) if (index := scope.rpartition("/")[2].split("~")[1]) else None


def item_of(scope: str) -> int:
    return index_of(scope) or 0


def is_called(scope: str) -> bool:
    """Whether it is the run of a saved workflow that a node calls."""
    return scope.rpartition("/")[2].count("~") > 2


def scope_path(scope: str) -> str:
    """The scope as events name it, such as `each[2]/check` or `agent.research[2]`."""
    parts = [segment.partition(".")[2].split("~") for segment in scope.split("/")[1:]]
    return "/".join(".".join([node, *called]) + (index and f"[{index}]") for node, index, _, *called in parts)


def visit_path(visit: str) -> str:
    scope, _, last = visit.rpartition("/")
    return "/".join(filter(None, [scope_path(scope), last.partition(".")[2]]))


def visit_of_pause(pause: str) -> str:
    return pause.rpartition("~")[0]


def without_indexes(path: str) -> str:
    """A node's path in a run as its path in the document."""
    return re.sub(r"\[\d+\]", "", path)
