"""A policy's answers. `msgspec.to_builtins` turns one into dicts and lists."""

from typing import Any, Literal

import msgspec

from ._call import Outcome, Source

Code = Literal[
    "invalid_input",
    "unauthenticated",
    "permission_denied",
    "not_found",
    "ambiguous_reference",
    "conflict",
    "declined",
    "rate_limited",
    "quota_exhausted",
    "overloaded",
    "unavailable",
    "timeout",
    "cancelled",
    "session_expired",
    "output_too_large",
    "invalid_output",
    "unsupported",
    "protocol_error",
    "tool_failed",
    "internal",
]
"""What went wrong."""

Action = Literal["retry", "retry_same_key", "verify_first", "fix_request", "reauthenticate", "reconnect", "stop"]
"""What the caller is advised to do."""


class _Record(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Envelope(_Record, frozen=True, kw_only=True):
    """A failure in normal form, safe to show this caller."""

    code: Code
    message: str
    """For people and models. Do not parse it."""
    outcome: Outcome
    retryable: bool
    """True when `action` is `retry` or `retry_same_key`."""
    action: Action
    source: Source
    request_id: str | None = None
    """The id to quote in a report."""
    upstream_code: str | None = None
    retry_after_ms: int | None = None
    """The wait that the upstream stated, without jitter."""
    attempts_spent: bool = False
    """A gateway has already retried as often as it may."""
    next_steps: list[str] = []
    """Instructions that an agent can follow."""
    details: dict[str, Any] | None = None
    """Further facts. Field errors are under `fields`."""


class Retry(_Record, frozen=True, kw_only=True):
    """Whether to send the call again."""

    action: Action
    automatic: bool
    """What a retry loop obeys: send the same request again after `after_ms`, without asking."""
    after_ms: int | None = None
    """How long to wait, jitter included."""
    reason: str
    """For people. Do not parse it."""


class Redaction(_Record, frozen=True):
    """A place where something was hidden, and by which rule. It never holds the value."""

    at: str
    kind: str
    rule: str


class Response(_Record, frozen=True):
    """The reply to send on."""

    status: int
    headers: dict[str, str | list[str]]
    """The complete set but for `Content-Length`, in lower case."""
    body: str
    """One framed event when the call says `delivered`."""


class DecidedBy(_Record, frozen=True):
    """What made a verdict."""

    policy: str
    digest: str
    rule: str | None = None
    """The rule that chose the code."""


class Verdict(_Record, frozen=True, kw_only=True):
    """A policy's answer."""

    failed: bool
    """False for a real success, which has no `envelope` and no `retry`."""
    envelope: Envelope | None = None
    retry: Retry | None = None
    redactions: list[Redaction] = []
    response: Response | None = None
    """Always there for a failure. When it is `None`, forward the original untouched."""
    decided_by: DecidedBy
    mock: bool = False
    """The reply came from a mock, and proves nothing."""
    uninspected: bool = False
    """The body was past a limit, and is forwarded unread."""
    audit: str | None = None
    """For the operator's log: the upstream's own words, without credentials and personal data."""


class Plan(_Record, frozen=True):
    """What to do with a body whose status and headers have arrived."""

    handling: Literal["pass", "buffer", "events"]
    """Forward it with no verdict, ask for one on the whole body, or ask for one on each server-sent event."""
    limit: int = 0
    """Read at most one byte more than this of the decompressed body, or of one event."""


decode_verdict = msgspec.json.Decoder(Verdict).decode
decode_plan = msgspec.json.Decoder(Plan).decode
