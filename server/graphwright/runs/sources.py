"""Finds, in the runs' events, the passages that a conversation has used and the numbers that they have."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Text, type_coerce
from sqlmodel import Session, col, select

from graphwright.knowledge.search import Passage
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import EventRow, RunRow
from graphwright.runs.views import require_run
from graphwright.runtime.citations import Citations
from graphwright.runtime.keys import top_step
from graphwright.storage.paging import A_FEW_AT_A_TIME
from graphwright_nodes.core.citations import passage_key
from graphwright_nodes.core.schemas import misfit
from graphwright_nodes.kit import Json

# A list that a workflow made itself, or an old run, may lack the other keys.
_PASSAGE = {**Passage.model_json_schema(), "required": ["text", "source", "document", "page", "score"]}
_PASSAGES = {"type": "array", "minItems": 1, "items": _PASSAGE}
_SEARCHES = (col(EventRow.type) == "node.detail") & type_coerce(EventRow.data, Text).contains(
    '"kind":"search"'
)
_WRITES = col(EventRow.type) == "node.finished"
_MAY_HOLD_PASSAGES = type_coerce(EventRow.data, Text).contains('"score"')
_RUNS_AT_ONCE = 500
_BRACKETS = re.compile(r"[\[【][\d\s,，、;^]{1,40}[\]】]")
_ESCAPED_IN_JSON = re.compile(r'["\\\x00-\x1f]')


class _Stretch(NamedTuple):
    """The part of a run that a conversation went through. A fork goes on with its origin's `turn`."""

    run: str
    turn: str
    before_step: int | None = None


def by_message(session: Session, run_id: str) -> dict[str, list[Passage]]:
    """For each assistant message on the run's thread, the passages that its run found before it.

    A message also gets each passage of an earlier run whose number it cites.
    """
    sources: dict[str, list[Passage]] = {}
    found: dict[str, dict[str, Passage]] = {}
    latest: dict[int, Passage] = {}
    history = _history(session, require_run(session, run_id))
    for stretch in history if _having(session, history, _MAY_HOLD_PASSAGES) else ():
        own = found.setdefault(stretch.turn, {})
        for data in _events(session, stretch, _SEARCHES | _WRITES):
            for value in [data.get("passages")] if "kind" in data else data["writes"].values():
                if answer := _assistant_message(value):
                    earlier = _cited(answer) & latest.keys() - {each.number for each in own.values()}
                    if passages := [*own.values(), *map(latest.__getitem__, earlier)]:
                        sources[str(answer.get("id"))] = sorted(passages, key=lambda each: each.number)
                elif isinstance(value, list) and not misfit(value, _PASSAGES):
                    for place, item in enumerate(value, 1):
                        passage = Passage(**{"number": place, "headings": [], **item})
                        if own.setdefault(passage_key(item), passage) is passage:
                            latest[passage.number] = passage
    return sources


def citations_of(session: Session, run_id: str, state: Mapping[str, Json]) -> Citations:
    """What the run has numbered so far. An earlier run's passage keeps its number while `state` has it."""
    citations, history = Citations(), _history(session, require_run(session, run_id))
    taken: dict[int, str] = {}
    held = to_json(state).decode() if len(history) > 1 else ""
    for stretch in _having(session, history, _SEARCHES):
        is_own = stretch.turn == history[-1].turn
        for data in _events(session, stretch, _SEARCHES):
            passages = [each for each in data.get("passages", ()) if "number" in each]
            for passage in passages:
                if is_own or max(_ESCAPED_IN_JSON.split(passage["text"]), key=len) in held:
                    taken[passage["number"]] = passage_key(passage)
            if passages and stretch.run == run_id:
                search = {"knowledge": data["knowledge"], "query": data["query"], "passages": passages}
                citations.by_visit[data["visit"]].append(search)
    # Of a passage that has had two numbers, the higher one stays, so that new numbers come after both.
    highest = {key: number for number, key in sorted(taken.items())}
    citations.numbers = dict(sorted(highest.items(), key=lambda item: item[1]))
    return citations


def _history(session: Session, run: RunRow) -> list[_Stretch]:
    """The runs up to this one, oldest first."""
    on_thread = select(RunRow.id, RunRow.forked_from).where(
        RunRow.thread_key == run.thread_key,
        RunRow.thread_owner == run.thread_owner,
        RunRow.workflow == run.workflow,
        col(RunRow.number) <= run.number,
    )
    stretches: list[_Stretch] = []
    for id, forked_from in session.exec(on_thread.order_by(col(RunRow.number))).all():
        turn = id
        # The origin of a fork may have been pruned.
        if origin := forked_from and session.exec(select(RunRow).where(RunRow.id == forked_from)).first():
            earlier, fork_step = _history(session, origin), _first_step(session, id)
            turn = earlier[-1].turn
            for each in earlier:
                ends = filter(None, [each.before_step, fork_step if each.turn == turn else None])
                stretches.append(each._replace(before_step=min(ends, default=None)))
        stretches.append(_Stretch(id, turn))
    return stretches


def _having(session: Session, history: list[_Stretch], which: ColumnElement[bool]) -> list[_Stretch]:
    """The stretches that have such events. A query for each would make a long thread slow."""
    runs: set[str] = set()
    for start in range(0, len(history), _RUNS_AT_ONCE):
        among = col(EventRow.run).in_([each.run for each in history[start : start + _RUNS_AT_ONCE]])
        runs.update(session.exec(select(EventRow.run).where(among, which).distinct()))
    return [each for each in history if each.run in runs]


def _first_step(session: Session, run: str) -> int | None:
    query = select(EventRow.data).where(EventRow.run == run, EventRow.type == "node.started")
    data = session.exec(query.order_by(col(EventRow.seq)).limit(1)).first()
    return top_step(data["visit"]) if data else None


def _events(session: Session, stretch: _Stretch, which: ColumnElement[bool]) -> Iterator[Json]:
    query = select(EventRow.type, EventRow.data).where(EventRow.run == stretch.run, which)
    whole = WholeWrites(session)
    for type, data in session.exec(query.order_by(col(EventRow.seq)), execution_options=A_FEW_AT_A_TIME):
        if stretch.before_step is None or top_step(data["visit"]) < stretch.before_step:
            yield whole.data(type, data)


def _assistant_message(value: Json) -> Json:
    """The assistant's message that a write ends with."""
    last = value[-1] if isinstance(value, list) and value else None
    return last if isinstance(last, dict) and last.get("role") == "assistant" else None


def _cited(message: Json) -> set[int]:
    brackets = " ".join(_BRACKETS.findall(str(message.get("content"))))
    return set(map(int, re.findall(r"\d+", brackets)))
