"""The API's answers, cut down to what a coding agent needs."""

from pydantic_core import to_json

from graphwright.api.mcp import rest
from graphwright.api.mcp.waiting import next_step
from graphwright_nodes.core.files import is_file
from graphwright_nodes.kit import Json

_MOST_ITEMS = 20
_MOST_STEPS = 30
_MOST_FIX_BYTES = 600


def shortened(value: Json, characters: int = 300) -> Json:
    """Long texts, lists and objects are cut, and say so."""
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}… ({len(value) - characters:,} more characters)"
    if isinstance(value, list):
        return _capped([shortened(item, characters) for item in value[:_MOST_ITEMS]], len(value))
    if isinstance(value, dict) and not is_file(value):
        kept = {key: shortened(item, characters) for key, item in list(value.items())[: 5 * _MOST_ITEMS]}
        return kept if len(kept) == len(value) else {**kept, "…": f"{len(value) - len(kept):,} more keys"}
    return value


def _capped(items: list[Json], count: int) -> list[Json]:
    return items[:_MOST_ITEMS] + [f"… {count - _MOST_ITEMS:,} more"] * (count > _MOST_ITEMS)


def _filled(source: Json, *keys: str) -> dict[str, Json]:
    return {key: source[key] for key in keys if source.get(key) not in (None, [], {}, "")}


def problems(diagnostics: list[Json]) -> dict[str, Json]:
    found = {
        f"{severity}s": [_problem(each) for each in diagnostics if each["severity"] == severity]
        for severity in ("error", "warning")
    }
    return {name: _capped(listed, len(listed)) for name, listed in found.items()}


def _problem(diagnostic: Json) -> Json:
    fixes = [
        _filled(fix, "title", *["patch"] * (len(to_json(fix["patch"])) <= _MOST_FIX_BYTES))
        for fix in diagnostic["fixes"][:2]
    ]
    return _filled({**diagnostic, "fixes": fixes}, "code", "message", "node", "setting", "edge", "fixes")


def run_report(run: Json) -> dict[str, Json]:
    report = _filled(run, "id", "status", "thread", "usage", "waits")
    if run["error"]:
        report["error"] = shortened(_filled(run["error"], "code", "node", "type", "message"), 2000)
    if run["status"] == "succeeded":
        report["output"] = shortened(run["output"], 4000)
    if pending := [each for each in run["approvals"] if each["status"] == "pending"]:
        report["approvals"] = shortened([_filled(each, "node", "message") for each in pending])
    if not run["finished_at"]:
        report["next"] = "A person must answer in the inbox. " * bool(pending) + next_step(run)
    return {**report, "steps": _last_steps(run["id"])}


def _last_steps(run: str) -> list[Json]:
    steps: list[Json] = []
    count, after = 0, "0"
    while after is not None:
        page = rest.call("GET", "runs", run, "events", after=after, limit=5000)
        found = [step for event in page["items"] if (step := _step(event))]
        steps, count, after = [*steps, *found][-_MOST_STEPS:], count + len(found), page["next"]
    return [f"… {count - len(steps):,} earlier steps"] * (count > len(steps)) + steps


def _step(event: Json) -> Json:
    data, step = event["data"], {"node": event.get("node")}
    if event["type"] == "node.failed":
        return {**step, "failed": shortened(data["error"]["message"])}
    if event["type"] == "node.finished":
        ports = [] if data["ports"] == ["out"] else data["ports"]
        return _filled({**step, "wrote": shortened(data["writes"]), "ports": ports}, "node", "wrote", "ports")
    return None


def test_report(results: Json) -> dict[str, Json]:
    if not results["items"]:
        return {"note": "This workflow has no tests. A person can save a run as one, in the editor."}
    failed = [
        {
            "name": each["name"],
            **shortened(_filled(each["difference"], "node", "message", "expected", "actual")),
        }
        for each in results["items"]
        if not each["passed"]
    ]
    return {"passed": len(results["items"]) - len(failed), "failed": _capped(failed, len(failed))}
