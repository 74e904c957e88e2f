"""Where the packages are put together. Only `app.py` and the commands see all of them."""

from collections.abc import Mapping

from graphwright.approvals import stuck
from graphwright.connections.addresses import AddressRule
from graphwright.connections.mcp_programs import OperatorServer
from graphwright.connections.outbound import Outbound
from graphwright.connections.store import Connections
from graphwright.connections.vault import Vault
from graphwright.event_loop import EventLoop
from graphwright.files.store import FileStore
from graphwright.knowledge.embedding import Embedder
from graphwright.knowledge.search import Search
from graphwright.notifications import webhook
from graphwright.publishing.versions import Versions
from graphwright.runs.executor import Executor
from graphwright.runs.lifecycle import Runs
from graphwright.runs.node_services import NodeServices
from graphwright.runs.pinning import PinnedDocuments
from graphwright.runs.reducing import ProjectSandbox
from graphwright.runs.starting import RunStarter
from graphwright.saved_tests import store as saved_tests
from graphwright.storage.database import Database
from graphwright.team_code import Project
from graphwright.triggers import credentials, renaming
from graphwright.triggers.schedules import Schedules
from graphwright.worker.cancelling import Canceller
from graphwright.worker.workers import Workers
from graphwright.workflows.store import Workflows


def node_services(
    database: Database,
    vault: Vault,
    rule: AddressRule,
    mcp_programs: Mapping[str, OperatorServer],
    files: FileStore,
    project: Project | None = None,
) -> NodeServices:
    connections, outbound = Connections(database, vault, mcp_programs), Outbound(rule)
    search = Search(database, Embedder(connections, outbound))
    return NodeServices(connections, search, outbound, project or Project(), files, vault.key)


class Parts:
    """What every process needs to run workflows. No run starts until a dispatcher from `worker/` is added."""

    def __init__(self, database: Database, services: NodeServices, max_runs: int) -> None:
        self.database, self.services = database, services
        self.loop = EventLoop()
        self.sandbox = ProjectSandbox(services.project)
        self.workflows = Workflows(database)
        self.documents = PinnedDocuments(database, self.sandbox)
        self.starter = RunStarter(database, self.documents, max_runs)
        self.runs = Runs(database, self.documents)
        self.versions = Versions(database, self.workflows, self.documents)
        self.schedules = Schedules(database, self.versions, self.starter)
        self.workers = Workers(database)
        self.executor = Executor(database, self.documents, services, self.workers.id, self.workers.alive)
        self.canceller = Canceller(database, self.executor, self.workers, self.loop)

        hooks = database.hooks
        hooks.run_cancelled.add(self.canceller.on_run_cancelled)
        hooks.approval_needs_people.add(webhook.announce)
        hooks.role_ended.add(stuck.after_role_ended)
        hooks.group_changed.add(stuck.after_group_changed)
        hooks.tests_imported.add(saved_tests.import_tests)
        hooks.version_made_live.add(renaming.follow_renames)
        hooks.builder_removed.add(credentials.transfer_or_stop)
