"""The exchange with the provider: authorization code with PKCE, state and nonce."""

import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx2

from graphwright.errors import Forbidden, Refusal, ServiceFailed, TooManyRequests
from graphwright.settings import Settings, is_loopback

if TYPE_CHECKING:
    from graphwright.single_sign_on.client import Client

_TIMEOUT_SECONDS = 10
# Strangers can start a sign-in, and each holds a thread while the provider is slow.
_AT_ONCE = 16
_MAX_REASON_LENGTH = 300

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    # Only a verified address.
    email: str | None
    # What the person calls themselves. It proves nothing.
    nickname: str
    groups: frozenset[str]


@dataclass(frozen=True)
class Attempt:
    """What ties the provider's answer to the browser that asked for it."""

    state: str
    nonce: str
    code_verifier: str
    redirect_uri: str


class Provider:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._issuer = settings, settings.oidc_issuer or ""
        self._turns = threading.Semaphore(_AT_ONCE)

    @property
    def issuer(self) -> str | None:
        """None if single sign-on isn't set up."""
        return self._issuer or None

    def begin(self, redirect_uri: str) -> tuple[str, Attempt]:
        """Returns the URL that the browser must open."""
        with self._client() as client:
            made = client.create_authorization_url(redirect_uri)
        return made["url"], Attempt(made["state"], made["nonce"], made["code_verifier"], redirect_uri)

    def identify(self, attempt: Attempt, answer: Mapping[str, str]) -> Identity:
        """`answer` is the query that the provider sent the browser back with."""
        if "error" in answer or "code" not in answer:
            reason = _reason(answer.get("error", "no code"), answer.get("error_description"))
            raise Forbidden("provider-refused", f"The identity provider didn't sign you in: {reason}.")
        with self._client() as client:
            issuer = client.load_server_metadata()["issuer"]
            if answer.get("iss", issuer) != issuer:
                raise _failed("The answer is from another identity provider.")
            token = client.fetch_access_token(
                attempt.redirect_uri, code=answer["code"], code_verifier=attempt.code_verifier
            )
            if (claims := client.parse_id_token(token, attempt.nonce)) is None:
                raise _failed("The identity provider sent no ID token.")
            is_whole = {"email", "email_verified", self._settings.oidc_groups_claim} <= claims.keys()
            more: Mapping[str, Any] = {}
            if not is_whole and "userinfo_endpoint" in client.server_metadata:
                more = client.userinfo(token={**token, "userinfo": claims})
        return identity_in(claims, more, self._settings)

    @contextmanager
    def _client(self) -> Iterator["Client"]:
        """A new one each time, so that it sees the provider's current keys, and that the provider is down."""
        from graphwright.single_sign_on.client import FAULTS, Client, FrameworkIntegration, OAuthError

        if not self._issuer:
            raise Forbidden("no-single-sign-on", "This server has no single sign-on.")
        if not self._turns.acquire(blocking=False):
            message = "Too many people are waiting for the identity provider. Try again in a moment."
            raise TooManyRequests("too-many-attempts", message, retry_after=_TIMEOUT_SECONDS)
        settings, host = self._settings, urlsplit(self._issuer).hostname or ""
        try:
            yield Client(
                FrameworkIntegration("graphwright"),
                client_id=settings.oidc_client_id,
                client_secret=settings.oidc_client_secret,
                server_metadata_url=f"{self._issuer.rstrip('/')}/.well-known/openid-configuration",
                client_kwargs={
                    "scope": " ".join(dict.fromkeys(["openid", *settings.oidc_scopes])),
                    "code_challenge_method": "S256",
                    "timeout": _TIMEOUT_SECONDS,
                    "trust_env": not is_loopback(host),
                },
            )
        except OAuthError as error:
            reason = _reason(error.error, error.description)
            raise _failed(f"The sign-in at {host} couldn't be completed: {reason}.") from None
        except httpx2.HTTPStatusError as error:
            status = error.response.status_code
            raise _failed(f"The identity provider, {host}, answered with status {status}.") from None
        except httpx2.HTTPError as error:
            kind = type(error).__name__
            raise _failed(f"The identity provider, {host}, can't be reached ({kind}).") from None
        except FAULTS as error:
            log.warning("The identity provider's answer can't be read", exc_info=error)
            raise _failed(f"{host} didn't answer as an OpenID Connect provider does.") from None
        finally:
            self._turns.release()


def identity_in(claims: Mapping[str, Any], more: Mapping[str, Any], settings: Settings) -> Identity:
    """`claims` are the ID token's, and `more` are those of the UserInfo endpoint."""
    # Authlib accepts an empty subject, which would put everybody who has one in the same account.
    if not claims["sub"]:
        raise _failed("The identity provider didn't say who you are.")
    every, groups_claim = {**more, **claims}, settings.oidc_groups_claim
    if groups_claim not in every and groups_claim in (every.get("_claim_names") or ()):
        raise _failed("You are in more groups than the identity provider sends.")
    groups = every.get(groups_claim) or []
    # The two answers may hold different addresses, and `email_verified` is about the one beside it.
    source = next((each for each in (claims, more) if "email" in each and "email_verified" in each), None)
    is_verified = source["email_verified"] in (True, "true") if source else settings.oidc_trust_email
    email = (source or every).get("email")
    return Identity(
        issuer=claims["iss"],
        subject=claims["sub"],
        email=email if is_verified and isinstance(email, str) else None,
        nickname=str(every.get("preferred_username") or email or every.get("name") or ""),
        groups=frozenset(map(str, groups if isinstance(groups, list) else [groups])),
    )


def _reason(code: str | None, description: str | None) -> str:
    words = " ".join((description or "").split())[:_MAX_REASON_LENGTH].rstrip(".")
    return f"{words} ({code})" if words else str(code)


def _failed(message: str) -> Refusal:
    log.warning("Single sign-on failed. %s", message)
    return ServiceFailed("provider-failed", f"{message} Try again, or tell an admin.")
