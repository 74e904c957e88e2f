"""The whole Python file: its header, its graphs, its helpers, and the code that runs it."""

import ast
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.metadata import packages_distributions, version

from ruff import find_ruff_bin

from graphwright.export.graph import GraphWriter
from graphwright.export.library import Block, Entry, global_names, imported_modules, needed_by
from graphwright.export.module import ModuleWriter, helpers_module, passages_file
from graphwright.export.text import docstring, function
from graphwright.language.plan import GraphPlan
from graphwright_nodes.kit import NotExportable
from graphwright_nodes.registry import connection_kinds

_VARIABLES: dict[str, tuple[str, ...]] = {"openai": ("MODEL", "BASE_URL", "API_KEY", "PROVIDER")}
_MAIN = "run_from_terminal(run)"
_ABOUT_HELPERS = "Helpers: the same rules that the Graphwright server applies"
_PYTHON = sys.version_info[:2]


@dataclass(frozen=True)
class PythonFile:
    text: str
    stem: str
    # The first and last line of each drawn node, by its path.
    lines: dict[str, tuple[int, int]]
    # The knowledge bases whose passages it needs beside it.
    knowledge: list[str]
    # The text of the second file, if the helpers are in one.
    helpers: str | None


def to_python(plan: GraphPlan, *, split: bool = False) -> PythonFile:
    """The plan must be free of errors. `split` puts the helpers in a second file. Raises NotExportable."""
    workflow, ending, needed = _write(module := ModuleWriter(plan), plan)
    if "FILES" in needed and not module.has_files:
        workflow, ending, needed = _write(module := ModuleWriter(plan, has_files=True), plan)
    head = f"{_header(imported_modules(needed.values()))}\n{_about(module)}"
    imports = "\n".join(entry.source for entry in needed.values() if entry.origin)
    helpers = {name: entry.source for name, entry in needed.items() if not entry.origin}
    project = _project_imports(module)
    code, second = [block.code for block in workflow], None
    if split:
        used = {name for block in [*workflow, ending] for name in global_names(block.code)} & helpers.keys()
        own = f"from {helpers_module(module.document)} import {', '.join(sorted(used))}"
        parts = [head, f"{imports}\n{project}\n{own}", *code, ending.code]
        second = _formatted(module, [docstring(_ABOUT_HELPERS), imports, "\n".join(helpers.values())])
    else:
        reducers = [helpers.pop(name) for name in sorted(module.reducers & helpers.keys())]
        below = [f"# --- {_ABOUT_HELPERS} ---", "\n".join(helpers.values()), "# --- The compiled graph ---"]
        parts = [head, f"{imports}\n{project}", *reducers, *code, *below, ending.code]
    text = _formatted(module, parts)
    return PythonFile(text, module.stem, _lines(text, module), module.knowledge, second)


def _write(module: ModuleWriter, plan: GraphPlan) -> tuple[list[Block], Block, dict[str, Entry]]:
    """The workflow's own code, the statements that end the file, and the helpers that both need."""
    top = GraphWriter(module, plan)
    try:
        top.write()
        workflow = [*(block for section in module.sections for block in section), Block(_run(module, top))]
        ending = Block("\n".join([*module.statements, "", "if __name__ == '__main__':", f"    {_MAIN}"]))
        return workflow, ending, needed_by([*workflow, ending], module.common_modules)
    except (SyntaxError, RecursionError) as error:
        raise NotExportable(f"Some Python in this workflow can't stand inside a function: {error}.") from None


def _project_imports(module: ModuleWriter) -> str:
    lines = []
    for reference, variable in module.imports.items():
        origin, _, name = reference.partition(":")
        lines.append(f"from {origin} import {name}" + f" as {variable}" * (variable != name))
    return "\n".join(lines)


def _formatted(module: ModuleWriter, parts: list[str]) -> str:
    own = f"--config=lint.isort.known-first-party={[helpers_module(module.document), *module.packages]}"
    own = own.replace(" ", "")
    return _ruff("format", _ruff(f"check --extend-select=I --fix-only {own}", "\n\n\n".join(parts)))


def _header(modules: set[str]) -> str:
    packages = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    needs = [f'#     "{requirement}",' for requirement in sorted(set(map(_requirement, packages)))]
    python = f'# requires-python = ">={_PYTHON[0]}.{_PYTHON[1]}"'
    return "\n".join(["# /// script", python, "# dependencies = [", *needs, "# ]", "# ///"])


@cache
def _requirement(package: str) -> str:
    """From the version that is installed here up to its next major one."""
    try:
        name, installed = package, version(package)
    except ModuleNotFoundError:
        name = packages_distributions()[package][0]
        installed = version(name)
    return f"{name.replace('_', '-')}>={installed},<{int(installed.partition('.')[0]) + 1}"


def _about(module: ModuleWriter) -> str:
    document = module.document
    example = ", ".join(f'"{name}": ...' for name in document.input or ())
    paragraphs = [
        document.name,
        document.description or "",
        f"    {'python' if module.imports else 'uv run'} {module.stem}.py '{{{example}}}'",
        "Exported from Graphwright. Its expressions and code run here with no sandbox.",
    ]
    for (name, kind), prefix in module.connections.items():
        settings = connection_kinds()[kind].properties() if kind in connection_kinds() else {}
        parts = map(str.upper, settings or _VARIABLES.get(kind, ("BASE_URL", "HEADERS")))
        variables = ", ".join(f"{prefix}_{part}" for part in parts)
        paragraphs.append(f"The connection `{name}` comes from {variables}.")
    if module.imports:
        paragraphs.append("It imports your own code. Run it in your project's folder and environment.")
    if module.has_files:
        paragraphs.append(
            "Give a file as its path. The run's files are kept in FILES_DIR, or else in workflow_files."
        )
    if module.own_files:
        paragraphs.append(f"These files must lie beside it: {', '.join(module.own_files.values())}.")
    if module.knowledge:
        paragraphs.append(f"It searches {passages_file(document)}, which must lie beside it.")
    return docstring(*paragraphs)


def _run(module: ModuleWriter, top: GraphWriter) -> str:
    given, prompts = top.state.renamed("given", top.plan.fields), module.prompts
    call = f"graph.invoke({given})"
    if prompts:
        call = f"run_to_end(graph, {given}, {'prompt_either' if len(prompts) > 1 else min(prompts)})"
    elif any(".get(" in top.state.read(name, "state") for name in top.plan.fields):
        call += " or {}"  # LangGraph gives None for a state that holds nothing.
    output = top.state.output(module.document)
    shown = f"files_as_paths({output})" if module.has_files else output
    body = [call if output == "{}" else f"state = {call}", f"return {shown}"]
    return function("run(given: dict) -> dict", body, "Run the workflow to its end, and give its output.")


def _ruff(command: str, code: str) -> str:
    options = ["--isolated", "--no-cache", "--quiet", f"--target-version=py{_PYTHON[0]}{_PYTHON[1]}", "-"]
    done = subprocess.run(
        [find_ruff_bin(), *command.split(), *options], input=code.encode(), capture_output=True
    )
    if done.returncode:
        raise NotExportable(f"The code could not be formatted: {done.stderr.decode(errors='replace'):.300}")
    return done.stdout.decode()


def _lines(text: str, module: ModuleWriter) -> dict[str, tuple[int, int]]:
    spans = {
        node.name: (min([node.lineno, *(part.lineno for part in node.decorator_list)]), node.end_lineno or 0)
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef)
    }
    return {path: (spans[names[0]][0], spans[names[-1]][1]) for path, names in module.functions.items()}
