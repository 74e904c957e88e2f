"""Publishing a workflow, and restoring a published version."""

from typing import Annotated, Literal

from pydantic import Field

from graphwright.api.access import person, workspace
from graphwright.api.shapes import Body, ById, Count, Page, Paging, Query, blueprint, use
from graphwright.debugging.moving import MOST_RUNS, Mover, Moves
from graphwright.hashing import digest
from graphwright.language.document import completed
from graphwright.publishing.missing import missing_services
from graphwright.publishing.versions import Seen, Version, Versions, WholeVersion
from graphwright.runs.node_services import NodeServices
from graphwright.workflows.store import Workflow, Workflows

routes = blueprint("versions")

VersionNumber = Annotated[int, Field(ge=1, lt=2**31)]


class ByNumber(ById):
    number: VersionNumber


class Replacing(Body):
    replaces: VersionNumber | Literal["any"] | None = Field(
        "any", description="Refuse unless this version is live now. Null means that none is."
    )


class WholeDraft(Workflow):
    fingerprint: str


class PublishedVersion(Version):
    """`warnings` name the connections and knowledge bases that it needs, and that its workspace lacks."""

    warnings: list[str]


class NewVersion(Replacing):
    note: str = Field("", max_length=2000)
    live: bool = True
    revision: int | None = Field(None, description="Refuse if the draft has been saved since this revision.")
    fingerprint: str | None = Field(
        None, description="From `GET /draft`. Refuse if the draft, or a workflow that it uses, has changed."
    )


class VersionPage(Page[Version]):
    pass


class VersionAs(Query):
    form: Literal["published", "draft"] = Field("published", alias="as")


class LiveVersion(Replacing):
    version: VersionNumber | None


class AfterRun(Query):
    cursor: Count = 0


class RunsToMove(Body):
    runs: list[str] = Field(min_length=1, max_length=MOST_RUNS)


class Restore(Body):
    revision: int


@routes.get("/workflows/<id>/draft", responses={200: WholeDraft})
def get_whole_draft(path: ById) -> WholeDraft:
    """The draft as it would be published, with the saved workflows that it uses inside it"""
    draft = use(Workflows).get(path.id)
    document = use(Workflows).check(draft.workspace, draft.document, path.id).standalone
    return WholeDraft(**{**vars(draft), "document": completed(document)}, fingerprint=digest(document))


@routes.post("/workflows/<id>/versions", responses={201: PublishedVersion})
def publish(path: ById, body: NewVersion) -> tuple[PublishedVersion, int]:
    """Publish the draft as the next version, with the saved workflows that it uses inside it"""
    seen = Seen(body.revision, body.fingerprint, body.replaces)
    version = use(Versions).publish(path.id, body.note, person().id, live=body.live, seen=seen)
    pinned, _ = use(Versions).find(path.id, version.number)
    warnings = missing_services(use(NodeServices).within(workspace()), pinned.plan)
    return PublishedVersion(**vars(version), warnings=warnings), 201


@routes.get("/workflows/<id>/versions", responses={200: VersionPage})
def list_versions(path: ById, query: Paging) -> VersionPage:
    """A workflow's versions, the newest first"""
    items, cursor = use(Versions).page(path.id, query.cursor, query.limit)
    return VersionPage(items=items, next=cursor)


@routes.get("/workflows/<id>/versions/<number>", responses={200: WholeVersion})
def get_version(path: ByNumber, query: VersionAs) -> WholeVersion:
    """One version with its document; `as=draft` gives the document that restoring it would save"""
    return use(Versions).get(path.id, path.number, as_draft=query.form == "draft")


@routes.post("/workflows/<id>/versions/<number>/restore", responses={200: Workflow})
def restore_version(path: ByNumber, body: Restore) -> Workflow:
    """Make a version the draft again, unless the draft has been saved since `revision`"""
    version = use(Versions).get(path.id, path.number, as_draft=True)
    return use(Workflows).update(path.id, version.document, body.revision, keep_copies=True)


@routes.put("/workflows/<id>/live", responses={200: Workflow})
def set_live(path: ById, body: LiveVersion) -> Workflow:
    """Choose the live version, which triggers run; null means none"""
    use(Versions).set_live(path.id, body.version, Seen(live=body.replaces))
    return use(Workflows).get(path.id)


@routes.get("/workflows/<id>/versions/<number>/moves", responses={200: Moves})
def preview_moves(path: ByNumber, query: AfterRun) -> Moves:
    """The waiting runs of other versions, and whether each could move to this one"""
    pinned, number = use(Versions).find(path.id, path.number)
    runs, cursor = use(Mover).candidates(path.id, number, query.cursor)
    return Moves(version=number, items=use(Mover).move(path.id, runs, pinned, number, None), next=cursor)


@routes.post("/workflows/<id>/versions/<number>/moves", responses={200: Moves})
def move_runs(path: ByNumber, body: RunsToMove) -> Moves:
    """Move waiting runs to this version; each that doesn't fit stays as it is"""
    pinned, number = use(Versions).find(path.id, path.number)
    return Moves(
        version=number, items=use(Mover).move(path.id, body.runs, pinned, number, person()), next=None
    )
