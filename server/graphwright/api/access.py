"""Who is calling: the token, the session cookie, and the Host and Origin checks."""

import hashlib
import hmac
import ipaddress
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, current_app, request, session
from itsdangerous import BadData, URLSafeTimedSerializer
from pydantic import BaseModel

from graphwright.api.shapes import Body, blueprint
from graphwright.api.wire import refuse
from graphwright.runs.refusal import Refusal

OWNER = "owner"
LINK_LIFETIME = timedelta(days=1)

routes = blueprint("session")


class Access:
    def __init__(self, app: Flask, token: str, folder_key: str, port: int) -> None:
        self._token = token.encode()
        # A new token signs everybody out.
        key = hmac.new(folder_key.encode(), self._token, hashlib.sha256).digest()
        self._links = URLSafeTimedSerializer(key, salt="sign-in")
        app.secret_key = key
        app.config.update(
            # Browsers share cookies between the ports of a host.
            SESSION_COOKIE_NAME=f"graphwright_{port}",
            SESSION_COOKIE_SAMESITE="Strict",
            SESSION_REFRESH_EACH_REQUEST=False,
            PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        )
        app.extensions["access"] = self

    def sign_in_code(self) -> str:
        """For the printed link, which ends up in logs and browser history where the token must not."""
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


def caller(token: object = None) -> str | None:
    """The name of whoever sent this request. A wrong token is not made up for by a cookie."""
    if token is None and "Authorization" in request.headers:
        token = (request.authorization.token if request.authorization else None) or ""
    if token is not None:
        return OWNER if access().is_token(token) else None
    return OWNER if session.get("name") == OWNER else None


class SameOrigin:
    """Wraps the sockets too. Host stops DNS rebinding, and Origin stops other sites' pages."""

    def __init__(self, app: WSGIApplication, names: Iterable[str]) -> None:
        self._app, self._names = app, {"localhost", *(name.lower() for name in names)}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        host, origin = environ.get("HTTP_HOST", "").lower(), environ.get("HTTP_ORIGIN")
        if not self._is_ours(host):
            refusal = Refusal(403, "bad-host", "Add this host name to GRAPHWRIGHT_ALLOWED_HOSTS to use it.")
        elif origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            refusal = Refusal(403, "bad-origin", "Pages of other sites can't call this server.")
        else:
            return self._app(environ, start_response)
        return refuse(refusal)(environ, start_response)

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


class SignIn(Body):
    token: str


class Session(BaseModel):
    name: str


@routes.post("/session", responses={200: Session}, security=[])
def sign_in(body: SignIn) -> Session:
    """Trade the token, or the code in the printed link, for a session cookie"""
    given = body.token.strip()
    if not (access().is_token(given) or access().is_code(given)):
        raise Refusal(401, "unauthorized", "That token is wrong, or the link is more than a day old.")
    session.permanent, session["name"] = True, OWNER
    return Session(name=OWNER)


@routes.get("/session", responses={200: Session})
def get_session() -> Session:
    """Who is signed in"""
    return Session(name=caller() or "")


@routes.delete("/session", responses={204: None})
def sign_out() -> tuple[str, int]:
    """Clear the session cookie"""
    session.clear()
    return "", 204
