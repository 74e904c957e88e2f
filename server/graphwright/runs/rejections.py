"""Finds the model-written text that a person rejected, by following a run's writes through its events."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import or_

from pydantic_core import to_json
from sqlmodel import Session, col, select

from graphwright.language.plan import NodePlan
from graphwright.language.review import is_model
from graphwright.runs import checkpoints
from graphwright.runs.branch_history import Position, positions, replaced_value
from graphwright.runs.graphs import graphs_of_run
from graphwright.runs.holdings import Holdings, View
from graphwright.runs.memory import load_memos
from graphwright.runs.pinning import PinnedDocument
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import EventRow, PauseRow
from graphwright.runtime import keys
from graphwright.runtime.ledger import Ledger, MemoTable
from graphwright.runtime.locating import Graphs
from graphwright.storage.paging import A_FEW_AT_A_TIME
from graphwright_nodes.kit import Json, Write

REJECTED = "rejected"


@dataclass(frozen=True)
class _Answer:
    event: EventRow
    shown: set[str]
    rejects: bool
    # It is in the `known` of each view that comes after the answer.
    bit: int


@dataclass(eq=False)
class _Text:
    """A write that a model made, or that comes from one."""

    value: Json
    sources: list["_Text"]
    # A draft takes its own answer. Any other text is a copy, and is rejected if a source is.
    is_draft: bool
    # If a model or a person wrote it, what came before on their branch. They rewrote what was rejected there.
    written_after: int | None = None
    answer: _Answer | None = None
    is_reviewed: bool = False
    # The bits of the later writes to its field. A parallel branch doesn't know them.
    superseded_by: int = 0

    def is_left_out_of(self, value: Json, known: int) -> bool:
        """A node that reads a conversation doesn't copy a draft of an earlier round, unless it quotes it."""
        if not (self.superseded_by & known and self.is_reviewed):
            return False
        parts = [part.get("content", part) if isinstance(part, dict) else part for part in _items(self.value)]
        written = to_json(value)
        return not any(part and to_json(part).strip(b'"') in written for part in parts)


_Fields = View[_Text]


@dataclass
class Withheld:
    fields: set[str]
    messages: set[bytes]

    def removed_from(self, values: dict[str, Json]) -> dict[str, Json]:
        return {
            name: [item for item in value if _identity(item) not in self.messages]
            if self.messages and isinstance(value, list)
            else value
            for name, value in values.items()
            if name not in self.fields
        }


def rejected_text(session: Session, pinned: PinnedDocument, run: str) -> Withheld:
    """The rejected messages, and the other fields that still hold rejected text."""
    answers = session.exec(select(PauseRow.answer).filter_by(run=run, kind="approval", status="answered"))
    if not any(answer and answer["choice"] == REJECTED for answer in answers.all()):
        return Withheld(set(), set())
    ledger = Ledger(MemoTable(load_memos(session, run)), keys.TOP)
    trail = _Trail(
        pinned,
        graphs_of_run(session, run, pinned.plan),
        checkpoints.first(session, run).data["values"],
        ledger,
    )
    events = select(EventRow).where(
        EventRow.run == run, col(EventRow.type).in_(("node.finished", "node.kept", "state.edited"))
    )
    rows = session.exec(events.order_by(col(EventRow.seq)), execution_options=A_FEW_AT_A_TIME)
    happened: Iterator[EventRow | Position] = heapq.merge(
        WholeWrites(session).rows(rows), positions(session, run), key=lambda each: each.seq
    )
    for each in happened:
        if isinstance(each, Position):
            trail.move_to(session, each)
        else:
            trail.add(each)
    rejected = trail.rejected()
    fields = trail.holdings(keys.TOP).fields_with(rejected)
    return Withheld(
        fields - {name for name, field in pinned.plan.fields.items() if field.type == "messages"},
        {message for message, text in trail.messages.items() if message and text in rejected},
    )


def _items(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value]


def _identity(message: Json) -> bytes:
    """An edit may keep a message's id, so the content counts too. Empty for what is no message."""
    is_message = isinstance(message, dict) and "role" in message and "id" in message
    return to_json([message["id"], message.get("content")]) if is_message else b""


def _own_and_further_writes(finished: dict[str, Json]) -> tuple[list[Write], list[Write]]:
    """Of a `node.finished` event. The further writes are those of the node's `then`."""
    writes = [Write(*write) for write in finished.get("each_write") or finished["writes"].items()]
    last = {write.field: number for number, write in enumerate(writes)}
    further = [last[name] for name in finished.get("then", ())]
    return [w for number, w in enumerate(writes) if number not in further], [writes[n] for n in further]


class _Trail:
    def __init__(
        self, pinned: PinnedDocument, graphs: Graphs, opening: dict[str, Json], ledger: Ledger
    ) -> None:
        self._graphs, self._review, self._ledger = graphs, pinned.review, ledger
        # By visit: what it wrote, for a resumed visit that keeps its result.
        self._written: defaultdict[str, list[tuple[Write, _Text | None]]] = defaultdict(list)
        self._texts: list[_Text] = []
        self._numbers = count()
        self._scopes: dict[str, Holdings[_Text]] = {keys.TOP: Holdings(View())}
        self._inside: defaultdict[str, list[Holdings[_Text]]] = defaultdict(list)
        # The text that first had each message, wherever it was copied later.
        self.messages: dict[bytes, _Text | None] = {
            _identity(item): None for value in opening.values() for item in _items(value)
        }

    def holdings(self, scope: str) -> Holdings[_Text]:
        """The texts in each field of a scope. An inner graph starts with those that its node gives it."""
        if scope not in self._scopes:
            holder, around = keys.visit_holding(scope), keys.parent_scope(scope)
            outer, node = (
                self.holdings(around).read_by(holder),
                self._graphs.node(around, keys.scope_path(scope)),
            )
            holdings = Holdings(
                outer.copy() if node is None or node.shared_nodes else View(known=outer.known)
            )
            if (origin := self._ledger.of(scope).origin) and origin.continues:
                holdings = self.holdings(origin.scope).copy()
            elif node and node.nesting and (sources := outer.among(node.own_reads)):
                for name in node.nesting.given:
                    # Each item of a map is approved or rejected by itself.
                    given = self._new(_Text(None, sources, is_draft=True))
                    holdings.base.write(name, next(self._numbers), given, is_added=False)
            self._scopes[scope] = holdings
            self._inside[holder].append(holdings)
        return self._scopes[scope]

    def move_to(self, session: Session, position: Position) -> None:
        """Where the passes of a loop have met, a `replace` field keeps the text of only one of them."""
        holdings, graph = self.holdings(position.scope), self._graphs.of_scope(position.scope)
        holdings.move_to(position.frame)
        fields = graph.fields if graph and graph.is_independent else {}
        for branch, view in holdings.views.items():
            for name, texts in view.fields.items():
                if len(texts) > 1 and name in fields and fields[name].combine == "replace":
                    value = replaced_value(session, position, branch, name)
                    view.fields[name] = {n: text for n, text in texts.items() if text.value == value} or texts

    def add(self, event: EventRow) -> None:
        data = event.data
        holdings, graph = self.holdings(data["scope"]), self._graphs.of_scope(data["scope"])
        if event.type == "state.edited":
            for name in data["values"]:
                field = graph and graph.fields.get(name)
                holdings.edit(name, is_added=not field or field.combine != "replace")
            return
        before, fields = holdings.read_by(data["visit"]), holdings.written_by(data["visit"])
        inside = self._inner_runs(data["visit"])
        fields.known |= reduce(or_, (each.known for each in inside), 0)
        node = self._graphs.node(data["scope"], event.node or "")
        if node and graph:
            targets = (target for port in data["ports"] for target in graph.targets(node.id, port))
            fields.has_ended = graph.nodes.keys().isdisjoint(targets)
        is_approval = bool(node and node.consent_port)
        # A node that a resume has removed may have been a model or an approval.
        is_author = node is None or is_model(node)
        kept, written = self._written.get(data.get("source") or ""), self._written[data["visit"]]
        writes, further = ([], []) if kept else _own_and_further_writes(data)
        for write, text in kept or ():
            self._store(fields, node, write, text)
        for write in writes:
            name, value, overwrite = write
            if is_approval:  # It overwrites what a person edited. Their comment is no draft.
                sources = before.among([name]) if overwrite else []
            else:
                sources = self._sources(node, inside, before, name) if node else []
            if node and is_model(node):  # An agent's files belong to the reply that it wrote first.
                sources = [*sources, *(text for _, text in written if text)]
            # A model may have written the very settings of a planned node.
            is_planned = not (is_approval or sources) and self._graphs.plan.is_planned(event.node or "")
            if is_author or is_planned or (is_approval and sources):
                written.append((write, self._new(_Text(value, sources, True, before.known))))
            else:
                written.append((write, self._copy(value, sources, fields)))
            self._store(fields, node, *written[-1])
        if REJECTED in data["ports"] and (is_approval or node is None):
            self._answer(event, node, before, fields, rejects=True)
        elif node and node.consent_port in data["ports"]:
            self._answer(event, node, before, fields, rejects=False)
        after = View({**before.fields, **{write.field: fields.fields[write.field] for write in writes}})
        copies = [
            self._copy(value, after.among(node.then_sources_of(name) if node else after.fields), fields)
            for name, value, _ in further
        ]
        for write, copy in zip(further, copies, strict=True):
            written.append((write, copy))
            self._store(fields, node, write, copy)

    def _copy(self, value: Json, sources: list[_Text], fields: _Fields) -> _Text | None:
        sources = [text for text in sources if not text.is_left_out_of(value, fields.known)]
        return self._new(_Text(value, sources, is_draft=False)) if sources else None

    def _store(self, fields: _Fields, node: NodePlan | None, write: Write, text: _Text | None) -> None:
        name, value, overwrite = write
        number = next(self._numbers)
        for old in fields.among([name]) if text else ():
            old.superseded_by |= 1 << number
        for message in _items(value):
            self.messages.setdefault(_identity(message), text)
        field = node.fields.get(name) if node else None
        is_added = field and (field.type == "messages" or not (overwrite or field.combine == "replace"))
        fields.write(name, number, text, is_added=bool(is_added))

    def rejected(self) -> set[_Text]:
        rejections: dict[_Text, int] = {}
        for text in self._texts:
            if text.answer:
                bits = text.answer.bit if text.answer.rejects else 0
            else:
                bits = reduce(or_, (rejections.get(source, 0) for source in text.sources), 0)
                bits &= ~(text.written_after or 0)
            if bits:
                rejections[text] = bits
        return set(rejections)

    def _new(self, text: _Text) -> _Text:
        self._texts.append(text)
        return text

    def _inner_runs(self, visit: str) -> list[Holdings[_Text]]:
        for place in self._ledger.of(keys.parent_scope(visit)).places(visit):
            # An inner run that had finished before a resume has no event in its new place.
            if place.origin and place.origin.continues and place.scope not in self._scopes:
                self._inside[visit].append(self.holdings(place.origin.scope))
        return self._inside[visit]

    def _sources(
        self, node: NodePlan, inside: list[Holdings[_Text]], before: _Fields, field: str
    ) -> list[_Text]:
        if node.nesting and inside:
            texts = [text for each in inside for text in each.base.among(node.inner_sources_of(field))]
            return texts + before.among(node.own_reads if node.planned else [])
        return before.among(node.sources_of(field))

    def _answer(
        self, event: EventRow, node: NodePlan | None, before: _Fields, fields: _Fields, *, rejects: bool
    ) -> None:
        shown = {name for name in (node and node.own_reads) or fields.fields if fields.fields.get(name)}
        answer = _Answer(event, shown, rejects, 1 << next(self._numbers))
        fields.known |= answer.bit
        for text, is_old in _with_sources(fields.among(shown), fields.known):
            text.is_reviewed = True
            # An old draft keeps its answer: this one is about the text that came after it.
            if text.is_draft and (
                text.answer is None or (not is_old and self._overrules(answer, text.answer, before))
            ):
                text.answer = answer

    def _overrules(self, later: _Answer, earlier: _Answer, before: _Fields) -> bool:
        """A rejection always does. An approval must be of the same field, and not on a parallel branch."""
        paths = earlier.event.node or "", later.event.node or ""
        comes_after = bool(earlier.bit & before.known) and self._review.leads_to(*paths)
        return later.rejects or (bool(later.shown & earlier.shown) and comes_after)


def _with_sources(texts: list[_Text], known: int) -> Iterator[tuple[_Text, bool]]:
    """The texts and all that they come from, each with whether it or its copy has been superseded."""
    waiting = {(text, bool(text.superseded_by & known)) for text in texts}
    seen = set(waiting)
    while waiting:
        text, is_old = waiting.pop()
        yield text, is_old
        found = {
            (source, bool(source.superseded_by & known) or (is_old and text.written_after is None))
            for source in text.sources
        }
        waiting |= found - seen
        seen |= found
