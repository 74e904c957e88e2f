"""Starting a run and waiting for it, for no longer than a client waits for a tool."""

from typing import Annotated

from pydantic import Field

from graphwright.api.capacity import WAITING, admit
from graphwright.api.mcp import rest
from graphwright.api.shapes import use
from graphwright.runs.lifecycle import Runs
from graphwright.runs.tables import UNFINISHED
from graphwright_nodes.kit import Json

# Many clients and proxies give up after 60 seconds.
WAIT_SECONDS = 30

RunId = Annotated[str, Field(description="The run's `id`.")]
Wait = Annotated[float, Field(ge=0, le=300, description="How many seconds to wait for the run to end.")]


def started_run(workflow: str, input: dict[str, Json], thread: Json) -> Json:
    """Models fill an optional argument with "", which would put all their conversations in one thread."""
    body = {"input": input, "thread": None if thread == "" else thread}
    return rest.call("POST", "workflows", workflow, "runs", body=body, wait=WAIT_SECONDS)


def awaited_run(id: str, seconds: float) -> Json:
    """The route's own `wait` ends when a run waits for a person, and a model would then ask without pause."""
    run = rest.call("GET", "runs", id)
    if run["finished_at"] or not seconds:
        return run
    admit(WAITING)
    use(Runs).get(id, seconds, while_in=UNFINISHED)
    return rest.call("GET", "runs", id)


def next_step(run: Json) -> str:
    """What a model should do about a run that isn't finished."""
    if run["on_hold"]:
        state = "is on hold until an admin releases it"
    elif run["status"] in ("waiting", "paused"):
        state = "waits for a person, a time or an event, which may take long"
    else:
        state = "is still working"
    return f"The run {state}. Ask again with get_run. Don't start it again."
