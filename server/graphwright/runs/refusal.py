"""The one way to say no to a request."""

from graphwright_nodes.kit import Json


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, **facts: Json) -> None:
        super().__init__(message)
        self.status, self.code, self.message, self.facts = status, code, message, facts


def not_found(what: str) -> Refusal:
    return Refusal(404, "not-found", f"There is no such {what}.")


def bad_input(message: str, **facts: Json) -> Refusal:
    return Refusal(422, "bad-input", message, **facts)
