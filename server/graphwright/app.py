"""The app factory."""

from importlib import import_module
from importlib.metadata import version
from pkgutil import iter_modules

from flask_openapi3 import Info

from graphwright import api
from graphwright.accounts.accounts import ensure_owner
from graphwright.api import access, metrics
from graphwright.api.capacity import Capacity, admit_if_waiting
from graphwright.api.editor import serve_editor
from graphwright.api.gateway import Gateway
from graphwright.api.json_app import AnyText, JsonApp, handle_error, refuse_invalid
from graphwright.api.permissions import guard_routes
from graphwright.api.proxy import trust_proxies
from graphwright.api.refused_calls import RefusedCalls
from graphwright.api.shapes import ErrorAnswer
from graphwright.api.sockets import Sockets
from graphwright.approvals.voting import Voting
from graphwright.connections.vault import Vault, owner_token
from graphwright.debugging.forking import Forker
from graphwright.debugging.history import History
from graphwright.debugging.moving import Mover
from graphwright.debugging.outlook import Outlooks
from graphwright.debugging.preview import Previewer
from graphwright.debugging.resuming import Resumer
from graphwright.debugging.trial import NodeTrials
from graphwright.dependents.effects import Dependents
from graphwright.documents.previews.turns import Previews
from graphwright.erasure.eraser import Eraser
from graphwright.knowledge.bases import KnowledgeBases
from graphwright.notifications.announcer import Announcer
from graphwright.parts import Parts
from graphwright.saved_tests.suite import SavedTests
from graphwright.settings import Settings
from graphwright.single_sign_on.provider import Provider
from graphwright.storage.write_check import WriteCheck
from graphwright.triggers.caller_view import CallerView
from graphwright.triggers.chat_requests import WaitingClients
from graphwright.triggers.rate_limits import RateLimits


def describe_api() -> JsonApp:
    """An app with only the routes, which is enough for the OpenAPI description."""
    app = JsonApp(
        "graphwright",
        info=Info(title="Graphwright", version=version("graphwright")),
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_model=ErrorAnswer,
        validation_error_callback=refuse_invalid,
        doc_ui=False,
        static_folder=None,
    )
    app.url_map.converters["text"] = AnyText
    for module in iter_modules(api.__path__, f"{api.__name__}."):
        if routes := getattr(import_module(module.name), "routes", None):
            app.register_api(routes)
    return app


def create_app(settings: Settings, parts: Parts, vault: Vault) -> Gateway:
    app, database = describe_api(), parts.database
    announcer = Announcer(database, vault, parts.services.outbound, parts.loop)
    own = [vault, announcer, RateLimits(settings.rate_limit), Provider(settings)]
    app.extensions["parts"] = {type(part): part for part in [*own, *_parts_for_routes(parts)]}
    metrics.measure_requests(app, database)
    access.Access(app, settings.token or owner_token(settings.data_dir), vault.key)
    with database.write() as transaction:
        ensure_owner(transaction)
    guard_routes(app)
    app.before_request(admit_if_waiting)
    app.after_request(RefusedCalls(database).note)
    app.register_error_handler(Exception, handle_error)
    serve_editor(app, settings.editor_dir)
    trust_proxies(app, settings.trusted_proxies)
    capacity = Capacity(settings.max_sockets)
    sockets = Sockets(app, database, capacity, settings.client_timeout)
    return Gateway(app, sockets, access.SameOrigin([settings.host, *settings.allowed_hosts]), capacity)


def _parts_for_routes(parts: Parts) -> list[object]:
    """A route gets each of these by its class, with `use`."""
    database, workflows, documents = parts.database, parts.workflows, parts.documents
    services, sandbox, loop = parts.services, parts.sandbox, parts.loop
    resumer, forker = (
        Resumer(database, documents, sandbox),
        Forker(database, documents, parts.starter, sandbox),
    )
    outlooks = Outlooks(database, documents, resumer, forker, services, loop)
    return [
        *vars(parts).values(),
        services.catalog,
        services.connections,
        services.files,
        services.outbound,
        services.search,
        KnowledgeBases(database, services.search, loop),
        Dependents(database, documents, services),
        CallerView(database, documents),
        WaitingClients(database),
        Eraser(database, documents, services.files),
        WriteCheck(database),
        Previews(),
        Voting(database, sandbox, loop),
        History(database, documents, sandbox),
        Previewer(database, sandbox, loop),
        resumer,
        forker,
        outlooks,
        Mover(database, resumer, outlooks),
        NodeTrials(database, workflows, documents, services, sandbox, loop),
        SavedTests(database, workflows, documents, sandbox, loop),
    ]
