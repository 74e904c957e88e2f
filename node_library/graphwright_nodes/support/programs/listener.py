"""Answers a running program, and puts what it does on the step."""

from graphwright_nodes.kit import Context, Json, ProgramStore
from graphwright_nodes.support.programs.meter import ProgramMeter

_MAX_DETAILS = 1000


class Listener:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._meter = ProgramMeter(context)
        self._details = 0
        self._shown_steps: set[str] = set()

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
                self._meter.check()
            case "usage":
                self._meter.count(data)
            case "step started":
                self._record("inner_step_started", **data)
                if self._details <= _MAX_DETAILS:
                    self._shown_steps.add(data["id"])
            case "step" if data["id"] in self._shown_steps:
                context.record("inner_step", **data)
            case "custom":
                self._record("custom", value=data)
        return None

    def _record(self, kind: str, **facts: Json) -> None:
        self._details += 1
        if self._details <= _MAX_DETAILS:
            self._context.record(kind, **facts)
        elif self._details == _MAX_DETAILS + 1:
            self._context.record("print", text=f"Only the first {_MAX_DETAILS:,} inner steps are shown.\n")
