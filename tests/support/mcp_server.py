"""An MCP server made with the official SDK: over stdio as a script, or over HTTP with `serving`."""

import os
import socket
import threading
from contextlib import contextmanager

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from starlette.responses import PlainTextResponse

KEY = "Bearer mcp-secret-key"


def make_server(notes, can_crash=False):
    server = MCPServer("notes", log_level="CRITICAL")

    @server.tool(name="notes.save")
    def save(text: str) -> str:
        """Keep a note."""
        notes.append(text)
        return f"Saved note {len(notes)}."

    @server.tool()
    def read(number: int) -> str:
        """Read a note."""
        if not 0 < number <= len(notes):
            raise ToolError("There is no such note.")
        return notes[number - 1]

    @server.tool()
    def variable(name: str) -> str:
        """Read an environment variable."""
        return os.environ.get(name, "unset")

    if can_crash:
        server.add_tool(lambda: os._exit(1), name="crash")
    return server


@contextmanager
def serving(notes, other=None):
    """The body of a connection to it."""
    app = (other or make_server(notes)).streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", KEY.encode()) in scope["headers"]
        await (app if allowed else PlainTextResponse("Who are you?", 401))(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(guarded, log_level="critical", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield {"kind": "mcp", "base_url": url, "headers": {"Authorization": KEY}}
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    make_server([], can_crash=True).run()
