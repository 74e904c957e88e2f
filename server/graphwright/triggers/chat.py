"""Published workflows that hold a conversation, and the reply that a run adds to one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlalchemy import Text, type_coerce
from sqlmodel import Session, select

from graphwright.language.checks.apart import parallel_pairs
from graphwright.language.plan import GraphPlan
from graphwright.publishing.chats import chat_field
from graphwright.runs.events import Event
from graphwright.runs.pinning import PinnedDocument
from graphwright.runs.rejections import REJECTED
from graphwright.runs.stored_writes import WholeWrites
from graphwright.runs.tables import EventRow
from graphwright.triggers.caller_view import plain_text
from graphwright_nodes.kit import Json
from graphwright_nodes.support.models.history import attached

_INPUT_ID_PREFIX = "given-"
_SEPARATOR = "\n\n"


@dataclass(frozen=True)
class ChatWorkflow:
    id: str
    pinned: PinnedDocument

    @property
    def field(self) -> str:
        return chat_field(self.pinned.document)

    def input(self, messages: list[dict[str, Json]]) -> dict[str, Json]:
        return {
            self.field: [{**message, "id": f"{_INPUT_ID_PREFIX}{n}"} for n, message in enumerate(messages)]
        }

    def reply(self, output: dict[str, Json] | None) -> str:
        return _SEPARATOR.join(_added_texts((output or {}).get(self.field)).values())

    def reply_files(self, output: dict[str, Json] | None) -> dict[str, Json]:
        """The key that a reply with files has. OpenAI's form has no place for them."""
        added = filter(_is_added, (output or {}).get(self.field) or ())
        files = [file for message in added for file in attached(message)]
        return {"attachments": files} if files else {}

    def was_cut(self, session: Session, run: str) -> bool:
        """Whether a model reached its limit of tokens while it wrote to the conversation."""
        finished = select(EventRow.data).where(EventRow.run == run, EventRow.type == "node.finished")
        steps = session.exec(finished.where(type_coerce(EventRow.data, Text).contains('"cut"')))
        cut, whole = [step for step in steps if "cut" in step.get("marks", ())], WholeWrites(session)
        return any(self.field in whole.data("node.finished", step)["writes"] for step in cut)


def _is_added(message: Json) -> bool:
    return message["role"] == "assistant" and not message["id"].startswith(_INPUT_ID_PREFIX)


def _added_texts(messages: list[Json] | None) -> dict[str, str]:
    """By id, the texts of the new assistant messages in a messages field, or in a write to one."""
    return {
        message["id"]: text
        for message in messages or ()
        if _is_added(message) and (text := plain_text(message["content"]))
    }


@dataclass
class _VisitText:
    texts: list[str] = field(default_factory=list)
    is_complete: bool = False


def _racing_writers(
    graph: GraphPlan, field: str, prefix: str = "", *, is_racing: bool = False
) -> Iterator[str]:
    """The paths of the nodes that write a field while an independent branch beside them may too."""
    topology = graph.topology
    writers = [node for node in graph.listed if field in node.writes and node.id in topology.index]
    mask = topology.mask(node.id for node in writers)
    pairs = parallel_pairs(graph) if graph.is_independent and graph.has_splits else None
    for node in writers:
        if races := is_racing or bool(pairs and pairs[topology.index[node.id]] & mask):
            yield prefix + node.id
        if node.inner and node.inner.shares_state:
            yield from _racing_writers(node.inner, field, f"{prefix}{node.id}/", is_racing=races)


class StreamedReply:
    """Builds the reply from a run's events. A stream can add text, but can't take it back."""

    def __init__(self, chat: ChatWorkflow) -> None:
        plan, self._review, self._field = chat.pinned.plan, chat.pinned.review, chat.field
        # If a later step may replace the messages, the reply is known only at the end.
        self._only_grows = plan.fields[chat.field].combine in ("messages", "add") and not any(
            chat.field in node.overwrites for node in plan.listed
        )
        # Their texts come in any order, and are merged in a fixed one.
        self._racing = set(_racing_writers(plan, chat.field))
        self._visits: dict[str, _VisitText] = {}
        self._told: set[str] = set()
        self._sent = ""

    def next_text(self, events: list[Event]) -> str:
        for event in events:
            # After a rejection, only the run's output says which text is withheld.
            if event.type == "approval.answered" and event.data["choice"] == REJECTED:
                self._only_grows = False
            if self._only_grows:
                self._add_event(event)
        texts: list[str] = []
        for visit in self._visits.values():
            texts += visit.texts
            if not visit.is_complete:  # Parallel nodes are streamed one after the other.
                break
        return self.unsent_part(_SEPARATOR.join(texts)) or ""

    def unsent_part(self, reply: str) -> str | None:
        """Returns the rest of `reply`, or None if it doesn't start with the text that was sent."""
        if not reply.startswith(self._sent):
            return None
        rest, self._sent = reply[len(self._sent) :], reply
        return rest

    def _add_event(self, event: Event) -> None:
        path = event.node or ""
        node = self._review.node(path)
        if (
            node is None
            or self._field not in node.writes
            or "visit" not in event.data
            or event.type == "node.kept"
        ):
            return
        # A subgraph that shares the state only repeats the writes of the nodes inside it, but for `then`.
        if node.shared_nodes and self._field not in event.data.get("then", ()):
            return
        visit = self._visits.setdefault(event.data["visit"], _VisitText())
        if path in self._racing or not self._review.is_final(path):
            # This text may still be edited, or come after another. It and all later text wait for the end.
            visit.is_complete = event.type == "node.finished" and self._field not in event.data["writes"]
        elif event.type == "token" and self._review.streamed_output(path) == self._field:
            if event.data["first"] or not visit.texts:
                visit.texts.append("")
            visit.texts[-1] += event.data["text"]
        elif event.type == "node.retrying":
            del visit.texts[-1:]
        elif event.type == "node.finished":
            # A graph with its own state hands back the messages that it was given, too.
            texts = _added_texts(event.data["writes"].get(self._field))
            visit.texts, visit.is_complete = (
                [text for id, text in texts.items() if id not in self._told],
                True,
            )
            self._told.update(texts)


class StopTexts:
    """Cuts a reply before the first of a client's stop texts, however the reply is split into pieces."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._held = ""
        self.is_cut = False

    def feed(self, piece: str) -> str:
        """Returns what can be sent now. The end is held back, since a stop text may start there."""
        return self._release(piece, max(map(len, self._texts), default=1) - 1)

    def finish(self, piece: str) -> str:
        return self._release(piece, 0)

    def _release(self, piece: str, hold: int) -> str:
        if self.is_cut:
            return ""
        text = self._held + piece
        end = max(0, len(text) - hold)
        if starts := [start for stop in self._texts if 0 <= (start := text.find(stop)) < end]:
            end, self.is_cut = min(starts), True
        self._held = text[end:]
        return text[:end]
