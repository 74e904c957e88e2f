"""The MCP server. It is a route like any other, so the guard, the limits and a shutdown all apply to it."""

from flask import Response

from graphwright.api.json_app import request_body
from graphwright.api.shapes import blueprint

routes = blueprint("mcp", "")


# MCP describes itself, so this isn't in the OpenAPI description. Clients expect 405 for all but POST.
@routes.route("/mcp", methods=["POST", "GET", "DELETE"], strict_slashes=False)
def serve_mcp() -> Response:
    from graphwright.api.mcp.server import answer  # The `mcp` package is slow to import.

    return answer(request_body())
