"""The fields that hold a program's state."""

from collections.abc import Iterable

from graphwright.importing.description import GraphDescription, ProgramDescription
from graphwright.importing.naming import new_name, new_names
from graphwright_nodes.kit import Json


class ProgramFields:
    """`graph` is the `program`, or a subgraph of it. With `whole`, it runs as one node."""

    def __init__(
        self, reference: str, graph: GraphDescription, program: ProgramDescription, *, whole: bool = False
    ) -> None:
        outer = {*graph.input, *graph.output} if whole else set()
        self._names = new_names([key for key, about in graph.keys.items() if about.is_kept or key in outer])
        self.state: dict[str, Json] = {}
        for key, name in self._names.items():
            about = graph.keys[key]
            self.state[name] = {
                **about.field,
                **({"reducer": {"program": reference}} if about.has_reducer else {}),
                **({"optional": True} if key in graph.input and "default" not in about.field else {}),
                **({} if about.is_kept else {"reset": True}),
                "program_key": key,
            }
        # For the settings `context` and `configurable`: the input that they are taken from.
        self.passed: dict[str, str] = {}
        if program.context is not None:
            self._add_passed("context", "The program's runtime context.", program.context)
        if program.reads_configurable:
            self._add_passed("configurable", 'The program reads this as `config["configurable"]`.', {})

    def _add_passed(self, setting: str, description: str, schema: Json) -> None:
        field = {
            "type": "object",
            "nullable": True,
            "optional": True,
            "reset": True,
            "description": description,
        }
        self.passed[setting] = self.add(setting, {**field, "schema": schema} if schema else field)

    def add(self, wish: str, field: Json) -> str:
        self.state[name := new_name(wish, self.state)] = field
        return name

    def renames(self) -> list[str]:
        changed = ((key, name) for key, name in self._names.items() if key != name)
        return [
            f"`{key}` can't be a field's name, so that key is the field `{name}`." for key, name in changed
        ]

    def names_of(self, keys: Iterable[str]) -> list[str]:
        return [self._names[key] for key in keys if key in self._names]
