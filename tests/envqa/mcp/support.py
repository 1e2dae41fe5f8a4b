"""The SDK's client, on a real `envqa mcp`, for tests that are not asynchronous."""

import json
import os
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def result(self, tool, **arguments):
        return self._portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return json.loads(result.content[0].text)

    def refusal(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.structured_content["sentence"]

    def pages(self, tool, name, **arguments):
        offset = 0
        while offset is not None:
            page = self.call(tool, list=name, offset=offset, **arguments)
            yield from page[name]
            offset = page["more"][name]["offset"] if "more" in page else None


@contextmanager
def agent_of(*words, program=("-m", "envqa"), mode="auto"):
    server = StdioServerParameters(
        command=sys.executable, args=[*program, "mcp", *map(str, words)], env=dict(os.environ)
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, mode=mode)) as client:
        yield Agent(portal, client)
