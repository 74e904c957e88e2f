"""The ports of a program's drawn node, and which of them a visit takes."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from graphwright_nodes.kit import Json, NodeError, Port, Settings, Write, setting, writes
from graphwright_nodes.support.programs.settings import field_writes

PROGRAM_END = "__end__"


class Route(Settings):
    port: Port = setting("Port")
    to: str | None = setting(
        "When it goes to", "A node's name in the program, or __end__. Without one, always.", default=None
    )
    tasks_to: Annotated[str, writes("list")] | None = setting(
        "Put its tasks into", "The field where each Send waits for its node.", default=None, advanced=True
    )


def node_outcome(
    job: Json, result: Json, names: Mapping[str, str], routes: Sequence[Json], tasks_from: str | None
) -> tuple[list[Write], list[str]]:
    """The writes and the ports. `names` has the field for each key."""
    ports, sent = take_routes(job["node"], routes, result["next"])
    done = [Write(tasks_from, [])] if tasks_from else []
    return [*field_writes(names, result["writes"]), *done, *(Write(*each) for each in sent)], ports


def require_tasks(node: str, field: str, tasks: Json) -> Json:
    """With no task, the node's conditional edges don't run, so nothing could say where to go."""
    if not tasks:
        remedy = "To skip the node, draw an edge around it."
        raise NodeError("code-error", f"`{node}` was reached with no task in `{field}`. {remedy}")
    return tasks


def take_routes(
    node: str, routes: Sequence[Json], destinations: Sequence[Json]
) -> tuple[list[str], list[tuple[str, Json]]]:
    """The ports, and the writes to the fields of tasks. A destination is a node, and a `Send` or None."""
    ports, tasks = [], []
    chosen = {name for name, _ in destinations} or {PROGRAM_END}
    for name, task in destinations:
        if not any(r.get("to") == name and (r.get("tasks_to") or task is None) for r in routes):
            how = "went" if task is None else "sent a task"
            remedy = "Name that node in `destinations` or in the path map, and import the program again."
            raise NodeError("code-error", f"`{node}` {how} to `{name}`, which isn't drawn. {remedy}")
    for route in routes:
        if (to := route.get("to")) is None or to in chosen:
            ports.append(route["port"])
            if field := route.get("tasks_to"):
                tasks.append((field, [task for name, task in destinations if name == to] if to else [None]))
    return list(dict.fromkeys(ports)), tasks
