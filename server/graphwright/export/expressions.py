"""Users' expressions and code as they stand in an export."""

import ast
import re
from collections.abc import Mapping

from graphwright.export.text import dict_of, function, literal
from graphwright.python_source import (
    GIVEN_NAMES,
    MODULES,
    free_names,
    parse_code,
    parse_expression,
    run_function,
)

_MUTATORS = re.compile("append|extend|insert|pop|popitem|remove|clear|sort|reverse|update|setdefault")
_MAY_NOT_BE_JSON = (ast.Call, ast.Attribute, ast.Tuple, ast.Set, ast.Dict, ast.comprehension)


def inlined(source: str, reads: Mapping[str, str]) -> str:
    """The expression, with each free name in `reads` replaced by that Python."""
    tree = parse_expression(source)
    uses = [name for name in free_names(tree) if name.id in reads]
    values = {name.id: parse_expression(reads[name.id]) for name in uses}
    nodes, free = list(ast.walk(tree)), set(free_names(tree))
    bound = {node.id for node in nodes if isinstance(node, ast.Name) and node not in free}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    needed = {name.id for value in values.values() for name in free_names(value)}
    mutates = any(isinstance(node, ast.Attribute) and _MUTATORS.fullmatch(node.attr) for node in nodes)
    if not (mutates or bound & needed or any(isinstance(node, ast.NamedExpr) for node in nodes)):
        swaps = {name: values[name.id] for name in uses}

        class Swap(ast.NodeTransformer):
            def visit_Name(self, node: ast.Name) -> ast.expr:
                return swaps.get(node, node)

        try:
            return _written(Swap().visit(tree))
        except ValueError:  # An f-string has run out of kinds of quotes.
            tree = parse_expression(source)
    # In a function of its own, it can neither change the state nor hide a variable.
    given = (f"deepcopy({reads[name]})" if mutates else reads[name] for name in values)
    return f"(lambda {', '.join(values)}: {_written(tree)})({', '.join(given)})"


def dict_reads(source: str, variable: str) -> dict[str, str]:
    """How the expression's names are read from a dict whose keys are known only at run time."""
    tree = parse_expression(source)
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = [name.id for name in free_names(tree) if name not in called]
    return {
        name: f"{variable}.get({name!r}, {name})" if name in GIVEN_NAMES else f"{variable}[{name!r}]"
        for name in names
    }


def _written(tree: ast.expr) -> str:
    text = ast.unparse(tree)
    return f"({text})" if isinstance(tree, ast.Lambda) else text


def as_json_if_needed(python: str, source: str) -> str:
    """The server turns a tuple, a range or the like into a list, and so must an export."""
    needed = any(isinstance(node, _MAY_NOT_BE_JSON) for node in ast.walk(parse_expression(source)))
    return f"as_json({python})" if needed else python


def gives_text(source: str) -> bool:
    match parse_expression(source):
        case ast.JoinedStr() | ast.Constant(str()) | ast.Call(ast.Attribute(ast.Constant(str()), "join")):
            return True
    return False


def defined_code(source: str, name: str) -> str:
    """A function called `name` that does what the `run` of this code does."""
    source = re.sub(r"\r\n?", "\n", source).strip("\n")
    tree = parse_code(source)
    run, names = run_function(tree), {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert run
    if any(map(_needs_a_module, ast.walk(tree))):
        return _run_as_module(source, name, names)
    shared = {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
    given = [node for node in tree.body if ast.unparse(node) in [f"import {module}" for module in MODULES]]
    is_alone = len(tree.body) == len(given) + 1 and all(node.lineno < run.lineno for node in given)
    lines = source.split("\n")
    if (
        is_alone
        and not (shared or names & {"run", "_run"})
        and re.match(r"def +run\b", lines[run.lineno - 1])
    ):
        lines[run.lineno - 1] = lines[run.lineno - 1].replace("run", name, 1)
        imports = {line for node in given for line in range(node.lineno - 1, node.end_lineno or 0)}
        # A comment at the margin could pass for a PEP 723 header.
        if "///" not in source:
            return "\n".join(line for number, line in enumerate(lines) if number not in imports)
    # Anything more gets a scope of its own, where its names meet none of the file's.
    if shared or "\f" in source or "///" in source:
        tree.body = [node for node in tree.body if not isinstance(node, ast.Global)]
        source = ast.unparse(_AsNonlocal().visit(tree))
    body = [f"{variable} = None" for variable in sorted(shared - set(MODULES))]
    body += ["_run = run_info()"] if "_run" in names else []
    return function(f"{name}(_state, /, **_params)", [*body, source, "", "return run(_state, **_params)"])


def _needs_a_module(node: ast.AST) -> bool:
    """Whether it is an error, or means something else, inside a function."""
    match node:
        case ast.ImportFrom("__future__") | ast.ImportFrom(names=[ast.alias("*")]):
            return True
        case ast.Call(ast.Name("globals" | "eval" | "exec")) | ast.Name("__name__"):
            return True
    return False


def _run_as_module(source: str, name: str, used: set[str]) -> str:
    given = [(module, module) for module in MODULES] + [("_run", "run_info()")] * ("_run" in used)
    # It isn't `__main__`, as on the server. Dataclasses need a name that is in `sys.modules`.
    body = [
        f"scope = {dict_of([('__name__', repr('builtins')), *given])}",
        f"source = {literal(source)}",
        "exec(source, scope)  # noqa: S102",
        "return scope['run'](_state, **_params)",
    ]
    return function(f"{name}(_state, /, **_params)", body)


class _AsNonlocal(ast.NodeTransformer):
    def visit_Global(self, node: ast.Global) -> ast.Nonlocal:
        return ast.Nonlocal(node.names)
