"""Finds all that a planned graph uses beyond its allowance."""

from collections.abc import Iterator, Sequence

from graphwright.language.checks.diagnostic import Diagnostic, Site
from graphwright.language.document import Document, Path
from graphwright.language.mentions import mentions_in_force
from graphwright.language.plan import NodePlan
from graphwright_nodes.kit import Settings
from graphwright_nodes.kit.graph import ProgramReducer
from graphwright_nodes.kit.planned import Allowance
from graphwright_nodes.support.http.settings import RequestSettings
from graphwright_nodes.support.tools.kinds import TOOL_KINDS

NOT_ALLOWED = "not-allowed"

_NOUNS = {
    "types": "node type",
    "connections": "connection",
    "knowledge": "knowledge base",
    "functions": "function",
}
_LIST_FOR_ROLE = {
    "connection": "connections",
    "knowledge": "knowledge",
    "function": "functions",
    "program": "functions",
}
# A tool needs the node type that does the same. For any other kind, that is its own name.
_TYPE_FOR_TOOL = {"knowledge": "retrieve", "workflow": "subgraph", "mcp": "agent"}


def type_for_tool(kind: str) -> str:
    return _TYPE_FOR_TOOL.get(kind, kind)


def check_allowance(site: Site, allow: Allowance) -> Iterator[Diagnostic]:
    """Follows every graph that the site's nodes hold or call."""
    if isinstance(site.plan.spec, Document) and site.plan.spec.budget:
        yield site.report(NOT_ALLOWED, "The run's own budget holds here. Take out `budget`.")
    for name, field in site.plan.fields.items() if not site.plan.shares_state else ():
        if isinstance(field.reducer, ProgramReducer) and field.reducer.program not in allow.functions:
            yield site.report(NOT_ALLOWED, _refusal(allow, "functions", field.reducer.program), field=name)
    for node in site.plan.listed:
        for message, setting in _excesses(node, allow):
            yield site.report(NOT_ALLOWED, message, node=node.id, setting=setting)
        for graph in node.graphs:
            yield from check_allowance(Site(graph, None, site.path_of(node.id)), allow)


def _excesses(node: NodePlan, allow: Allowance) -> Iterator[tuple[str, Path]]:
    if node.kind and node.spec.type not in allow.types:
        yield _refusal(allow, "types", node.spec.type), ("type",)
        return
    if node.spec.cache:
        # Its entries would be shared with nodes that a person drew, and with other runs' plans.
        yield "A graph that is made at run time has no cache. Take out `cache`.", ("cache",)
    if node.behaviour is None:  # The checker refuses it.
        return
    for listing, name, setting in _uses(node, node.behaviour.config):
        if name not in getattr(allow, listing):
            yield _refusal(allow, listing, name), setting
    if not allow.any_url:
        yield from _ways_out(node.behaviour.config, allow)
    if "missing" in (node.inner_fault, *node.called_faults.values()):
        yield "This graph can't use saved workflows, only those in its own `workflows`.", ("config",)


def _ways_out(config: Settings, allow: Allowance) -> Iterator[tuple[str, Path]]:
    """What would lead a request away from its connection. A `..` shows only when the request is made."""
    for path, part in _parts(config, ("config",)):
        if isinstance(part, Allowance) and part.any_url and "http" in part.types:
            yield "Requests to any URL aren't allowed here. Set `any_url` to false.", path
        if not isinstance(part, RequestSettings):
            continue
        if not part.connection:
            yield f"A request must name a connection. {_choices(allow.connections)}", path
        elif not part.url.startswith("/"):
            yield "Give a path under the connection's base URL. Start it with `/`.", (*path, "url")
        if "host" in map(str.lower, part.headers):
            yield "The connection names the host. Take out the header `Host`.", (*path, "headers")


def _uses(node: NodePlan, config: Settings) -> Iterator[tuple[str, str, Path]]:
    """Each name that must be listed, with its list and its setting."""
    for mention in mentions_in_force(node.spec, config):
        if mention.role in _LIST_FOR_ROLE and mention.text:
            yield _LIST_FOR_ROLE[mention.role], mention.text, mention.path
    for path, part in _parts(config, ("config",)):
        if isinstance(part, Allowance):
            yield from ((key, name, (*path, key)) for key in _NOUNS for name in getattr(part, key))
        elif isinstance(part, tuple(TOOL_KINDS.values())):
            yield "types", type_for_tool(vars(part)["kind"]), path


def _parts(value: object, path: Path) -> Iterator[tuple[Path, Settings]]:
    """The config, and each object of settings inside it."""
    if isinstance(value, Settings):
        yield path, value
        value = dict(value)
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _parts(item, (*path, key))


def _refusal(allow: Allowance, listing: str, name: str) -> str:
    return f"The {_NOUNS[listing]} `{name:.80}` isn't allowed here. {_choices(getattr(allow, listing))}"


def _choices(names: Sequence[str]) -> str:
    return f"Use only: {', '.join(names)}." if names else "None is allowed."
