import copy
import json
import random

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel, func, select

from graphwright.debugging.history import History
from graphwright.runs.tables import CheckpointRow
from graphwright.storage.delta import diff, patch
from tests.support.documents import workflow
from tests.support.parts import open_parts, run_saved


def random_value(chance, depth=3):
    match chance.randrange(4 if depth else 2):
        case 0:
            return chance.choice([None, True, False, 0, 1, 1.0, "", "=", "\0"])
        case 1:
            return "long " * 20 + "x" * chance.randrange(3)
        case 2:
            return [random_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return {chance.choice("abcd"): random_value(chance, depth - 1) for _ in range(chance.randrange(4))}


def changed(chance, value):
    if isinstance(value, list | str) and chance.random() < 0.3:
        start, stop = sorted(chance.randint(0, len(value)) for _ in range(2))
        return value[:start] + ([random_value(chance)] if isinstance(value, list) else "long") + value[stop:]
    if isinstance(value, list) and chance.random() < 0.8:
        return [*value[chance.randrange(2) :], *(random_value(chance) for _ in range(chance.randrange(2)))]
    if isinstance(value, dict) and chance.random() < 0.8:
        items = chance.sample(list(value.items()), len(value)) if chance.random() < 0.2 else value.items()
        return {key: changed(chance, item) for key, item in items if chance.random() < 0.9}
    return random_value(chance) if chance.random() < 0.5 else value


def test_a_change_gives_back_the_very_same_json():
    chance = random.Random(1)
    for _ in range(3000):
        old = random_value(chance)
        new = changed(chance, old)
        stored = json.loads(json.dumps(diff(old, new)))
        assert json.dumps(patch(copy.deepcopy(old), stored)) == json.dumps(new)


def test_a_chats_checkpoints_grow_in_step_with_it_and_every_turn_can_be_read(tmp_path):
    parts, chance = open_parts(tmp_path), random.Random(1)
    inner = {"nodes": {"echo": {"set": {"values": {"messages": "'ok'"}}}}, "edges": ["START -> echo"]}
    chat = workflow(
        "START -> sub", state={"messages": "messages"}, nodes={"sub": {"subgraph": {"graph": inner}}}
    )
    saved, said, runs = parts.workflows.create("default", chat), [], []
    for _ in range(40):
        said.append(chance.randbytes(1024).hex())
        runs.append(run_saved(parts, saved, {"messages": said[-1]}, "one").id)

    with parts.database.read() as session:
        stored = session.exec(select(func.sum(func.length(CheckpointRow.body)))).one()
    assert stored < 4 * len("".join(said))  # Whole copies would take 40 times.
    for turn, run in enumerate(runs, 1):
        assert [
            message["content"]
            for message in History(parts.database, parts.documents, parts.sandbox).state(run, None)[
                "messages"
            ][::2]
        ] == said[:turn]


def test_the_migrations_make_the_tables_that_the_code_expects(parts):
    def is_declared(item, name, kind, reflected, declared):
        return kind != "table" or declared is not None or not reflected

    with parts.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_object": is_declared})
        assert compare_metadata(context, SQLModel.metadata) == []
