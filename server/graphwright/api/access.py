"""Identifies the sender of a request by token or cookie, and checks Host and Origin."""

import hashlib
import hmac
import ipaddress
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import urlsplit
from wsgiref.types import WSGIEnvironment

from flask import Flask, current_app, g, request
from itsdangerous import BadData, URLSafeTimedSerializer

from graphwright.accounts import tokens
from graphwright.accounts.person import OWNER, Person
from graphwright.api.shapes import database
from graphwright.errors import Forbidden

LINK_LIFETIME = timedelta(days=1)


class Access:
    """Checks the owner's token. The operator sets this token, and it isn't in the database."""

    def __init__(self, app: Flask, token: str, secret_key: str) -> None:
        self._token = token.encode()
        # Changing the token invalidates its sign-in links, and the sessions opened with either.
        key = hmac.new(secret_key.encode(), self._token, hashlib.sha256).digest()
        self._links = URLSafeTimedSerializer(key, salt="sign-in")
        self.token_hash = hashlib.sha256(key).hexdigest()
        app.extensions["access"] = self

    def sign_in_code(self) -> str:
        """The code for the printed link. Links end up in logs, so they must not hold the token."""
        return self._links.dumps(OWNER)

    def is_token(self, given: object) -> bool:
        return isinstance(given, str) and hmac.compare_digest(given.encode(errors="replace"), self._token)

    def is_code(self, given: str) -> bool:
        try:
            return bool(self._links.loads(given, max_age=int(LINK_LIFETIME.total_seconds())) == OWNER)
        except BadData:
            return False


def access() -> Access:
    found: Access = current_app.extensions["access"]
    return found


def cookie_name() -> str:
    """The name includes the port, because browsers share cookies between a host's ports."""
    port = request.host.rpartition(":")[2]
    return f"graphwright_{port}" if port.isdecimal() else "graphwright"


def site() -> str:
    """The server's URL as the client sees it. Behind an untrusted proxy, only Origin shows HTTPS."""
    return (request.origin or request.host_url).rstrip("/")


def identify(token: object = None) -> Person | None:
    """Returns the person who sent this request. If a token is given, the cookie is ignored."""
    if token is None and "Authorization" in request.headers:
        token = (request.authorization.token if request.authorization else None) or ""
    if access().is_token(token):
        return Person(OWNER, OWNER, "admin")
    secret = request.cookies.get(cookie_name()) if token is None else token
    if not secret or not isinstance(secret, str):
        return None
    kind: tokens.Kind = "session" if token is None else "token"
    return database().fetch(tokens.find_person, kind, secret, access().token_hash)


def person() -> Person:
    """The signed-in person, in the request's workspace. Keys and webhooks have none."""
    found: Person = g.person
    return found


def workspace() -> str:
    """The id of the workspace that this request acts in. Give it to every query that lists or looks up."""
    found: str = g.workspace
    return found


class SameOrigin:
    """Checks Host against DNS rebinding, and Origin against other sites' pages. Covers sockets too."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {"localhost", *(name.lower() for name in names)}

    def require(self, environ: WSGIEnvironment) -> None:
        host, origin = environ.get("HTTP_HOST", "").lower(), environ.get("HTTP_ORIGIN")
        if not self._is_allowed_host(host):
            raise Forbidden("bad-host", "Add this host name to GRAPHWRIGHT_ALLOWED_HOSTS to use it.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("bad-origin", "Pages of other sites can't call this server.")

    def _is_allowed_host(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
