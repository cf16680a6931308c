"""Reads bodies piece by piece, with no I/O of its own, so that the sync and async transports share it."""

import zlib
from collections.abc import Callable, Iterator

_WINDOW_BITS = {"gzip": zlib.MAX_WBITS | 16, "x-gzip": zlib.MAX_WBITS | 16, "deflate": zlib.MAX_WBITS}
_PIECE = 64 << 10
_LINE_ENDS = (b"\n", b"\r", b"\r\n")


def readable_codings(offers: list[str]) -> list[str]:
    """Those items of an `Accept-Encoding` that can be undone here. An error in another would pass unread."""
    return [offer for offer in offers if offer.partition(";")[0].strip().lower() in {*_WINDOW_BITS, "identity"}]


class Decompressor:
    """Undoes a `Content-Encoding` in bounded pieces, which httpx's own decoders do not promise."""

    def __init__(self, coding: str) -> None:
        self._bits = _WINDOW_BITS.get(coding.lower(), 0)
        self._stream: zlib._Decompress | None = None

    @property
    def active(self) -> bool:
        """False when the bytes pass as they are."""
        return bool(self._bits)

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yields what `data` decompresses to. Raises `zlib.error` if it is corrupt."""
        if not self.active:
            yield data
            return
        while data:
            stream = self._stream = self._stream or zlib.decompressobj(self._bits)
            while piece := stream.decompress(data, _PIECE):
                yield piece
                if stream.eof:
                    break
                data = stream.unconsumed_tail
            data = stream.unused_data
            if stream.eof:
                self._stream = None  # Another gzip member may follow.

    def finish(self) -> None:
        """Raises `zlib.error` if the compressed data stopped short."""
        if self._stream:
            raise zlib.error("the compressed body is cut off")


class Buffer:
    """A body up to one byte past the limit, both decompressed and as it came."""

    def __init__(self, decompressor: Decompressor, limit: int) -> None:
        self.error: Exception | None = None
        """What broke the body off."""
        self._taken: list[bytes] = []
        self._pieces: list[bytes] = []
        self._decompressor = decompressor
        self._room = limit + 1
        self._wire_room = 2 * limit + 1  # Compressed bytes can go on for ever and yield nothing.

    def feed(self, chunk: bytes | None) -> bool:
        """Takes the next chunk, or `None` at the end. Says whether it wants more."""
        if chunk is None:
            self._decompressor.finish()
            return False
        self._taken.append(chunk)
        for piece in self._decompressor.feed(chunk):
            self._pieces.append(piece[: self._room])
            self._room -= len(piece)
            if self._room <= 0:
                return False
        self._wire_room -= len(chunk)
        if self._wire_room < 0:
            raise zlib.error("the compressed body is larger than what it holds")
        return True

    def body(self) -> bytes:
        """What has been decompressed."""
        return b"".join(self._pieces)

    def replay(self) -> Iterator[bytes]:
        """Yields the chunks as they came, and ends as they did."""
        yield from self._taken
        if self.error:
            raise self.error


class EventFilter:
    """Cuts a stream of server-sent events at blank lines, and yields each event or what `judge` puts in its place."""

    def __init__(self, decompressor: Decompressor, limit: int, judge: Callable[[bytes], bytes | None]) -> None:
        self._decompressor, self._limit, self._judge = decompressor, limit, judge
        self._event = bytearray()
        self._mid_line = self._after_cr = self._overlong = self._replaced = False

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        """Yields whatever this chunk completes."""
        for piece in self._decompressor.feed(chunk):
            for line in piece.splitlines(keepends=True):
                if ready := self._take(line):
                    yield ready

    def finish(self) -> bytes:
        """The unfinished last event of a stream that has ended."""
        self._decompressor.finish()
        return self._release() if self._event else b""

    def separator(self) -> bytes:
        """What must precede another event after a break: the end of an overlong one that has partly gone out."""
        return b"\n\n" if self._overlong and not self._replaced else b""

    def _take(self, line: bytes) -> bytes:
        ends_crlf = self._after_cr and line == b"\n"
        blank = line in _LINE_ENDS and not self._mid_line and not ends_crlf
        self._after_cr, self._mid_line = line.endswith(b"\r"), not line.endswith(_LINE_ENDS)
        # The rest of an overlong event, or the LF of a last CRLF, shares the fate of the event before.
        if self._overlong or (ends_crlf and not self._event):
            self._overlong &= not blank
            return b"" if self._replaced else line
        self._event += line
        if not blank and len(self._event) <= self._limit:
            return b""
        self._overlong = not blank
        return self._release()

    def _release(self) -> bytes:
        event = bytes(self._event)
        self._event.clear()
        replacement = self._judge(event[: self._limit + 1])
        self._replaced = replacement is not None
        return event if replacement is None else replacement
