"""Fills in a contact form in your browser and saves a picture of the result.

    pip install -r requirements.txt
    python contact.py URL [options of `outrigger mcp`]
"""

import asyncio
import base64
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

STEPS = [
    {"action": "fill", "target": "Name", "value": "Zoë Example"},
    {"action": "click", "target": 'button "Save"'},
]


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return result.content


async def main(url, *options):
    server = StdioServerParameters(command="outrigger", args=["mcp", *options])
    async with Client(server) as client:
        listed = await client.list_tools()
        print("Tools:", ", ".join(tool.name for tool in listed.tools))

        await call(client, "navigate", url=url)
        changes = await call(client, "act", steps=STEPS)
        print(changes[0].text)

        blocks = await call(client, "screenshot", format="png")
        image = next(block for block in blocks if block.type == "image")
        Path("contact.png").write_bytes(base64.b64decode(image.data))


asyncio.run(main(*sys.argv[1:]))
