import asyncio
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Deciders,
    Exporter,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    StateField,
    ToolKind,
    Write,
    setting,
    writes,
)
from graphwright_nodes.support.models.chat import Chat
from graphwright_nodes.support.models.settings import EMPTY_ENUM, MODEL_HELPERS, ModelSettings, ReplySettings
from graphwright_nodes.support.models.shapes import has_empty_enum, read_object, shape_rule, with_guide
from graphwright_nodes.support.models.turns import Turns
from graphwright_nodes.support.tools.calls import Tool, as_parameters
from graphwright_nodes.support.tools.files import files_met, taking_files
from graphwright_nodes.support.tools.kinds import AnyTool
from graphwright_nodes.support.tools.loop import AgentLoop
from graphwright_nodes.support.tools.mcp import McpTools, open_server
from graphwright_nodes.support.tools.workflow import WorkflowTool

AGENT_HELPERS = tuple(
    f"graphwright_nodes.support.{name}"
    for name in ("tools.for_export", "tools.files", "tools.files_for_export", "files_for_export")
)
_NO_PLACE_FOR_FILES = "Only a message has attachments. Save the reply to a messages field, or use `files_to`."


class _Work(ReplySettings):
    tools: list[AnyTool] = setting("Tools", default=[], max_length=128)
    files_to: Annotated[str, writes("files")] | None = setting(
        "Save the tools' files to", "Every file that a tool gave.", default=None, advanced=True
    )
    max_turns: int = setting(
        "Most turns", "A turn is one reply of the model.", default=10, ge=1, le=200, advanced=True
    )
    result_tokens: int = setting(
        "Most tokens of tool results",
        "Past this, the model is sent only the start of older results.",
        default=30_000,
        ge=100,
        advanced=True,
    )
    approvals: Deciders | None = setting(
        "Who approves calls", "For the tools that ask a person first.", default=None, advanced=True
    )


class AgentConfig(ModelSettings, _Work):
    def exports_files(self, code: Exporter) -> bool:
        return super().exports_files(code) or any(tool.attach_files or code.has_files for tool in self.tools)


class Agent(NodeType[AgentConfig]):
    """Let a model use tools until it has an answer.

    A tool is code, a function of your project, an HTTP request, a saved workflow, a knowledge search or an
    MCP server's, and any of them can wait for a person's approval. A tool's failure goes back to the model.
    The answer is saved as text or as an object; a messages field also gets the calls and their results. Each
    turn and result is saved, so a retry or a restart goes on from there. On its last turn it gets no tools,
    and answers from what it has.
    """

    name = "agent"
    title = "Agent"
    category = "Models"
    icon = "bot"
    Config = AgentConfig
    starter: ClassVar[Mapping[str, Json]] = {"prompt": "", "output": ""}
    retries_by_default = True
    always_writes = True

    def __init__(self, config: AgentConfig) -> None:
        super().__init__(config)
        of_tools = [module for tool in self._own_tools().values() for module in tool.export_helpers]
        self.export_helpers = (*MODEL_HELPERS, *AGENT_HELPERS, *of_tools)

    async def run(self, context: Context) -> Outcome:
        config, schema = self.config, self.config.shape(context.fields)
        chat = await Chat.open(context, config)
        rule = shape_rule(chat.connections, schema, bool(config.tools))
        rule = with_guide(rule, context.guide_to(config.output))
        opening = await chat.conversation(config.system, config.prompt, rule)
        own, tools = self._own_tools(), []
        for name, entry in own.items():
            for connection in entry.connections():  # If one is missing, the model can't help.
                await context.connection(*connection)
            description, arguments = await entry.load_offer(context)
            run = partial(entry.run, context)
            tool = Tool(name, description, as_parameters(arguments), run, entry.approval, entry.attach_files)
            tools.append(taking_files(tool))
        if any(tool.file_schema for tool in tools):  # A file that the model can't take may be for a tool.
            chat.needed = ()
        async with AsyncExitStack() as sessions:
            for server, picks in self._mcp_picks().items():
                tools = await open_server(context, sessions, tools, server, picks)
            by_name, deciders = {tool.name: tool for tool in tools}, config.approvals or Deciders()
            turns = Turns(config.max_turns, config.result_tokens, schema)
            added, marks = await AgentLoop(chat, opening, by_name, own, turns, deciders).run()
        answer = added if context.fields[config.output].type == "messages" else added[-1]["content"]
        value = await asyncio.to_thread(read_object, {"text": answer}, schema) if schema else answer
        made = [Write(config.files_to, files_met(added))] if config.files_to else []
        return Outcome([Write(config.output, value), *made], marks=marks)

    def export(self, code: Exporter) -> list[str]:
        config, schema = self.config, self.config.shape(code.fields)
        if self.asks_people():
            code.expect_approvals()
        lines, tools = [config.exported_model(code)], []
        for name, entry in self._own_tools().items():
            lines += [
                f"{code.connection(*each)}  # Fails early if it isn't set." for each in entry.connections()
            ]
            description, arguments = entry.offer(code)
            parts = [
                code.literal(name),
                entry.exported_offer(code)
                or f"{code.literal(description)}, {code.literal(as_parameters(arguments))}",
                f"lambda args: {entry.export(code)}",
                *["needs_approval=True"] * entry.approval,
                *["attaches_files=True"] * entry.attach_files,
            ]
            tools.append(f"Tool({', '.join(parts)})")
        rule, answer = None, "added[-1]['content']"
        limits = f"max_turns={config.max_turns}, result_tokens={config.result_tokens}"
        if schema:
            lines.append(f"schema = {code.literal(schema)}")
            limits, answer = f"{limits}, schema=schema", f"read_object({{'text': {answer}}}, schema)"
            rule = f"shape_rule(model.connections, schema, has_tools={bool(config.tools)})"
        with_files = config.exports_files(code)
        rest = "retries, FILES" if with_files else "retries"
        servers = ", ".join(
            f"mcp_tools(tools, {code.connection(server, 'mcp')}, {code.literal(picks)}, {rest}) as tools"
            for server, picks in self._mcp_picks().items()
        )
        approve = ", approve=ask_before_tool" if self.asks_people() else ""
        work = f"run_agent(model, messages, tools, retries, Turns({limits}){approve}"
        work = (
            f"added = with_made_files({work}, answer=answer_with_files), tools)"
            if with_files
            else f"added = {work})"
        )
        listed = (f"taking_files({tool})" if with_files else tool for tool in tools)
        needed = "not any(tool.file_schema for tool in tools)" if tools else ""
        made = [Write(config.files_to, "files_met(added)")] if config.files_to else []
        is_chat = code.fields[config.output].type == "messages"
        return [
            *dict.fromkeys(lines),
            f"tools = [{', '.join(listed)}]",
            config.exported_messages(code, config.system, config.prompt, rule, needed),
            f"retries = {code.take_retry_policy()}",
            *([f"with {servers}:", f"    {work}"] if servers else [work]),
            code.leave(Write(config.output, "added" if is_chat else answer), *made),
        ]

    def _own_tools(self) -> dict[str, ToolKind]:
        return {tool.name: tool for tool in self.config.tools if isinstance(tool, ToolKind)}

    def _mcp_picks(self) -> dict[str, list[Json]]:
        """By MCP server, the {only, approval, attach_files} of each entry that names it."""
        picks: dict[str, list[Json]] = {}
        for tool in self.config.tools:
            if isinstance(tool, McpTools):
                pick = tool.model_dump(include={"only", "approval", "attach_files"})
                picks.setdefault(tool.connection, []).append(pick)
        return picks

    def workflows(self) -> Mapping[str, str]:
        return {tool.name: tool.workflow for tool in self.config.tools if isinstance(tool, WorkflowTool)}

    def may_wait(self) -> bool:
        return bool(self.workflows()) or self.asks_people()

    def asks_people(self) -> bool:
        return any(tool.approval for tool in self.config.tools)

    def streams_to(self, fields: Mapping[str, StateField]) -> str | None:
        # Only a messages field keeps what the model says on the turns before its answer.
        keeps_all = not self.config.tools or fields[self.config.output].type == "messages"
        return self.config.output if keeps_all else None

    def summary(self) -> list[Line]:
        names = [tool.name if isinstance(tool, ToolKind) else tool.connection for tool in self.config.tools]
        tools = [Line(", ".join(dict.fromkeys(names)), "code", label="tools")] if names else []
        return [*self.config.reply_lines(self.config.history), *self.config.attachment_lines(), *tools]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        found = self.config.reply_problems(fields, self.config) + self.config.model_problems()
        names = set()
        output = fields.get(self.config.output)
        for index, tool in enumerate(self.config.tools):
            if tool.attach_files and output and output.type != "messages":
                found.append(Problem(_NO_PLACE_FOR_FILES, ("tools", index, "attach_files")))
            if isinstance(tool, ToolKind):
                twice = Problem(f"Another tool is named `{tool.name}`. Rename one.", ("name",))
                own = [*tool.problems(), *([twice] if tool.name in names else [])]
                if has_empty_enum(getattr(tool, "parameters", None)):
                    own.append(Problem(EMPTY_ENUM, ("parameters",)))
                found += [replace(problem, setting=("tools", index, *problem.setting)) for problem in own]
                names.add(tool.name)
        return found + (self.config.approvals or Deciders()).problems(fields, "approvals")
