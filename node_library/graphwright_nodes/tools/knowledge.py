from typing import Annotated, Literal

from pydantic import ConfigDict

from graphwright_nodes.kit import Context, Json, Role, setting
from graphwright_nodes.tools.tool import Call, OwnTool


class KnowledgeTool(OwnTool):
    """A search of your documents."""

    model_config = ConfigDict(title="Knowledge search", json_schema_extra={"x-icon": "book-open"})

    kind: Literal["knowledge"]
    base: Annotated[str, Role("knowledge")] = setting("Knowledge base", min_length=1)
    limit: int = setting("Passages", "The most that one search gives.", default=4, ge=1, le=50)

    def described(self, context: Context) -> str:
        return self.description or "Search the documents. Gives the best passages, each with its source."

    def arguments_schema(self, context: Context) -> Json:
        query = {"type": "string", "description": "What to look for."}
        return {"properties": {"query": query}, "required": ["query"]}

    async def run(self, context: Context, call: Call) -> Json:
        query = call.arguments["query"]
        passages = await context.search(self.base, query, self.limit)
        context.record("search", knowledge=self.base, query=query, passages=passages)
        told = [
            {key: found[key] for key in ("source", "page", "text") if found.get(key)} for found in passages
        ]
        return told or "No passage matches. Try other words."
