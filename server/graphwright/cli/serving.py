"""`graphwright serve`."""

import logging
import os
import signal
import socket
import threading
import webbrowser
from typing import Any

import click
from filelock import FileLock, Timeout
from werkzeug.serving import WSGIRequestHandler, make_server

from graphwright.app import create_app
from graphwright.cli.files import mcp_programs
from graphwright.runs.addresses import AddressRule
from graphwright.runs.dispatch import DurableDispatcher
from graphwright.runs.engine import Engine
from graphwright.runs.knowledge.ingestion import Ingestion
from graphwright.runs.upkeep import Upkeep
from graphwright.settings import Settings, is_loopback
from graphwright.storage.database import NewerDatabase


class _Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def serve(settings: Settings) -> None:
    if settings.database_url:
        raise click.ClickException(
            "This version stores its data in SQLite only. Unset GRAPHWRIGHT_DATABASE_URL."
        )
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    # All that was acknowledged is on disk, so stopping takes the same path as a crash, which is well worn.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: os._exit(0))
    listener = _listen(settings)
    settings.port = listener.getsockname()[1]
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(settings.data_dir / "lock", timeout=2):
            _serve(settings, listener)
    except Timeout:
        raise click.ClickException(
            f"Another Graphwright is using {settings.data_dir}. Stop it first."
        ) from None
    except (NewerDatabase, PermissionError) as error:
        raise click.ClickException(str(error)) from None


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        message = (
            f"Can't listen on {settings.host}, port {settings.port}: {error.strerror}. Try another --port."
        )
        raise click.ClickException(message) from None


def _serve(settings: Settings, listener: socket.socket) -> None:
    engine = Engine(settings.data_dir, AddressRule(is_loopback(settings.host), settings.outbound_allow))
    engine.connections.programs = mcp_programs(settings)
    app: Any = create_app(settings, engine)
    Upkeep(engine, DurableDispatcher(engine).prune).start()
    Ingestion(engine).start()
    server = make_server(
        settings.host, settings.port, app, threaded=True, request_handler=_Handler, fd=listener.fileno()
    )
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"[{host}]" if ":" in host else host
    link = f"http://{address}:{settings.port}/#signin={app.extensions['access'].sign_in_code()}"
    click.echo(
        f"Graphwright is running, with its data in {settings.data_dir}. This link signs you in:\n\n  {link}\n"
    )
    if not settings.no_browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    server.serve_forever()
