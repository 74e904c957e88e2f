"""A program's `interrupt()` as an approval."""

from graphwright_nodes.core.schemas import schema_fault
from graphwright_nodes.kit import Context, Deciders, Json, NodeError, Question, StateField, Suspended

_MESSAGE_KEYS = ("question", "message", "prompt", "instruction", "description")


async def collect_answers(
    context: Context, deciders: Deciders, invocation: int, interrupts: Json
) -> dict[str, Json]:
    """By the interrupts' ids. All of them are in the inbox at once."""
    answers = {}
    for place, interrupt in enumerate(interrupts):
        try:
            answer = await context.ask(
                _question(interrupt, deciders), key=f"invocation {invocation} interrupt {place}"
            )
        except Suspended:
            continue
        answers[interrupt["id"]] = answer and answer.values.get("answer")
    if len(answers) < len({interrupt["id"] for interrupt in interrupts}):
        raise Suspended
    return answers


def interrupt_question(interrupt: Json) -> Json:
    value = interrupt["value"]
    texts = [value.get(key) for key in _MESSAGE_KEYS] if isinstance(value, dict) else [value]
    message = next((text for text in texts if isinstance(text, str) and text.strip()), None)
    shown = {} if message is not None and value == message else {"value": value}
    return {
        "message": message or "The program needs an answer.",
        "choices": ["answered"],
        "values": {**shown, "answer": None},
        "edit": ["answer"],
    }


def answer_schema(interrupt: Json) -> Json:
    schema = interrupt["schema"]
    return schema if isinstance(schema, dict) and not schema_fault(schema) else None


def _question(interrupt: Json, deciders: Deciders) -> Question:
    asked = interrupt_question(interrupt)
    fields = {name: StateField(type="any") for name in asked["values"]}
    if (schema := answer_schema(interrupt)) is not None:
        fields["answer"] = StateField(type="any", schema=schema)
    return Question(**asked, fields=fields, deciders=deciders, is_about_state=False)


async def ask_to_go_on(context: Context, deciders: Deciders, invocation: int, before: list[str]) -> None:
    question = Question(**stop_question(before), fields={}, deciders=deciders, is_about_state=False)
    answer = await context.ask(question, key=f"invocation {invocation} stop")
    require_going_on(answer.choice if answer else None, before)


def stop_question(before: list[str]) -> Json:
    """At an `interrupt_before` or `interrupt_after`, which programs use to hold back a step."""
    message = f"The program has stopped{_stop_place(before)}. Go on?"
    return {"message": message, "choices": ["approved", "rejected"], "values": {}}


def require_going_on(choice: str | None, before: list[str]) -> None:
    if choice != "approved":
        raise NodeError("stopped", f"A person stopped the program{_stop_place(before)}.")


def _stop_place(before: list[str]) -> str:
    return f" before {', '.join(f'`{name}`' for name in before)}" if before else ""
