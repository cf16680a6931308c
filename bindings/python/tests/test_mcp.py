"""The official client, over HTTP, against protected servers of the official SDK and of FastMCP."""

import contextlib
import json
import socket
import threading

import errwarden.fastmcp
import errwarden.mcp
import fastmcp
import httpx2
import pydantic
import pytest
import uvicorn
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer, Server
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

pytestmark = pytest.mark.anyio


class Order(pydantic.BaseModel):
    id: int


def add_handlers(server, tool_error, secret):
    @server.tool()
    def echo(id: int) -> Order:
        return Order(id=id)

    @server.tool()
    def write(id: int) -> Order:
        raise TimeoutError("private words at 10.2.3.4")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def read(id: int) -> Order:
        raise TimeoutError("private words at 10.2.3.4")

    @server.tool()
    def closed(id: int) -> Order:
        raise tool_error(f"Venue 12 is closed on Sundays for {secret}") from KeyError("private words")

    @server.tool()
    def no_schema(id: int):
        raise RuntimeError("private words in caf\udce9")

    @server.tool()
    def bad_data(id: int) -> Order:
        return Order.model_validate({"id": "private words"})

    @server.tool()
    async def nested(id: int) -> Order:
        await server.call_tool("write", {"id": id})
        return Order(id=id)

    @server.resource("report://today")
    def report() -> str:
        raise RuntimeError("private words")

    @server.prompt()
    def greeting() -> str:
        raise RuntimeError("private words")


@contextlib.contextmanager
def serving(app):
    # The socket listens from the start, so a client waits for the server and is never refused.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module", params=["official", "fastmcp"])
def url(request, policy, secret):
    if request.param == "official":
        server = MCPServer("orders")
        errwarden.mcp.protect(server, policy)
        add_handlers(server, ToolError, secret)
        app = server.streamable_http_app()
    else:
        server = fastmcp.FastMCP("orders", middleware=[errwarden.fastmcp.Middleware(policy)])
        add_handlers(server, fastmcp.exceptions.ToolError, secret)
        app = server.http_app()
    with serving(app) as address:
        yield address


@pytest.fixture(params=[("legacy", "2025-11-25"), ("auto", "2026-07-28")], ids=lambda mode: mode[1])
async def client(request, url, secret):
    mode, revision = request.param
    http = httpx2.AsyncClient(headers={"authorization": f"Bearer {secret}"}, timeout=60)
    async with http, Client(streamable_http_client(url, http_client=http), mode=mode) as connected:
        assert connected.protocol_version == revision
        await connected.list_tools()  # From here on the client knows each outputSchema.
        yield connected


def envelope_of(result):
    assert result.is_error
    return json.loads(result.content[0].text)["error"]


async def test_the_client_receives_the_envelope(client, secret):
    for tool, argument, expected in [
        ("write", 7, {"code": "timeout", "outcome": "indeterminate", "action": "verify_first"}),
        ("nested", 7, {"code": "timeout", "outcome": "indeterminate"}),
        ("read", 7, {"code": "timeout", "outcome": "failed", "action": "retry"}),
        ("no_schema", 7, {"outcome": "indeterminate"}),
        ("bad_data", 7, {"outcome": "indeterminate"}),
        ("echo", "seven", {"code": "invalid_input", "outcome": "failed"}),
    ]:
        result = await client.call_tool(tool, {"id": argument})
        assert expected.items() <= envelope_of(result).items(), tool
        assert (result.structured_content is None) == (tool != "no_schema")
        assert not any(hidden in result.model_dump_json() for hidden in ["private words", "10.2.3.4", "Traceback"]), (
            tool
        )


async def test_a_deliberate_error_keeps_its_message(client, secret):
    result = await client.call_tool("closed", {"id": 7})
    assert envelope_of(result)["message"].startswith("Venue 12 is closed on Sundays")
    assert not any(hidden in result.model_dump_json() for hidden in [secret, "private words"])


async def test_a_success_is_untouched(client):
    result = await client.call_tool("echo", {"id": 2**70})
    assert (result.is_error, result.structured_content) == (False, {"id": 2**70})


async def test_other_failures_stay_protocol_errors(client):
    for request in (client.read_resource("report://today"), client.get_prompt("greeting")):
        with pytest.raises(MCPError) as failure:
            await request
        assert "private words" not in failure.value.error.model_dump_json()


async def test_a_result_that_breaks_its_schema_is_not_blamed_on_the_caller(policy):
    server = MCPServer("orders")
    errwarden.mcp.protect(server, policy)

    @server.tool()
    def pay() -> Order:
        return {"id": "paid"}

    async with Client(server) as client:
        envelope = envelope_of(await client.call_tool("pay"))
    assert (envelope["code"], envelope["outcome"]) == ("invalid_output", "succeeded")


async def crash(_ctx, _params):
    raise ConnectionResetError("private words")


async def test_a_low_level_server_with_a_tenants_policy(engine):
    server, seen = Server("orders", on_call_tool=crash), []
    errwarden.mcp.protect(server, lambda _: engine.shipped("transparent"), observe=lambda _, v: seen.append(v))
    async with Client(server) as client:
        result = await client.call_tool("pay")
    assert result.is_error
    assert "private words" not in result.model_dump_json()
    assert (seen[-1].decided_by.policy, seen[-1].envelope.outcome) == ("transparent", "indeterminate")


async def test_a_hook_that_raises_fails_closed(policy):
    server = Server("orders", on_call_tool=crash)
    errwarden.mcp.protect(server, policy, describe=lambda _, call: call["context"].update(secret=["private words"]))
    async with Client(server) as client:
        with pytest.raises(MCPError, match=r"^Internal error$"):
            await client.call_tool("pay")
