"""Authlib's OpenID Connect client, without a web framework. It is slow to import."""

from authlib.integrations.base_client import (
    BaseApp,
    FrameworkIntegration,
    OAuth2Mixin,
    OAuthError,
    OpenIDMixin,
)
from authlib.integrations.httpx_client import OAuth2Client
from httpx2 import Response
from joserfc.errors import JoseError

__all__ = ["FAULTS", "Client", "FrameworkIntegration", "OAuthError"]

# What Authlib raises for an answer that isn't a JSON object, lacks an endpoint or holds unusable keys.
FAULTS = (ValueError, TypeError, AttributeError, KeyError, RuntimeError, JoseError)


class Client(OAuth2Mixin[Response], OpenIDMixin, BaseApp[Response]):
    client_cls = OAuth2Client
