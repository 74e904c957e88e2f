"""The keyword index: all that knowledge bases ask of SQLite's FTS5.

Each base has a table of its own, so that a word's rarity is judged within the base.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, text
from sqlmodel import Session

# A chunk, as its edition's number and its position there.
ChunkKey = tuple[int, int]

# A row's id holds both, so an edition is a range of rows.
_SPAN = 2**20


class WordIndex:
    def __init__(self, session: Session, base: str) -> None:
        self._sql = session.connection()
        self._table = f"knowledge_words_{bytes.fromhex(base).hex()}"

    def create(self) -> None:
        options = "tokenize='porter unicode61 remove_diacritics 2'"
        self._sql.execute(text(f"CREATE VIRTUAL TABLE {self._table} USING fts5(terms, {options})"))

    def drop(self) -> None:
        self._sql.execute(text(f"DROP TABLE {self._table}"))

    def add(self, edition: int, start: int, chunks: Sequence[Sequence[str]]) -> None:
        """Index the terms of each chunk, the first being at the position `start`."""
        rows = [
            {"id": id, "terms": " ".join(terms)} for id, terms in enumerate(chunks, edition * _SPAN + start)
        ]
        self._sql.execute(text(f"INSERT INTO {self._table} (rowid, terms) VALUES (:id, :terms)"), rows)

    def remove(self, edition: int, start: int) -> None:
        """Forget an edition's chunks from the position `start` on."""
        span = {"first": edition * _SPAN + start, "end": (edition + 1) * _SPAN}
        self._sql.execute(text(f"DELETE FROM {self._table} WHERE rowid >= :first AND rowid < :end"), span)

    def best(self, terms: Sequence[str], hidden: Collection[int], limit: int) -> dict[ChunkKey, float]:
        """The BM25 scores of the best chunks that hold any of the terms, outside `hidden` editions."""
        if not terms:
            return {}
        query = text(
            f"SELECT rowid, -bm25({self._table}) AS score FROM {self._table}"
            f" WHERE {self._table} MATCH :match AND rowid / {_SPAN} NOT IN :hidden"
            " ORDER BY score DESC, rowid LIMIT :limit"
        ).bindparams(bindparam("hidden", expanding=True))
        match = " OR ".join(map(_quoted, terms))
        rows = self._sql.execute(query, {"match": match, "hidden": list(hidden), "limit": limit})
        return {divmod(id, _SPAN): score for id, score in rows}


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
