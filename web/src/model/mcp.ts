/** How an MCP client connects to this server. The secret stays in an environment variable. */
/* eslint-disable lingui/no-unlocalized-strings -- the strings here are program code */
import { stringifyJson as json } from "@/json";

const workspaceHeader = (workspace?: string) =>
  workspace ? `, "X-Graphwright-Workspace": ${json(workspace)}` : "";

export function mcpConfig(
  origin: string,
  name: string,
  variable: string,
  workspace?: string,
): string {
  return `{
  "mcpServers": {
    ${json(name)}: {
      "type": "http",
      "url": ${json(`${origin}/mcp`)},
      "headers": {"Authorization": "Bearer \${${variable}}"${workspaceHeader(workspace)}}
    }
  }
}`;
}

export function builderSnippets(origin: string, workspace?: string): Record<string, string> {
  return {
    ".mcp.json": mcpConfig(origin, "graphwright", "GRAPHWRIGHT_API_TOKEN", workspace),
    Python: `import asyncio
import os

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


async def main():
    headers = {"Authorization": f"Bearer {os.environ['GRAPHWRIGHT_API_TOKEN']}"${workspaceHeader(workspace)}}
    async with httpx2.AsyncClient(headers=headers, timeout=70) as http:
        async with Client(streamable_http_client(${json(`${origin}/mcp`)}, http_client=http)) as client:
            print((await client.call_tool("list_workflows")).structured_content)


asyncio.run(main())`,
  };
}
