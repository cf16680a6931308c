"""One request through all of its attempts: everything but the I/O."""

from __future__ import annotations

import contextlib
import math
import random
import socket
import ssl
import time
import weakref
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .._call import Call, Context, Failure, Transport
from .._native import Policy
from .._verdict import Plan, Verdict
from .bodies import Buffer, Decompressor, EventFilter, readable_codings
from .budget import Budget
from .request import context_of

if TYPE_CHECKING:
    import httpx

_REDIRECTED = "errwarden.redirected"


@dataclass(frozen=True)
class Settings:
    """What the requests of one transport share."""

    library: Any
    policy: Policy | Callable[[Any], Policy]
    honours_idempotency_key: bool
    deadline: float | None
    describe: Callable[[Any, Call], None] | None
    observe: Callable[[Any, Verdict], None] | None
    budget: Budget = field(default_factory=Budget)


class Exchange:
    """Builds each attempt's request and call, and reads each verdict."""

    def __init__(self, settings: Settings, request: httpx.Request) -> None:
        self._settings, self._request, self._library = settings, request, settings.library
        self._policy = settings.policy if isinstance(settings.policy, Policy) else settings.policy(request)
        self._ends_at = math.inf if settings.deadline is None else time.monotonic() + settings.deadline
        self._replayable = isinstance(request.stream, self._library.ByteStream)
        self._attempt = 0
        self._reply: Failure = {}
        # A client copies a request's extensions to the one that follows its redirect.
        earlier, method = request.extensions.get(_REDIRECTED, (lambda: request, ""))
        self._redirected_from: str = "" if earlier() is request else method
        self._call: Call = {"failure": {}, "context": self._context()}
        if settings.describe:
            settings.describe(request, self._call)
            self._policy.plan(self._call)  # A malformed call is best found while nothing has been sent.
        self.network_errors: tuple[type[Exception], ...] = (self._library.TransportError, zlib.error)
        settings.budget.earn()

    def _context(self) -> Context:
        body = self._request.read() if self._replayable else b""
        context = context_of(self._request, body, honours_key=self._settings.honours_idempotency_key)
        if self._redirected_from not in ("", self._request.method):
            # A write that was answered with a redirect may have run, whatever becomes of the GET that follows.
            context["method"], context["earlier_outcome"] = self._redirected_from, "indeterminate"
        return context

    def next_request(self) -> httpx.Request:
        """Begins an attempt, and gives what to send."""
        self._attempt += 1
        self._reply = {}
        original = self._request
        request: httpx.Request = self._library.Request(
            original.method,
            original.url,
            headers=original.headers,
            stream=original.stream,
            extensions=original.extensions,
        )
        if self._replayable:
            request.read()
        offers = request.headers.get_list("accept-encoding", split_commas=True)
        if (readable := readable_codings(offers)) != offers:
            request.headers["accept-encoding"] = ", ".join(readable) or "identity"
        if self._ends_at < math.inf:
            left, given = self._time_left(), request.extensions.get("timeout", {})
            steps = ("pool", "connect", "write", "read")
            request.extensions = {**request.extensions, "timeout": {s: min(given.get(s) or left, left) for s in steps}}
        return request

    def _time_left(self) -> float:
        left = self._ends_at - time.monotonic()
        if left <= 0:
            raise self._library.TimeoutException("the deadline has passed")
        return left

    def in_time(self, chunk: bytes | None) -> bytes | None:
        """Gives the chunk back, unless the deadline has passed: httpx's timeouts start again with each read."""
        if chunk is not None:
            self._time_left()
        return chunk

    def unanswered(self, error: Exception) -> Verdict:
        """The verdict on an attempt that got no reply."""
        library = self._library
        if isinstance(error, library.UnsupportedProtocol | library.LocalProtocolError):
            raise error  # The request cannot be sent as given, which its author must hear.
        nothing_sent = isinstance(error, library.ConnectError | library.ConnectTimeout | library.PoolTimeout)
        proven = nothing_sent and not self._redirected_from
        return self._decide({"transport": _before_sending(error) if proven else self._interruption(error)})

    def _interruption(self, error: Exception) -> Transport:
        return "timeout" if isinstance(error, self._library.TimeoutException) else "reset"

    def plan(self, response: httpx.Response) -> Plan:
        """Notes the status and headers, and says what to do with the body."""
        headers: dict[str, list[str]] = {}
        for name, value in response.headers.multi_items():
            headers.setdefault(name, []).append(value)
        self._reply = {"status": response.status_code, "headers": headers}
        if response.has_redirect_location:
            mark = (weakref.ref(self._request), self._redirected_from or self._request.method)
            self._request.extensions = {**self._request.extensions, _REDIRECTED: mark}
        return self._policy.plan({**self._call, "failure": {**self._call["failure"], **self._reply}})

    def buffer(self, response: httpx.Response, plan: Plan) -> Buffer:
        """Room for a body that is judged whole."""
        return Buffer(Decompressor(response.headers.get("content-encoding", "")), plan.limit)

    @contextlib.contextmanager
    def filling(self, buffer: Buffer) -> Iterator[None]:
        """Notes in the buffer what breaks its body off."""
        try:
            yield
        except self.network_errors as error:
            buffer.error = error

    def buffered(self, buffer: Buffer) -> Verdict:
        """The verdict on such a body."""
        failure: Failure = {"body": buffer.body()}
        if buffer.error:
            failure["transport"] = self._interruption(buffer.error)
        return self._decide(failure)

    def event_filter(self, response: httpx.Response, plan: Plan) -> EventFilter:
        """The filter for a stream. Drops the headers that will not describe what it yields."""
        decompressor = Decompressor(response.headers.get("content-encoding", ""))
        if decompressor.active:
            del response.headers["content-encoding"]
        response.headers.pop("content-length", None)
        self._call["context"]["delivered"] = True
        return EventFilter(decompressor, plan.limit, lambda event: self._event_for({"body": event}))

    def last_event(self, events: EventFilter, error: Exception) -> bytes:
        """What ends a stream that broke off."""
        event = self._event_for({"transport": self._interruption(error)})
        if event is None:
            raise error
        return events.separator() + event

    def _event_for(self, failure: Failure) -> bytes | None:
        response = self._decide(failure).response
        return response.body.encode() if response else None

    def _decide(self, failure: Failure) -> Verdict:
        context = self._call["context"].copy()
        context["now_ms"], context["seed"] = time.time_ns() // 1_000_000, random.getrandbits(64)
        if self._replayable and self._settings.budget.allows():
            context["attempt"] = self._attempt
        if self._ends_at < math.inf:
            context["remaining_ms"] = max(0, int((self._ends_at - time.monotonic()) * 1000))
        verdict = self._policy.decide(
            {"failure": {**self._call["failure"], **self._reply, **failure}, "context": context}
        )
        if self._settings.observe:
            self._settings.observe(self._request, verdict)
        return verdict

    def pause(self, verdict: Verdict) -> float | None:
        """The seconds to wait before the next attempt, or `None` if there is to be none."""
        if not (verdict.retry and verdict.retry.automatic and verdict.envelope):
            return None
        self._settings.budget.spend()
        self._call["context"]["earlier_outcome"] = verdict.envelope.outcome
        return (verdict.retry.after_ms or 0) / 1000

    def replacement(self, verdict: Verdict) -> httpx.Response:
        """The policy's reply, as a response that the client has yet to read."""
        reply = verdict.response
        assert reply, "a failure always has a response"
        body = reply.body.encode()
        headers = [(b"content-length", b"%d" % len(body))]
        for name, values in reply.headers.items():
            headers += [(name.encode(), value.encode()) for value in ([values] if isinstance(values, str) else values)]
        stream = self._library.ByteStream(b"" if self._request.method == "HEAD" else body)
        response: httpx.Response = self._library.Response(reply.status, headers=headers, stream=stream)
        return response

    def forwarded(self, original: httpx.Response, stream: object) -> httpx.Response:
        """The upstream's response, with its body coming from `stream`."""
        response: httpx.Response = self._library.Response(
            original.status_code, headers=original.headers, stream=stream, extensions=original.extensions
        )
        return response


def _before_sending(error: BaseException) -> Transport:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, socket.gaierror):
            return "dns"
        if isinstance(cause, ssl.SSLError):
            return "tls"
        cause = cause.__cause__ or cause.__context__
    return "connect"
