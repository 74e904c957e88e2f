"""Starting the run that a request asks for: of the draft or a version, and once for each idempotency key."""

from dataclasses import dataclass, field
from typing import Literal

from sqlmodel import Session

from graphwright.compiler.keys import digest
from graphwright.runs import lifecycle
from graphwright.runs.engine import Engine
from graphwright.runs.pinning import Pinned
from graphwright.runs.publishing import versions
from graphwright.runs.publishing.credentials import Credential
from graphwright.runs.refusal import Refusal
from graphwright.runs.threads import first_on_thread
from graphwright.storage.publishing_tables import CredentialRow, ReceiptRow
from graphwright.storage.tables import now
from graphwright_nodes.kit import Json


@dataclass(frozen=True)
class Order:
    workflow: str
    input: dict[str, Json]
    # None is the draft.
    version: int | Literal["live"] | None = "live"
    thread: str | None = None
    queue: bool = False
    pause_before: list[str] = field(default_factory=list)


def start(
    engine: Engine, order: Order, by: Credential | None, idempotency_key: str | None, person: str | None
) -> tuple[str, bool]:
    """The run's id, and whether it is new."""
    receipt = None
    if idempotency_key:
        key = digest([order.workflow, by.id if by else person, idempotency_key])
        receipt = ReceiptRow(key=key, workflow=order.workflow, request=digest(_sorted(vars(order))), run="")
        # Before the version is looked up: a repeat is answered even if none is live any more.
        with engine.database.read() as session:
            if earlier := _repeated(session, receipt):
                return earlier, False
    pinned, version = _pin(engine, order)
    with engine.database.write() as transaction:
        if receipt and (earlier := _repeated(transaction, receipt)):
            return earlier, False
        if by:
            _let_in(transaction, by, order)
        run = lifecycle.admit(
            engine,
            transaction,
            pinned,
            order.workflow,
            order.input,
            order.thread,
            queue=order.queue,
            pause_before=order.pause_before,
            version=version,
            started_by=[person] if person else [],
            trigger=by and {"kind": by.kind, "id": by.id, "name": by.name, "outputs": pinned.outputs},
        )
        if receipt:
            receipt.run = run.id
            transaction.add(receipt)
    return run.id, True


def _pin(engine: Engine, order: Order) -> tuple[Pinned, int | None]:
    if order.version is None:
        return engine.pins.current(order.workflow), None
    return versions.pinned(engine, order.workflow, order.version)


def _sorted(value: Json) -> Json:
    """A sender may write a repeat's keys in another order."""
    if isinstance(value, dict):
        return {key: _sorted(value[key]) for key in sorted(value)}
    return [_sorted(item) for item in value] if isinstance(value, list) else value


def _repeated(session: Session, receipt: ReceiptRow) -> str | None:
    earlier = session.get(ReceiptRow, receipt.key)
    if earlier and earlier.request != receipt.request:
        message = "This Idempotency-Key was used for another request. Give each its own."
        raise Refusal(409, "idempotency-conflict", message)
    return earlier.run if earlier else None


def _let_in(session: Session, by: Credential, order: Order) -> None:
    if (row := session.get(CredentialRow, by.id)) is None:
        raise Refusal(401, "unauthorized", f"This {by.kind} has been revoked.")
    row.used_at = now()
    first = None if order.thread is None else first_on_thread(session, order.workflow, order.thread)
    if first and first.version is None and first.trigger is None:
        raise Refusal(403, "forbidden", "This thread was begun on the draft. Use another name.")
