"""An approval's question as it stands after people's edits."""

from pydantic import BaseModel, Field

from graphwright.python_source import template_names
from graphwright.runs.tables import PauseRow
from graphwright_nodes.core.approvals import changed_values
from graphwright_nodes.kit import Json


class Wording(BaseModel):
    message: str
    is_message_outdated: bool = Field(False, description="The message still tells of values before an edit.")
    outdated: list[str] = Field([], description="Shown fields that were made from a value before its edit.")
    refusals: dict[str, str] = Field({}, description="By shown field, why its document would be refused.")


def basis_of(pause: PauseRow) -> dict[str, Json]:
    """See `Asking.basis`. Of an approval that was stored without one, only the shown fields are known."""
    request = pause.request
    grounds: dict[str, list[str]] = {name: [] for name in request["values"]}
    return request.get("basis") or {
        "scope": request["scope"],
        "grounds": grounds,
        "edited": [],
        "template": None,
    }


def edits_so_far(pause: PauseRow, more: dict[str, Json] | None = None) -> dict[str, Json]:
    edits = {name: value for vote in pause.votes for name, value in vote["values"].items()}
    return changed_values(pause.request["values"], {**edits, **(more or {})})


def revision_of(pause: PauseRow) -> int:
    return sum(bool(vote["values"]) for vote in pause.votes)


def wording_after(pause: PauseRow, edits: dict[str, Json], restated: str | None) -> Wording:
    """`restated` is the message made anew with these edits, if that could be done."""
    request, basis = pause.request, basis_of(pause)
    # A tool's call and a program's interrupt have a message that no edit can outdate.
    if request.get("tool") or not (basis["grounds"] or basis["template"]):
        return Wording(message=request["message"])
    message = restated if edits else request["message"]
    edited = {*basis["edited"], *edits}
    outdated = {name for name, sources in basis["grounds"].items() if edited.intersection(sources)} - edited
    return Wording(
        message=request["message"] if message is None else message,
        is_message_outdated=message is None
        or not outdated.isdisjoint(template_names(basis["template"] or "")),
        outdated=[name for name in request["values"] if name in outdated],
        refusals={name: why for name, why in request.get("refusals", {}).items() if name not in edits},
    )


def current_wording(pause: PauseRow) -> Wording:
    restated = next((vote.get("message") for vote in reversed(pause.votes) if vote["values"]), None)
    return wording_after(pause, edits_so_far(pause), restated)
