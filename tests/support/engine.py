"""The server's engine inside the test's process, for tests that make many runs or look beneath the API."""

from graphwright.compiler.keys import digest
from graphwright.runs import events, lifecycle, status
from graphwright.runs.addresses import AddressRule
from graphwright.runs.direct import DirectDispatcher
from graphwright.runs.engine import Engine
from graphwright.runs.pinning import Pinned
from graphwright.workflow.checks import check


def open_engine(folder, rule=None):
    engine = Engine(folder, rule or AddressRule(server_on_loopback=True))
    DirectDispatcher(engine)
    return engine


def run_unchecked(engine, document, input=None):
    """Runs a document whatever the checker says of it."""
    pinned = Pinned(digest(document), document, check(document).plan, engine.sandbox)
    with engine.database.write() as transaction:
        run = lifecycle.add_run(transaction, pinned, "unsaved", None, input=input or {})
        status.enqueue(engine, transaction, run, "run.started")
    return lifecycle.settled(engine, run.id, 120)


def finished_nodes(engine, run):
    with engine.database.read() as session:
        return [
            event.node for event in events.read(session, run.id, 0, 10**6) if event.type == "node.finished"
        ]
