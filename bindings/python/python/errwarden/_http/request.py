"""What a request says about its call."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING
from urllib.parse import parse_qs

import msgspec

from .._call import Context
from .._credentials import credentials_in

if TYPE_CHECKING:
    import httpx

_MAX_ARGUMENTS = 64 << 10
_NOT_JSON = (msgspec.DecodeError, UnicodeError, RecursionError)


class _RpcRequest(msgspec.Struct):
    jsonrpc: str
    id: msgspec.Raw
    method: str
    params: msgspec.Raw = msgspec.Raw(b"{}")


class _ToolCall(msgspec.Struct):
    name: str
    arguments: msgspec.Raw = msgspec.Raw(b"{}")


def context_of(request: httpx.Request, body: bytes, *, honours_key: bool) -> Context:
    """The method, credentials, key and arguments. `body` is empty when it can be read only once."""
    fields = [*request.headers.multi_items(), *request.url.params.multi_items()]
    context: Context = {"method": request.method}
    if request.url.password:
        fields.append(("password", request.url.password))
    if honours_key and (key := request.headers.get("idempotency-key")):
        context["idempotency_key"] = key
    if 0 < len(body) <= _MAX_ARGUMENTS:
        if "x-www-form-urlencoded" in request.headers.get("content-type", ""):
            form = parse_qs(body.decode(errors="replace"), keep_blank_values=True)
            context["arguments"] = {name: values if len(values) > 1 else values[0] for name, values in form.items()}
        with contextlib.suppress(*_NOT_JSON):  # Each step adds what it can, and the first misfit ends them.
            context["arguments"] = msgspec.json.decode(body.decode(), type=msgspec.Raw)
            _add_rpc(context, request.headers, msgspec.json.decode(body, type=_RpcRequest))
    context["secrets"] = credentials_in(fields)
    return context


def _add_rpc(context: Context, headers: httpx.Headers, request: _RpcRequest) -> None:
    context["rpc"] = {"id": request.id, "method": request.method, "session": "mcp-session-id" in headers}
    if version := headers.get("mcp-protocol-version"):
        context["rpc"]["protocol_version"] = version
    context["arguments"] = request.params
    if request.method == "tools/call":
        call = msgspec.json.decode(request.params, type=_ToolCall)
        context["tool"], context["arguments"] = {"name": call.name}, call.arguments
