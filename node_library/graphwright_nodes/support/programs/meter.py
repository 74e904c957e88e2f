"""Counts what a program's models cost against the run's budget."""

from dataclasses import dataclass
from typing import Any

from graphwright_nodes.kit import Json
from graphwright_nodes.support.models.prices import list_price


@dataclass
class ProgramMeter:
    budget: Any  # It has the `check_budget` and `count_tokens` of `Context`.
    is_priced: bool = True

    def check(self) -> None:
        self.budget.check_budget(priced=self.is_priced)

    def count(self, usage: Json) -> None:
        model, tokens = usage["model"], (usage["input_tokens"], usage["output_tokens"])
        cost = list_price(model, *tokens, usage.get("input_token_details")) if model else None
        self.is_priced &= cost is not None
        self.budget.count_tokens(*tokens, cost=cost)
