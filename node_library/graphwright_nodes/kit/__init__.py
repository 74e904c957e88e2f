"""What a node type is written with. The names listed here are public."""

from graphwright_nodes.core.errors import NodeError, NotExportable
from graphwright_nodes.core.files import File
from graphwright_nodes.core.reading import Reading, ReadOptions
from graphwright_nodes.core.results import MAX_SECONDS
from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.connections import (
    Connection,
    ConnectionKind,
    ConnectionTest,
    MediaKind,
    StructuredOutput,
)
from graphwright_nodes.kit.context import (
    Answer,
    Context,
    GraphResult,
    Question,
    SavedWorkflow,
    Signal,
    Suspended,
)
from graphwright_nodes.kit.export import CalledWorkflow, Exporter, Writes
from graphwright_nodes.kit.graph import FieldType, Graph, StateField
from graphwright_nodes.kit.node_type import Inner, Line, NodeType, Outcome, Problem, Write
from graphwright_nodes.kit.people import Deciders
from graphwright_nodes.kit.planned import Allowance, Planned
from graphwright_nodes.kit.services import (
    Budget,
    CodeVersions,
    ConnectionLookup,
    DocumentReader,
    Files,
    KnowledgeSearch,
    OutboundHttp,
    ProgramStore,
    ProjectCode,
    TaskHandler,
)
from graphwright_nodes.kit.settings import (
    Code,
    Expression,
    JsonSchema,
    Port,
    ReadField,
    Role,
    Seconds,
    Secret,
    Settings,
    Template,
    Text,
    WrittenField,
    setting,
    writes,
)
from graphwright_nodes.kit.tools import ToolCall, ToolKind

__all__ = [
    "MAX_SECONDS",
    "Allowance",
    "Answer",
    "Budget",
    "CalledWorkflow",
    "Code",
    "CodeVersions",
    "Connection",
    "ConnectionKind",
    "ConnectionLookup",
    "ConnectionTest",
    "Context",
    "Deciders",
    "DocumentReader",
    "Exporter",
    "Expression",
    "FieldType",
    "File",
    "Files",
    "Graph",
    "GraphResult",
    "Inner",
    "Json",
    "JsonSchema",
    "KnowledgeSearch",
    "Line",
    "MediaKind",
    "NodeError",
    "NodeType",
    "NotExportable",
    "OutboundHttp",
    "Outcome",
    "Planned",
    "Port",
    "Problem",
    "ProgramStore",
    "ProjectCode",
    "Question",
    "ReadField",
    "ReadOptions",
    "Reading",
    "Role",
    "SavedWorkflow",
    "Seconds",
    "Secret",
    "Settings",
    "Signal",
    "StateField",
    "StructuredOutput",
    "Suspended",
    "TaskHandler",
    "Template",
    "Text",
    "ToolCall",
    "ToolKind",
    "Write",
    "Writes",
    "WrittenField",
    "setting",
    "writes",
]
