"""Signing in and out."""

from functools import partial

from flask import Response, make_response, request
from pydantic import BaseModel, Field

from graphwright.accounts import accounts, passwords, tokens
from graphwright.accounts.person import OWNER
from graphwright.api.access import access, cookie_name, person, site
from graphwright.api.shapes import Body, blueprint, database, use
from graphwright.errors import NotFound, NotSignedIn, bad_input
from graphwright.files.store import FileStore
from graphwright.single_sign_on.provider import Provider

routes = blueprint("session")


class SignIn(Body):
    """One of: `name` and `password`; `invitation` and a new `password`; or `token` alone."""

    name: str | None = Field(None, max_length=200)
    password: str | None = Field(None, max_length=passwords.MAX_LENGTH)
    invitation: str | None = Field(None, description="The code in an invitation's link.")
    token: str | None = Field(None, description="The owner's token, or the code in the printed link.")


class Session(BaseModel):
    """`id` identifies the account. A name can be used again, but an id can't."""

    id: str
    name: str
    max_file_bytes: int
    single_sign_on: bool = Field(description="Whether the server has an identity provider.")


class InvitationCode(Body):
    invitation: str


class OpenInvitation(BaseModel):
    """If the account `has_password`, using the link ends its sessions and its `api_tokens`."""

    name: str
    has_password: bool
    api_tokens: int


def _open_session(body: SignIn) -> tuple[str, str]:
    match body:
        case SignIn(name=str(name), password=str(password), invitation=None, token=None):
            return passwords.sign_in(database(), name, password, request.remote_addr or "")
        case SignIn(name=None, password=str(password), invitation=str(code), token=None):
            return passwords.accept_invitation(database(), code.strip(), password)
        case SignIn(name=None, password=None, invitation=None, token=str(token)):
            if not (access().is_token(token.strip()) or access().is_code(token.strip())):
                raise NotSignedIn("unauthorized", "That token is wrong, or the link is more than a day old.")
            with database().write() as transaction:
                return OWNER, tokens.issue(
                    transaction, OWNER, "session", owner_token_hash=access().token_hash
                )[1]
    raise bad_input("Send `name` and `password`, `invitation` and `password`, or `token` alone.")


def _session(account: str, name: str) -> Session:
    limit, has_provider = use(FileStore).max_bytes, bool(use(Provider).issuer)
    return Session(id=account, name=name, max_file_bytes=limit, single_sign_on=has_provider)


def _end_session() -> None:
    if secret := request.cookies.get(cookie_name()):
        tokens.end_session(database(), secret)


def with_session(response: Response, secret: str) -> Response:
    _end_session()  # The old session loses its cookie, so nobody could sign out of it later.
    response.set_cookie(
        cookie_name(),
        secret,
        max_age=tokens.LIFETIMES["session"],
        secure=site().startswith("https:"),
        httponly=True,
        samesite="Strict",
    )
    return response


@routes.post("/session", responses={200: Session}, security=[])
def sign_in(body: SignIn) -> Response:
    """Sign in with a password, an invitation or the owner's token, and get a session cookie"""
    name, secret = _open_session(body)
    account = database().fetch(accounts.require_account, name)
    return with_session(make_response(_session(account.id, name)), secret)


@routes.post("/invitation", responses={200: OpenInvitation}, security=[])
def check_invitation(body: InvitationCode) -> OpenInvitation:
    """Whose account an invitation opens, or why it no longer works; this doesn't use it up"""
    refuse = partial(NotFound, "bad-invitation")  # A 401 would say that the sender's session has ended.
    account = database().fetch(passwords.invited_account, body.invitation.strip(), refuse)
    return OpenInvitation.model_validate(vars(account))


@routes.get("/session", responses={200: Session})
def get_session() -> Session:
    """Who is signed in"""
    return _session(person().id, person().name)


@routes.delete("/session", responses={204: None})
def sign_out() -> Response:
    """End the cookie's session, and its sockets"""
    _end_session()
    response = Response(status=204)
    response.delete_cookie(cookie_name())
    return response
