import dataclasses
import enum
import json
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, AIMessageChunk, ChatMessage, HumanMessage, ToolMessage
from langgraph.types import Send
from pydantic import BaseModel, Field, HttpUrl, PrivateAttr, SecretStr
from pydantic_core import to_jsonable_python

from graphwright_nodes.core.marks import unmarked
from graphwright_nodes.core.values import require_json
from graphwright_nodes.project.link import Refusal
from graphwright_nodes.project.programs.marking import NotData, marked, revived

T = TypeVar("T")


class Colour(enum.StrEnum):
    RED = "red"


class Point(NamedTuple):
    x: int
    y: int


class Box(BaseModel, Generic[T], extra="allow"):
    item: T
    size: int = 1


class Private(BaseModel):
    own_name: str = Field(alias="ownName")
    _note: str = PrivateAttr("")


@dataclasses.dataclass(frozen=True, slots=True)
class Frozen:
    tags: tuple

    def __post_init__(self):
        object.__setattr__(self, "tags", (*self.tags, "made"))


def local_object():
    @dataclasses.dataclass
    class Local:
        n: int

    return Local(1)


AS_PYDANTIC_SHOWS_THEM = [
    *((1, (2, None)), {3, 1, 2}, frozenset([1]), Point(1, 2), Colour.RED, Frozen(()), local_object()),
    *({1: "a", None: "b", (1, 2): "c"}, {"__type__": {"__type__": "x", "__value__": 1}}, Counter("aab")),
    *(datetime(2030, 1, 1, tzinfo=UTC), datetime(2030, 7, 1, tzinfo=ZoneInfo("Europe/Oslo")), date.max),
    *(
        time(1, 2),
        timedelta(days=-1, microseconds=1),
        Decimal("1.10"),
        HttpUrl("https://example.com/a"),
        uuid4(),
        Path("a/b"),
    ),
    *(Box[Point](item=Point(1, 2), more=True), Document("text", metadata={"page": (1,)})),
    *(OrderedDict(b=1, a=2), defaultdict(list, a=[1])),
]
OTHERS = [
    *(float("inf"), 2**70, b"\xff", deque([1], 2), Fraction(1, 3), Private(ownName="x"), Send("a", {1})),
    AIMessage(
        "", tool_calls=[{"name": "f", "args": {"at": date.min}, "id": "1"}], additional_kwargs={"a": 1}
    ),
    ToolMessage("no", tool_call_id="1", status="error", artifact={"rows": (1,)}),
    *(HumanMessage([{"type": "text", "text": "hi"}], name="ada"), ChatMessage("x", role="judge")),
    AIMessageChunk("x"),
]


@pytest.mark.parametrize("value", [*AS_PYDANTIC_SHOWS_THEM, *OTHERS], ids=lambda value: type(value).__name__)
def test_a_value_comes_back_the_same(value):
    require_json(stored := marked(value))
    again = revived(json.loads(json.dumps(stored)))
    assert (again, repr(again), marked(again)) == (value, repr(value), stored)


def test_output_is_plain_json():
    assert unmarked(marked(AS_PYDANTIC_SHOWS_THEM)) == to_jsonable_python(AS_PYDANTIC_SHOWS_THEM)


def test_what_is_not_data_is_refused():
    (loop := []).append(loop)
    for value in object(), print, SecretStr("key"), loop, {1: "a", "1": "b"}, Point:
        with pytest.raises(NotData):
            marked([value])


@pytest.mark.parametrize("name", ["subprocess:Popen", "os:system", "type", "this:s", "pathlib:Nothing"])
def test_a_mark_makes_nothing_but_data(name):
    for parts in {"__value__": "x"}, {"args": "x"}:
        with pytest.raises(Refusal):
            revived({"__type__": name, **parts})
