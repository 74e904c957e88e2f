"""Branches while they are apart. LangGraph's steps are in lockstep, so all this is one of them."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import asdict, replace
from queue import SimpleQueue
from threading import Thread
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from langgraph.errors import GraphInterrupt
from langgraph.func import task
from langgraph.types import Command, Interrupt, Overwrite

from graphwright.export.helpers.namespaces import is_resuming
from graphwright.export.helpers.values import as_json, failing_as
from graphwright_nodes.core.branches import Branches, nodes_of, without_replaced
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.fields import UNSET
from graphwright_nodes.core.steps import refuse_conflicts

BRANCHES = "__branches__"


def write_replaces(write: Any) -> bool:
    return bool(write[2])


def outcome_on_branch(node: str, command: Command[Any]) -> Any:
    """A checked node's Command, as the JSON that `Branches` takes."""
    update = dict(command.update or ())
    writes = [[key, value, whole, node] for _, key, value, whole in update["_writes"]]
    writes += [["_exits", update["_exits"], False, node]] if "_exits" in update else []
    targets: Any = [command.goto] if isinstance(command.goto, str) else command.goto
    # Only a join asks by which ports it was reached.
    edges = [[node, port, to] for to in targets for port in update.get(f"_into_{to}", [""])]
    return as_json({"writes": writes, "edges": edges, "waited": "_paused_at" in update})


class BranchRun:
    """The branches of one run. Between LangGraph's steps they are kept in `_branches`."""

    def __init__(self, workflow: Any, state: Any, config: Any) -> None:
        self.workflow, self.config, self.run = workflow, config, state["_run"]
        self.step = config["metadata"]["langgraph_step"]
        self.streak = self.step - state["_paused_at"] - 1
        values = as_json(state)
        kept = values.pop("_branches", {})
        kept = kept if kept.get("run") == self.run["id"] else {}
        self.branches = Branches(workflow.shape, self.applied, write_replaces, values, **kept.get("at", {}))
        # Those that have begun, by branch.
        self.visits: dict[str, Any] = kept.get("visits", {})
        self.stop: dict[str, Any] = kept.get("stop", {})
        self.merged: list[Any] = []
        # What `update_state` has changed takes the place of the branches' own values.
        edited = {key for key, old in kept.get("outdated", {}).items() if values.get(key) != old}
        for id, part in self.branches.parts.items():
            self.branches.parts[id] = {**part, "writes": [w for w in part["writes"] if w[0] not in edited]}

    def after_node(self, node: str, command: Command[Any]) -> Command[Any]:
        """Where to go from a node that ran alone, as a step of its own."""
        outcome = outcome_on_branch(node, command)
        self.branches = replace(self.branches, branches={}, parts={}, visited={})
        self.branches.begin([["", "", node]], streak=self.streak)
        [id] = self.branches.branches
        self.merged, self.visits, self.stop = outcome["writes"], {}, {}
        self.finish(id, [{**outcome, "writes": []}])
        self.meet()
        return self.command()

    def side_by_side(self, starts: list[str]) -> Command[Any]:
        """Runs until one branch is left, or none can go on."""
        if self.stop and not is_resuming(self.config):
            # The step before has saved what was finished. Now it is safe to stop.
            if "error" in self.stop:
                raise NodeError(**self.stop["error"])
            raise GraphInterrupt([Interrupt(*asked) for asked in self.stop["asked"]])
        if not (self.branches.branches or self.branches.parts):
            self.branches.begin([["START", "START.out", node] for node in starts])
        self.stop, ended = {}, SimpleQueue[tuple[str, Future[Any]]]()
        self.meet()
        due = [id for id, branch in self.branches.branches.items() if branch["is_running"]]
        running = 0
        while True:
            for id in () if "error" in self.stop or self.lone_node() else due:
                self.start(id, ended)
                running += 1
            if not running:
                return self.command()
            running -= 1
            try:
                due = self.after_visit(*ended.get())
            except Exception:  # Such as a drain. No node may run on behind the caller's back.
                for _ in range(running):
                    ended.get()
                raise

    def after_visit(self, id: str, visit: Future[Any]) -> list[str]:
        try:
            self.finish(id, visit.result())
            self.announce(visit.result())
            return self.meet()
        except GraphInterrupt as pause:
            self.stop.setdefault("asked", []).extend([each.value, each.id] for each in pause.args[0])
        except NodeError as error:
            self.stop.setdefault("error", asdict(error))
        return []

    def start(self, id: str, ended: Any) -> None:
        branch, visit = self.branches.branches[id], Future[Any]()
        # Named by the way there, so that its checkpoints are found again after a crash.
        own = self.config["configurable"]["checkpoint_ns"]
        name = uuid5(NAMESPACE_URL, f"{own}{sorted(branch['edges'])}").hex
        kept = self.visits.setdefault(id, {"id": name, "around": own.rpartition(BRANCHES)[0]})
        state = {**self.branches.values_of(id), **self.arrivals(branch), "_run": self.run}

        def work() -> None:
            try:
                visit.set_result(self.workflow.visit(branch, state, kept, self.config))
            except BaseException as error:  # noqa: BLE001
                visit.set_exception(error)
            ended.put((id, visit))

        Thread(target=copy_context().run, args=[work], daemon=True).start()

    def finish(self, id: str, outcomes: Any) -> None:
        """Moves a branch past its nodes."""
        writes = [write for outcome in outcomes for write in outcome["writes"]]
        came_from, nodes = self.visits.get(id, {}).get("id", ""), self.workflow.nodes
        edges = [[*edge, came_from] for each in outcomes for edge in each["edges"] if edge[2] in nodes]
        with self.changing() as branches:
            refuse_conflicts((node, key, value, whole) for key, value, whole, node in writes)
            branches.finish(id, writes, edges, waited=any(each["waited"] for each in outcomes))
        self.visits.pop(id, None)

    def meet(self) -> list[str]:
        """Merges the branches that have met, and gives those that may now run."""
        with self.changing() as branches:
            due = branches.start_due()
            self.merged += branches.settle()
        return due

    @contextmanager
    def changing(self) -> Iterator[Branches]:
        """A change that fails leaves nothing behind, and takes no error port."""
        try:
            with failing_as("bad-write"):
                yield (branches := self.branches.copy())
        except NodeError as error:
            node = error.node and self.workflow.path_of(error.node)
            raise replace(error, fatal=True, node=node) from error
        self.branches = branches

    def applied(self, values: Any, writes: Any) -> dict[str, Any]:
        after, by_field = dict(values), dict[str, list[Any]]()
        for write in without_replaced(writes, write_replaces):
            by_field.setdefault(write[0], []).append(write)
        for key, own in by_field.items():
            old = own.pop(0)[1] if write_replaces(own[0]) else after.get(key, UNSET)
            after[key] = self.workflow.fields[key].write_all(old, [write[1] for write in own])
        return after

    def arrivals(self, branch: Any) -> dict[str, list[str]]:
        key = f"_into_{branch['place']}"
        return {key: [edge[1] for edge in branch["edges"]]} if key in self.workflow.fields else {}

    def lone_node(self) -> str | None:
        """The next node, if it can be a step of its own."""
        nodes = [node for branch in self.branches.branches.values() for node in nodes_of(branch)]
        return nodes[0] if len(nodes) == 1 and not (self.branches.parts or self.visits or self.stop) else None

    def announce(self, outcomes: Any) -> None:
        """What a task returns is streamed as an update, under its name."""
        for outcome in outcomes:
            update = {key: new for key, new in self.update_of(outcome["writes"]) if key[0] != "_"}
            named: Any = task(name=outcome["node"])
            named(lambda shown: shown)(update or None)

    def update_of(self, writes: Any) -> list[Any]:
        update, log = [], []
        for key, value, whole, node in without_replaced(writes, write_replaces):
            field = self.workflow.fields[key]
            shown = field.shown(value) if hasattr(field, "shown") else value
            update.append((key, Overwrite(shown) if whole and field.reducer else shown))
            log += [] if key.startswith("_") else [(node, key, value, whole)]
        return [("_writes", log), *update]

    def command(self) -> Command[Any]:
        update, branches = [*self.update_of(self.merged), ("_run", self.run)], self.branches
        if node := self.lone_node():
            [branch] = branches.branches.values()
            update += [(key, Overwrite(edges)) for key, edges in self.arrivals(branch).items()]
            update += [("_paused_at", self.step - branch["streak"])]
        if node or not (branches.branches or self.stop):
            return Command(update=[*update, ("_branches", {})], goto=node or ())
        at = {"branches": branches.branches, "parts": branches.parts, "visited": branches.visited}
        replaced = (w[0] for part in branches.parts.values() for w in part["writes"] if write_replaces(w))
        outdated = {key: branches.base.get(key) for key in replaced}
        kept = {"at": at, "outdated": outdated, "visits": self.visits, "stop": self.stop}
        return Command(update=[*update, ("_branches", {**kept, "run": self.run["id"]})], goto=BRANCHES)
