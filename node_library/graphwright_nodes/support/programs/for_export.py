"""Runs a LangGraph program, or one node of it, in an exported file."""

import asyncio
import json
import operator
from collections.abc import Awaitable, Sequence
from contextvars import copy_context
from functools import partial
from typing import Annotated, Any
from uuid import uuid4

from langchain_core.runnables.config import var_child_runnable_config
from langgraph.config import get_config, get_store, get_stream_writer
from langgraph.graph import END, START, StateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Overwrite, Send, interrupt
from typing_extensions import TypedDict

from graphwright_nodes.core.approvals import ask_until_valid
from graphwright_nodes.core.fields import Field
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.core.visit import VISIT
from graphwright_nodes.kit import Json, NodeError, Write
from graphwright_nodes.project.failures import describe_failure
from graphwright_nodes.project.programs.channels import reduce_key
from graphwright_nodes.project.programs.running import advance, enter
from graphwright_nodes.support.functions_for_export import awaited
from graphwright_nodes.support.programs.interrupts import (
    answer_schema,
    interrupt_question,
    require_going_on,
    stop_question,
)
from graphwright_nodes.support.programs.routes import node_outcome, require_tasks
from graphwright_nodes.support.programs.settings import field_writes, passed_object, program_state

# The store of a graph that is compiled without one, by namespace and key.
STORE_ITEMS: dict[tuple[tuple[str, ...], str], Json] = {}


def call_program(program: str, given: Json, **options: Any) -> Json:
    """The last state of a program that has a state of its own."""
    return _take_turns({"program": program, "input": given}, **options)["state"]


def call_shared_program(program: str, state: Json, **options: Any) -> list[Any]:
    """The writes of a program whose state is the workflow's fields."""
    names = _program_keys(VISIT.get().fields)
    result = _take_turns({"program": program, "state": program_state(names, state, state)}, **options)
    return _as_update(field_writes(names, result["writes"]))


def call_program_node(
    program: str,
    node: str,
    state: Json,
    routes: Sequence[Json] = (),
    tasks_from: str | None = None,
    subgraph: Any = None,
    inputs: Json = None,
    **options: Any,
) -> tuple[list[Any], list[str]]:
    """The node's writes and ports. A `subgraph` is the drawing of the one in the node."""
    fields = VISIT.get().fields
    names = _program_keys(fields)
    job = {"program": program, "node": node, "state": program_state(names, state, state)}
    waiting: Json = next((state[key] for key in fields if fields[key].name == tasks_from), [])
    tasks = require_tasks(node, tasks_from, waiting) if tasks_from else []
    if subgraph:
        job["returned"] = _run_drawn_subgraph(subgraph, job, inputs or {})
    job["tasks"] = tasks
    writes, ports = node_outcome(job, _take_turns(job, **options), names, routes, tasks_from)
    return _as_update(writes), ports


def _run_drawn_subgraph(subgraph: Any, job: Json, inputs: Json) -> Json:
    names = _program_keys(subgraph.builder.fields)
    entered = _in_project(enter(LocalLink(), **job))
    given = dict(_as_update(field_writes(names, [[*each, False] for each in entered.items()])))
    last = subgraph.invoke({**given, **inputs}) or {}
    return program_state(names, last, last)


def reduce_by_program(program: str, key: str, old: list[Json], writes: list[Json]) -> Json:
    try:
        return _in_project(reduce_key(LocalLink(), program, key, old, writes))
    except NodeError as error:
        code = "bad-write" if error.code == "code-error" else error.code
        raise NodeError(code, f"The reducer of `{key}`: {error}", type=error.type) from error


def _program_keys(fields: Any) -> dict[str, str]:
    return {field.program_key: key for key, field in fields.items() if field.program_key is not None}


def _as_update(writes: Sequence[Write]) -> list[Any]:
    return [(key, Overwrite(value) if overwrite else value) for key, value, overwrite in writes]


def _in_project(work: Awaitable[Any]) -> Json:
    try:
        return awaited(work)
    except NodeError:
        raise
    except (Exception, SystemExit) as error:
        failure = describe_failure(error)
        raise NodeError(failure["code"], failure["message"], type=failure["type"]) from error


class ProgramInvocations(TypedDict):
    invocation: Json
    result: Json
    answers: Annotated[dict[str, Json], operator.or_]


def _take_turns(
    job: Json, context: Json = None, configurable: Json = None, meter: Any = None, retries: Any = None
) -> Json:
    """Each invocation and each question is a step of its own, so an answer repeats none of them."""
    passed = {"context": context, "configurable": configurable}
    job = {**job, **{name: passed_object(name, value) for name, value in passed.items()}}
    in_node, store = copy_context(), get_store()

    def invoke(state: Json) -> Json:
        invocation, asked = state["invocation"], state["result"].get("interrupts", ())
        answers = {each["id"]: state["answers"][each["id"]] for each in asked}
        link = LocalLink(in_node, meter, invocation["log"])

        def attempt() -> Json:
            given = json.loads(json.dumps([job, {**invocation, "answers": answers, "log": link.log}]))
            return _in_project(link.advance(given[0], given[1], store and ThreadedStore(store)))

        result = retries.run(attempt) if retries else attempt()
        log = link.log if "interrupts" in result else []
        return {
            "result": result,
            "invocation": {**invocation, "number": invocation["number"] + 1, "log": log},
        }

    def questions(state: Json) -> Any:
        if "interrupts" not in (result := state["result"]):
            return END
        return [Send("ask", each) for each in result["interrupts"]] or "stop"

    invocations: Any = StateGraph(ProgramInvocations)
    invocations.add_node("invocation", invoke).add_node("ask", _ask_for_program).add_node(
        "stop", _ask_at_stop
    )
    invocations.add_edge(START, "invocation").add_edge("ask", "invocation").add_edge("stop", "invocation")
    invocations.add_conditional_edges("invocation", questions, ["ask", "stop", END])
    first = {"thread": VISIT.get().run["thread"], "visit": uuid4().hex, "number": 1, "log": []}
    return invocations.compile().invoke({"invocation": first, "result": {}})["result"]


def _ask_for_program(asked: Json) -> Json:
    schema = answer_schema(asked)
    rules = Field("answer", schema=None if schema is None else partial(misfit, schema=schema))
    answer = ask_until_valid(interrupt, interrupt_question(asked), {"answer": rules})
    return {"answers": {asked["id"]: answer["values"].get("answer")}}


def _ask_at_stop(state: Json) -> None:
    before = state["result"]["before"]
    require_going_on(ask_until_valid(interrupt, stop_question(before), {})["choice"], before)


class LocalLink:
    """Answers a running program, as the server would. `in_node` is the calling node's context."""

    def __init__(self, in_node: Any = None, meter: Any = None, log: Sequence[Json] = ()) -> None:
        self._in_node, self._meter = in_node, meter
        self._refusals: list[NodeError] = []
        self.log = list(log)

    async def advance(self, job: Json, invocation: Json, store: Any) -> Json:
        # It runs as a graph of its own. Only tracing and streaming reach into it.
        var_child_runnable_config.set({"callbacks": get_config().get("callbacks")})
        result = await advance(self, job, invocation, store)
        if self._refusals:  # The program may have caught them.
            raise self._refusals[0]
        return result

    def tell(self, kind: str, data: Json) -> None:
        self.ask(kind, data)

    def ask(self, kind: str, data: Json) -> Json:
        try:
            return self._in_node.copy().run(self._answer, kind, data)
        except NodeError as error:
            self._refusals.append(error)
            raise

    def _answer(self, kind: str, data: Json) -> Json:
        match kind:
            case "log":
                self.log.append(data)
            case "find items":
                return _find_items(**data)
            case "put item":
                _put_item(**data)
            case "custom":
                get_stream_writer()(data)
            case "budget" if self._meter:
                self._meter.check()
            case "usage" if self._meter:
                self._meter.count(data)
        return None


def _find_items(namespace: tuple[str, ...], key: str | None) -> list[Json]:
    if key is not None:
        return [item] if (item := STORE_ITEMS.get((namespace, key))) else []
    items = [*STORE_ITEMS.values()]
    return [item for item in items if item["namespace"][: len(namespace)] == namespace]


def _put_item(namespace: tuple[str, ...], key: str, body: Json) -> None:
    if body is None:
        STORE_ITEMS.pop((namespace, key), None)
    else:
        created = STORE_ITEMS.get((namespace, key), {}).get("created", body["at"])
        STORE_ITEMS[namespace, key] = {**body, "namespace": namespace, "key": key, "created": created}


class ThreadedStore(BaseStore):
    """The graph's store may have no async methods, or ones that are bound to another loop."""

    def __init__(self, store: BaseStore) -> None:
        self._store = store
        self.supports_ttl, self.ttl_config = store.supports_ttl, store.ttl_config

    def batch(self, ops: Any) -> list[Any]:
        return self._store.batch(ops)

    async def abatch(self, ops: Any) -> list[Any]:
        return await asyncio.to_thread(self.batch, list(ops))
