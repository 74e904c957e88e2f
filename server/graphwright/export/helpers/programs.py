"""What the fields of an imported LangGraph program need."""

# ruff: noqa: F401
from typing import Any

from graphwright.export.helpers.project import PROGRAMS
from graphwright.export.helpers.values import AttrDict, plain_messages
from graphwright_nodes.core.marks import unmarked
from graphwright_nodes.core.program_field import ProgramField
from graphwright_nodes.support.programs.for_export import reduce_by_program


class ProgramChatField(ProgramField):
    """Also takes LangChain's messages and ("user", "text") pairs."""

    def accept(self, value: Any, *, whole: bool = False) -> Any:
        return super().accept(plain_messages(value), whole=whole)

    def shown(self, messages: Any) -> Any:
        if not isinstance(messages, list):
            return messages
        return [AttrDict(each) if isinstance(each, dict) else each for each in messages]
