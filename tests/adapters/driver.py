"""The runner's side of the protocol in README.md."""

import base64
import contextlib
import json
import os
import signal
import subprocess
import threading
import zlib
from dataclasses import dataclass, field
from pathlib import Path

DRIVERS = Path(__file__).parent / "drivers"
QUICK_POLICY = "version = 1\n[retry]\nbackoff_ms = 1\n"
PATIENCE = 60  # Seconds. Only a failing test waits this long.


@dataclass
class Reply:
    """What has reached the caller so far."""

    status: int | None = None
    headers: dict = field(default_factory=dict)
    body: bytearray = field(default_factory=bytearray)
    wire_length: int | None = 0  # None when the client decoded the body itself.
    error: str | None = None
    changed: threading.Condition = field(default_factory=threading.Condition)

    def wait_for(self, text):
        """Blocks until the headers and this text have come. False if they never do."""
        with self.changed:
            return self.changed.wait_for(lambda: self.status and text in self.body, PATIENCE / 3)

    def envelope(self):
        """The envelope, from problem details or from an MCP tool result."""
        document = json.loads(self.body)
        if "result" in document:
            document = json.loads(document["result"]["content"][0]["text"])
        return document["error"]


class Driver:
    """A running driver. One that has hung or died is started again for the next request."""

    def __init__(self, name, policy=QUICK_POLICY):
        self.command = [DRIVERS / name, policy]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
        assert self.read() == {"ready": True}

    def kill(self):
        """Ends the driver together with any proxy that it started."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def close(self):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=5)
        self.kill()

    def read(self):
        line = self.process.stdout.readline()
        if not line:
            self.process.wait()
            raise RuntimeError("the driver hung or died")
        return json.loads(line)

    def send(self, request, reply=None):
        """Makes one request, filling in `reply` as it arrives."""
        if self.process.poll() is not None:
            self.start()
        defaults = {"headers": {}, "body": None, "one_shot": False, "honours_key": False, "deadline_ms": None}
        self.process.stdin.write(json.dumps(defaults | request).encode() + b"\n")
        self.process.stdin.flush()
        watchdog = threading.Timer(PATIENCE, self.kill)
        watchdog.start()
        try:
            return self.receive(reply or Reply())
        finally:
            watchdog.cancel()

    def receive(self, reply):
        decode = bytes
        while "end" not in (line := self.read()) and "error" not in line:
            with reply.changed:
                if "status" in line:
                    reply.status, reply.headers = line["status"], line["headers"]
                    if reply.headers.get("content-encoding") in ("gzip", "deflate"):
                        if line["decoded"]:
                            reply.wire_length = None
                        else:
                            decode = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress
                else:
                    data = base64.b64decode(line["data"])
                    reply.body += decode(data)
                    if reply.wire_length is not None:
                        reply.wire_length += len(data)
                reply.changed.notify_all()
        reply.error = line.get("error")
        return reply
