"""The official MCP client, for tests that aren't async."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def result(self, tool, /, **arguments):
        """The client raises if a result doesn't fit the tool's output schema."""
        return self.portal.call(self.client.call_tool, tool, arguments)

    def ok(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text if result.structured_content is None else result.structured_content

    def error(self, tool, /, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text

    def read(self, uri):
        [contents] = self.portal.call(self.client.read_resource, uri).contents
        return contents


@contextmanager
def agent_of(server, headers=None, mode="auto"):
    """Without `headers`, it has the owner's token."""

    @asynccontextmanager
    async def connected():
        sent = headers or {"Authorization": f"Bearer {server.token}"}
        async with (
            httpx2.AsyncClient(headers=sent, trust_env=False, timeout=120, verify=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connected()) as client:
        yield Agent(portal, client)


def message(method, **params):
    """For a test that speaks MCP by hand."""
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
