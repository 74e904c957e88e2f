"""The services that the server gives to nodes: connections, knowledge, HTTP and the team's own code."""

import asyncio
import hmac
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TypeVar

from pydantic_core import to_json
from sqlalchemy.exc import SQLAlchemyError

from graphwright.connections.outbound import Outbound
from graphwright.connections.store import Connections
from graphwright.documents.child import ChildReader
from graphwright.files.store import FileStore
from graphwright.knowledge.search import Contents, Search
from graphwright.knowledge.tables import BaseName
from graphwright.runtime.host import HostError
from graphwright.team_code import Project
from graphwright.team_code.catalog import Catalog
from graphwright_nodes.kit import (
    Budget,
    CodeVersions,
    Connection,
    ConnectionLookup,
    DocumentReader,
    Json,
    KnowledgeSearch,
    OutboundHttp,
    ProjectCode,
)
from graphwright_nodes.kit.services import Services

T = TypeVar("T")


async def read_in_thread(read: Callable[..., T], *arguments: str) -> T:
    """Reads the database off the event loop. If that fails, it is no fault of the node."""
    try:
        return await asyncio.to_thread(read, *arguments)
    except SQLAlchemyError as error:
        raise HostError(str(error)) from error


@dataclass(frozen=True)
class NodeServices:
    connections: Connections
    search: Search
    outbound: Outbound
    project: Project
    files: FileStore
    secret_key: str = field(repr=False)
    reader: ChildReader = field(default_factory=ChildReader)
    # False for `graphwright run`, where the person at the terminal answers.
    has_accounts: bool = True

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.project)

    def within(self, workspace: str) -> "WorkspaceServices":
        return WorkspaceServices(self, workspace)


@dataclass(frozen=True)
class WorkspaceServices:
    """A node gets only these, so a name means a connection or a knowledge base of its own workspace."""

    shared: NodeServices
    workspace: str

    def by_protocol(self, workflow: str = "") -> Services:
        return {
            CodeVersions: self.shared.project,
            ConnectionLookup: self,
            DocumentReader: self.shared.reader,
            KnowledgeSearch: self,
            OutboundHttp: self.shared.outbound,
            ProjectCode: self.shared.project.for_owner(workflow),
        }

    def connection(self, name: str) -> Connection | None:
        return self.shared.connections.get(self.workspace, name)

    def contents(self, base: str) -> Contents | None:
        return self.shared.search.contents(BaseName(self.workspace, base))

    async def find(self, name: str) -> Connection | None:
        return await read_in_thread(self.connection, name)

    async def search(self, base: str, query: str, limit: int, budget: Budget | None) -> list[Json]:
        return await self.shared.search.search(BaseName(self.workspace, base), query, limit, budget)

    def cache_stamp(self, connections: Sequence[str], bases: Sequence[str]) -> str:
        """The part of a cache key that changes with these connections and knowledge bases.

        It is a keyed hash, so that nobody can test a guess of a secret against the database.
        """
        contents = [self.contents(name) for name in bases]
        embedders = [found.connection for found in contents if found and found.connection]
        facts = [contents, [self._facts(name) for name in [*connections, *embedders]]]
        return hmac.new(self.shared.secret_key.encode(), b"cache " + to_json(facts), "sha256").hexdigest()

    def _facts(self, name: str) -> Json:
        if (connection := self.connection(name)) is None:
            return None
        facts = {**asdict(connection), "prices": None}  # A price changes no answer.
        if connection.accepts is None:  # Stored keys lack it.
            del facts["accepts"]
        return facts
