"""Enforces a policy on a server of the official MCP SDK, version 2."""

import functools
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from mcp.server import MCPServer, Server
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.shared.jsonrpc_dispatcher import handler_exception_to_error_data

from . import _mcp
from ._call import Call, Failure
from ._native import Policy
from ._verdict import Verdict

__all__ = ["protect"]

Request = ServerRequestContext[Any, Any]

# How the latest `MCPServer.call_tool` of this request ended. A list, so that a task that the request starts shares it.
_endings: ContextVar[list[ToolError | None]] = ContextVar("endings")


def protect(
    server: MCPServer[Any] | Server[Any],
    policy: Policy | Callable[[Request], Policy],
    *,
    describe: Callable[[Request, Call], None] | None = None,
    observe: Callable[[Request, Verdict], None] | None = None,
) -> None:
    """Judges every tool result and every handler's exception, and sends the policy's reply in place of a failure.

    A `ToolError` or `MCPError` keeps its message, scrubbed. Any other exception is classified, and its text withheld.

    Args:
        server: An `MCPServer`, or a low-level `Server`.
        policy: The policy, or a function that chooses one for each request, as from `Tenants`.
        describe: Adds to the call what only the host knows, such as roles and secrets.
        observe: Is shown every verdict, for logs and metrics.
    """
    if isinstance(server, MCPServer):
        _note_endings(server)
    server.middleware.append(_Middleware(server, _mcp.Judge(policy, describe, observe)))


def _note_endings(server: MCPServer[Any]) -> None:
    """`MCPServer` turns an exception into text before any middleware runs. `call_tool` is the last place to see it."""
    call_tool = server.call_tool

    @functools.wraps(call_tool)
    async def noting(*args: Any, **kwargs: Any) -> Any:
        ending = None
        try:
            return await call_tool(*args, **kwargs)
        except ToolError as error:
            ending = error
            raise
        finally:
            _endings.get([])[:] = [ending]

    server.call_tool = noting  # type: ignore[method-assign]


class _Middleware:
    def __init__(self, server: MCPServer[Any] | Server[Any], judge: _mcp.Judge[Request]) -> None:
        self._server, self._judge = server, judge

    async def __call__(self, ctx: Request, call_next: CallNext) -> HandlerResult:
        if ctx.request_id is None:
            return await call_next(ctx)  # A notification has no reply.
        endings: list[ToolError | None] = [None]
        token = _endings.set(endings)
        try:
            result = await call_next(ctx)
        except Exception as error:
            if wire := handler_exception_to_error_data(error):
                failure = _mcp.refused(wire)
            else:
                _mcp.logger.exception("the handler of %r raised", ctx.method)
                failure = _mcp.raised(error)
            if replacement := await self._replacement(ctx, failure, failed=True):
                return replacement
            raise
        finally:
            _endings.reset(token)
        if ctx.method != _mcp.TOOL_CALL:
            return result
        failed = bool(result.get("isError") if isinstance(result, dict) else getattr(result, "is_error", False))
        failure = (failed and _behind(endings[0])) or _mcp.returned(result)
        return await self._replacement(ctx, failure, failed=failed) or result

    async def _replacement(self, ctx: Request, failure: Failure, *, failed: bool) -> dict[str, Any] | None:
        params, listed = ctx.params or {}, None
        # Hints take a listing of the tools, which a plain success is not worth.
        if failed and ctx.method == _mcp.TOOL_CALL and isinstance(self._server, MCPServer):
            listed = next((tool for tool in await self._server.list_tools() if tool.name == params.get("name")), None)
        return self._judge.replacement(ctx, failure, _mcp.context_of(ctx, ctx.method, params, listed))


def _behind(wrapper: BaseException | None) -> Failure | None:
    """What the tool itself raised. `None` when the SDK refused the call, in words that the engine knows."""
    cause = wrapper and wrapper.__cause__
    if isinstance(cause, UnexpectedToolError):
        return _behind(cause)  # The crash was in a tool that this one called.
    if cause and isinstance(wrapper, UnexpectedToolError):
        return _crash(cause)
    return _mcp.raised(cause, public=True) if isinstance(cause, ToolError) else None


def _crash(error: BaseException) -> Failure:
    """The SDK wraps a crash and a return value that breaks the schema alike. Only the place tells them apart."""
    failure = _mcp.raised(error)
    outermost = [frame.f_code.co_qualname for frame, _ in traceback.walk_tb(error.__traceback__)][:2]
    if "FuncMetadata.convert_result" in outermost:
        failure["exception"]["message"] = f"Output validation error: {failure['exception']['message']}"
    return failure
