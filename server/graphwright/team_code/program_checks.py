"""Checks that the LangGraph programs that a workflow runs are still as the workflow expects them."""

from collections.abc import Callable, Iterator
from functools import partial

from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.mentions import Mention
from graphwright.language.plan import NodePlan
from graphwright.python_source import GIVEN_NAMES
from graphwright.team_code.programs import ProgramOutline
from graphwright_nodes.kit import NodeError
from graphwright_nodes.support.programs.settings import program_fields

Outline = Callable[[str], ProgramOutline | NodeError]

_CODE = "bad-program"
_AGAIN = "If the program has changed, import it again."
_ENTRY = "__start__"


def program_diagnostics(site: Site, outline_of: Outline, has_project: bool) -> Iterator[Diagnostic]:
    """Of the nodes that work on this graph's fields. What concerns a whole program is said once."""
    if site.plan.shares_state:
        return
    users: dict[str, list[tuple[Site, NodePlan, Mention]]] = {}
    for place, node in site.nodes_over_fields():
        for mention in node.mentions:
            if mention.role == "program" and node.behaviour:
                users.setdefault(mention.text, []).append((place, node, mention))
    for program, uses in users.items():
        place, first, mention = uses[0]
        if isinstance(outline := outline_of(program), NodeError):
            is_code = outline.code == "code-error"
            message = f"The program doesn't import. {outline}" if is_code else outline.message
            code = _CODE if has_project else "no-project"
            yield place.report(code, message, node=first.id, setting=mention.path, warning=not has_project)
            continue
        for place, node, _ in uses:
            yield from _of_node(place, node, program, outline)
        if any(node.unnamed_fields for _, node, _ in uses):
            yield from _of_fields(site, program, outline)
        if drawn := {node.spec.config.get("node") for _, node, _ in uses} - {None}:
            for name in (name for name in outline.nodes if name not in drawn):
                message = f"`{program}` has a node `{name}` that isn't drawn, so it never runs. {_AGAIN}"
                yield site.report(_CODE, message, warning=True)


def _of_node(site: Site, node: NodePlan, program: str, outline: ProgramOutline) -> Iterator[Diagnostic]:
    report = partial(site.report, _CODE, node=node.id)
    if (name := node.spec.config.get("node")) is not None:
        if name not in (_ENTRY, *outline.nodes):
            yield report(f"`{program}` has no node `{name}`. {_AGAIN}")
        return
    for key in (key for key in node.spec.config.get("inputs", ()) if key not in outline.input):
        message = f"`{program}` takes no input `{key}`. It takes: {', '.join(outline.input)}."
        yield report(message, setting=("config", "inputs", key))
    for mention in (mention for mention in node.mentions if mention.is_inner):
        names = (name for name in mention.readable_names() if name not in GIVEN_NAMES)
        for key in (name for name in names if name not in outline.output):
            message = f"`{program}` gives no output `{key}`. It gives: {', '.join(outline.output)}."
            yield report(message, setting=mention.path)


def _of_fields(site: Site, program: str, outline: ProgramOutline) -> Iterator[Diagnostic]:
    names = program_fields(site.plan.fields)
    for key, name in names.items():
        reducer = site.plan.fields[name].reducer
        if key not in outline.keys:
            problem = f"has no key `{key}`"
        elif outline.keys[key].has_reducer and reducer is None:
            problem = f"has a reducer for `{key}`, but the field `{name}` doesn't use it"
        elif not outline.keys[key].has_reducer and hasattr(reducer, "program"):
            problem = f"has no reducer for `{key}`"
        else:
            continue
        yield site.report(_CODE, f"`{program}` {problem}. {_AGAIN}", field=name)
    for key in (key for key, about in outline.keys.items() if about.is_kept and key not in names):
        message = f"`{program}` has a key `{key}` that no field holds, so writing it fails. {_AGAIN}"
        yield site.report(_CODE, message, warning=True)
