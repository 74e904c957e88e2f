"""The dependents of the live version: its callers and its schedules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from graphwright.dependents.dependent import Edition, Kind, counted, named, takes_all_of
from graphwright.language.renames import Renaming
from graphwright.publishing.chats import chat_field
from graphwright.triggers.cron import Cron
from graphwright.triggers.tables import CredentialRow, ScheduleRow


@dataclass(frozen=True)
class Callers:
    """Programs outside the server, so nothing can rename a field for them."""

    kind: ClassVar[Kind] = "callers"

    live: Edition
    credentials: list[CredentialRow]

    def broken_by(self, edition: Edition) -> Iterator[str]:
        names = Renaming(self.live.plan.document.renames, edition.plan).fields(self.live.plan.fields)
        yield from self._inputs(edition, names)
        yield from self._outputs(edition, names)
        yield from self._chat(edition)
        for row in self.credentials:
            if row.field and (names.get(row.field) or row.field) not in edition.inputs:
                yield f"Calls to the webhook “{row.name}” will be refused: `{row.field}` is not an input."

    def ended(self, *, for_good: bool) -> Iterator[str]:
        for kind, noun in ("key", "API key"), ("webhook", "webhook"):
            if names := [row.name for row in self.credentials if row.kind == kind]:
                end = "for good" if for_good else "until a version is live again"
                yield f"Calls with {named(noun, names)} will be refused {end}."
        if chat_field(self.live.plan.document):
            yield "Chat clients will no longer find this workflow as a model."

    def _inputs(self, edition: Edition, names: dict[str, str | None]) -> Iterator[str]:
        old, new = self.live.inputs, edition.inputs
        for name, field in old.items():
            now = names[name]
            if now and now != name and now in new:
                yield f"Callers must send `{now}` in place of `{name}`."
            elif name not in new:
                yield f"A call that sends `{name}` will be refused."
            elif not takes_all_of(new[name], field):
                yield f"The input `{name}` has another type or schema, so calls may be refused."
        was_required = {names[name] or name for name, field in old.items() if field.is_required}
        for name in edition.plan.document.input or ():
            if name in new and new[name].is_required and name not in was_required:
                yield f"A call that doesn't send `{name}` will be refused."

    def _outputs(self, edition: Edition, names: dict[str, str | None]) -> Iterator[str]:
        new = edition.outputs
        for name, field in self.live.outputs.items():
            now = names[name]
            if now and now != name and now in new:
                yield f"Callers will get `{now}` in place of `{name}`."
            elif name not in new:
                yield f"Callers will no longer get `{name}`."
            elif not takes_all_of(field, new[name]):
                yield f"Callers will get `{name}` with another type or schema."

    def _chat(self, edition: Edition) -> Iterator[str]:
        old, new = self.live.plan.document, edition.plan.document
        if not chat_field(old):
            return
        if not chat_field(new):
            yield "Chat clients will be refused, because no messages field is both an input and an output."
        elif old.name != new.name:
            yield f"Chat clients that ask for the model “{old.name}” will be refused. The id still works."


@dataclass(frozen=True)
class Schedules:
    kind: ClassVar[Kind] = "schedules"

    live: Edition
    rows: list[ScheduleRow]

    def broken_by(self, edition: Edition) -> Iterator[str]:
        renaming = Renaming(self.live.plan.document.renames, edition.plan)
        for row in self.rows:
            if row.next_at and (refusal := edition.refusal_of(renaming.values(row.input))):
                yield f"The schedule “{_title(row)}” will start no runs: {refusal}"

    def ended(self, *, for_good: bool) -> Iterator[str]:
        if for_good and self.rows:
            yield f"{counted(len(self.rows), 'schedule')} will be deleted."
        elif titles := [_title(row) for row in self.rows if row.next_at]:
            yield f"No run will be started by {named('schedule', titles)}. Missed times are not made up."


def _title(row: ScheduleRow) -> str:
    return Cron(row.cron, row.timezone).in_words
