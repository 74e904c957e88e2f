"""Parallel approvals of which one can edit what another is about."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables.config import ContextThreadPoolExecutor
from langgraph.errors import GraphInterrupt

from graphwright.export.helpers.branching import DECISION


def ask_beside_others(ask: Callable[[Any], Any], question: Any) -> Any:
    answer = ask(question)
    DECISION.get({}).update(edits=answer["values"], stands=answer["choice"] != question["choices"][0])
    return answer


@dataclass
class AskedTogether:
    """Nobody's consent counts for a value that another person has replaced."""

    # For each approval, the fields whose edit asks it again.
    rests_on: dict[str, list[str]]

    def run(self, names: list[str], visit: Callable[[str, int, Any], Any], kept: Any) -> list[Any]:
        """`visit` takes a node, its round and the edits that it sees. `kept` lasts through interrupts."""
        done, edits = kept.setdefault("done", {}), kept.setdefault("edits", {})
        rounds, asked = kept.setdefault("rounds", {name: [0, {}] for name in names}), dict[str, Any]()
        while due := [name for name in names if name not in done and name not in asked]:
            with ContextThreadPoolExecutor(len(due)) as pool:
                visits = {name: pool.submit(visit, name, *rounds[name]) for name in due}
            for name, ended in visits.items():
                if isinstance(pause := ended.exception(), GraphInterrupt):
                    asked[name] = pause.args[0]
            stale = set[str]()
            for name in (name for name in due if name not in asked):
                done[name] = visits[name].result()
                made = done[name].get("edits", {})
                edits |= {key: [key, value, True, name] for key, value in made.items()}
                stale |= {n for n in names if n != name and made.keys() & self.rests_on.get(n, ())}
            for name in (name for name in stale if not done.get(name, {}).get("stands")):
                rounds[name] = [rounds[name][0] + 1, {key: edit[1] for key, edit in edits.items()}]
                done.pop(name, None)
                asked.pop(name, None)
        if asked:
            raise GraphInterrupt([each for name in sorted(asked) for each in asked[name]])
        for key, edit in edits.items():  # An edit from an earlier round still counts.
            if key not in (outcome := done[edit[3]])["edits"]:
                done[edit[3]] = {**outcome, "writes": [edit, *outcome["writes"]]}
        return [done[name] for name in names]
