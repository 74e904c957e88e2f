"""Annotations and docstrings, read in this process."""

import datetime as dt
import io
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal, NamedTuple, NewType, NotRequired, Optional, TypedDict
from uuid import UUID

import numpy as np
import pytest
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.tools import BaseTool, StructuredTool, Tool, tool
from pydantic import BaseModel, Field

from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.project.arguments import BadArgument, converted_argument
from graphwright_nodes.project.callables import function_offer, start_function
from graphwright_nodes.project.docstrings import split_docstring
from graphwright_nodes.project.results import NotJson, result_as_json
from graphwright_nodes.project.schemas import schema_of_hint


class Size(Enum):
    SMALL = "s"
    LARGE = "l"


class Item(BaseModel):
    title: str
    default: Size = Size.SMALL
    parts: list["Item"] = []


@dataclass
class Order:
    day: dt.date
    items: list[Item] = field(default_factory=list)
    after: "Order | None" = None


class Row(TypedDict):
    day: dt.date
    note: NotRequired[str]


class Point(NamedTuple):
    x: int
    y: int = 0


DAY = dt.date(2026, 3, 31)


@pytest.mark.parametrize(
    ("hint", "given", "wanted"),
    [
        (int, 3.0, 3),
        (float, 3, 3),
        (Optional[dt.date], "2026-03-31", DAY),  # noqa: UP045
        (dt.date | str, "2026-03-31", "2026-03-31"),
        (dt.datetime, "2026-03-31T14:00:00Z", dt.datetime(2026, 3, 31, 14, tzinfo=dt.UTC)),
        (Decimal, 0.1, Decimal("0.1")),
        (UUID, str(UUID(int=1)), UUID(int=1)),
        (Size, "l", Size.LARGE),
        (Literal[1, "a"], "a", "a"),
        (NewType("Id", int), 4, 4),
        (tuple[int, Size], [1, "s"], (1, Size.SMALL)),
        (set[str], ["a"], {"a"}),
        (dict[int, Size], {"1": "s"}, {1: Size.SMALL}),
        (Row, {"day": "2026-03-31"}, {"day": DAY}),
        (Point, {"x": 1}, Point(1)),
        (Order, {"day": "2026-03-31", "items": [{"title": "a"}]}, Order(DAY, [Item(title="a")])),
        (Order, {"day": "2026-03-31", "after": {"day": "2026-03-31"}}, Order(DAY, after=Order(DAY))),
        (Annotated[int, Field(gt=0)], 1, 1),
        (list[AnyMessage], [{"role": "user", "content": "Hi", "id": "1"}], [HumanMessage("Hi", id="1")]),
        (Any, [1], [1]),
        (np.ndarray, [1], [1]),
    ],
)
def test_an_argument_gets_its_annotated_type_and_fits_the_schema(hint, given, wanted):
    assert repr(converted_argument(given, hint, "x")) == repr(wanted)
    assert misfit(given, schema := schema_of_hint(hint)) is None
    assert "$ref" not in repr(schema)


@pytest.mark.parametrize(
    ("hint", "given", "words"),
    [
        (int, "3", '`x` must be a whole number, and is "3"'),
        (int, True, "a whole number"),
        (int, 1.5, "a whole number"),
        (str, None, "must be text, and is null"),
        (int | None, "a", "a whole number or null"),
        (dt.date, "31/03/2026", "a date such as"),
        (Size, "xl", 'one of ["s", "l"]'),
        (list[str], "abc", "a list"),
        (tuple[int, int], [1], "a list of 2 items"),
        (Order | None, {"day": 1}, "`x.day` must be a date"),
        (Order, {}, "lacks the key `day`"),
        (Order, {"day": "2026-03-31", "typo": 1}, "`typo`"),
        (Order, {"day": "2026-03-31", "items": [{}]}, "`x.items[0].title`: Field required"),
        (Annotated[int, Field(gt=0)], 0, "greater than 0"),
    ],
)
def test_a_wrong_argument_is_named(hint, given, words):
    with pytest.raises(BadArgument) as caught:
        converted_argument(given, hint, "x")
    assert words in str(caught.value)


def test_results_become_json():
    result = [Order(DAY, [Item(title="a")]), Point(1), {1: Decimal("1.10")}, np.arange(2), iter("a")]
    item = {"title": "a", "default": "s", "parts": []}
    order = {"day": "2026-03-31", "items": [item], "after": None}
    assert result_as_json(result) == [order, {"x": 1, "y": 0}, {"1": "1.10"}, [0, 1], ["a"]]
    assert result_as_json(AIMessage("Hi", id="1")) == {"role": "assistant", "content": "Hi", "id": "1"}


def test_a_result_that_is_no_json_says_where():
    (loop := []).append(loop)
    for result, words in [
        ({"a": [{1}]}, r"`result\['a'\]\[0\]` is of the type set"),
        ([float("nan")], "nan"),
        (b"x", "bytes"),
        (io.StringIO("text"), "StringIO"),
        ({1: 0, "1": 0}, "same as text"),
        ({(1, 2): 0}, "key of the type tuple"),
        (2**70, "64 bits"),
        ("\ud800", "half"),
        (loop, "contains itself"),
    ]:
        with pytest.raises(NotJson, match=words):
            result_as_json(result)


@pytest.mark.parametrize(
    "middle",
    [
        "Args:\n    city (str): The name,\n        as in: Oslo.\n\n    days: How many.",
        ":param str city: The name,\n    as in: Oslo.\n:type days: int\n:param days: How many.",
        "Parameters\n----------\ncity : str\n    The name,\n    as in: Oslo.\ndays\n    How many.",
    ],
)
@pytest.mark.parametrize("end", ["Returns:\n    The text.", "Returns\n-------\nstr\n    The text."])
def test_each_style_of_docstring_describes_the_parameters(middle, end):
    text, described = split_docstring(f"Forecast.\n\n{middle}\n\n{end}", ["city", "days"])
    assert described == {"city": "The name, as in: Oslo.", "days": "How many."}
    assert text == f"Forecast.\n\n{end}"


def test_every_kind_of_parameter_is_offered_and_passed():
    def f(a, b=2, /, *rest, c: Annotated[Size, "Which."] = Size.SMALL, d: str = None, **more: int):  # noqa: RUF013
        return a, b, c, d, more

    assert function_offer(f)[1] == {
        "type": "object",
        "properties": {
            "a": {},
            "b": {"default": 2},
            "c": {"type": "string", "enum": ["s", "l"], "description": "Which."},
            "d": {"type": "string"},
        },
        "required": ["a"],
        "additionalProperties": {"type": "integer"},
    }
    assert start_function(f, {"a": 1, "c": "l", "d": None, "e": 5.0}) == (1, 2, Size.LARGE, None, {"e": 5})


def test_every_form_of_langchain_tool_is_offered_and_called():
    def twice(text: str, type: str = "") -> str:
        """Says it twice.

        Args:
            text: What to say.
        """
        return text * 2

    class Twice(BaseTool):
        name: str = "twice"
        description: str = "Says it twice."

        def _run(self, text: str, type: str = "") -> str:
            return text * 2

    assert function_offer(tool(twice))[1]["properties"]["text"]["description"] == "What to say."
    for made in (tool(twice), StructuredTool.from_function(twice), Twice()):
        assert function_offer(made)[0] == "Says it twice."
        assert start_function(made, {"text": "a", "type": "tool_call"}) == "aa"
        for wrong, words in [({}, "needs a value"), ({"text": "", "x": 1}, "`x`")]:
            with pytest.raises(BadArgument, match=words):
                start_function(made, wrong)
    with pytest.raises(BadArgument, match="`text`: Input should be a valid string"):
        start_function(tool(twice), {"text": 1})
    single = Tool("twice", twice, "Says it twice.")
    assert start_function(single, dict.fromkeys(function_offer(single)[1]["properties"], "a")) == "aa"
