"""A run's error and its usage, as events and the API show them."""

from typing import Any

from pydantic import BaseModel, Field


class MissingConnection(BaseModel):
    name: str
    kind: str


class RunError(BaseModel):
    code: str
    type: str
    message: str
    node: str | None
    status: int | None
    field: str | None = Field(None, exclude_if=lambda field: field is None)
    loop: list[str] | None = Field(None, exclude_if=lambda loop: loop is None)
    knowledge: str | None = Field(None, exclude_if=lambda missing: missing is None)
    connection: MissingConnection | None = Field(None, exclude_if=lambda missing: missing is None)
    diagnostics: list[dict[str, Any]] | None = Field(None, exclude_if=lambda found: found is None)


class Usage(BaseModel):
    """`cost` is in dollars. `unpriced`: it leaves out a model with no price. `estimated`: a count is ours."""

    input_tokens: int
    output_tokens: int
    total_tokens: int
    cost: float | None = Field(None, exclude_if=lambda cost: cost is None)
    unpriced: bool = Field(False, exclude_if=lambda unpriced: not unpriced)
    estimated: bool = Field(False, exclude_if=lambda estimated: not estimated)
