"""A result comes back whole as an argument, and no annotation is passed over in silence."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np
import pytest
from langchain_core.tools import tool
from pydantic import BaseModel, Field, computed_field
from pydantic.alias_generators import to_camel

from graphwright_nodes.project.arguments import BadArgument, converted_argument
from graphwright_nodes.project.callables import function_offer, function_result
from graphwright_nodes.project.results import NotJson, result_as_json

if TYPE_CHECKING:
    from collections.abc import Sequence
    from decimal import Decimal

    from only_stubs import Client


class Order(BaseModel, alias_generator=to_camel):
    discount_percent: int = 0


class Crossed(BaseModel, extra="forbid", serialize_by_alias=True):
    name: str = Field(alias="title")
    title: str = Field(validation_alias="sub", serialization_alias="other")

    @computed_field
    def size(self) -> int:
        return len(self.name)


class OwnInit(Order):
    def __init__(self, **given):
        super().__init__(**given)


class Basket(BaseModel):
    orders: list[OwnInit]


class Stats(BaseModel):
    values: dict[str, Any]


class Corner(Enum):
    TOP = (0, 1)


@dataclass
class Line:
    n: int
    double: int = field(init=False)
    sent: dt.date | None = field(init=False, default=None)

    def __post_init__(self):
        self.double = self.n * 2


SENT = Line(2)
SENT.sent = dt.date(2026, 3, 31)


def call(function, **arguments):
    return function_result(function, arguments, None)


@pytest.mark.parametrize(
    ("hint", "value"),
    [
        (Order, Order(discountPercent=30)),
        (list[Order | None], [Order(discountPercent=30), None]),
        (Crossed, Crossed(title="a", sub="b")),
        (Basket, Basket(orders=[OwnInit(discountPercent=30)])),
        (Line, SENT),
        (dict[float, Corner], {1.5: Corner.TOP}),
    ],
)
def test_a_result_is_taken_back(hint, value):
    assert converted_argument(result_as_json(value), hint, "x") == value


def test_a_function_and_a_tool_take_names_and_aliases():
    def price(order: Order):
        """Prices."""
        return 100 - order.discount_percent

    for function in (price, tool(price)):
        for key in ("discount_percent", "discountPercent"):
            assert call(function, order={key: 30}) == 70


def test_names_for_type_checkers_are_resolved_or_refused():
    def total(price: Decimal, days: Sequence[dt.date], client: Client = None):
        return price * days[0].day

    assert call(total, price="10.50", days=["2026-03-03"]) == "31.50"
    with pytest.raises(BadArgument, match="`client` has the annotation `Client`, which can't be read"):
        call(total, price=1, days=[], client=1)


def test_a_field_as_a_default_gives_its_value_rules_and_description():
    def search(
        limit: int = Field(gt=0, description="Most."),
        exact: bool = Field(False, description="Whole words."),
        tags: list = Field(default_factory=list),  # noqa: B008
    ):
        return [limit, exact, tags]

    assert call(search, limit=1) == [1, False, []]
    schema = function_offer(search)[1]
    assert schema["required"] == ["limit"]
    assert schema["properties"]["limit"] == {"type": "integer", "exclusiveMinimum": 0, "description": "Most."}
    assert schema["properties"]["exact"] == {
        "type": "boolean",
        "description": "Whole words.",
        "default": False,
    }
    with pytest.raises(BadArgument, match="greater than 0"):
        call(search, limit=0)


def test_a_generator_runs_to_its_end_whatever_it_yields():
    sent = []
    with pytest.raises(NotJson):
        result_as_json(sent.append(name) or object() for name in "abc")
    assert sent == ["a", "b", "c"]


def test_nan_and_nanoseconds_do_not_turn_into_something_else():
    moments = np.array([["2024-01-02", "2024-01-02T00:00:00.000000001", "NaT"]], dtype="datetime64[ns]")
    assert result_as_json(moments) == [["2024-01-02T00:00:00", "2024-01-02T00:00:00.000000001", None]]
    assert result_as_json(np.array([("2024-01-02", 1)], dtype="M8[ns],i4")) == [["2024-01-02T00:00:00", 1]]
    with pytest.raises(NotJson, match="timedelta64"):
        result_as_json(np.array([1], dtype="timedelta64[ns]"))
    with pytest.raises(NotJson, match=r"`result\['values'\]\['mean'\]\[0\]` is nan"):
        result_as_json(Stats(values={"mean": [float("nan")]}))
