"""Checks every request against its rule in `rules.py`."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from flask import Flask, Response, g, request

from graphwright.accounts import accounts, tokens
from graphwright.accounts.person import NOWHERE, Person
from graphwright.accounts.roles import in_each_workspace
from graphwright.api.access import identify
from graphwright.api.json_app import refuse
from graphwright.api.placing import HEADER, named_in_header, placed, things_in_path
from graphwright.api.rules import ROUTES, SIGNED_IN, Rule
from graphwright.api.shapes import database, use
from graphwright.api.wsgi_bridge import HAS_SMALL_BODY, SMALL_BODY_BYTES
from graphwright.audit.log import acting_account
from graphwright.errors import Forbidden, NotSignedIn, OverLimit, not_found
from graphwright.single_sign_on.provider import Provider
from graphwright.storage.database import Database
from graphwright.triggers import caller_view, credentials
from graphwright.triggers.credentials import Caller

API_PREFIXES = ("/api/", "/v1/", "/mcp")


def guard_routes(app: Flask) -> None:
    app.before_request(_require_permission)
    app.after_request(_stop_at_sign_out)


def caller() -> Caller | None:
    """The API key or webhook that sent this request. Show it runs only through `RunReader`."""
    found: Caller | None = g.get("caller")
    return found


def sender() -> str:
    """The id of the key, webhook or account that sent this request."""
    found: Caller | Person = caller() or g.person
    return found.id


def require_role(person: Person, rule: Rule | None, advice: str = "") -> None:
    if rule is None:
        raise Forbidden("no-rule", "Nobody may do this until it has a rule in `api/rules.py`.")
    if not rule.roles:
        raise NotSignedIn("unauthorized", "A webhook takes only its own secret.")
    if person.workspace == NOWHERE and not rule.ignores_workspace:
        raise Forbidden("forbidden", "You have no role in any workspace. Ask an admin for one.")
    if person.role not in rule.roles:
        raise Forbidden("forbidden", f"Your role, {person.role}, doesn't allow this.{advice}")


def _require_permission() -> None:
    if request.endpoint is None and not request.path.startswith(API_PREFIXES):
        return  # The editor's files.
    # An unknown path needs a sign-in too, so that strangers can't discover routes.
    rule = ROUTES.get(request.endpoint) if request.endpoint else SIGNED_IN
    if rule and rule.is_open:
        _require_small_body()
    elif person := identify():
        _require_same_account(person)
        g.person = _require_person(person, rule)
        g.workspace = g.person.workspace
        acting_account.set(person.id)
    else:
        g.caller = _require_caller(rule or Rule())
        g.workspace = g.caller.workspace


def _require_person(person: Person, rule: Rule | None) -> Person:
    things = things_in_path()
    if rule and not rule.ignores_workspace:
        person = placed(database(), person, things, named_in_header())
    require_role(person, rule, _advice(person, rule) if rule and not things else "")
    for kind, id in things:
        if kind == "run" and not person.builds:
            database().fetch(caller_view.require_own, person, id)
    return person


def _advice(person: Person, rule: Rule) -> str:
    """A builder of one workspace is often a member of the default one, and lands there."""
    others = () if person.role in rule.roles else database().fetch(in_each_workspace, person)
    if any(there.role in rule.roles for there in others):
        return f" In another of your workspaces it does. Name that one with `{HEADER}`, or `--workspace`."
    return ""


def _require_small_body() -> None:
    """A larger body would arrive while its request has a thread, which a stranger could then hold."""
    if not request.environ[HAS_SMALL_BODY]:
        raise OverLimit("too-large", f"This request may be at most {SMALL_BODY_BYTES // 1024} KB.")


def _require_same_account(person: Person) -> None:
    """Tabs share one cookie, and somebody else may have signed in from another tab."""
    if unquote(request.headers.get("X-Graphwright-Account", person.id)) != person.id:
        raise NotSignedIn("unauthorized", "Somebody else has signed in on this browser.")


def _require_caller(rule: Rule) -> Caller:
    given = request.authorization
    # Some webhook senders can't set headers, but can put a password in the URL.
    secret = given and (given.token or given.password)
    with database().read() as session:
        credential = credentials.find_caller(session, secret) if secret else None
        if credential is None:
            message = "Sign in, or send the header `Authorization: Bearer TOKEN`."
            # This tells the editor which of its sign-in forms to show first.
            forms = {
                "passwords": accounts.any_password(session),
                "single_sign_on": bool(use(Provider).issuer),
            }
            raise NotSignedIn("unauthorized", message, **forms)
        if credential.kind not in rule.credentials:
            message = f"A {credential.kind} can only run its workflow, and follow those runs."
            raise Forbidden("forbidden", message)
        subject, id = rule.credentials[credential.kind], (request.view_args or {}).get("id", "")
        own = {"workflow": credential.workflow, "webhook": credential.id}
        if subject == "run":
            caller_view.require_own(session, credential, id)
        elif subject and id != own[subject]:
            raise not_found(subject)
    return credential


def _stop_at_sign_out(response: Response) -> Response:
    """A session may end while its stream is open, or while its request waits for a run."""
    person: Person | None = g.get("person")
    if person is None or person.token_id is None:
        return response
    if response.mimetype == "text/event-stream":
        response.response = _while_signed_in(database(), person, response.iter_encoded())
    elif ("wait" in request.args or request.blueprint == "chat") and _is_signed_out(database(), person):
        return refuse(tokens.signed_out())
    return response


def _is_signed_out(database: Database, person: Person) -> bool:
    return bool(database.fetch(tokens.signed_out_among, [person]))


def _while_signed_in(database: Database, person: Person, chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        if _is_signed_out(database, person):
            return
        yield chunk
