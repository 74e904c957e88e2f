"""What all routes share: the server's parts, and base models for requests, pages and errors."""

from functools import cache
from typing import Annotated, Any, Generic, TypeVar

from flask import current_app
from flask_openapi3 import Tag
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from graphwright.api.blueprints import LazyBlueprint
from graphwright.storage.database import Database

Item = TypeVar("Item")
Part = TypeVar("Part")
Count = Annotated[int, Field(ge=0, lt=2**63)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


def use(kind: type[Part]) -> Part:
    """Returns the app's instance of this class. `app.py` lists the instances."""
    part: Part = current_app.extensions["parts"][kind]
    return part


def database() -> Database:
    return use(Database)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Query(BaseModel):
    @classmethod
    @cache
    def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:  # type: ignore[override]
        # flask-openapi3 asks for this on every request.
        return super().model_json_schema(*args, **options)


class ById(Query):
    id: str


class Paging(Query):
    cursor: Count | None = Field(None, description="The `next` value of the previous page.")
    limit: int = Field(50, ge=1, le=500)


class Waits(Query):
    wait: float = Field(
        0, ge=0, le=3600, description="Wait up to this many seconds while the run is queued or running."
    )


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None


class Fault(BaseModel):
    model_config = ConfigDict(extra="allow")

    code: str
    message: str


class ErrorAnswer(BaseModel):
    error: Fault


def blueprint(name: str, prefix: str = "/api") -> LazyBlueprint:
    return LazyBlueprint(
        name,
        __name__,
        url_prefix=prefix,
        abp_tags=[Tag(name=name)],
        abp_security=[{"token": []}],
        abp_responses={"default": ErrorAnswer, 422: ErrorAnswer},
        operation_id_callback=lambda **route: route["name"],
    )
