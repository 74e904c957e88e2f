"""The kinds of tool: the built-in ones, and those that other packages add."""

import operator
from functools import reduce
from typing import TYPE_CHECKING, Annotated, get_args

from pydantic import Discriminator, Tag

from graphwright_nodes.kit import Json, Settings, ToolKind
from graphwright_nodes.support.entry_points import added_classes
from graphwright_nodes.support.tools.code import CodeTool
from graphwright_nodes.support.tools.http import HttpTool
from graphwright_nodes.support.tools.knowledge import KnowledgeTool
from graphwright_nodes.support.tools.mcp import McpTools
from graphwright_nodes.support.tools.python import PythonTool
from graphwright_nodes.support.tools.workflow import WorkflowTool


def _name(kind: type[Settings]) -> str:
    [name] = get_args(kind.model_fields["kind"].annotation)
    return str(name)


def _tag(tool: Json) -> str:
    # In this form, the tag can be told from the keys in an error's path.
    return f"kind[{tool.get('kind') if isinstance(tool, dict) else getattr(tool, 'kind', None)}]"


_BUILT_IN = CodeTool, PythonTool, HttpTool, WorkflowTool, KnowledgeTool, McpTools
TOOL_KINDS = {_name(kind): kind for kind in _BUILT_IN}
TOOL_KINDS |= added_classes("graphwright.tools", ToolKind, _name)

if TYPE_CHECKING:
    AnyTool = ToolKind | McpTools
else:
    _UNKNOWN = f"its `kind` must be one of {', '.join(TOOL_KINDS)}. For another kind, install its package"
    AnyTool = Annotated[
        reduce(operator.or_, (Annotated[kind, Tag(f"kind[{name}]")] for name, kind in TOOL_KINDS.items())),
        Discriminator(_tag, custom_error_type="tool_kind", custom_error_message=_UNKNOWN),
    ]
