"""The protocol, over standard input and output. The only importer of the SDK."""

import asyncio
import base64
import os
import sys
from functools import partial
from typing import Any

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from envqa import __version__
from envqa.mcp import catalogue
from envqa.mcp.desk import Desk
from envqa.mcp.replies import Reply, as_text, refusal
from envqa.records import InputError

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)


def serve(desk: Desk) -> None:
    """Until the client closes standard input."""
    asyncio.run(_serve(desk))
    os.dup2(2, 1)  # what a library has buffered is written at exit
    if not desk.close():
        os._exit(0)  # nobody waits for that import or answer, and torch aborts if Python exits under it


async def _serve(desk: Desk) -> None:
    server: Server[Any] = Server(
        "envqa",
        version=__version__,
        instructions=catalogue.INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=partial(_call_tool, desk),
    )
    async with stdio_server() as (reading, writing):  # which points descriptor 1 at standard error meanwhile
        sys.stdout = sys.stderr
        desk.open()
        await server.run(reading, writing, server.create_initialization_options())


async def _list_tools(*_: object) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            description=catalogue.description(tool),
            input_schema=catalogue.input_schema(tool),
            annotations=_READ_ONLY,
        )
        for name, tool in catalogue.TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


async def _call_tool(desk: Desk, _: object, call: types.CallToolRequestParams) -> types.CallToolResult:
    if call.name not in catalogue.TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"There is no tool {call.name!r:.60}. Use {', '.join(catalogue.TOOLS)}.")
    try:
        return _result(await desk.run(catalogue.TOOLS[call.name].read(call.arguments or {}).run))
    except (InputError, OSError) as error:
        return _result(refusal(str(error)))


def _result(reply: Reply) -> types.CallToolResult:
    document = reply.document()
    text = types.TextContent(text=as_text(document))
    if reply.jpeg:  # some clients show structured content in place of all else
        image = types.ImageContent(data=base64.b64encode(reply.jpeg).decode(), mime_type="image/jpeg")
        return types.CallToolResult(content=[text, image])
    return types.CallToolResult(content=[text], structured_content=document, is_error=reply.is_error)
