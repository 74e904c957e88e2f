"""The `Exporter` that a node type writes its function with."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from graphwright.export import text
from graphwright.export.expressions import as_json_if_needed, defined_code, dict_reads, gives_text, inlined
from graphwright.export.leaving import Leaving
from graphwright.export.module import passages_file
from graphwright.language.document import Document
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.state import Fields
from graphwright.python_source import AS_TEXT, Slot, code_state_use, expression_names, split_template
from graphwright_nodes.kit import CalledWorkflow, Json, Write, Writes
from graphwright_nodes.kit.settings import form_schema
from graphwright_nodes.registry import connection_kinds

if TYPE_CHECKING:
    from graphwright.export.graph import GraphWriter


class NodeExporter:
    """`retry_when` names the function that holds the retry policy's condition."""

    def __init__(self, graph: "GraphWriter", node: NodePlan, retry_when: str | None) -> None:
        self._graph, self._node, self._retry_when = graph, node, retry_when
        self._module, self._state, self._leaving = graph.module, graph.state, Leaving(graph, node)
        self._function = graph.functions[node.id]
        self._inner: GraphWriter | None = None
        # Definitions that the function needs, by name.
        self.definitions: dict[str, str] = {}
        self._asks = False
        # None if the node isn't retried as a whole.
        self.retry_options: list[str] | None = None
        if node.retry:
            options = node.retry.model_dump(exclude_defaults=True, exclude={"when"})
            self.retry_options = [f"{key}={value!r}" for key, value in options.items()]

    @property
    def fields(self) -> Fields:
        return self._node.fields

    @property
    def all_arrived(self) -> str:
        edges = [repr(f"{edge.source}.{edge.port}") for edge in self._graph.plan.edges_into(self._node.id)]
        key = self._graph.arrivals_key(self._node.id)
        return f"set(state[{key!r}]) >= {{{', '.join(edges)}}}" if edges else "True"

    @property
    def budget(self) -> str | None:
        if (budget := self._module.document.budget) is None:
            return None
        line = f"BUDGET = RunBudget(tokens={budget.tokens}, cost={budget.cost})"
        self._module.statements += [] if line in self._module.statements else [line]
        return "BUDGET"

    @property
    def has_files(self) -> bool:
        return self._module.has_files

    @property
    def can_retry_parts(self) -> bool:
        return self.retry_options is not None and not self._node.spec.timeout

    @property
    def may_interrupt(self) -> bool:
        """Known once the node has been written."""
        return self._asks or bool(self._node.graphs and self._module.prompts)

    def literal(self, value: Json) -> str:
        return text.literal(value)

    def read(self, field: str) -> str:
        return self._state.read(field, "state")

    def inlined(self, source: str, names: Sequence[str] = (), inner: str | None = None) -> str:
        if inner and not self._inner:
            reads = dict_reads(source, inner)
        else:
            state, variable = (self._inner.state, inner) if inner and self._inner else (self._state, "state")
            reads = {n: state.read(n, variable) for n in expression_names(source) if n in state.fields}
        return inlined(
            source, {**reads, "_run": "run_info()", AS_TEXT: "as_text", **{name: name for name in names}}
        )

    def expression(self, source: str, *, names: Sequence[str] = (), inner: str | None = None) -> str:
        return as_json_if_needed(self.inlined(source, names, inner), source)

    def condition(self, source: str) -> str:
        return self.inlined(source)

    def write(self, field: str, source: str, *, overwrite: bool = False, inner: str | None = None) -> Write:
        return Write(field, self.inlined(source, inner=inner), overwrite)

    def template(self, template: str, *, names: Sequence[str] = (), quote: str | None = None) -> str:
        parts: list[str | text.Computed] = []
        for part in split_template(template):
            if not isinstance(part, Slot):
                parts.append(part)
                continue
            source, bare = self.inlined(part.source, names), part.source.strip()
            field = None if bare in names else self.fields.get(bare)
            kind = field.type if field and not field.nullable else None
            is_quoted = quote and parts
            if kind in ("integer", "number") and not is_quoted:
                parts.append(text.Computed(source, is_text=False))
                continue
            source = source if kind == "string" or gives_text(part.source) else f"as_text({source})"
            parts.append(text.Computed(f"{quote}({source})" if is_quoted else source))
        return text.joined(parts)

    def call(self, source: str, arguments: str, name: str = "code") -> str:
        function = self._module.name(f"{self._function}_{re.sub(r'[^A-Za-z0-9]', '_', name)}")
        self.definitions[function] = defined_code(source, function)
        use = code_state_use(source)
        state = text.dict_of((f, self.read(f)) for f in self.fields if use.whole or f in use.keys)
        return f"run_code({function}, {state}{'' if arguments == '{}' else f', {arguments}'})"

    def imported(self, reference: str) -> str:
        return self._module.imported(reference)

    def program(self, reference: str) -> str:
        return self._module.program(reference)

    def pairs(self, writes: Sequence[Write]) -> str:
        return f"[{', '.join(f'({key!r}, {source})' for key, source in map(self._leaving.entry, writes))}]"

    def leave(
        self, *writes: Write | Writes, port: str = "out", chosen: str | None = None, several: bool = False
    ) -> str:
        return self._leaving.statement(writes, port, chosen, several)

    def pause(self, question: Mapping[str, str]) -> str:
        self._asks = True
        self._module.prompts.add("prompt_event" if "event" in question else "prompt_approval")
        ask = "ask_person_in_time" if "deadline" in question else "ask_person"
        asked = text.dict_of(question.items())
        if "event" in question:
            return f"wait_for_event({asked})"
        pause = "interrupt_until_deadline" if "deadline" in question else "interrupt"
        how = f", ask=asking_with_paths({pause})" if self.has_files and "values" in question else ""
        if self._node.consent_port and self._node.id in self._graph.asked_together:
            return f"ask_beside_others({f'partial({ask}{how})' if how else ask}, {asked})"
        return f"{ask}({asked}{how})"

    def expect_approvals(self) -> None:
        self._asks = True
        self._module.prompts.add("prompt_approval")

    def connection(self, name: str, kind: str) -> str:
        arguments = [name, kind, self._module.connection(name, kind)]
        if kind == "openai":
            return f"read_model_connection({name!r}, {arguments[-1]!r})"
        if (found := connection_kinds().get(kind)) and found.Config:
            return f"read_added_connection({text.literal([*arguments, form_schema(found.Config)])[1:-1]})"
        return f"read_connection({text.literal(arguments)[1:-1]})"

    def passages(self, base: str) -> str:
        self._module.knowledge += [] if base in self._module.knowledge else [base]
        return f"passage_index({passages_file(self._module.document)!r}, {base!r})"

    def take_retry_policy(self) -> str:
        options = ["max_attempts=1"] if self.retry_options is None else self.retry_options
        self.retry_options = None
        when = [f"when=partial({self._retry_when}, state)"] if self._retry_when else []
        return f"Retries({', '.join([*options, *when])})"

    def _written_graph(self, plan: GraphPlan, owner: str) -> "GraphWriter":
        """A saved workflow is written once, however many nodes run it."""
        parent = self._graph
        if plan not in parent.written:
            is_saved = isinstance(plan.spec, Document)
            path = None if is_saved or parent.path is None else f"{parent.path}{self._node.id}/"
            parent.written[plan] = type(parent)(self._module, plan, parent, _stem(plan) or owner, path)
            parent.written[plan].write()
        return parent.written[plan]

    def run_graph(self, inputs: Mapping[str, str], *, names: Sequence[str] = ()) -> str:
        return f"run_graph({', '.join(self.inner_graph(inputs, names=names))})"

    def inner_graph(self, inputs: Mapping[str, str], *, names: Sequence[str] = ()) -> tuple[str, str]:
        assert self._node.inner
        inner = self._inner = self._written_graph(self._node.inner, self._function)
        given = text.dict_of(
            (inner.state.keys[f], self.inlined(source, names)) for f, source in inputs.items()
        )
        return inner.variable, "state" if inner.plan.shares_state else given

    def inner_outcome(self, inner: str) -> tuple[list[Writes], str | None]:
        shared = [field for node in self._node.shared_nodes for field in node.writes]
        writes = [Writes(f"shared_writes({inner})", [*dict.fromkeys(shared)], ordered=True)]
        return writes, f"{inner}['_exits']" if self._node.exits else None

    def workflow(self, name: str) -> CalledWorkflow:
        plan = self._node.called[name]
        saved = plan.document
        owner = f"{self._function}_{name.replace('-', '_')}"
        inner, function = self._written_graph(plan, owner), self._module.name(owner)
        body = [
            f"state = run_graph({inner.variable}, {inner.state.renamed('given', plan.fields)})",
            f"return {inner.state.output(saved)}",
        ]
        self.definitions[function] = text.function(f"{function}(given: dict) -> dict", body, saved.name)
        about = saved.description or saved.name
        return CalledWorkflow(about, saved.input_fields, saved.required_input, saved.output_fields, function)


def _stem(plan: GraphPlan) -> str:
    """A saved workflow's name, as the start of a variable's."""
    name = plan.spec.name if isinstance(plan.spec, Document) else ""
    return "_".join(re.findall(r"[a-z]{2,12}", name.lower())[:3])
