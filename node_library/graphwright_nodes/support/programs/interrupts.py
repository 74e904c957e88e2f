"""A program's `interrupt()` as an approval."""

from graphwright_nodes.core.schemas import schema_fault
from graphwright_nodes.kit import Context, Deciders, Json, NodeError, Question, StateField, Suspended

_MESSAGE_KEYS = ("question", "message", "prompt", "instruction", "description")


async def collect_answers(
    context: Context, deciders: Deciders, turn: int, interrupts: Json
) -> dict[str, Json]:
    """By the interrupts' ids. All of them are in the inbox at once."""
    answers = {}
    for place, interrupt in enumerate(interrupts):
        try:
            answer = await context.ask(_question(interrupt, deciders), key=f"turn {turn} interrupt {place}")
        except Suspended:
            continue
        answers[interrupt["id"]] = answer and answer.values.get("answer")
    if len(answers) < len({interrupt["id"] for interrupt in interrupts}):
        raise Suspended
    return answers


def _question(interrupt: Json, deciders: Deciders) -> Question:
    value, schema = interrupt["value"], interrupt["schema"]
    texts = [value.get(key) for key in _MESSAGE_KEYS] if isinstance(value, dict) else [value]
    message = next((text for text in texts if isinstance(text, str) and text.strip()), None)
    shown = {} if message is not None and value == message else {"value": value}
    fields = {name: StateField(type="any") for name in [*shown, "answer"]}
    if isinstance(schema, dict) and not schema_fault(schema):
        fields["answer"] = StateField(type="any", schema=schema)
    return Question(
        message or "The program needs an answer.",
        ["answered"],
        {**shown, "answer": None},
        fields,
        edit=["answer"],
        deciders=deciders,
        is_about_state=False,
    )


async def ask_to_go_on(context: Context, deciders: Deciders, turn: int, before: list[str]) -> None:
    """At an `interrupt_before` or `interrupt_after`, which programs use to hold back a step."""
    place = f" before {', '.join(f'`{name}`' for name in before)}" if before else ""
    message, choices = f"The program has stopped{place}. Go on?", ["approved", "rejected"]
    question = Question(message, choices, {}, {}, deciders=deciders, is_about_state=False)
    answer = await context.ask(question, key=f"turn {turn} stop")
    if answer is None or answer.choice != choices[0]:
        raise NodeError("stopped", f"A person stopped the program{place}.")
