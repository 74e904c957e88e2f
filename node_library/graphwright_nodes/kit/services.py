"""The services that a node can ask for with `context.service`.

Using one is not recorded for saved tests. Wrap the call in `context.outside`.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Protocol

import httpx2

from graphwright_nodes.core.file_drafts import FileContent
from graphwright_nodes.core.files import File
from graphwright_nodes.core.reading import Reading, ReadOptions
from graphwright_nodes.core.values import Json
from graphwright_nodes.kit.connections import Connection

# Each service by its protocol. The keys are typed as callables, since mypy refuses a protocol as a `type`.
Services = Mapping[Callable[..., object], object]
TaskHandler = Callable[[str, Json], Awaitable[Json]]
OutputHandler = Callable[[str, str], None]


class OutboundHttp(Protocol):
    @property
    def client(self) -> httpx2.AsyncClient:
        """The one client for outbound requests. It refuses addresses that the server may not reach."""


class ConnectionLookup(Protocol):
    async def find(self, name: str) -> Connection | None: ...


class Files(Protocol):
    """The bytes of the files that the run holds. A replay has none, so use it only within `outside`."""

    @property
    def max_bytes(self) -> int: ...

    def on_disk(self, file: File) -> AbstractAsyncContextManager[Path]:
        """A path to read it from. Don't change it. Raises `no-file` if the run doesn't hold this file."""

    async def save(self, name: str, content: FileContent, type: str | None = None) -> File:
        """Stores a new file for the run. `type` is what its sender declared. Raises `too-large`."""


class DocumentReader(Protocol):
    async def read(self, path: Path, name: str, options: ReadOptions, media_type: str = "") -> Reading:
        """A file's text or rows, read in a child process. The name gives the format, or else the type.

        Raises `unreadable`. Its `type` is `Scanned`, `UnknownEncoding` or, for any other cause, `Unreadable`.
        """


class Budget(Protocol):
    """What a run may spend on models. A node's `Context` is one."""

    def check_budget(self, *, priced: bool, tokens: int = 0, cost: float = 0) -> None:
        """Call this before asking a model, with what the request will take. It raises past the budget."""

    def count_tokens(
        self, input_tokens: int, output_tokens: int, *, cost: float | None = None, estimated: bool = False
    ) -> None:
        """Adds a model's reply to the usage of the visit and of the run. `cost` is in dollars."""


class ProjectCode(Protocol):
    async def run(
        self,
        task: str,
        arguments: Mapping[str, Json],
        handler: TaskHandler | None = None,
        *,
        on_output: OutputHandler = ...,
        seconds: float | None = None,
    ) -> Json:
        """The result of a task that runs in a child process, with the team's own code. Raises `NodeError`.

        `handler(kind, data)` gets what the task tells and asks, in order, in the caller's asyncio task. If it
        raises, or the call is cancelled, the child is killed. `on_output` gets each `print` and `traceback`.
        """


class ProgramStore(Protocol):
    """The items that the workflow's LangGraph programs keep from run to run."""

    async def find(self, namespace: Sequence[str], key: str | None) -> list[Json]:
        """That one item or, with no key, all at or below the namespace, oldest first."""

    async def put(self, namespace: Sequence[str], key: str, body: dict[str, Json] | None) -> None:
        """No body deletes it. An item is its body, with its `namespace`, `key` and `created`."""


class CodeVersions(Protocol):
    async def version(self, reference: str) -> str:
        """A hash that changes with the project's code behind `module:name`. It runs none of that code."""


class KnowledgeSearch(Protocol):
    async def search(self, base: str, query: str, limit: int, budget: Budget | None) -> list[Json]:
        """The best passages, each as {number, text, source, headings, document, page, score}.

        Embedding the query counts in `budget`.
        """
