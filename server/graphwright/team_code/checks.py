"""Checks the functions and programs of a workflow against the project. The checker itself does no I/O."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, partial
from typing import TypeVar

from graphwright.language.checks import Checked
from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.mentions import Mention
from graphwright.language.plan import GraphPlan, NodePlan
from graphwright.team_code.catalog import Catalog, FunctionInfo
from graphwright.team_code.program_checks import Outline, program_diagnostics
from graphwright.team_code.programs import program_outline
from graphwright_nodes.kit import NodeError
from graphwright_nodes.project.names import is_reference

T = TypeVar("T")

_Describe = Callable[[str], FunctionInfo | NodeError]


def with_project_checks(checked: Checked, catalog: Catalog) -> Checked:
    found = [*checked.diagnostics, *project_diagnostics(checked.plan, catalog)]
    return replace(checked, diagnostics=sorted(found, key=lambda each: each.severity != "error"))


def project_diagnostics(plan: GraphPlan, catalog: Catalog) -> list[Diagnostic]:
    describe, outline = _asked_once(catalog.describe), _asked_once(partial(program_outline, catalog))
    return list(_in_graph(Site(plan, None), describe, outline, catalog.project.folder is not None, set()))


def _asked_once(ask: Callable[[str], T]) -> Callable[[str], T | NodeError]:
    @cache
    def answer(reference: str) -> T | NodeError:
        try:
            return ask(reference)
        except NodeError as error:
            return error

    return answer


def _in_graph(
    site: Site, describe: _Describe, outline: Outline, has_project: bool, seen: set[GraphPlan]
) -> Iterator[Diagnostic]:
    seen.add(site.plan)
    yield from program_diagnostics(site, outline, has_project)
    for node in site.plan.listed:
        for mention in node.mentions:
            if mention.role == "function" and is_reference(mention.text):
                yield from _of_function(site, node, mention, describe(mention.text), has_project)
        if inside := site.inside(node):
            yield from _in_graph(inside, describe, outline, has_project, seen)
            continue
        for saved in (graph for graph in node.graphs if graph not in seen):
            for found in _in_graph(Site(saved, None), describe, outline, has_project, seen):
                place = f" at `{found.node}`" if found.node else ""
                message = f"In the workflow “{saved.document.name}”{place}: {found.message}"
                yield site.report(found.code, message, node=node.id, warning=found.severity != "error")


def _of_function(
    site: Site, node: NodePlan, mention: Mention, info: FunctionInfo | NodeError, has_project: bool
) -> Iterator[Diagnostic]:
    report = partial(site.report, node=node.id)
    if isinstance(info, NodeError):
        message = f"The module doesn't import. {info}" if info.code == "code-error" else info.message
        # Without a project here, the workflow may still run on a worker or another server that has one.
        code = "bad-function" if has_project else "no-project"
        yield report(code, message, setting=mention.path, warning=not has_project)
        return
    if mention.schema.get("x-kind") == "tool":
        return
    given = {each.text: each.path for each in node.mentions if each.role == "parameter"}
    names = [parameter.name for parameter in info.parameters]
    for name in () if info.takes_others else (name for name in given if name not in names):
        close = get_close_matches(name, [other for other in names if other not in given], 1)
        advice = f"Did you mean `{close[0]}`?" if close else "Remove it."
        yield report(
            "bad-argument", f"`{info.name}` has no parameter `{name}`. {advice}", setting=given[name]
        )
    for name in (each.name for each in info.parameters if each.required and each.name not in given):
        message = f"`{info.name}` needs a value for `{name}`."
        yield report("bad-argument", message, setting=("config", "inputs", name))
