"""Erasing runs and threads."""

from pydantic import Field

from graphwright.api.shapes import ById, Query, blueprint, database, use
from graphwright.erasure import eraser, selection
from graphwright.erasure.eraser import Eraser, Erasure, ErasurePreview

routes = blueprint("erasure")


class Extent(Query):
    whole_thread: bool = Field(False, description="Every run of this run's thread.")


class ByThread(ById):
    thread: str


class ThreadOwner(Query):
    thread_owner: str | None = Field(None, description="Needed if several owners use the thread's name.")


@routes.get("/runs/<id>/erasure", responses={200: ErasurePreview})
def preview_erasure(path: ById, query: Extent) -> ErasurePreview:
    """What erasing would remove, and what would still hold a copy"""
    with database().read() as session:
        return eraser.preview(session, selection.by_run(session, path.id, whole_thread=query.whole_thread))


@routes.delete("/runs/<id>", responses={200: Erasure})
def erase_run(path: ById, query: Extent) -> Erasure:
    """Erase a run that has ended, for good"""
    return use(Eraser).erase(database().fetch(selection.by_run, path.id, whole_thread=query.whole_thread))


@routes.delete("/workflows/<id>/threads/<text:thread>", responses={200: Erasure})
def erase_thread(path: ByThread, query: ThreadOwner) -> Erasure:
    """Erase every run of a thread, for good"""
    selected = database().fetch(selection.by_thread_name, path.id, path.thread, query.thread_owner)
    return use(Eraser).erase(selected)
