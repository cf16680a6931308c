"""What the middleware for the MCP SDK and that for FastMCP share."""

import contextlib
import logging
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import msgspec
from mcp import MCPError
from mcp.types import INTERNAL_ERROR, ErrorData, ToolAnnotations
from pydantic_core import to_json

from ._call import Call, Context, Failure, Tool, encode
from ._credentials import credentials_in
from ._native import Policy
from ._verdict import Verdict

Request = TypeVar("Request")
TOOL_CALL = "tools/call"

logger = logging.getLogger("errwarden")


class Inbound(Protocol):
    """What both frameworks know about the request in hand."""

    @property
    def request_id(self) -> int | str | None: ...
    @property
    def protocol_version(self) -> str: ...
    @property
    def request(self) -> Any: ...


class Listed(Protocol):
    """A tool as both frameworks describe it."""

    @property
    def annotations(self) -> ToolAnnotations | None: ...
    @property
    def output_schema(self) -> dict[str, Any] | None: ...


def context_of(inbound: Inbound | None, method: str, params: Mapping[str, Any], listed: Listed | None) -> Context:
    """What a request says about the call. A server can vouch for the hints of `listed`, since they are its own."""
    context: Context = {"rpc": {"id": 0, "method": method}, "now_ms": time.time_ns() // 1_000_000}
    if inbound:
        headers = getattr(inbound.request, "headers", {})
        context["secrets"] = credentials_in(headers.items())
        context["rpc"]["id"] = inbound.request_id or 0
        context["rpc"]["protocol_version"] = inbound.protocol_version
        context["rpc"]["session"] = "mcp-session-id" in headers
    with contextlib.suppress(UnicodeError):  # Half a surrogate pair, which JSON allows and UTF-8 does not.
        context["arguments"] = msgspec.Raw(encode(params.get("arguments") or {}))
    if method == TOOL_CALL:
        tool: Tool = {"name": _text(params.get("name", ""))}
        if listed:
            tool["hasOutputSchema"] = listed.output_schema is not None
            hints: Any = listed.annotations.model_dump(by_alias=True, exclude_none=True) if listed.annotations else {}
            tool.update(hints)
        context["tool"] = tool
    return context


def returned(result: object) -> Failure:
    """A handler's result, as it would go on the wire."""
    return _reply("result", result)


def refused(error: ErrorData) -> Failure:
    """A protocol error, as it would go on the wire."""
    return _reply("error", error)


def _reply(member: str, value: object) -> Failure:
    # The id stands in: the framework puts the real one on whatever the middleware returns.
    message = {"jsonrpc": "2.0", "id": 0, member: value}
    return {"body": to_json(message, by_alias=True, exclude_none=True, inf_nan_mode="null")}


def raised(error: BaseException, *, public: bool = False) -> Failure:
    """What a handler raised."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    stack = "".join(traceback.format_exception(error))
    return {"exception": {"type": name, "message": _text(error), "stack": _text(stack), "public": public}}


def _text(value: object) -> str:
    """Python spells a file name that is not UTF-8 with surrogates, which cannot be encoded."""
    return str(value).encode(errors="replace").decode()


class _Reply(msgspec.Struct):
    jsonrpc: str
    result: dict[str, Any] | None = None
    error: dict[str, Any] | None = None


@dataclass(frozen=True)
class Judge(Generic[Request]):
    """Asks for a verdict, and turns its reply into what a handler returns or raises."""

    policy: Policy | Callable[[Request], Policy]
    describe: Callable[[Request, Call], None] | None
    observe: Callable[[Request, Verdict], None] | None

    def replacement(self, request: Request, failure: Failure, context: Context) -> dict[str, Any] | None:
        """The result to send instead, or `None` to leave the original. Raises `MCPError` for a protocol error."""
        try:
            verdict = self._decide(request, {"failure": failure, "context": context})
        except Exception:
            # Left alone, a framework may send the text of this exception, or of the one behind it.
            logger.exception("failing closed")
            raise MCPError(code=INTERNAL_ERROR, message="Internal error") from None
        if not verdict.response:
            return None
        body = verdict.response.body
        with contextlib.suppress(msgspec.DecodeError):
            reply = msgspec.json.decode(body, type=_Reply)
            if reply.error:
                raise MCPError.from_error_data(ErrorData.model_validate(reply.error))
            if reply.result:
                return reply.result
        raise MCPError(code=INTERNAL_ERROR, message=body)  # Not JSON-RPC, as the last resort is not.

    def _decide(self, request: Request, call: Call) -> Verdict:
        if self.describe:
            self.describe(request, call)
        verdict = (self.policy if isinstance(self.policy, Policy) else self.policy(request)).decide(call)
        if self.observe:
            self.observe(request, verdict)
        return verdict
