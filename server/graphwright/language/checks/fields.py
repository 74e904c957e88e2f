"""Checks on a graph's state."""

from collections.abc import Iterator

from graphwright.language.checks.diagnostic import Diagnostic, Fix, Site
from graphwright.language.checks.fixes import create_field, operation
from graphwright.language.document import Document
from graphwright.language.name_uses import misuses
from graphwright.language.names import name_fault
from graphwright.language.state import LIST_TYPES, REDUCER_TYPES, rules_of
from graphwright.python_source import GIVEN_NAMES, BadSource, expression_names
from graphwright_nodes.core.errors import NodeError
from graphwright_nodes.core.schemas import schema_fault
from graphwright_nodes.kit import StateField
from graphwright_nodes.kit.graph import CustomReducer


def check_fields(site: Site) -> Iterator[Diagnostic]:
    if site.plan.shares_state:
        return
    for name, field in site.plan.fields.items():
        for code, message in _faults(name, field):
            yield site.report(code, message, field=name)
    if isinstance(site.plan.spec, Document):
        yield from _check_list(site, "input", site.plan.spec.input or [])
        yield from _check_list(site, "output", site.plan.spec.output or [])
    yield from _check_written(site)


def _faults(name: str, field: StateField) -> Iterator[tuple[str, str]]:
    if fault := name_fault(name):
        yield "bad-name", f"`{name}` can't be a field's name: {fault}"
    if isinstance(field.reducer, CustomReducer):
        yield from _reducer_faults(name, field.reducer.expression)
    elif (
        isinstance(field.reducer, str)
        and field.reducer != "replace"
        and field.type not in REDUCER_TYPES[field.reducer]
    ):
        fitting = ", ".join(
            ["replace", *(key for key, types in REDUCER_TYPES.items() if field.type in types)]
        )
        yield "bad-reducer", f"The {field.type} field `{name}` can't {field.reducer}. Use one of: {fitting}."
    if field.keep_last and field.type not in LIST_TYPES:
        yield "bad-reducer", f"Only lists, messages and files keep their last items. Clear that on `{name}`."
    if field.json_schema is not None and (fault := schema_fault(field.json_schema)):
        yield "bad-config", f"The schema of `{name}` is invalid: {fault}"
    elif field.has_default:
        try:
            rules_of(name, field).accept(field.default, whole=True)
        except NodeError as error:
            yield "bad-config", f"Change the default: {error}"


def _reducer_faults(name: str, expression: str) -> Iterator[tuple[str, str]]:
    try:
        unknown = [
            n for n in expression_names(expression) if n not in {*GIVEN_NAMES, "old", "new"} - {"_run"}
        ]
        unknown += [use.text for use in misuses(expression, ())]
    except BadSource as error:
        yield "bad-expression", f"The reducer of `{name}` is invalid: {error}."
        return
    if unknown:
        yield "unknown-field", f"The reducer of `{name}` sees only `old` and `new`. Take out `{unknown[0]}`."


def _check_list(site: Site, key: str, names: list[str]) -> Iterator[Diagnostic]:
    for index, name in enumerate(names):
        if name not in site.plan.fields:
            drop = Fix(title=f"Take it out of the {key}", patch=[operation("remove", (key, index))])
            message = f"The {key} lists `{name}`, which is no field. Create it, or take it out."
            yield site.report("unknown-field", message, field=name, fixes=[drop, *create_field(site, name)])


def _check_written(site: Site) -> Iterator[Diagnostic]:
    plan = site.plan
    if not all(node.is_understood for _, node in plan.inline_nodes()):
        return  # What such a node writes is unknown.
    filled = {*site.given, *(name for node in plan.listed for name in node.writes)}
    for node in plan.listed:
        for name in node.reads:
            if name not in filled and not plan.fields[name].has_default:
                filled.add(name)
                message = (
                    f"`{name}` is read here, but is always empty. Write it, give it a default or an input."
                )
                as_input = Fix(
                    title=f"Make `{name}` an input", patch=[operation("add", ("input", "-"), name)]
                )
                fixes = [] if site.path else [as_input]
                yield site.report(
                    "never-written", message, node=node.id, field=name, fixes=fixes, warning=True
                )
