"""Signing in through the identity provider, and the mappings of its groups.

The provider sends the browser back to a page of the editor, and that page calls `finish_sign_on`. So no
request from another site needs a cookie, and every cookie can be SameSite=Strict.
"""

import re
import time
from dataclasses import asdict
from datetime import timedelta
from urllib.parse import parse_qsl

from flask import Response, make_response, request
from pydantic import BaseModel, Field

from graphwright.api.access import identify, person, site
from graphwright.api.sessions import with_session
from graphwright.api.shapes import Body, blueprint, database, use
from graphwright.connections.vault import Vault
from graphwright.errors import Forbidden
from graphwright.hashing import digest
from graphwright.single_sign_on import entry, mappings
from graphwright.single_sign_on.mappings import Mappings
from graphwright.single_sign_on.provider import Attempt, Provider

routes = blueprint("single_sign_on")

_RETURN_PAGE = "/signed-in"
_COOKIE_PATH = "/api/single-sign-on"
_ATTEMPT_LIFETIME = timedelta(minutes=15)
# A browser reads `//host` and `/\host` as another site, and drops tabs and line ends first.
_OWN_PATH = re.compile(r"/(?!/)[!#-\[\]-~]{0,1500}")


class SignOnStart(Body):
    return_to: str = Field("/", description="A path on this server. Anything else becomes `/`.")


class SignOnAnswer(Body):
    query: str = Field(description="The query that the provider sent the browser back with.")


class Destination(BaseModel):
    """Where the browser must go next."""

    url: str


class SingleSignOn(Mappings):
    """`issuer` is null if the server has no provider. Register `redirect_uri` with the provider."""

    issuer: str | None
    redirect_uri: str


def _cookie_name(state: str) -> str:
    """Each attempt has its own, so that several tabs can sign in at once."""
    return f"graphwright_sign_on_{digest(state, 12)}"


def _start(return_to: str, account: str | None) -> Response:
    url, attempt = use(Provider).begin(site() + _RETURN_PAGE)
    kept = {
        "attempt": asdict(attempt),
        "return_to": return_to if _OWN_PATH.fullmatch(return_to) else "/",
        "account": account,
        "until": time.time() + _ATTEMPT_LIFETIME.total_seconds(),
    }
    response = make_response(Destination(url=url))
    # It is sealed and not stored, so any server can finish the sign-in, and strangers can't fill a table.
    response.set_cookie(
        _cookie_name(attempt.state),
        use(Vault).seal(kept),
        max_age=_ATTEMPT_LIFETIME,
        path=_COOKIE_PATH,
        secure=site().startswith("https:"),
        httponly=True,
        samesite="Strict",
    )
    return response


@routes.post("/single-sign-on/start", responses={200: Destination}, security=[])
def start_sign_on(body: SignOnStart) -> Response:
    """Begin to sign in through the identity provider; the answer is the provider's URL"""
    return _start(body.return_to, None)


@routes.post("/single-sign-on/link", responses={200: Destination})
def link_account(body: SignOnStart) -> Response:
    """Begin to move your account from its password to the identity provider"""
    entry.require_linkable(person())
    return _start(body.return_to, person().id)


@routes.post("/single-sign-on/finish", responses={200: Destination}, security=[])
def finish_sign_on(body: SignOnAnswer) -> Response:
    """Trade the provider's answer for a session cookie; the answer is the path to return to"""
    answer = dict(parse_qsl(body.query.removeprefix("?")))
    name = _cookie_name(state := answer.get("state", ""))
    kept = use(Vault).open(request.cookies.get(name, "").encode(errors="replace").decode("ascii", "ignore"))
    if not kept or kept.get("until", 0) < time.time() or kept["attempt"]["state"] != state:
        message = "This sign-in has expired, or it was begun in another browser. Sign in again."
        raise Forbidden("stale-sign-on", message)
    linking = identify() if kept["account"] else None
    if kept["account"] and (linking is None or linking.id != kept["account"]):
        raise Forbidden("stale-sign-on", "You were signed out meanwhile. Sign in, and switch again.")
    identity = use(Provider).identify(Attempt(**kept["attempt"]), answer)
    secret = entry.sign_in(database(), identity, linking)
    response = with_session(make_response(Destination(url=kept["return_to"])), secret)
    response.delete_cookie(name, path=_COOKIE_PATH)
    return response


def _view(current: Mappings) -> SingleSignOn:
    return SingleSignOn(**vars(current), issuer=use(Provider).issuer, redirect_uri=site() + _RETURN_PAGE)


@routes.get("/single-sign-on", responses={200: SingleSignOn})
def get_single_sign_on() -> SingleSignOn:
    """The identity provider, and what its groups give here"""
    return _view(database().fetch(mappings.current))


@routes.put("/single-sign-on", responses={200: SingleSignOn})
def set_mappings(body: Mappings) -> SingleSignOn:
    """Replace the mappings; they apply to each person from their next sign-in"""
    return _view(mappings.save(database(), body))
