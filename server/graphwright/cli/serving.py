"""`graphwright serve`."""

import socket
import threading
import webbrowser

import click

from graphwright.api.gateway import Gateway
from graphwright.app import create_app
from graphwright.cli.errors import explain_errors
from graphwright.cli.http_server import serve_forever
from graphwright.cli.process import Process, prepare
from graphwright.connections.vault import TOKEN_FILE, owner_token
from graphwright.settings import Settings

_MIN_TOKEN_LENGTH = 24


def serve(settings: Settings) -> None:
    if settings.no_worker and not settings.database_url:
        raise click.UsageError("--no-worker needs GRAPHWRIGHT_DATABASE_URL, or nothing could run workflows.")
    if settings.is_exposed:
        _require_long_token(settings)
    prepare(settings)
    listener = _listen(settings)
    settings.port = listener.getsockname()[1]
    serve_forever(_start(settings), listener, settings.client_timeout)


def _require_long_token(settings: Settings) -> None:
    """Token guesses aren't rate-limited, so the token must be long."""
    with explain_errors(settings):
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        token = settings.token or owner_token(settings.data_dir)
    if len(token) < _MIN_TOKEN_LENGTH:
        place = "GRAPHWRIGHT_TOKEN" if settings.token else settings.data_dir / TOKEN_FILE
        raise click.ClickException(
            f"Other machines can reach this server, so the owner's token needs at least {_MIN_TOKEN_LENGTH} "
            f"characters. Make one with `openssl rand -hex 32`, and put it in {place}."
        )


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        message = f"Can't listen on {settings.host}, port {settings.port}: {error.strerror}."
        raise click.ClickException(f"{message} Try another --port.") from None


def _start(settings: Settings) -> Gateway:
    process = Process(settings, is_server=True)
    with explain_errors(settings):
        app = create_app(settings, process.parts, process.vault)
    process.before_exit = app.capacity.close
    process.start(is_worker=not settings.no_worker)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    address = f"[{host}]" if ":" in host else host
    link = f"http://{address}:{settings.port}/#signin={app.flask.extensions['access'].sign_in_code()}"
    place = "PostgreSQL" if settings.database_url else settings.data_dir
    click.echo(f"Graphwright is running, with its data in {place}. This link signs you in:\n\n  {link}\n")
    if not settings.no_browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
    return app
