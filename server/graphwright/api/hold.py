"""The hold on restored data."""

from graphwright.api.access import person
from graphwright.api.shapes import blueprint, database
from graphwright.backups import releasing
from graphwright.runs import hold
from graphwright.runs.hold import Hold
from graphwright.runs.listing import counted_for

routes = blueprint("hold")


@routes.get("/hold", responses={200: Hold})
def get_hold() -> Hold:
    """Whether restored data is on hold"""
    return database().fetch(hold.view, counted_for(person()))


@routes.post("/release", responses={200: Hold})
def release() -> Hold:
    """End the hold: restored runs continue, and triggers fire again"""
    releasing.release_all(database())
    return database().fetch(hold.view, counted_for(person()))
