"""Turns text into vectors, through a connection or on this machine."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    StringConstraints,
    ValidationError,
)

from graphwright.connections.outbound import Outbound
from graphwright.connections.store import Connections
from graphwright.knowledge import local_model
from graphwright_nodes.kit import Budget, Connection, NodeError
from graphwright_nodes.support.http.exchange import exchange, read_reply
from graphwright_nodes.support.models.errors import error_in_reply, service_error
from graphwright_nodes.support.models.history import estimate_tokens
from graphwright_nodes.support.models.meter import Meter
from graphwright_nodes.support.models.prices import cost_of
from graphwright_nodes.support.models.providers import PROVIDERS, model_headers, model_url

# The most that DashScope takes in a request.
BATCH = 10
_SECONDS = 120

Vector = Sequence[float]


class Embeddings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    connection: str | None = Field(
        None, pattern=r"^[\w.-]{1,64}$", description="A model connection. Without one, the local extra."
    )
    model: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class _Embedded(BaseModel):
    index: int = 0
    embedding: list[FiniteFloat] = Field(min_length=1)


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None


class _Answer(BaseModel):
    data: list[_Embedded]
    usage: _Usage | None = None


class Embedder:
    def __init__(self, connections: Connections, outbound: Outbound) -> None:
        self._connections, self._outbound = connections, outbound

    async def embed(
        self,
        workspace: str,
        choice: Embeddings,
        texts: list[str],
        *,
        as_query: bool = False,
        budget: Budget | None = None,
    ) -> list[Vector]:
        if choice.connection is None:
            return await asyncio.to_thread(local_model.embed, choice.model, texts, as_query)
        try:
            connection = replace(await self._connection(workspace, choice.connection), model=choice.model)
            if budget:
                Meter(budget).require(connection, _estimated_tokens(texts))
            batches = [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]
            answers = await asyncio.gather(*(self._ask(connection, batch, budget) for batch in batches))
        except NodeError as error:
            # The node doesn't name the connection, so the editor couldn't lead to it otherwise.
            if error.code != "over-budget":
                error.about = {"connection": {"name": choice.connection, "kind": "openai"}}
            raise
        return [vector for answer in answers for vector in answer]

    async def _connection(self, workspace: str, name: str) -> Connection:
        connection = await asyncio.to_thread(self._connections.get, workspace, name)
        if connection is None or connection.kind != "openai":
            message = f"The embeddings need the model connection `{name}`. Add it again."
            raise NodeError("no-connection", message)
        return connection

    async def _ask(self, connection: Connection, texts: list[str], budget: Budget | None) -> list[Vector]:
        client, provider = self._outbound.client, PROVIDERS[connection.provider]
        if (path := provider.embeddings_path) is None:
            message = f"{provider.title} has no embeddings. Pick another connection than `{connection.name}`."
            raise NodeError("model-error", message)
        request = client.build_request(
            "POST",
            model_url(connection, path),
            json={"model": connection.model, "input": texts},
            timeout=_SECONDS,
        )
        with_key = replace(connection, headers=model_headers(connection, path))
        # Redacting would blank a key such as 123456 out of the vectors' digits.
        reply = await exchange(client, request, with_key, read=partial(read_reply, redacts_body=False))
        if reply.status >= 400:
            raise service_error(connection, reply.status, reply.text, reply.headers)
        if error := error_in_reply(connection, reply.text.encode()):
            raise error
        try:
            answer = _Answer.model_validate_json(reply.text)
        except ValidationError:
            answer = _Answer(data=[])
        if len(answer.data) != len(texts):
            message = f"`{connection.name}` sent no embeddings. Is `{connection.model}` an embedding model?"
            raise NodeError("model-error", message)
        if budget:
            reported = answer.usage and (answer.usage.prompt_tokens or answer.usage.total_tokens)
            tokens = reported or _estimated_tokens(texts)
            budget.count_tokens(tokens, 0, cost=cost_of(connection, tokens, 0), estimated=not reported)
        return [item.embedding for item in sorted(answer.data, key=lambda item: item.index)]


def _estimated_tokens(texts: list[str]) -> int:
    return estimate_tokens({"content": "".join(texts)})
