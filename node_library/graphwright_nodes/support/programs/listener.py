"""Answers a running program, and puts what it does on the step."""

from graphwright_nodes.kit import Context, Json, ProgramStore
from graphwright_nodes.support.models.prices import list_price

_MAX_DETAILS = 1000


class Listener:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._is_priced = True
        self._details = 0

    async def __call__(self, kind: str, data: Json) -> Json:
        context = self._context
        match kind:
            case "log":
                await context.append_to_log(data)
            case "find items":
                return await context.service(ProgramStore).find(**data)
            case "put item":
                await context.service(ProgramStore).put(**data)
            case "token":
                context.stream(data["text"], afresh=data["first"])
            case "budget":
                context.check_budget(priced=self._is_priced)
            case "usage":
                tokens = data["input_tokens"], data["output_tokens"]
                cost = (
                    list_price(data["model"], *tokens, data.get("input_token_details"))
                    if data["model"]
                    else None
                )
                self._is_priced &= cost is not None
                context.count_tokens(*tokens, cost=cost)
            case "step":
                self._record("inner_step", **data)
            case "custom":
                self._record("custom", value=data)
        return None

    def _record(self, kind: str, **facts: Json) -> None:
        self._details += 1
        if self._details <= _MAX_DETAILS:
            self._context.record(kind, **facts)
        elif self._details == _MAX_DETAILS + 1:
            self._context.record("print", text=f"Only the first {_MAX_DETAILS:,} inner steps are shown.\n")
