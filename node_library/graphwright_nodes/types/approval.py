from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Deciders,
    Exporter,
    Json,
    Line,
    NodeType,
    Outcome,
    Port,
    Problem,
    Question,
    ReadField,
    Role,
    Seconds,
    Settings,
    StateField,
    Template,
    Write,
    Writes,
    setting,
    writes,
)


class _Asking(Settings):
    message: Template = setting("Message", "What the person is asked. Markdown works.", min_length=1)
    show: list[ReadField] = setting("Show", "Fields that the person sees.", default=[])
    edit: list[Annotated[str, Role("field", access="edit")]] = setting(
        "Let them edit", "Fields that the person may change.", default=[]
    )
    choices: list[Port] = setting(
        "Choices", "Each is a button and a port.", default=["approved", "rejected"], min_length=1
    )
    comment_to: Annotated[str, writes("string")] | None = setting("Save the comment to", default=None)
    answer_to: Annotated[str, writes("object")] | None = setting(
        "Save the answer to", "Receives choice, by and at.", default=None, advanced=True
    )
    deadline: Seconds | None = setting(
        "Deadline",
        "With no answer by then, the run leaves by expired, or fails if that has no edge.",
        default=None,
        advanced=True,
    )


class ApprovalConfig(Deciders, _Asking):
    pass


class Approval(NodeType[ApprovalConfig]):
    """Pause until a person answers.

    The question appears beside the canvas and in the inbox, and outlives a restart. The run leaves by the
    port that the person chose. An edit sets its field to what they left in it, skipping the reducer. Where
    several people are needed, an edit voids the answers before it, and any choice but the first decides
    at once.
    """

    name = "approval"
    title = "Approval"
    category = "People"
    icon = "user-check"
    Config = ApprovalConfig
    starter: ClassVar[Mapping[str, Json]] = {"message": "Go on?"}
    repeatable = False
    calls_out = False

    async def run(self, context: Context) -> Outcome:
        config = self.config
        shown = [*config.show, *config.edit]
        question = Question(
            message=await context.render(config.message),
            choices=list(dict.fromkeys(config.choices)),
            values={field: context.state[field] for field in shown},
            fields={field: context.fields[field] for field in shown},
            edit=config.edit,
            deadline=config.deadline,
            deciders=config,
            template=config.message,
        )
        answer = await context.ask(question)
        if answer is None:
            return Outcome(ports=["expired"])
        written = [Write(field, value, overwrite=True) for field, value in answer.values.items()]
        if config.comment_to:
            written.append(Write(config.comment_to, answer.comment))
        if config.answer_to:
            written.append(
                Write(config.answer_to, {"choice": answer.choice, "by": answer.by, "at": answer.at})
            )
        return Outcome(written, [answer.choice])

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        shown = ", ".join(
            f"{name!r}: {code.read(name)}" for name in dict.fromkeys([*config.show, *config.edit])
        )
        question = {
            "message": code.template(config.message),
            "choices": code.literal(list(dict.fromkeys(config.choices))),
            "values": shown and f"{{{shown}}}",
            "edit": config.edit and code.literal(config.edit),
            "comment": config.comment_to and "True",
            "deadline": config.deadline and str(config.deadline).removesuffix(".0"),
        }
        lines = [f"answer = {code.pause({key: str(value) for key, value in question.items() if value})}"]
        if config.deadline:
            lines += ["if answer['choice'] == 'expired':", f"    {code.leave(port='expired')}"]
        written: list[Write | Writes] = [Writes("answer['values']", config.edit, overwrite=True)]
        written += [Write(config.comment_to, "answer['comment']")] if config.comment_to else []
        written += [Write(config.answer_to, "signed(answer)")] if config.answer_to else []
        return [*lines, code.leave(*written, chosen="answer['choice']")]

    def ports(self) -> list[str]:
        return [*self.config.choices, *(["expired"] if self.config.deadline else [])]

    def consent_port(self) -> str:
        return self.config.choices[0]

    def saves_port_to(self) -> list[str]:
        return [self.config.answer_to] if self.config.answer_to else []

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        return self.config.problems(fields)

    def summary(self) -> list[Line]:
        config = self.config
        who = config.assignees if isinstance(config.assignees, str) else ", ".join(config.assignees)
        if config.required > 1:
            who = f"{config.required} of {who}" if who else f"{config.required} people"
        return [Line(config.message, "template"), *([Line(f"Asks {who}")] if who else [])]
