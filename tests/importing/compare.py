"""Runs a program on stock LangGraph and on Graphwright.

A program in `samples/` defines `graph` and `INPUT`. It may define `ANSWERS` to its interrupts, `CONTEXT`,
`CONFIGURABLE`, `NEXT_INPUT` for a second run on the thread, and `WHOLE`: why it can't be drawn.
"""

import asyncio
import importlib.util
import sys
from copy import deepcopy
from pathlib import Path

from langchain_core.messages import convert_to_openai_messages
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command
from pydantic_core import to_jsonable_python

SAMPLES = Path(__file__).with_name("samples")
SAMPLE_NAMES = sorted(path.stem for path in SAMPLES.glob("*.py"))


def load_sample(name):
    spec = importlib.util.spec_from_file_location(f"stock_{name}", SAMPLES / f"{name}.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def inputs_of(program):
    return [program.INPUT, *([program.NEXT_INPUT] if hasattr(program, "NEXT_INPUT") else [])]


def passed_to(program):
    return {key.lower(): value for key, value in vars(program).items() if key in ("CONTEXT", "CONFIGURABLE")}


def comparable(state):
    """Messages' ids are made up."""
    messages = [(m["role"], m["content"], m.get("tool_calls")) for m in state.get("messages", [])]
    return {**state, "messages": messages} if "messages" in state else state


def on_langgraph(program):
    async def run():
        builder, passed = getattr(program.graph, "builder", program.graph), passed_to(program)
        graph = builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
        config = {"configurable": {**passed.get("configurable", {}), "thread_id": "t"}}
        answers = list(getattr(program, "ANSWERS", []))
        for given in inputs_of(program):
            state = await graph.ainvoke(deepcopy(given), config, context=passed.get("context"))
            while waiting := state.get("__interrupt__"):
                resume = {
                    each.id: answers.pop(0) for each in sorted(waiting, key=lambda each: str(each.value))
                }
                state = await graph.ainvoke(Command(resume=resume), config, context=passed.get("context"))
        assert not answers
        return state

    state = asyncio.run(run())
    if "messages" in state:
        state["messages"] = convert_to_openai_messages(state["messages"])
    return comparable(to_jsonable_python(state))


def on_graphwright(server, program, document):
    workflow, answers = server.create(document), list(getattr(program, "ANSWERS", []))
    for given in inputs_of(program):
        run = server.run(workflow, {**given, **passed_to(program)}, thread="t")
        while run["status"] == "waiting":
            for approval in sorted(run["approvals"], key=lambda approval: approval["message"]):
                run = server.answer(approval, "answered", values={"answer": answers.pop(0)})
        assert run["status"] == "succeeded", run["error"]
    assert not answers
    return comparable(
        {document["state"][name]["program_key"]: value for name, value in run["output"].items()}
    )
