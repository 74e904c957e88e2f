"""Deals with the documents that an older reader read, and may have misread.

Their chunks stay until new ones are ready. No embedding service is asked, so it costs nothing.
"""

import logging
import threading

from sqlmodel import select

from graphwright.knowledge import jobs
from graphwright.knowledge.documents import editions_of, lock_base
from graphwright.knowledge.tables import READER_VERSION, READY, TOPIC, EditionRow
from graphwright.knowledge.upgrading import upgrade_index
from graphwright.storage.database import Database, Transaction
from graphwright_nodes.support.documents.formats import format_of, plain_text

_OUTDATED = select(EditionRow).where(EditionRow.reader_version < READER_VERSION, EditionRow.stage == READY)
# How the warning of such a document starts.
_GUESSED = "This file isn't UTF-8, and was read as"
_WAS_GUESSED = "This file isn't UTF-8. Its encoding was guessed, so its chunks may be wrong."
_WAS_READ_EARLIER = (
    "An earlier version of Graphwright read this file, and may have misread tables or kept hidden text. "
    "Index it again, which embeds it again."
)

log = logging.getLogger(__name__)


def upgrade_in_background(database: Database) -> None:
    def upgrade() -> None:
        try:
            upgrade_index(database)
            read_outdated_again(database)
        except Exception:
            log.exception("Knowledge bases couldn't be upgraded. The next start will try again")

    threading.Thread(target=upgrade, name="knowledge", daemon=True).start()


def read_outdated_again(database: Database) -> None:
    with database.read() as session:
        outdated = [(edition.base, edition.number) for edition in session.exec(_OUTDATED)]
    for base, number in outdated:
        with database.write() as transaction:
            lock_base(transaction, base)
            if edition := transaction.exec(_OUTDATED.filter_by(number=number)).first():
                _read_again(transaction, edition)


def _read_again(transaction: Transaction, edition: EditionRow) -> None:
    edition.reader_version = READER_VERSION
    transaction.changed.add(TOPIC)
    kept = {"base", "document", "name", "upload", "size", "embeddings", "encoding", "created_at"}
    again = EditionRow(**edition.model_dump(include=kept))
    has_newer = len(editions_of(transaction, edition.base, edition.document)[edition.document]) > 1
    is_paid = bool((edition.embeddings or {}).get("connection"))
    if not has_newer and not is_paid:
        jobs.queue(transaction, again)
    elif not has_newer and (edition.warning or "").startswith(_GUESSED):
        again.stage, again.error, again.needs_encoding = "reading", _WAS_GUESSED, True
        transaction.add(again)
    elif format_of(edition.name).text is not plain_text:
        edition.warning = " ".join(filter(None, [edition.warning, _WAS_READ_EARLIER]))
