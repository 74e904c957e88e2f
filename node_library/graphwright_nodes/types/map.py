from collections.abc import Mapping
from functools import partial
from typing import Annotated, ClassVar, Literal

from graphwright_nodes.core.results import MAX_CONCURRENCY, failed_item, map_items, map_writes, tally_item
from graphwright_nodes.kit import (
    Context,
    Exporter,
    Expression,
    Inner,
    Json,
    Line,
    NodeError,
    NodeType,
    Outcome,
    Problem,
    Role,
    StateField,
    Write,
    Writes,
    WrittenField,
    setting,
    writes,
)
from graphwright_nodes.support.nesting import InnerExpression, InnerField, NestedConfig


class MapConfig(NestedConfig):
    over: Expression = setting("For each of", "An expression that gives a list.")
    inputs: dict[InnerField, Annotated[str, Role("expression", names=("item", "index"))]] = setting(
        "Inputs", "Each inner field, from item, index and the fields out here.", default={}
    )
    collect: dict[Annotated[str, writes("list", "files")], InnerExpression] = setting(
        "Collect", "Each list out here gets one value for each item, in order.", default={}
    )
    outputs: dict[WrittenField, InnerExpression] = setting(
        "Write for each item", "Goes through the field's reducer.", default={}, advanced=True
    )
    concurrency: int = setting(
        "Items at once", "All the maps of a run share a limit of 100.", default=8, ge=1, advanced=True
    )
    on_item_error: Literal["fail", "skip"] = setting("When an item fails", default="fail", advanced=True)
    errors_to: Annotated[str, writes("list")] | None = setting(
        "Save skipped items to", "Each as {index, error}.", default=None, advanced=True
    )


class Map(NodeType[MapConfig]):
    """Run a graph once for each item of a list.

    Items run in parallel, each with a state of its own, and each is saved by itself: after a failure or a
    crash only the unfinished ones run. An item that waits for a person gives up its place to the next.
    A map takes up to 10,000 items, and they may give each field up to 10 MB together.
    """

    name = "map"
    title = "For each"
    category = "Flow"
    icon = "repeat"
    Config = MapConfig
    starter: ClassVar[Mapping[str, Json]] = {
        "over": "",
        "inputs": {"value": "item"},
        "graph": {
            "state": {"value": {"type": "any"}},
            "nodes": [],
            "edges": [{"source": "START", "target": "END"}],
        },
    }
    repeatable = False
    calls_out = False

    async def run(self, context: Context) -> Outcome:
        config = self.config

        async def listed() -> list[Json]:
            return map_items(await context.evaluate(config.over))

        items = await context.items(config.inputs, listed)
        context.record("items", count=len(items))
        results = await context.each_item(
            items, partial(self._run_item, context), config.concurrency, tally_item
        )
        return Outcome([Write(*write) for write in map_writes(results, [*config.collect], config.errors_to)])

    async def _run_item(self, context: Context, index: int, item: Json) -> Json:
        config, names = self.config, {"item": item, "index": index}
        try:
            inner = await context.run_graph(config.inputs, names=names, index=index)
            collect = {field: await context.evaluate(e, inner=inner) for field, e in config.collect.items()}
            outputs = {field: await context.evaluate(e, inner=inner) for field, e in config.outputs.items()}
        except NodeError as error:
            return failed_item(index, error, skip=config.on_item_error == "skip")
        return {"collect": collect, "outputs": outputs}

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        run = code.run_graph(config.inputs, names=("item", "index"))
        kept = []
        for key, values in {"collect": config.collect, "outputs": config.outputs}.items():
            entries = [f"{name!r}: {code.write(name, e, inner='result').value}" for name, e in values.items()]
            kept += [f"{key!r}: {{{', '.join(entries)}}}"] if entries else []
        skip = ", skip_failed=True" if config.on_item_error == "skip" else ""
        each = f"for_each({code.expression(config.over)}, run_item, concurrency={config.concurrency}{skip})"
        errors = [config.errors_to] if config.errors_to else []
        fields = [*config.collect, *config.outputs, *errors]
        written = f"map_writes(results, {', '.join(map(code.literal, [[*config.collect], *errors]))})"
        return [
            "def run_item(item: Any, index: int) -> dict:",
            f"    result = {run}" if "result" in "".join(kept) else f"    {run}",
            f"    return {{{', '.join(kept)}}}",
            "",
            f"results = {each}" if fields else each,
            code.leave(Writes(written, fields, ordered=True)),
        ]

    def inner(self) -> Inner:
        return Inner(self.config.graph, self.config.workflow, [*self.config.inputs])

    def asks_people(self) -> bool:
        return False

    def summary(self) -> list[Line]:
        return [Line(self.config.over, "code", label="each of"), self.config.source_line()]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        problems = self.config.source_problems()
        if self.config.concurrency > MAX_CONCURRENCY:
            message = (
                f"A run works on at most {MAX_CONCURRENCY} items at once. Lower this to {MAX_CONCURRENCY}."
            )
            problems.append(Problem(message, ("concurrency",), is_warning=True))
        return problems + [
            Problem(
                f"Every item would replace `{field}`. Collect it instead, or give it a reducer.",
                ("outputs", field),
                code="write-conflict",
                field=field,
            )
            for field in self.config.outputs
            if field in fields and fields[field].combine == "replace"
        ]
