import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import errwarden
import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[3]


@pytest.fixture(scope="session")
def cache_dir():
    return os.environ.get("ERRWARDEN_PYTHON_CACHE")


@pytest.fixture(scope="session")
def engine(cache_dir):
    return errwarden.Engine(cache_dir=cache_dir)


@pytest.fixture(scope="session")
def policy(engine):
    return engine.load("version = 1\n[retry]\nbackoff_ms = 1\n")


@pytest.fixture(scope="session")
def secret():
    """No pattern could recognize it, so it is hidden only if an adapter says that it was sent."""
    return "-".join(["plum", "orchard", "lantern", "meadow"])


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        replies, received = self.server.replies, self.server.received
        received.append(self.headers)
        if reply := replies[min(len(received), len(replies)) - 1]:
            status, headers, body = reply
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    do_GET = do_POST


@pytest.fixture
def upstream():
    """Plays its `replies`, of which the last repeats: (status, headers, body), or None to hang up."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.received = f"http://127.0.0.1:{server.server_port}", []
        server.replies = [(503, {}, "no route to 10.2.3.4:5432")]
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
