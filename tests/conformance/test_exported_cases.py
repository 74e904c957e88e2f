"""Plays the cases in `cases/` against exported Python, compiled with a checkpointer as its user would."""

import json
import time
from uuid import uuid4

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, Overwrite

from graphwright.language.checks import check
from tests.support.cases import (
    CASES,
    INDEPENDENT_CASES,
    check_output,
    check_traffic,
    document_of,
    narrowed,
    script_of,
)
from tests.support.exports import load

# A case is played up to its first step that has one of these.
SERVER_ONLY_ACTIONS = {"start", "wait", "cancel", "fork", "pause_before"}
# These cases test what only a server has. Each is played for this many steps.
STEPS_BEFORE_SERVER = {
    "code can't read a file or spin for ever": 1,
    "the cache is keyed by what the node reads and how it is set": 3,
}


def playable(case):
    steps = []
    for step in case["steps"][: STEPS_BEFORE_SERVER.get(case["name"])]:
        if step.keys() & SERVER_ONLY_ACTIONS:
            break
        if step.get("refused", [422])[0] != 409:  # A file doesn't keep two callers apart.
            steps.append(step)
    return steps


class Play:
    def __init__(self, service, case):
        self.case, self.saver = case, InMemorySaver()
        self.names = {"STUB": service.url, **{name: name for name in case.get("saved", {})}}
        self.open({})
        self.approvals, self.pauses = {}, []

    def open(self, edit):
        saved = {name: document_of(short, self.names) for name, short in self.case.get("saved", {}).items()}
        self.document = {**document_of(self.case["workflow"] | edit, self.names), "workflows": saved}
        self.module = None if check(self.document).errors else load(self.document)

    def act(self, step):
        """The run's error, or its approval's refusal, as an object with a code."""
        match step:
            case {"run": given}:
                self.config = {"configurable": {"thread_id": step.get("thread", uuid4().hex)}}
                self.running = self.document, self.module
            case {"answer": {"node": node, **answer}}:
                given = Command(resume={self.approvals[node].id: answer})
            case {"resume": options}:
                given = None
                if "values" in options:
                    self.graph.update_state(
                        self.config, {k: Overwrite(v) for k, v in options["values"].items()}
                    )
                self.running = (self.document, self.module) if options.get("latest") else self.running
        if (module := self.running[1]) is None:
            return {"code": "invalid-workflow"}
        self.graph = module.builder.compile(checkpointer=self.saver)
        try:
            self.state = self.graph.invoke(given, self.config) or {}
        except module.NodeError as error:
            return {**error.as_value(), **error.about}
        self.pauses = sorted(self.state.get("__interrupt__", []), key=lambda pause: str(pause.value))
        self.approvals = {pause.value["node"]: pause for pause in self.pauses}
        refusals = [pause.value["refused"] for pause in self.approvals.values() if "refused" in pause.value]
        return {"code": refusals[0].partition(":")[0]} if refusals else None

    def check(self, step, error):
        if "refused" in step or "error" in step:
            want = step.get("error") or {"code": step["refused"][1]}
            assert narrowed(error, want) == want
            assert [text for text in step.get("says", []) if text not in error["message"]] == []
            return
        assert error is None
        assert [text for text in step.get("hides", []) if text in str(self.state)] == []
        waiting = [pause.value for pause in self.pauses]
        assert narrowed(waiting, step.get("approvals", [])) == step.get("approvals", [])
        # The file's own `run` picks the output from the last state.
        module = self.running[1]
        module.graph = self
        check_output(module.run({}) if not waiting else self.state, step)

    def invoke(self, *_):
        return self.state


@pytest.mark.parametrize(
    "case",
    [
        case
        for case in [*CASES, *INDEPENDENT_CASES]
        if any("run" in step for step in playable(case.values[0]))
    ],
)
def test_case(service, monkeypatch, case):
    for name in ("base_url", "api_key", "model"):
        monkeypatch.setenv(f"OPENAI_{name.upper()}", service.connection[name])
    service.script.update(script_of(case))
    for name, form in case.get("connections", {}).items():
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", service.url)
        monkeypatch.setenv(f"{name.upper()}_HEADERS", json.dumps(form["headers"]))
    play = Play(service, case)
    for step in playable(case):
        time.sleep(step.get("sleep", 0))
        if "edit" in step:
            play.open(step["edit"])
        if "crash" in step:
            play.running = play.running[0], load(play.running[0])
        if step.keys() & {"run", "answer", "resume"}:
            play.check(step, play.act(step))
        check_traffic(service, step)
