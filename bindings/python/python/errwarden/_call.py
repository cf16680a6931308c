"""The question put to a policy, in its JSON form. Whatever is left out takes its safest meaning."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, TypedDict

import msgspec

Transport = Literal["dns", "connect", "tls", "timeout", "reset", "cancelled"]
"""Why no whole reply came. With the first three, nothing was sent."""

Source = Literal["server", "target", "gateway"]
"""Who failed: the one that the caller addressed, an API behind a tool, or the host itself."""

Outcome = Literal["failed", "indeterminate", "succeeded", "partial"]
"""Whether a call took effect."""


class ExceptionInfo(TypedDict, total=False):
    """What the tool's own code raised."""

    type: str
    message: str
    stack: str
    """Read for causes, and never shown to a caller."""
    public: bool
    """The message was written for the caller."""


class Failure(TypedDict, total=False):
    """How one upstream call ended. It may turn out to be a success."""

    status: int
    """Absent for a bare JSON-RPC message, as over stdio."""
    headers: Mapping[str, str | Sequence[str]]
    """The reply's headers, trailers included."""
    body: bytes | str | Mapping[str, Any] | Sequence[Any]
    """The decompressed body or one event of a stream, or a JSON value that stands for its text."""
    transport: Transport
    exception: ExceptionInfo
    source: Source
    mock: bool
    """The reply came from a mock."""


class Tool(TypedDict, total=False):
    """An MCP tool, with the hints that the host vouches for. An absent hint is not guessed."""

    name: str
    readOnlyHint: bool
    idempotentHint: bool
    destructiveHint: bool
    hasOutputSchema: bool


class Rpc(TypedDict, total=False):
    """The JSON-RPC request of a caller that speaks MCP."""

    id: int | str | Decimal | msgspec.Raw
    method: str
    """Defaults to `tools/call`."""
    protocol_version: str
    session: bool
    """A session id was sent."""


class Context(TypedDict, total=False):
    """What the host knows about the call."""

    tool: Tool
    method: str
    """The HTTP method of the upstream request. The tool's hints outrank it."""
    idempotency_key: str
    """The request carried this key, and the upstream is known to honour it."""
    only_request: bool
    """The tool made no other request than the one to this target."""
    roles: Sequence[str]
    arguments: Any
    """What the caller sent: a JSON value, or its text in a `msgspec.Raw`."""
    rpc: Rpc
    upstream: str
    """The dialect that the upstream speaks. Recognized from the reply when absent."""
    attempt: int
    """1 for the first try. Without it nothing is resent automatically."""
    earlier_outcome: Outcome
    """The previous verdict's outcome, on later tries."""
    remaining_ms: int
    """Time left before the caller's deadline."""
    delivered: bool
    """Part of the reply has already reached the caller."""
    now_ms: int
    """Unix time, since a policy has no clock. Without it the `Date` header serves."""
    seed: int
    """Chooses the jitter, since a policy has no randomness."""
    request_id: str
    """Used when the upstream gives none."""
    secrets: Sequence[str]
    """Literal values to hide, also where they appear encoded."""
    audit: bool
    """Asks for `Verdict.audit`."""


class Call(TypedDict, total=False):
    """One upstream call and what is known about it."""

    failure: Failure
    context: Context


def _as_dict(value: object) -> dict[object, object]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a call cannot hold a {type(value).__name__}")


encode = msgspec.json.Encoder(enc_hook=_as_dict, decimal_format="number").encode
