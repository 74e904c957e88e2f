"""The server's parts inside the test's process, for tests that make many runs or look beneath the API."""

from graphwright.connections.addresses import AddressRule
from graphwright.connections.vault import Vault
from graphwright.files.store import open_store
from graphwright.hashing import digest
from graphwright.language.checks import check
from graphwright.parts import Parts, node_services
from graphwright.runs import events, status
from graphwright.runs.event_types import RunStarted
from graphwright.runs.pinning import PinnedDocument
from graphwright.runs.starting import Origin, RunRequest, add_run, new_run
from graphwright.storage.database import DATABASE_FILE, Database
from graphwright.worker.direct import dispatch_directly


def open_parts(folder, rule=None, *, url=None, dispatch=True, max_runs=2000, project=None):
    database = Database(url or folder / DATABASE_FILE)
    rule = rule or AddressRule(server_on_loopback=True)
    services = node_services(database, Vault(folder), rule, {}, open_store(database, folder), project)
    parts = Parts(database, services, max_runs=max_runs)
    if dispatch:
        dispatch_directly(database, parts.executor, parts.loop)
    return parts


def run_saved(parts, workflow, input=None, thread=None):
    run, _ = parts.starter.start(RunRequest(workflow.id, input or {}, thread=thread), Origin())
    return parts.runs.get(run, 60)


def run_unchecked(parts, document, input=None):
    """Runs a document whatever the checker says of it."""
    pinned = PinnedDocument(digest(document), document, check(document).plan, parts.sandbox)
    with parts.database.write() as transaction:
        add_run(transaction, pinned, run := new_run(pinned, "default", "unsaved", None, input=input or {}))
        status.enqueue(transaction, run, RunStarted())
    return parts.runs.get(run.id, 120)


def finished_nodes(parts, run):
    with parts.database.read() as session:
        return [
            event.node for event in events.read(session, run.id, 0, 10**6) if event.type == "node.finished"
        ]
