"""What a run records of a question to people, so that a test can tell when it has changed."""

from graphwright_nodes.kit import Json, Question


def terms_of(question: Question, assignees: list[str]) -> dict[str, Json]:
    deciders, tool, edit = question.deciders, question.tool, sorted(set(question.edit))
    # A tool's schema and the request beside its arguments are parts of the prompt.
    fields = {} if tool else {name: question.fields[name] for name in edit}
    return {
        "message": question.message,
        "tool": tool and tool["name"],
        "assignees": sorted(assignees),
        "required": deciders.required,
        "bar_starter": deciders.bar_starter,
        "choices": list(question.choices),
        "deadline": question.deadline,
        "edit": edit,
        "schemas": {name: field.json_schema for name, field in fields.items() if field.json_schema},
        "values": {name: value for name, value in question.values.items() if not tool or name in edit},
    }
