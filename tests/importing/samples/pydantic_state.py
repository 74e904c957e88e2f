"""A Pydantic state with defaults, nested models, an enum, a date, a set and keys that aren't text."""

import enum
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated

from langgraph.graph import START, StateGraph
from pydantic import BaseModel


class Level(enum.Enum):
    LOW = "low"
    HIGH = "high"


class Line(BaseModel):
    price: Decimal
    count: int = 1


class State(BaseModel):
    lines: list[Line]
    tax: float = 0.5
    level: Level = Level.LOW
    due: datetime | None = None
    seen: Annotated[set[int], lambda old, new: old | set(new)] = set()
    by_count: dict[int, str] = {}
    total: str = ""


def price(state: State):
    total = sum(line.price * line.count for line in state.lines) * Decimal(1 + state.tax)
    by_count = {line.count: str(line.price) for line in state.lines}
    return {"total": str(total), "level": Level.HIGH, "by_count": by_count, "seen": list(by_count)}


def schedule(state: State):
    days = 1 if state.level is Level.HIGH and state.by_count[3] else 30
    return state.model_copy(update={"due": datetime(2030, 1, 1, tzinfo=UTC) + timedelta(days)})


graph = StateGraph(State).add_sequence([price, schedule]).add_edge(START, "price").compile()

INPUT = {"lines": [{"price": "0.10", "count": 3}, {"price": "2"}]}
