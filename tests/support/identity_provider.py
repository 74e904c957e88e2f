"""The npm package oidc-provider on loopback, and a person who signs in through it without a browser."""

import json
import secrets
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

SCRIPT = Path(__file__).parents[2] / "web/tests/identityProvider.js"


class IdentityProvider:
    def __init__(self, folder):
        self._file, self._claims = folder / "claims.json", {}

    def __enter__(self):
        self.process = subprocess.Popen(["node", SCRIPT, self._file], stdout=subprocess.PIPE, text=True)
        self.issuer = next(line.strip() for line in self.process.stdout if line.startswith("http"))
        self.environment = {
            "GRAPHWRIGHT_OIDC_ISSUER": self.issuer,
            "GRAPHWRIGHT_OIDC_CLIENT_ID": "graphwright",
            "GRAPHWRIGHT_OIDC_CLIENT_SECRET": "the client's secret",
        }
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def employ(self, *groups, login=None, **claims):
        """Sets a login's claims, and returns the login. Its address is LOGIN@example.com."""
        login = login or f"user-{secrets.token_hex(3)}"
        usual = {"email": f"{login}@example.com", "email_verified": True, "groups": groups}
        self._claims[login] = {**usual, **claims}
        self._file.write_text(json.dumps(self._claims))
        return login

    def visit(self, url, **form):
        """Fills in the provider's form, and returns the URL that it sends the browser back to."""
        with httpx2.Client(trust_env=False) as browser:
            while url.startswith(self.issuer):
                is_form = urlsplit(url).path.startswith("/interaction/")
                response = browser.post(url, data=form) if is_form else browser.get(url)
                assert response.next_request, response.text
                url = str(response.next_request.url)
        return url


def cookies_in(response):
    return {"Cookie": "; ".join(line.partition(";")[0] for line in response.headers.get_list("Set-Cookie"))}


def sign_on(server, provider, login, *, return_to="/", session=None, **form):
    """The response that ends the sign-in. With a `session`, it links that account."""
    path = f"/api/single-sign-on/{'link' if session else 'start'}"
    started = server.request("POST", path, {"return_to": return_to}, headers=session or {})
    assert started.status_code == 200, started.text
    back = provider.visit(started.json()["url"], login=login, **form)
    cookies = "; ".join(each["Cookie"] for each in (cookies_in(started), session) if each)
    answer = {"query": urlsplit(back).query}
    return server.request("POST", "/api/single-sign-on/finish", answer, headers={"Cookie": cookies})
