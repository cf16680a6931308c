"""Transports that enforce a policy on an `httpx2` client."""

from typing import Any, ClassVar

import httpx2

from ._http.transports import AsyncAdapter, AsyncStream, SyncAdapter, SyncStream

__all__ = ["AsyncTransport", "Transport"]


class Transport(SyncAdapter[httpx2.Request, httpx2.Response, httpx2.BaseTransport], httpx2.BaseTransport):
    """Replaces each failure with the policy's reply, and resends a request when the verdict says so.

    A network error or a passed deadline becomes a reply too. Successful streams and downloads flow as they come.
    """

    _library: ClassVar[Any] = httpx2
    _default_transport = httpx2.HTTPTransport
    _stream = type("Stream", (SyncStream, httpx2.SyncByteStream), {})


class AsyncTransport(
    AsyncAdapter[httpx2.Request, httpx2.Response, httpx2.AsyncBaseTransport], httpx2.AsyncBaseTransport
):
    """`Transport` for an `httpx2.AsyncClient`."""

    _library: ClassVar[Any] = httpx2
    _default_transport = httpx2.AsyncHTTPTransport
    _stream = type("Stream", (AsyncStream, httpx2.AsyncByteStream), {})
