"""The Python module being written: its parts, and the names that are taken."""

import builtins
import keyword
import re
from collections.abc import Iterator

from graphwright.export.library import (
    BRANCH_MODULES,
    COMMON_MODULES,
    FILE_MODULES,
    PROGRAM_MODULES,
    Block,
    names_within,
)
from graphwright.language.document import Document
from graphwright.language.names import unused
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.language.state import follows_program
from graphwright_nodes.core.files import files_in, plain_name

# The file's own names, and the variables of generated functions.
_OWN_NAMES = """
    State BUDGET build builder graph run given state error result results answer choice reply response
    messages added tools args passages ports port writes run_item item index inner model schema retries
"""


class ModuleWriter:
    def __init__(self, plan: GraphPlan, *, has_files: bool = False) -> None:
        """`has_files` is for a workflow whose nodes use files, although no field is of their type."""
        self.document = plan.document
        # For each graph, the top one first: its state, its nodes and its builder.
        self.sections: list[list[Block]] = []
        # The statements that need the helpers, and so come after them.
        self.statements: list[str] = []
        # The helpers that a State class names, which must come before it.
        self.reducers: set[str] = set()
        # The functions of each drawn node, by its path.
        self.functions: dict[str, list[str]] = {}
        # The environment's prefix for each connection, by name and kind.
        self.connections: dict[tuple[str, str], str] = {}
        # The variable of each `module:name` from the team's project.
        self.imports: dict[str, str] = {}
        self.knowledge: list[str] = []
        # The helpers that answer the file's interrupts at the terminal.
        self.prompts: set[str] = set()
        graphs = list(_all_graphs(plan, set()))
        fields = [field for graph in graphs for field in graph.fields.values()]
        self.has_files = has_files or any(field.type in ("file", "files") for field in fields)
        # The names of the files that are part of the workflow, such as a field's default, by id.
        self.own_files = _own_files(graphs) if self.has_files else {}
        self.statements += [f"FILES.beside = {self.own_files!r}"] if self.own_files else []
        self._has_program = any(field.program_key is not None or follows_program(field) for field in fields)
        self._has_branches = any(map(runs_branches, graphs))
        modules = {name for graph in graphs for node in graph.listed for name in helpers_of(node)}
        self._taken = {*dir(builtins), *keyword.kwlist, *_OWN_NAMES.split()}
        self._taken.update(*map(names_within, {*modules, *self.common_modules}))

    @property
    def common_modules(self) -> tuple[str, ...]:
        optional = PROGRAM_MODULES * self._has_program + BRANCH_MODULES * self._has_branches
        return COMMON_MODULES + optional + FILE_MODULES * self.has_files

    @property
    def packages(self) -> list[str]:
        """The team's top-level modules that the file imports."""
        return sorted({reference.partition(":")[0].partition(".")[0] for reference in self.imports})

    @property
    def stem(self) -> str:
        """Not the name of a module that the file imports, as that of an imported program may be."""
        stem = file_stem(self.document)
        while stem in map(str.lower, self.packages):
            stem += "_workflow"
        return stem

    def name(self, *wishes: str) -> str:
        """The first of these that is free, or else the last with a number."""
        free = next((wish for wish in wishes if wish not in self._taken), None)
        name = free or unused(wishes[-1], self._taken)
        self._taken.add(name)
        return name

    def imported(self, reference: str) -> str:
        if reference not in self.imports:
            module, _, name = reference.partition(":")
            self.imports[reference] = self.name(name, f"{module.rpartition('.')[2]}_{name}")
        return self.imports[reference]

    def program(self, reference: str) -> str:
        """The reference as Python. The helpers find the program by it."""
        whole, self._has_program = reference.partition("|")[0], True
        line = f"PROGRAMS[{whole!r}] = {self.imported(whole)}"
        self.statements[:0] = [] if line in self.statements else [line]
        return repr(reference)

    def connection(self, name: str, kind: str) -> str:
        if (name, kind) not in self.connections:
            wish = re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
            wish = wish if wish[:1].isalpha() else f"CONNECTION_{wish}".rstrip("_")
            own = unused(wish, {"OPENAI", *self.connections.values()})
            self.connections[name, kind] = "OPENAI" if (name, kind) == ("default", "openai") else own
        return self.connections[name, kind]


def runs_branches(plan: GraphPlan) -> bool:
    return plan.is_independent and plan.has_splits


def helpers_of(node: NodePlan) -> tuple[str, ...]:
    assert node.behaviour
    return tuple(node.behaviour.export_helpers)


def file_stem(document: Document) -> str:
    """Not the name of a module that the file would then hide from itself, such as `json`."""
    words = re.findall(r"[^\W_]+", document.name.lower())
    return "_".join([*words, *(["workflow"] if len(words) < 2 else [])])[:60].rstrip("_")


def passages_file(document: Document) -> str:
    return f"{file_stem(document)}.passages.json"


def helpers_module(document: Document) -> str:
    stem = file_stem(document)
    return f"{stem}_helpers" if stem.isascii() and stem.isidentifier() else "workflow_helpers"


def _own_files(graphs: list[GraphPlan]) -> dict[str, str]:
    names: dict[str, str] = {}
    for graph in graphs:
        for file in files_in(graph.spec.model_dump(exclude={"tests", "workflows"})):
            name = plain_name(file["name"])
            names.setdefault(file["id"], f"{file['id'][:8]}-{name}" if name in names.values() else name)
    return names


def _all_graphs(plan: GraphPlan, seen: set[GraphPlan]) -> Iterator[GraphPlan]:
    seen.add(plan)
    yield plan
    for node in plan.listed:
        for inner in node.graphs:
            yield from () if inner in seen else _all_graphs(inner, seen)
