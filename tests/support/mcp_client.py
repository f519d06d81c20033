"""The SDK's own client, talking to our server."""

import json
import os
import sys

from mcp import Client, StdioServerParameters


def over_stdio(folder, cwd, *words, **options):
    arguments = ["-m", "dreamledger", "--ledger", str(folder), "mcp", *words]
    return Client(
        StdioServerParameters(
            command=sys.executable, args=arguments, cwd=cwd, env=dict(os.environ)
        ),
        **options,
    )


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content
