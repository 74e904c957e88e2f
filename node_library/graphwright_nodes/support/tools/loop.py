"""Runs an agent on the server, so that it can stop at any point and go on.

A visit starts again from its top after each answer, retry and crash. `context.once` then gives back the turns
and the results that are already saved. Its keys are stored with waiting runs, so they never change.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from graphwright_nodes.core.files import files_in
from graphwright_nodes.kit import (
    Answer,
    Deciders,
    File,
    Json,
    NodeError,
    Question,
    StateField,
    Suspended,
    ToolCall,
    ToolKind,
)
from graphwright_nodes.support.models.chat import Chat, Conversation
from graphwright_nodes.support.models.request import ModelRequest
from graphwright_nodes.support.models.turns import Turns
from graphwright_nodes.support.tools import calls
from graphwright_nodes.support.tools.calls import Tool
from graphwright_nodes.support.tools.files import files_met, told_result, with_given_files, with_made_files

_REQUEST_CHARACTERS = 2000


@dataclass
class AgentLoop:
    chat: Chat
    opening: Conversation
    tools: dict[str, Tool]
    # The config of each tool by its name. An MCP server's tools have none.
    configs: dict[str, ToolKind]
    turns: Turns
    deciders: Deciders
    # The files that the model has met, up to the current turn. It can pass on no others.
    _met: Sequence[File] = ()

    async def run(self) -> tuple[list[Json], list[str]]:
        """The messages that the agent added, of which the last is its answer, and the marks of its turns."""
        added: list[Json] = []
        marks: set[str] = set()
        number = calls_made = 0
        while True:
            number += 1
            ask = partial(self._ask_model, added, number, calls_made)
            turn = await self.chat.context.once(f"turn {number}", ask, durable=True)
            added.append(calls.turn_message(turn))
            marks.update(turn.get("marks", ()))
            if not turn["calls"]:
                return with_made_files(added, self.tools.values()), sorted(marks)
            self._met = files_met([*self.opening.messages, *added])
            results = await self._results(dict(enumerate(turn["calls"], calls_made)))
            for call, result in zip(turn["calls"], results, strict=True):
                text, *files = result if isinstance(result, list) else [result]
                added.append(calls.result_message(call, text, files))
            calls_made += len(results)

    async def _ask_model(self, added: list[Json], number: int, calls_made: int) -> Json:
        chat, offers = self.chat, [tool.offer() for tool in self.tools.values()]
        if number == 1:
            chat.record(self.opening)
        turn = await self.turns.take(chat.ask, ModelRequest([*self.opening.messages, *added], offers), number)
        for place, call in enumerate(turn["calls"]):
            name, said = call["name"], "" if place else turn["text"]
            kind = self.configs[name].kind if name in self.configs else "mcp" if name in self.tools else None
            arguments = self.tools[name].arguments(call) if kind else calls.arguments_of(call)
            facts = {"name": name, "tool": kind, "arguments": arguments or {}, "said": said}
            chat.context.record("tool_call", call=calls_made + place, **facts)
        return turn

    async def _results(self, numbered: dict[int, Json]) -> list[Json]:
        """Makes a turn's calls in parallel. One that waits or fails doesn't stop the others."""
        for number, call in numbered.items():  # The approvals open together, and in order.
            if not self._fault(call) and (tool := self.tools[call["name"]]).needs_approval:
                with suppress(Suspended):
                    await self._ask_person(tool, number, 0, tool.arguments(call))
        once = partial(self.chat.context.once, durable=True)
        works = [partial(once, f"call {n}", partial(self._call, n, call)) for n, call in numbered.items()]
        return await self.chat.context.all_of(works)

    def _fault(self, call: Json) -> str | None:
        if fault := calls.call_fault(self.tools, call):
            return fault
        tool = self.tools[call["name"]]
        try:
            with_given_files(tool, tool.arguments(call), self._met)
        except NodeError as error:
            return calls.failure_text(error)
        return None

    async def _call(self, number: int, call: Json) -> Json:
        """The result's text or, if it has files, a list of the text and those."""

        def finish(status: str, text: str, files: Sequence[File] = (), **facts: Json) -> Json:
            facts |= {"files": list(files)} if files else {}
            facts = {"name": call["name"], "status": status, "result": calls.shortened(text), **facts}
            self.chat.context.record("tool_result", call=number, **facts)
            return [facts["result"], *files] if files else facts["result"]

        if fault := self._fault(call):
            return finish("failed", fault)
        tool = self.tools[call["name"]]
        asked = tool.arguments(call)
        arguments, note = asked, ""
        if tool.needs_approval:
            answer, arguments, tries = await self._decision(tool, number, asked)
            if answer.choice != "approved":
                outcome = "was cut short, and may have taken effect" if tries else "was not run"
                return finish("rejected", calls.rejection_text(answer.comment, outcome))
            note = calls.approval_note(asked, arguments, answer.comment)
        began = time.perf_counter()
        try:
            given = with_given_files(tool, arguments, self._met)
            status, (text, files) = "done", told_result(await tool.run(ToolCall(number, given)))
        except NodeError as error:
            status, text, files = "failed", calls.failure_text(error), []
        edited = {"arguments": arguments} if arguments != asked else {}
        return finish(
            status, note + text, files, duration_ms=round((time.perf_counter() - began) * 1000, 2), **edited
        )

    async def _decision(self, tool: Tool, number: int, arguments: Json) -> tuple[Answer, Json, int]:
        """The answer that counts, its arguments, and how many earlier tries were cut short.

        An approval allows one try. If a crash or a cancel cuts that short, the person is asked again.
        """
        acts_outside = tool.name not in self.configs or self.configs[tool.name].acts_outside
        for tries in count():
            answer = await self._ask_person(tool, number, tries, arguments)
            arguments = answer.values.get("arguments", arguments)
            if answer.choice != "approved" or not acts_outside:
                break
            if await self.chat.context.outside("first try", {}, partial(self._use_approval, number, tries)):
                break
        return answer, arguments, tries

    async def _use_approval(self, number: int, tries: int) -> bool:
        """Saves that the approval is used. False if it was used before."""
        is_new = False

        async def mark() -> None:
            nonlocal is_new
            is_new = True

        await self.chat.context.once(f"call {number} try {tries}", mark, durable=True)
        return is_new

    async def _ask_person(self, tool: Tool, number: int, tries: int, arguments: Json) -> Answer:
        asked = calls.call_question(tool, arguments)
        if tries:
            asked["message"] = (
                f"The call to `{tool.name}` was cut short, and may have taken effect. Run it again?"
            )
        fields = {"arguments": StateField(type="object", schema=tool.parameters)}
        request = next((m["content"] for m in reversed(self.opening.messages) if m["role"] == "user"), "")
        if request and isinstance(request, str):
            fields["request"], asked["values"]["request"] = (
                StateField(type="string"),
                request[:_REQUEST_CHARACTERS],
            )
        with suppress(NodeError):  # After a try that was cut short, the arguments may be a person's.
            if tool.file_schema and (files := list(files_in(with_given_files(tool, arguments, self._met)))):
                fields["files"], asked["values"]["files"] = StateField(type="files"), files
        about = {"name": tool.name, "description": tool.description, "call": number}
        question = Question(**asked, fields=fields, tool=about, deciders=self.deciders)
        answer = await self.chat.context.ask(question, key=f"call {number} try {tries}")
        assert answer  # It has no deadline.
        return answer
