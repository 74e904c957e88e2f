"""A graph's fields as a TypedDict with reducers, and the rules that a TypedDict can't say."""

from collections.abc import Collection, Iterable
from types import NoneType

from graphwright.export.expressions import as_json_if_needed, inlined
from graphwright.export.module import ModuleWriter
from graphwright.export.text import dict_of, function, literal
from graphwright.language.document import Document
from graphwright.language.names import unused
from graphwright.language.state import REDUCERS, Fields, follows_program, python_types, unwritten_value
from graphwright_nodes.kit.graph import CustomReducer, ProgramReducer

# LangGraph refuses these as the name of a channel or a node.
_RESERVED = ("configurable", "checkpoint_id", "checkpoint_ns", "checkpoint_map")
_FILE_FIELDS = {"file": "PathField", "files": "PathsField"}


def langgraph_names(names: Collection[str]) -> dict[str, str]:
    return {name: unused(f"{name}_", names) if name in _RESERVED else name for name in names}


class StateClass:
    def __init__(self, module: ModuleWriter, fields: Fields, name: str) -> None:
        self._module, self.name, self.fields = module, name, fields
        self.keys = langgraph_names(fields)

    def has_reducer(self, name: str) -> bool:
        return self.fields[name].combine != "replace"

    def read(self, name: str, variable: str) -> str:
        field, key = self.fields[name], self.keys[name]
        # The same fields that Workflow.opening fills in.
        starts_empty = not self.has_reducer(name) or python_types(field)[0] in (list, dict)
        if (field.has_default and not follows_program(field)) or (starts_empty and field.program_key is None):
            return f"{variable}[{key!r}]"
        return f"{variable}.get({key!r}, {unwritten_value(field)!r})"

    def renamed(self, source: str, names: Iterable[str], *, pairs: bool = False) -> str:
        """A dict of these fields, or a list of pairs, under the keys that they have in the state."""
        if not (moved := {name: self.keys[name] for name in names if name != self.keys[name]}):
            return source
        if pairs:
            return f"[({moved!r}.get(k, k), v) for k, v in {source}]"
        return f"{{{moved!r}.get(k, k): v for k, v in {source}.items()}}"

    def output(self, document: Document) -> str:
        def shown(name: str) -> str:
            value = self.read(name, "state")
            return value if self.fields[name].program_key is None else f"unmarked({value})"

        return dict_of((name, shown(name)) for name in document.output_fields)

    def definition(self) -> str:
        reducers, lines = [], []
        for name, field in self.fields.items():
            hint = " | ".join("None" if kind is NoneType else kind.__name__ for kind in python_types(field))
            if isinstance(field.combine, CustomReducer):
                reducer, source = self._module.name(f"reduce_{name}"), field.combine.expression
                result = as_json_if_needed(inlined(source, {"old": "old", "new": "new"}), source)
                reducers.append(function(f"{reducer}(old, new)", [f"return {result}"]))
                hint = f"Annotated[{hint}, {reducer}]"
            elif isinstance(field.combine, ProgramReducer):
                reducer, key = self._module.name(f"reduce_{name}"), field.program_key or name
                result = (
                    f"reduce_by_program({self._module.program(field.combine.program)}, {key!r}, old, writes)"
                )
                reducers.append(function(f"{reducer}(old, writes)", [f"return {result}"]))
                hint = f"Annotated[{hint}, {reducer}]"
            elif self.has_reducer(name):
                reducer = "operator.add" if field.combine == "add" else REDUCERS[str(field.combine)].__name__
                self._module.reducers.add(reducer)
                hint = f"Annotated[{hint}, {reducer}]"
            about = "".join(c for c in " ".join((field.description or "").split()) if c.isprintable())[:200]
            # After the colon, no description can read as a directive such as `fmt: off`.
            lines += [f"    #: {about.replace('#', '')}"] if about else []
            lines.append(f"    {self.keys[name]}: {hint}")
        return "\n".join([*reducers, f"class {self.name}(TypedDict, total=False):", *(lines or ["    pass"])])

    def rules(self) -> list[tuple[str, str]]:
        """A `Field` for each field that is more than its type and its reducer."""
        rules = []
        for name, field in self.fields.items():
            options = {
                "name": name != self.keys[name] and repr(name),
                "program_key": field.program_key is not None and repr(field.program_key),
                "custom_reducer": isinstance(field.combine, CustomReducer),
                "default": field.has_default and literal(field.default),
                "keep_last": field.keep_last,
                "reset": field.reset,
                "schema": field.json_schema is not None
                and f"partial(misfit, schema={literal(field.json_schema)})",
            }
            arguments = ", ".join(f"{option}={source}" for option, source in options.items() if source)
            kind = f"{'Program' * follows_program(field)}{'Chat' * (field.type == 'messages')}Field"
            kind = _FILE_FIELDS.get(field.type, kind) if kind == "Field" else kind
            if arguments or kind != "Field":
                rules.append((self.keys[name], f"{kind}({arguments})"))
        return rules
