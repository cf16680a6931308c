"""A loopback server that plays scripted replies, as the head of scenarios.toml describes them."""

import contextlib
import socket
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from driver import Reply

WINDOW_BITS = {"gzip": zlib.MAX_WBITS | 16, "deflate": zlib.MAX_WBITS}


@dataclass
class Received:
    """A request, as the upstream got it."""

    method: str
    headers: dict
    body: bytes
    at: float = field(default_factory=time.monotonic)


@dataclass
class Script:
    """The replies for one path. The last one repeats."""

    replies: list
    caller: Reply = field(default_factory=Reply)
    received: list = field(default_factory=list)
    held_back: list = field(default_factory=list)
    over: threading.Event = field(default_factory=threading.Event)


@contextlib.contextmanager
def refusing_url():
    """An address that refuses connections. Its port stays bound, so that nothing else can take it."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):  # An adapter may hang up at any point.
            super().handle()

    def serve(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.answer(self, Received(self.command, headers, self.read_body()))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def read_body(self):
        if "chunked" not in self.headers.get("transfer-encoding", ""):
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline().strip() or b"0", 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def play(self, reply, script):
        end = reply.get("end", "whole")
        if "status" in reply:
            self.send_reply(reply, end == "whole", script)
        if end == "stall":
            script.over.wait()
        self.close_connection |= end != "whole"

    def send_reply(self, reply, whole, script):
        parts = reply.get("parts", [reply.get("body", "")])
        parts = [part.encode() if isinstance(part, str) else part for part in parts]
        headers = {"content-type": reply.get("type", "application/json")} | reply.get("headers", {})
        if encoding := reply.get("encoding"):
            headers["content-encoding"] = encoding
            parts = compress(parts, encoding, whole)
        chunked = "parts" in reply
        if chunked:
            headers["transfer-encoding"] = "chunked"
        elif reply["status"] not in (204, 304):
            headers["content-length"] = str(sum(map(len, parts)) + (0 if whole else 100))
        self.send_response(reply["status"])
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD" or reply["status"] in (204, 304):
            return
        for part in parts:
            if isinstance(part, dict):
                if not script.caller.wait_for(part["seen"].encode()):
                    script.held_back.append(part["seen"])
            elif part and chunked:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(part), part))
                time.sleep(0.001)  # Makes separate reads likely. Nothing depends on it.
            else:
                self.wfile.write(part)
        if chunked and whole:
            trailers = "".join(f"{name}: {value}\r\n" for name, value in reply.get("trailers", {}).items())
            self.wfile.write(f"0\r\n{trailers}\r\n".encode())


def compress(parts, encoding, whole):
    stream = zlib.compressobj(1, wbits=WINDOW_BITS[encoding])
    flushed = [p if isinstance(p, dict) else stream.compress(p) + stream.flush(zlib.Z_SYNC_FLUSH) for p in parts]
    return [*flushed, stream.flush()] if whole else flushed


class Upstream(ThreadingHTTPServer):
    """Serves in the background inside a `with` block."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @contextlib.contextmanager
    def playing(self, replies):
        """Yields the script and the path that plays it. Stalled replies end with the block."""
        name = str(len(self.scripts))
        script = self.scripts[name] = Script(replies)
        try:
            yield script, f"/{name}"
        finally:
            script.over.set()
            self.scripts[name] = Script([{"end": "cut"}])  # Lets go of large bodies.

    def answer(self, handler, request):
        script = self.scripts[handler.path.partition("?")[0].rpartition("/")[2]]
        script.received.append(request)
        handler.play(script.replies[min(len(script.received), len(script.replies)) - 1], script)
