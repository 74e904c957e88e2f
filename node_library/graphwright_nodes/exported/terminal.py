"""The input from the command line, and people's answers from the terminal."""

import datetime
import json
import sys
import time
from contextlib import redirect_stdout
from typing import Any

# Generated code uses this as well.
__all__ = ["redirect_stdout"]


def read_input(types: dict[str, Any], required: tuple[str, ...] = ()) -> dict[str, Any]:
    """The JSON object on the command line."""
    try:
        given = {**json.loads(sys.argv[1] if len(sys.argv) > 1 else "{}")}
    except (ValueError, TypeError):
        sys.exit(f"The input must be a JSON object. Its fields: {', '.join(types)}.")
    for field in [*required, *given]:
        if field not in types:
            sys.exit(f"`{field}` is no input. These are: {', '.join(types)}.")
        if field not in given or not isinstance(given[field], types[field]):
            sys.exit(f"The input `{field}` is missing, or has the wrong type.")
    return given


def read_line(prompt: str) -> str:
    # The prompt may quote a model, which must not get to steer the terminal.
    shown = "".join(c for c in prompt if c.isprintable() or c in "\n\t")
    print(shown, end=": ", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        sys.exit("\nThe workflow needs an answer. Run it at a terminal.")
    return line.rstrip("\r\n")


def read_value(prompt: str, current: Any) -> Any:
    """A value of the same kind as `current`, which an empty line keeps."""
    if isinstance(current, str):
        return read_line(f"{prompt} (Enter keeps it)") or current
    while typed := read_line(f"{prompt}, as JSON (Enter keeps it)"):
        try:
            return json.loads(typed)
        except ValueError as error:
            print(f"That is not JSON: {error}", file=sys.stderr)
    return current


def ask_person(question: dict[str, Any]) -> dict[str, Any]:
    """Answer an approval at the terminal."""
    values, choices = question.get("values", {}), question["choices"]
    lines = [f"  {k}: {json.dumps(v, ensure_ascii=False)}" for k, v in values.items()]
    prompt = "\n".join(["", question["message"], *lines, f"Your choice ({', '.join(choices)})"])
    while (choice := read_line(prompt).strip()) not in choices:
        pass
    typed = {k: read_value(f"New {k}", values[k]) for k in question.get("edit", [])}
    return {
        "choice": choice,
        "values": {k: v for k, v in typed.items() if v != values[k]},
        "comment": read_line("Comment") if question.get("comment") else "",
    }


def ask_for_event(question: dict[str, Any]) -> dict[str, Any]:
    """Stand in for an event at the terminal."""
    return {"choice": "out", "data": read_value(f"\nThe data of the event {question['event']}", None)}


def in_time(ask: Any, question: dict[str, Any]) -> dict[str, Any]:
    """An answer that comes after the question's deadline counts as none."""
    asked = time.monotonic()
    answer: dict[str, Any] = ask(question)
    is_late = time.monotonic() - asked > question.get("deadline", float("inf"))
    return {"choice": "expired"} if is_late else answer


def signed(answer: dict[str, Any]) -> dict[str, Any]:
    now = datetime.datetime.now(datetime.UTC).isoformat()
    return {"choice": answer["choice"], "by": answer.get("by", "terminal"), "at": now}
