"""Knowledge bases, their documents, and searching them."""

from flask import request
from pydantic import BaseModel, Field
from werkzeug.exceptions import RequestEntityTooLarge

from graphwright.api.access import workspace
from graphwright.api.json_app import request_body
from graphwright.api.refusals import Malformed
from graphwright.api.shapes import Body, ById, Page, Paging, Query, blueprint, database, use
from graphwright.documents import MAX_CHUNKS
from graphwright.errors import NotFound, OverLimit, ServiceFailed
from graphwright.event_loop import EventLoop
from graphwright.knowledge import documents, local_model, sample
from graphwright.knowledge.bases import KnowledgeBase, KnowledgeBases
from graphwright.knowledge.documents import Chunk, KnowledgeDocument
from graphwright.knowledge.embedding import Embeddings
from graphwright.knowledge.encodings import EncodingPreview, checked_encoding, encoding_preview
from graphwright.knowledge.search import Passage, Search
from graphwright.knowledge.tables import BaseName
from graphwright.runs import sources
from graphwright_nodes.core.values import MAX_VALUE_BYTES
from graphwright_nodes.kit import NodeError
from graphwright_nodes.support.documents.formats import DOCUMENT_FORMATS
from graphwright_nodes.support.ranking import MAX_QUERY_LENGTH

routes = blueprint("knowledge")

_DOCUMENT = "/knowledge/<base>/documents/<id>"
_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_FILE_BODY = {"requestBody": {"content": _BYTES}}


class InBase(Query):
    base: str

    @property
    def name(self) -> BaseName:
        return BaseName(workspace(), self.base)


class InDocument(InBase):
    id: str


class WaitsForDocument(Query):
    wait: float = Field(0, ge=0, le=3600, description="Seconds to wait for the indexing to end.")


class Indexing(WaitsForDocument):
    encoding: str | None = Field(None, max_length=40, description="For a text file that isn't Unicode.")


class InEncoding(Query):
    encoding: str = Field(max_length=40, description="Such as `windows-1252`.")


class Upload(Indexing):
    name: str = Field(
        min_length=1, max_length=255, description="The file's name. The extension gives its type."
    )


class Deletion(Query):
    pending: bool = Field(False, description="Delete only the upload that isn't ready yet.")


class BaseSettings(Body):
    embeddings: Embeddings | None


class NewBase(Body):
    name: str
    embeddings: Embeddings | None = None


class SearchRequest(Body):
    query: str = Field(description=f"Up to {MAX_QUERY_LENGTH:,} characters.")
    limit: int = Field(4, ge=1, le=100)


class KnowledgeOptions(BaseModel):
    endings: list[str]
    max_bytes: int
    local_model: str | None = Field(description="The default local model, if the local extra is installed.")
    sample: str = Field(description="The name of the sample base.")


class Sources(BaseModel):
    messages: dict[str, list[Passage]] = Field(description="By the id of an assistant's message.")


class KnowledgeBasePage(Page[KnowledgeBase]):
    pass


class KnowledgeDocumentPage(Page[KnowledgeDocument]):
    pass


class ChunkPage(Page[Chunk]):
    pass


class PassagePage(Page[Passage]):
    pass


@routes.get("/knowledge-options", responses={200: KnowledgeOptions})
def get_knowledge_options() -> KnowledgeOptions:
    """What this server can read and embed"""
    local = local_model.DEFAULT_MODEL if local_model.is_installed() else None
    return KnowledgeOptions(
        endings=[ending for each in DOCUMENT_FORMATS for ending in each.endings],
        max_bytes=MAX_VALUE_BYTES,
        local_model=local,
        sample=sample.NAME,
    )


@routes.post("/knowledge-sample", responses={200: KnowledgeBase})
def add_sample_base() -> KnowledgeBase:
    """Create the gallery's sample knowledge base, if it doesn't exist"""
    return sample.install(use(KnowledgeBases), database(), workspace())


@routes.get("/knowledge", responses={200: KnowledgeBasePage})
def list_bases() -> KnowledgeBasePage:
    """The workspace's knowledge bases"""
    return KnowledgeBasePage(items=use(KnowledgeBases).listed(workspace()), next=None)


@routes.post("/knowledge", responses={201: KnowledgeBase})
def create_base(body: NewBase) -> tuple[KnowledgeBase, int]:
    """Create a knowledge base; its embedding model is tested first"""
    return use(KnowledgeBases).create(BaseName(workspace(), body.name), body.embeddings), 201


@routes.get("/knowledge/<base>", responses={200: KnowledgeBase})
def get_base(path: InBase) -> KnowledgeBase:
    """One knowledge base"""
    return use(KnowledgeBases).get(path.name)


@routes.put("/knowledge/<base>", responses={200: KnowledgeBase})
def update_base(path: InBase, body: BaseSettings) -> KnowledgeBase:
    """Change a base's embeddings, and index its documents again"""
    return use(KnowledgeBases).set_embeddings(path.name, body.embeddings)


@routes.delete("/knowledge/<base>", responses={204: None})
def delete_base(path: InBase) -> tuple[str, int]:
    """Delete a knowledge base and its documents"""
    use(KnowledgeBases).delete(path.name)
    return "", 204


@routes.post("/knowledge/<base>/search", responses={200: PassagePage})
def search_base(path: InBase, body: SearchRequest) -> PassagePage:
    """The best passages for a query, as a retrieve node gets them"""
    try:
        found = use(EventLoop).run(use(Search).search(path.name, body.query, body.limit, None))
    except NodeError as error:
        if error.code == "no-knowledge":
            raise NotFound("not-found", error.message) from None
        if error.code == "too-large":
            raise OverLimit(error.code, error.message) from None
        raise ServiceFailed(error.code, error.message) from None
    return PassagePage(items=found, next=None)


@routes.get("/knowledge/<base>/documents", responses={200: KnowledgeDocumentPage})
def list_documents(path: InBase) -> KnowledgeDocumentPage:
    """A base's documents, by name"""
    return KnowledgeDocumentPage(items=documents.listed(database(), path.name), next=None)


@routes.post("/knowledge/<base>/documents", responses={202: KnowledgeDocument}, openapi_extensions=_FILE_BODY)
def add_document(path: InBase, query: Upload) -> tuple[KnowledgeDocument, int]:
    """Add a document from the bytes of a file"""
    return _upload(path.name, query, None)


@routes.put(_DOCUMENT, responses={202: KnowledgeDocument}, openapi_extensions=_FILE_BODY)
def replace_document(path: InDocument, query: Upload) -> tuple[KnowledgeDocument, int]:
    """Replace a document; searches find the old one until the new one is ready"""
    return _upload(path.name, query, path.id)


@routes.get(_DOCUMENT, responses={200: KnowledgeDocument})
def get_knowledge_document(path: InDocument, query: WaitsForDocument) -> KnowledgeDocument:
    """One document, with its progress"""
    return documents.wait_until_indexed(database(), path.name, path.id, query.wait)


@routes.post(f"{_DOCUMENT}/retry", responses={202: KnowledgeDocument})
def retry_document(path: InDocument, query: Indexing) -> tuple[KnowledgeDocument, int]:
    """Retry a failed document, or index a ready one again"""
    documents.retry(database(), path.name, path.id, query.encoding and checked_encoding(query.encoding))
    return documents.wait_until_indexed(database(), path.name, path.id, query.wait), 202


@routes.get(f"{_DOCUMENT}/preview", responses={200: EncodingPreview})
def preview_encoding(path: InDocument, query: InEncoding) -> EncodingPreview:
    """Some lines of a document's newest file, as they read in an encoding"""
    encoding = checked_encoding(query.encoding)
    return encoding_preview(documents.newest_file(database(), path.name, path.id), encoding)


@routes.delete(_DOCUMENT, responses={204: None})
def delete_document(path: InDocument, query: Deletion) -> tuple[str, int]:
    """Delete a document"""
    documents.delete(database(), path.name, path.id, only_pending=query.pending)
    return "", 204


@routes.get(f"{_DOCUMENT}/chunks", responses={200: ChunkPage})
def list_chunks(path: InDocument, query: Paging) -> ChunkPage:
    """The chunks that searches find now, in order"""
    start = min(query.cursor or 0, MAX_CHUNKS)
    found = documents.chunks(database(), path.name, path.id, start, query.limit + 1)
    more = len(found) > query.limit
    return ChunkPage(items=found[: query.limit], next=str(found[-1].position) if more else None)


@routes.get("/runs/<id>/sources", responses={200: Sources})
def get_sources(path: ById) -> Sources:
    """The passages found for each reply on a run's thread, up to this run"""
    return Sources(messages=database().fetch(sources.by_message, path.id))


def _upload(base: BaseName, upload: Upload, replaces: str | None) -> tuple[KnowledgeDocument, int]:
    if request.mimetype == "multipart/form-data":
        raise Malformed("bad-input", "Send the file's bytes as the body, not in a form.")
    try:
        body = request_body()
    except RequestEntityTooLarge:
        raise OverLimit("too-large", "A file may be at most 10 MB. Split it up.") from None
    encoding = upload.encoding and checked_encoding(upload.encoding)
    id = documents.upload(database(), base, upload.name, body, replaces, encoding)
    return documents.wait_until_indexed(database(), base, id, upload.wait), 202
