"""The ways that a step can fail which belong to no node type."""

from collections.abc import Iterable, Sequence

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.values import Json


def refuse_conflicts(writes: Iterable[tuple[str, str, Json, bool]]) -> None:
    """Each write of one step is (node, field, value, whether it replaces the field)."""
    first_writer: dict[str, str] = {}
    replaced = set()
    for node, name, _, replaces in writes:
        if replaces:
            replaced.add(name)
        if (other := first_writer.setdefault(name, node)) != node and name in replaced:
            raise conflict_error(other, node, name, "in the same step")


def conflict_error(other: str, node: str, name: str, where: str) -> NodeError:
    writers = f"Two visits to `{node}`" if other == node else f"`{other}` and `{node}`"
    message = (
        f"{writers} both wrote `{name}` {where}, and one write would replace "
        "the other. Let a reducer combine the writes, or give each its own field."
    )
    about = {"field": name}
    return NodeError("write-conflict", message, type="ValueError", node=node, fatal=True, about=about)


def step_limit_error(node: str, max_steps: int, loop: Sequence[str] = ()) -> NodeError:
    where = f" in the loop {' → '.join(f'`{name}`' for name in loop[:12])}" if loop else ""
    advice = "Check the loop's way out, or raise" if loop else "Raise"
    message = f"The run needs more than {max_steps} steps{where}. {advice} max_steps."
    kind, about = "GraphRecursionError", {"loop": loop}
    return NodeError("step-limit", message, type=kind, node=node, about=about)


def timeout_error(node: str, seconds: float) -> NodeError:
    message = f"`{node}` took longer than its timeout of {seconds:g} s."
    return NodeError("timeout", message, type="TimeoutError", transient=True, node=node)


def expiry_error(node: str) -> NodeError:
    message = (
        f"The time of `{node}` ran out, and its `expired` port has no edge. "
        "Resume the run to wait again, or draw that edge."
    )
    return NodeError("expired", message, type="TimeoutError", node=node)
