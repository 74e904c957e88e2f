"""The StateGraph that applies the rules of a run."""

import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import groupby
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin
from uuid import uuid4

from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.channels import EphemeralValue, LastValue, NamedBarrierValue, Topic
from langgraph.errors import EmptyChannelError
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Overwrite

from graphwright.export.helpers.values import as_json, failing_as
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import UNSET, Field, check_input, empty_value
from graphwright_nodes.core.steps import refuse_conflicts, step_limit_error
from graphwright_nodes.core.visit import VISIT, NodeVisit


class FieldChannel(LastValue[Any]):
    """The channel of one field. Its `typ` is the Field."""

    def update(self, values: Sequence[Any]) -> bool:
        field = self.typ
        if len(values) > 1 and not field.reducer and not self.key.startswith("_"):
            return super().update(values)  # LangGraph refuses them.
        try:
            with failing_as("bad-write"):
                for overwrites, writes in groupby(values, lambda new: isinstance(new, Overwrite)):
                    old = self.value if self.is_available() else UNSET
                    if not overwrites:
                        self.value = field.write_all(old, [field.accept(new) for new in writes])
                    elif (new := [*writes][-1].value) in (UNSET, empty_value(field.types)):
                        self.value = new  # A field may start empty, despite its schema.
                    else:
                        self.value = field.accept(new, whole=True)
        except NodeError as error:
            raise replace(error, fatal=True) from error
        return bool(values)

    def is_available(self) -> bool:
        return super().is_available() and self.value != UNSET

    def get(self) -> Any:
        if not self.is_available():
            raise EmptyChannelError
        return self.typ.shown(self.value) if hasattr(self.typ, "shown") else self.value


class ConflictCheck(Topic[Any]):
    """For a graph with parallel branches. It sees all the writes of a step together."""

    def update(self, values: Sequence[Any]) -> bool:
        refuse_conflicts(write for writes in values for write in writes)
        return super().update(values)


def outcome_of(command: Command[Any]) -> Any:
    """Its writes as (field, value, overwrite), and where it goes."""
    update = command.update or {}
    writes = []
    for name, value in update.items() if isinstance(update, dict) else update:
        overwrite = isinstance(value, Overwrite)
        writes.append((name, as_json(value.value if overwrite else value), overwrite))
    return writes, command.goto


def typed_field(key: str, hint: Any, rule: Field) -> Field:
    """`rule`, with the type and the reducer that the State class gives it."""
    kind, reducer = get_args(hint) if get_origin(hint) is Annotated else (hint, None)
    types = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    types = tuple(get_origin(each) or each for each in types)
    return replace(rule, name=rule.name or key, types=types, reducer=reducer)


class Workflow(StateGraph[Any]):
    """A StateGraph that checks its input and its nodes' writes."""

    def __init__(
        self, state: Any, rules: Any, max_steps: int, inputs: Any = None, required: Any = (), log: Any = Topic
    ) -> None:
        super().__init__(state)
        self.max_steps, self.shown = max_steps, list(state.__annotations__)
        self.inputs = self.shown if inputs is None else inputs
        self.required = required
        # Keys that start with "_" are hidden from the graph's caller.
        self.fields = {"_run": Field(), "_paused_at": Field(), **rules}
        for key, hint in state.__annotations__.items():
            self.fields[key] = typed_field(key, hint, rules.get(key, Field()))
        channels: Any = {key: FieldChannel(f, key) for key, f in self.fields.items()}
        self.schemas[state] = channels
        self.channels = {**channels, "_writes": log(tuple)}

    def compile(self, *args: Any, **options: Any) -> Any:
        graph = super().compile(*args, **options)
        # LangGraph would treat the input as any other write.
        start = {"channels": [START, *self.fields], "bound": RunnableLambda(self.start)}
        graph.nodes[START] = graph.nodes[START].copy(start)
        for key, channel in graph.channels.items():
            if key != START and isinstance(channel, EphemeralValue):
                # Otherwise `update_state` would forget which nodes come next.
                graph.channels[key] = NamedBarrierValue(Any, {None})
        graph.output_channels = graph.stream_channels = self.shown
        return graph.with_config(recursion_limit=sys.maxsize)  # See max_steps.

    def start(self, state: Any, config: RunnableConfig) -> Any:
        given, run_id = state.pop(START), uuid4().hex
        thread = str(config["configurable"].get("thread_id", run_id))
        if not isinstance(given, dict):
            raise NodeError("bad-input", "The input must be a dict of fields.")
        if not VISIT.get(None):  # An inner graph's input is checked as a write.
            inputs = {key: self.fields[key] for key in self.inputs}
            check_input(inputs, self.required, given, new_thread=not state)
        with failing_as("bad-write"):
            values = deepcopy(self.opening(as_json(state), given))
        starter = {key: config["configurable"].get(key) for key in ("starter", "starter_email")}
        values["_run"] = {"id": run_id, "thread": thread, **starter, "usage": {}}
        values["_paused_at"] = config["metadata"]["langgraph_step"]
        return {key: Overwrite(value) for key, value in values.items()}

    def opening(self, earlier: Any, given: Any) -> Any:
        values = {}
        for key, rule in self.fields.items():
            old, new = earlier.get(key, UNSET), given.get(key, UNSET)
            values[key] = rule.opening(old, new, new_thread=not earlier)
            # Others stay unset, so that their first write skips the reducer.
            starts_empty = not rule.reducer or rule.types[0] in (list, dict)
            if values[key] is UNSET and starts_empty and rule.program_key is None:
                values[key] = empty_value(rule.types)
        return values

    def checked(self, function: Callable[[Any], Any], *policies: Any) -> Any:
        """`function` as a node. Each policy wraps the ones before it."""

        def attempt(state: Any, policies: Any) -> Any:
            with failing_as("expression-error", VISIT.get().path):
                if policies:
                    return policies[-1](partial(attempt, state, policies[:-1]), state)
                writes, goto = outcome_of(function(state))
                self.update_of(writes)  # A refused write fails the attempt.
                return writes, goto

        def node(state: Any, config: RunnableConfig) -> Any:
            parent, about = VISIT.get(None), config["metadata"]
            name, step = about["langgraph_node"], about["langgraph_step"]
            path = f"{parent.path}/{name}" if parent else name
            if step - state["_paused_at"] > self.max_steps:
                raise step_limit_error(path, self.max_steps)
            run = parent.run if parent else state["_run"]
            VISIT.set(visit := NodeVisit(path, run, self.fields, parent))
            visit.items_at_once = parent.items_at_once if parent else 1
            writes, goto = attempt(as_json(state), policies)
            writes = [*writes, ("_run", run, False)]  # Its usage may have grown.
            writes += [("_paused_at", step, False)] if visit.has_paused else []
            with failing_as("bad-write", path):
                return Command(update=self.update_of(writes), goto=goto)

        return node

    def update_of(self, writes: Any) -> Any:
        log, update = [], {}
        for number, (key, write, overwrite) in enumerate(writes):
            value = self.fields[key].accept(write, whole=overwrite)
            reducer = self.fields[key].reducer  # Without one, the last write counts.
            update[number if reducer else key] = key, Overwrite(value) if overwrite else value
            if not key.startswith("_"):
                log.append((VISIT.get().path, key, value, overwrite or not reducer))
        return [("_writes", log), *update.values()]
