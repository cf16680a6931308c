"""Transports that enforce a policy on an `httpx` client."""

from typing import Any, ClassVar

import httpx

from ._http.transports import AsyncAdapter, AsyncStream, SyncAdapter, SyncStream

__all__ = ["AsyncTransport", "Transport"]


class Transport(SyncAdapter[httpx.Request, httpx.Response, httpx.BaseTransport], httpx.BaseTransport):
    """Replaces each failure with the policy's reply, and resends a request when the verdict says so.

    A network error or a passed deadline becomes a reply too. Successful streams and downloads flow as they come.
    """

    _library: ClassVar[Any] = httpx
    _default_transport = httpx.HTTPTransport
    _stream = type("Stream", (SyncStream, httpx.SyncByteStream), {})


class AsyncTransport(AsyncAdapter[httpx.Request, httpx.Response, httpx.AsyncBaseTransport], httpx.AsyncBaseTransport):
    """`Transport` for an `httpx.AsyncClient`."""

    _library: ClassVar[Any] = httpx
    _default_transport = httpx.AsyncHTTPTransport
    _stream = type("Stream", (AsyncStream, httpx.AsyncByteStream), {})
