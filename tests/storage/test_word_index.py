from graphwright.storage import word_index
from graphwright.storage.database import Database
from graphwright.storage.tables import new_id


def test_common_words_still_count_where_rare_ones_choose_the_chunks(tmp_path, monkeypatch):
    chunks = ["rare pad", "rare common", "rare pad pad", *["common pad"] * 5, *["pad pad"] * 20]
    with Database(tmp_path / "index.sqlite").write() as transaction:
        index = word_index.WordIndex(transaction, new_id())
        index.create()
        index.add(1, 0, [chunk.split() for chunk in chunks])
        index.add(2, 0, [["rare", "common", "hidden"]])
        terms = ["common", "hidden", "rare", "absent"]
        exhaustive = [index.best(terms, [2], limit) for limit in (2, 8)]
        monkeypatch.setattr(word_index, "MOST_SCORED", 4)
        assert [index.best(terms, [2], limit) for limit in (2, 8)] == exhaustive
    assert list(exhaustive[0]) == [(1, 1), (1, 0)]
    assert len(exhaustive[1]) == 8
