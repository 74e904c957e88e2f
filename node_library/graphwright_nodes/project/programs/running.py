"""Runs a program, or one node of it, until it ends or has to wait."""

from functools import partial
from typing import Any

from langgraph.errors import GraphRecursionError
from langgraph.graph import START
from langgraph.types import Command

from graphwright_nodes.core.marks import unmarked
from graphwright_nodes.project.link import Link, Refusal
from graphwright_nodes.project.programs.channels import is_kept, live_value, stored_value
from graphwright_nodes.project.programs.loading import (
    bound_config,
    load_program,
    node_spec,
    recursion_limit_of,
    subgraph_of,
)
from graphwright_nodes.project.programs.marking import NotData, marked
from graphwright_nodes.project.programs.one_step import step_graph, step_result, triggers_of
from graphwright_nodes.project.programs.reach import place_of
from graphwright_nodes.project.programs.schemas import class_defaults, empty_of
from graphwright_nodes.project.programs.seeding import SeededSaver
from graphwright_nodes.project.programs.store import LinkedStore
from graphwright_nodes.project.programs.watching import UsageWatcher, Watcher, keep_scripted_tool_calls


async def advance(link: Link, job: dict[str, Any], invocation: dict[str, Any], store: Any = None) -> Any:
    """`job` is the same each time in one visit. It has the `program`, its `context` and `configurable`, and:

    - `input`, for a program with a state of its own. The result has its last `state`.
    - `state`, for one that shares the workflow's fields. The result has its `writes`.
    - `state`, `node` and `tasks`, for one node. The result has its `writes`, and where to go `next`.
      For a drawn subgraph, `returned` is its last state.

    `invocation` has the `thread`, the `visit`, its `log` so far, its own `number`, and the `answers`.
    A program that has to wait gives `interrupts`. At an `interrupt_before` or `_after` there are none,
    and `before` has the nodes that come next.

    Without a `store`, the link keeps the program's items.
    """
    # A caller may have given these, and LangGraph's own keys would steer the checkpointer.
    given = {k: v for k, v in (job["configurable"] or {}).items() if not k.startswith(("__", "checkpoint_"))}
    job = {**job, "configurable": {**given, "thread_id": invocation["thread"]}}
    graph, node = await load_program(job["program"], job["configurable"]), job.get("node")
    watcher = Watcher(link, is_drawn=node is not None and not any(job["tasks"]))
    try:
        return await _Invocation(link, graph, job, invocation, watcher).take(store)
    except GraphRecursionError as error:
        raise Refusal("step-limit", str(error).partition("\n")[0]) from None
    except NotData as error:
        name = node or watcher.last_node or START
        where = f" ({place})" if name in graph.builder.nodes and (place := place_of(graph, name)) else ""
        remedy = "A state may hold JSON, messages, dataclasses, Pydantic models, sets, dates and the like."
        raise Refusal("bad-write", f"`{name}`{where} gave {error}, which can't be stored. {remedy}") from None


async def enter(link: Link, program: str, node: str, state: dict[str, Any]) -> Any:
    """The input of the subgraph in a node."""
    graph, inner = await load_program(program), await load_program(f"{program}|{node}")
    seen = graph.builder.schemas[node_spec(graph, program, node).input_schema]
    taken = inner.builder.schemas[inner.builder.input_schema]
    return {
        key: stored_value(inner.builder.channels[key], value)
        for key, value in _live_state(graph, state).items()
        if key in seen and key in taken
    }


def _live_state(graph: Any, state: dict[str, Any]) -> dict[str, Any]:
    channels = graph.builder.channels
    return {key: live_value(channels[key], value) for key, value in state.items() if key in channels}


class _Invocation:
    def __init__(self, link: Link, graph: Any, job: Any, invocation: Any, watcher: Watcher) -> None:
        self._link, self._graph, self._job, self._invocation, self._watcher = (
            link,
            graph,
            job,
            invocation,
            watcher,
        )
        self._channels, self._node = graph.builder.channels, job.get("node")
        self._state = _live_state(graph, job.get("state", {}))
        self._before = self._stored(self._state)
        append, is_step = partial(link.ask, "log"), self._node is not None
        self._saver = SeededSaver(
            append, invocation["thread"], invocation["visit"], self._seed(), one_step=is_step
        )
        self._saver.play(invocation["log"])

    def _stored(self, values: Any) -> dict[str, Any]:
        return {key: stored_value(self._channels[key], value) for key, value in values.items()}

    def _seed(self) -> dict[str, Any]:
        builder, job = self._graph.builder, self._job
        if self._node is not None:
            return {**self._state, **triggers_of(self._node, job["tasks"])}
        taken = builder.schemas[builder.input_schema]
        if unknown := [key for key in job.get("input", ()) if key not in taken]:
            message = f"`{job['program']}` takes no input `{unknown[0]}`. It takes: {', '.join(taken)}."
            raise Refusal("bad-config", message)
        kept = {key: value for key, value in self._state.items() if is_kept(self._channels[key])}
        passing = {key: value for key, value in self._state.items() if key not in kept}
        return {**kept, START: job.get("input", passing)}

    async def take(self, store: Any) -> Any:
        if self._may_skip_a_stop():
            return {"interrupts": [], "before": []}
        graph = await self._prepared(store)
        await self._stream(graph)
        if self._watcher.has_stopped and not self._saver.has_stepped:
            if interrupts := self._watcher.interrupts:
                return {"interrupts": list(map(_question_of, interrupts))}
            coming = await graph.aget_state({"configurable": {"thread_id": self._invocation["thread"]}})
            return {"interrupts": [], "before": list(coming.next)}
        if self._node is not None:
            result = step_result(self._graph, self._saver.first_writes())
            return {**result, "writes": [*self._changes(self._state), *result["writes"]]}
        if "input" in self._job:
            return {"state": self._last_state()}
        return {"writes": self._changes(self._watcher.values)}

    def _may_skip_a_stop(self) -> bool:
        """Going on from a checkpoint passes an `interrupt_before`. After a crash, nobody may have seen it."""
        graphs = [graph for _, graph in self._graph.get_subgraphs(recurse=True)]
        graphs += [self._graph] if self._node is None else []
        if not any(graph.interrupt_before_nodes or graph.interrupt_after_nodes for graph in graphs):
            return False
        if (entry := ["invocation", self._invocation["number"]]) in self._invocation["log"]:
            return True
        self._link.ask("log", entry)
        return False

    async def _prepared(self, store: Any) -> Any:
        outermost, is_inner, _ = (program := self._job["program"]).partition("|")
        whole = await load_program(outermost) if is_inner else self._graph
        store = store or LinkedStore(self._link, getattr(whole.store, "index_config", None))
        parts = {"checkpointer": self._saver, "store": store, "context_schema": whole.context_schema}
        return self._to_run().copy(
            {**parts, "config": await bound_config(program) if is_inner else whole.config}
        )

    async def _stream(self, graph: Any) -> None:
        job, answers = self._job, self._invocation["answers"]
        # Taking the input is a step for LangGraph, and the seed has skipped it.
        limit = recursion_limit_of(graph) - (self._invocation["number"] == 1)
        config = {"configurable": job["configurable"], "recursion_limit": max(1, limit)}
        keep_scripted_tool_calls()
        async for event in graph.astream(
            Command(resume=answers) if answers else None,
            {**config, "callbacks": [UsageWatcher(self._link)]},
            context=job["context"],
            stream_mode=["messages", "custom", "tasks", "values", "updates"],
            output_keys=list(self._channels),
            subgraphs=True,
            durability="sync",
        ):
            self._watcher.see(*event)

    def _to_run(self) -> Any:
        if self._node is None:
            return self._graph
        spec = None if self._node == START else node_spec(self._graph, self._job["program"], self._node)
        returned = None
        if "returned" in self._job and (inner := subgraph_of(spec)):
            last = _live_state(inner, self._job["returned"])
            returned = {key: last[key] for key in inner.output_channels if key in last}
        return step_graph(self._graph, self._node, returned)

    def _changes(self, values: Any) -> list[Any]:
        """As writes that skip the reducers. A node may change a list in place, and LangGraph keeps that."""
        outputs = self._graph.output_channels
        after = self._stored({k: v for k, v in values.items() if is_kept(self._channels[k]) or k in outputs})
        # As text, since 1, 1.0 and True are equal.
        changed = (
            key for key in after if key not in self._before or repr(after[key]) != repr(self._before[key])
        )
        return [[key, after[key], True] for key in changed]

    def _last_state(self) -> dict[str, Any]:
        values = class_defaults(self._graph.builder.schemas) | self._watcher.values
        outputs = self._graph.output_channels
        stored = self._stored({key: values[key] for key in outputs if key in values})
        return {
            key: unmarked(stored[key]) if key in stored else empty_of(self._channels[key]) for key in outputs
        }


def _question_of(interrupt: Any) -> dict[str, Any]:
    schema = getattr(interrupt, "response_schema", None)
    return {"id": interrupt.id, "value": unmarked(marked(interrupt.value)), "schema": schema}
