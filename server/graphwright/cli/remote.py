"""The server that `push` and `pull` talk to, and the exit codes that they share."""

from typing import Any
from urllib.parse import quote

import click
import httpx2

from graphwright.cli.files import printable
from graphwright.settings import is_loopback
from graphwright_nodes.kit import Json


class Diverged(click.ClickException):
    """Going on would overwrite somebody's change."""

    exit_code = 3


class ServerFailed(click.ClickException):
    """The server can't be reached, or doesn't let us in."""

    exit_code = 4


class Refused(click.ClickException):
    """The server refused what was sent. `error` is its answer."""

    def __init__(self, error: dict[str, Json]) -> None:
        super().__init__(printable(str(error["message"])))
        self.error = error


class Remote:
    def __init__(self, url: str, token: str, workspace: str | None) -> None:
        address, token = _address(url), token.strip()
        # The HTTP library would quote a header that it can't send.
        if not (token and token.isascii() and token.isprintable()):
            raise click.BadParameter(
                "it is empty, or has characters that no token has.", param_hint="--token"
            )
        if address.scheme == "http" and not is_loopback(address.host):
            click.echo("Warning: over http, the token crosses the network unencrypted.", err=True)
        headers = {"Authorization": f"Bearer {token}"}
        if workspace:
            headers["X-Graphwright-Workspace"] = quote(workspace, errors="replace")
        self._url, self._token = str(address).rstrip("/"), token
        self._client = httpx2.Client(
            headers=headers,
            follow_redirects=False,
            timeout=httpx2.Timeout(300, connect=20),
            # A proxy has no way to this machine, and needn't see the token.
            trust_env=not is_loopback(address.host),
        )

    def call(self, method: str, path: str, **request: Any) -> dict[str, Json]:
        try:
            response = self._client.request(method, f"{self._url}/api{path}", **request)
        except httpx2.HTTPError as error:
            raise self._failed(f"didn't answer: {str(error) or type(error).__name__}") from None
        if response.is_redirect:
            target = response.headers.get("Location", "").partition("?")[0]
            raise self._failed(f"redirects to {target}. The token isn't sent on, so give the final address.")
        try:
            answer = response.json()
        except ValueError:
            answer = None
        match answer:
            case {"error": {"code": str(), "message": str(message)} as error} if response.is_error:
                if response.status_code in (409, 413, 422):
                    raise Refused(error)
                raise self._failed(f"answered {response.status_code}: {message}")
            case {"items": list()} | {"number": int()} if response.is_success:
                return dict(answer)
        raise self._failed(f"answered {response.status_code}, but not as Graphwright does. Check --url.")

    def _failed(self, what: str) -> ServerFailed:
        return ServerFailed(printable(f"{self._url} {what.replace(self._token, '…')}"))


def _address(url: str) -> httpx2.URL:
    try:
        address = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        address = httpx2.URL()
    is_bare = not (address.userinfo or address.query or address.fragment)
    if not (address.scheme in ("http", "https") and address.host and is_bare):
        raise click.BadParameter("give an address such as https://flows.example.com.", param_hint="--url")
    return address
