"""What the code, wait and map nodes make of the values that users' Python gives them."""

from collections.abc import Sequence

from pydantic_core import to_json

from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.values import MAX_VALUE_BYTES, Json

MAX_SECONDS = 315_360_000  # Ten years: any later and a date may overflow.
MAX_ITEMS = 10_000
MAX_CONCURRENCY = 100  # For all the maps of a run together.


def code_result(result: Json, fields: Sequence[str], ports: Sequence[str]) -> tuple[dict[str, Json], str]:
    """The writes and the port that a code node's `run` returned."""
    is_pair = isinstance(result, list) and len(result) == 2
    values, port = result if is_pair else (result, ports[0])
    if not isinstance(values, dict | None):
        message = "`run` must return a dict of writes, None, or (writes, port)."
        raise NodeError("code-error", message, type="TypeError")
    if port not in ports:
        message = f"`run` chose the port {port!r:.80}, but the node's are {', '.join(ports)}."
        raise NodeError("code-error", message, type="ValueError")
    for name in values or {}:
        if name not in fields:
            raise NodeError("bad-write", f"The code wrote `{name:.80}`. Add it to the node's writes.")
    return values or {}, port


def wait_seconds(seconds: Json) -> float:
    if type(seconds) not in (int, float) or not seconds <= MAX_SECONDS:
        message = f"The time to wait must be a number of seconds, up to ten years, not {seconds!r:.80}."
        raise NodeError("expression-error", message, type="ValueError")
    return seconds if seconds > 0 else 0


def map_items(items: Json) -> list[Json]:
    if not isinstance(items, list):
        message = f"The map's expression must give a list, and gave {items!r:.80}."
        raise NodeError("expression-error", message, type="TypeError")
    if len(items) > MAX_ITEMS:
        raise NodeError("too-large", f"A map takes at most {MAX_ITEMS:,} items, not {len(items):,}.")
    return items


def failed_item(index: int, error: NodeError, *, skip: bool) -> Json:
    """The result of an item that is skipped. Raises `error` if the map must fail."""
    if error.fatal or not skip:
        raise error
    return {"index": index, "error": error.as_value()}


def tally_item(sizes: dict[str, int], result: Json) -> None:
    """Adds an item's values to the bytes of each field. Raises once a field has too many."""
    collected, written = result.get("collect", {}), result.get("outputs", {})
    for name, value in [*collected.items(), *written.items()]:
        sizes[name] = sizes.get(name, 0) + len(to_json(value))
        if sizes[name] > MAX_VALUE_BYTES:
            message = f"The items give `{name}` more than 10 MB together. Keep less of each."
            raise NodeError("too-large", message, type="ValueError", about={"field": name})


def map_writes(results: list[Json], collect: Sequence[str], errors_to: str | None = None) -> list[Json]:
    """A map's writes as (field, value), from its items' results in order."""
    done = [result for result in results if "error" not in result]
    writes = [(name, [result["collect"][name] for result in done]) for name in collect]
    writes += [write for result in done for write in result.get("outputs", {}).items()]
    if errors_to:
        writes.append((errors_to, [result for result in results if "error" in result]))
    return writes
