"""Serves the built editor."""

from pathlib import Path

from flask import Flask, Response, request, send_from_directory
from werkzeug.exceptions import NotFound

from graphwright.api.permissions import API_PREFIXES

_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_YEAR = 365 * 24 * 3600
# `mimetypes` reads the Windows registry, where `.js` is often text/plain. No browser runs that.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}


def serve_editor(app: Flask, folder: Path) -> None:
    folder = folder.resolve()

    def send(name: str, max_age: int) -> Response:
        media_type = _MEDIA_TYPES.get(Path(name).suffix, "application/octet-stream")
        return send_from_directory(folder, name, mimetype=media_type, max_age=max_age)

    @app.before_request
    def editor() -> Response | None:
        # This isn't a route, because a route for every path would turn the API's 404s into 405s.
        if request.path.startswith(API_PREFIXES) or request.method not in ("GET", "HEAD"):
            return None
        if request.path.startswith("/assets/"):  # Each name holds a hash of the content.
            return send(request.path[1:], _YEAR)
        for name in (request.path[1:], "index.html"):
            try:
                return send(name, 0)
            except NotFound:
                continue
        raise NotFound("The editor isn't built. Run `make install`.")

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers.setdefault("Cache-Control", "no-store")
        return response
