"""Enforces a policy on a FastMCP server, version 4."""

import contextlib
import traceback
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from fastmcp.exceptions import DisabledError, FastMCPError, NotFoundError, to_mcp_error
from fastmcp.server import middleware
from fastmcp.tools import InputRequiredToolResult, ToolResult
from mcp import MCPError
from mcp.types import CallToolResult
from pydantic import BaseModel

from . import _mcp
from ._call import Call, Failure
from ._native import Policy
from ._verdict import Verdict

__all__ = ["Middleware"]

Request = middleware.MiddlewareContext[Any]

_HANDLER_METHODS = (_mcp.TOOL_CALL, "resources/read", "prompts/get")


class Middleware(middleware.Middleware):
    """Judges every tool result and every exception of a tool, resource or prompt. Add it before other middleware.

    A `ToolError` keeps its message, scrubbed. Any other exception is classified, and its text withheld.
    """

    def __init__(
        self,
        policy: Policy | Callable[[Request], Policy],
        *,
        describe: Callable[[Request, Call], None] | None = None,
        observe: Callable[[Request, Verdict], None] | None = None,
    ) -> None:
        """Takes the same arguments as `errwarden.mcp.protect`."""
        self._judge = _mcp.Judge(policy, describe, observe)
        self._serving = ContextVar("serving", default=False)

    async def on_request(self, context: Request, call_next: middleware.CallNext[Any, Any]) -> Any:
        """Sends the policy's reply in place of a failure."""
        # A tool that calls another expects its exception, and only the outer one answers the client.
        if context.method not in _HANDLER_METHODS or self._serving.get():
            return await call_next(context)
        token = self._serving.set(True)
        try:
            result = await call_next(context)
        except Exception as error:
            if replacement := await self._replacement(context, _failure_of(error), failed=True):
                return replacement
            raise
        finally:
            self._serving.reset(token)
        if not isinstance(result, ToolResult) or isinstance(result, InputRequiredToolResult):
            return result
        wire = CallToolResult(
            content=result.content,
            structured_content=result.structured_content,
            is_error=result.is_error,
            _meta=result.meta,
        )
        return await self._replacement(context, _mcp.returned(wire), failed=result.is_error) or result

    async def _replacement(self, context: Request, failure: Failure, *, failed: bool) -> ToolResult | None:
        host, listed = context.fastmcp_context, None
        params = dict(context.message) if isinstance(context.message, BaseModel | dict) else {}
        if host and failed and context.method == _mcp.TOOL_CALL:
            with contextlib.suppress(Exception):  # The lookup may be what failed. Without hints the verdict is safest.
                listed = await host.fastmcp.get_tool(params["name"])
        known = _mcp.context_of(host.request_context if host else None, context.method or "", params, listed)
        result = self._judge.replacement(context, failure, known)
        return ToolResult.from_mcp_result(CallToolResult.model_validate(result)) if result else None


def _failure_of(error: BaseException) -> Failure:
    # FastMCP wraps a crash in the same classes that a tool raises on purpose. Only the place tells them apart.
    while error.__cause__ and isinstance(error, FastMCPError) and _raised_by_the_server(error):
        error = error.__cause__
    if isinstance(error, MCPError):
        return _mcp.refused(error.error)
    if isinstance(error, NotFoundError | DisabledError):
        return _mcp.refused(to_mcp_error(error).error)
    return _mcp.raised(error, public=isinstance(error, FastMCPError))


def _raised_by_the_server(error: BaseException) -> bool:
    *_, (frame, _line) = traceback.walk_tb(error.__traceback__)
    return bool(frame.f_globals["__name__"] == "fastmcp.server.server")
