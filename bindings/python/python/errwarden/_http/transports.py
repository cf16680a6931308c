"""The I/O of an exchange, sync and async."""

from __future__ import annotations

import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

import anyio

from .._call import Call
from .._native import Policy
from .._verdict import Verdict
from .bodies import Buffer, EventFilter
from .exchange import Exchange, Settings

if TYPE_CHECKING:
    import httpx

Request = TypeVar("Request")
Response = TypeVar("Response")
Inner = TypeVar("Inner")


class _Adapter(Generic[Request, Inner]):
    _library: ClassVar[Any]
    _default_transport: ClassVar[Callable[[], Any]]

    def __init__(
        self,
        policy: Policy | Callable[[Request], Policy],
        transport: Inner | None = None,
        *,
        honours_idempotency_key: bool = False,
        deadline: float | None = None,
        describe: Callable[[Request, Call], None] | None = None,
        observe: Callable[[Request, Verdict], None] | None = None,
    ) -> None:
        """Wraps a transport.

        Args:
            policy: The policy, or a function that chooses one for each request, as from `Tenants`.
            transport: Sends the requests. Certificates, proxies and pool limits are set there.
            honours_idempotency_key: The upstream applies a request only once for each `Idempotency-Key`.
            deadline: The seconds allowed for all attempts of a request together.
            describe: Adds to the call what only the host knows, such as roles. Runs once, before sending.
            observe: Is shown every verdict, for logs and metrics.
        """
        self._inner: Any = transport or type(self)._default_transport()
        self._settings = Settings(self._library, policy, honours_idempotency_key, deadline, describe, observe)


class SyncStream:
    """A body whose closing closes the upstream's response."""

    def __init__(self, chunks: Iterator[bytes], original: httpx.Response) -> None:
        self._chunks, self._original = chunks, original

    def __iter__(self) -> Iterator[bytes]:
        return self._chunks

    def close(self) -> None:
        """Releases the connection."""
        self._original.close()


class SyncAdapter(_Adapter[Request, Inner], Generic[Request, Response, Inner]):
    """The sync transport, but for its library."""

    _stream: ClassVar[type[SyncStream]]

    def handle_request(self, request: Request) -> Response:
        """Sends the request as often as the verdicts say, and gives the reply to read."""
        exchange = Exchange(self._settings, cast("httpx.Request", request))
        while isinstance(ending := self._attempt(exchange), Verdict):
            if (pause := exchange.pause(ending)) is None:
                return cast(Response, exchange.replacement(ending))
            time.sleep(pause)
        return cast(Response, ending)

    def close(self) -> None:
        """Closes the wrapped transport."""
        self._inner.close()

    def _attempt(self, exchange: Exchange) -> httpx.Response | Verdict:
        try:
            response: httpx.Response = self._inner.handle_request(exchange.next_request())
        except exchange.network_errors as error:
            return exchange.unanswered(error)
        try:
            ending = self._inspect(exchange, response)
        except BaseException:
            response.close()
            raise
        if isinstance(ending, Verdict):
            response.close()
        return ending

    def _inspect(self, exchange: Exchange, response: httpx.Response) -> httpx.Response | Verdict:
        plan = exchange.plan(response)
        if plan.handling == "pass":
            return response
        chunks = iter(cast(Iterable[bytes], response.stream))
        if plan.handling == "events":
            body = self._filter(exchange, exchange.event_filter(response, plan), chunks)
        else:
            buffer = exchange.buffer(response, plan)
            with exchange.filling(buffer):
                while buffer.feed(exchange.in_time(next(chunks, None))):
                    pass
            if (verdict := exchange.buffered(buffer)).response:
                return verdict
            body = self._replay(buffer, chunks)
        return exchange.forwarded(response, self._stream(body, response))

    @staticmethod
    def _filter(exchange: Exchange, events: EventFilter, chunks: Iterator[bytes]) -> Iterator[bytes]:
        try:
            while (chunk := exchange.in_time(next(chunks, None))) is not None:
                yield from events.feed(chunk)
            yield events.finish()
        except exchange.network_errors as error:
            yield exchange.last_event(events, error)

    @staticmethod
    def _replay(buffer: Buffer, rest: Iterator[bytes]) -> Iterator[bytes]:
        yield from buffer.replay()
        yield from rest


class AsyncStream:
    """A body whose closing closes the upstream's response."""

    def __init__(self, chunks: AsyncIterator[bytes], original: httpx.Response) -> None:
        self._chunks, self._original = chunks, original

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        """Releases the connection."""
        await self._original.aclose()


class AsyncAdapter(_Adapter[Request, Inner], Generic[Request, Response, Inner]):
    """The async transport, but for its library."""

    _stream: ClassVar[type[AsyncStream]]

    async def handle_async_request(self, request: Request) -> Response:
        """Sends the request as often as the verdicts say, and gives the reply to read."""
        exchange = Exchange(self._settings, cast("httpx.Request", request))
        while isinstance(ending := await self._attempt(exchange), Verdict):
            if (pause := exchange.pause(ending)) is None:
                return cast(Response, exchange.replacement(ending))
            await anyio.sleep(pause)
        return cast(Response, ending)

    async def aclose(self) -> None:
        """Closes the wrapped transport."""
        await self._inner.aclose()

    async def _attempt(self, exchange: Exchange) -> httpx.Response | Verdict:
        try:
            response: httpx.Response = await self._inner.handle_async_request(exchange.next_request())
        except exchange.network_errors as error:
            return exchange.unanswered(error)
        try:
            ending = await self._inspect(exchange, response)
        except BaseException:
            await response.aclose()
            raise
        if isinstance(ending, Verdict):
            await response.aclose()
        return ending

    async def _inspect(self, exchange: Exchange, response: httpx.Response) -> httpx.Response | Verdict:
        plan = exchange.plan(response)
        if plan.handling == "pass":
            return response
        chunks = aiter(cast(AsyncIterable[bytes], response.stream))
        if plan.handling == "events":
            body = self._filter(exchange, exchange.event_filter(response, plan), chunks)
        else:
            buffer = exchange.buffer(response, plan)
            with exchange.filling(buffer):
                while buffer.feed(exchange.in_time(await anext(chunks, None))):
                    pass
            if (verdict := exchange.buffered(buffer)).response:
                return verdict
            body = self._replay(buffer, chunks)
        return exchange.forwarded(response, self._stream(body, response))

    @staticmethod
    async def _filter(exchange: Exchange, events: EventFilter, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        try:
            while (chunk := exchange.in_time(await anext(chunks, None))) is not None:
                for event in events.feed(chunk):
                    yield event
            yield events.finish()
        except exchange.network_errors as error:
            yield exchange.last_event(events, error)

    @staticmethod
    async def _replay(buffer: Buffer, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        for chunk in buffer.replay():
            yield chunk
        async for chunk in rest:
            yield chunk
