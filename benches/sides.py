"""The things that can be timed. Each makes a pass over a file of calls when it is asked to.

A runner is a program, one for each language, that stays open so that sides in different languages can take turns. To
the line `{"side", "policy", "calls", "passes"}` it answers `{"micros": [one for each call], "failed": count}` about the
last of those passes. Everything runs in the folder of the inputs.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
ERRWARDEN = "../../release/errwarden"
RUNNERS = {
    "rust": ("../release/errwarden-bench",),
    "node": ("node", str(BENCHES / "node/runner.js")),
    "go": ("../go-runner",),
    "python": (sys.executable, str(BENCHES / "python/runner.py")),
}


@dataclass(frozen=True)
class Pass:
    micros: list[float]
    failed: int | None = None
    """How many verdicts were failures, for a side that judges."""


@dataclass(frozen=True)
class Side:
    name: str
    run: Callable[[Path], Pass]


@cache
def started(*command: str) -> subprocess.Popen[bytes]:
    """It ends when its input does, which is when this process exits."""
    # A credential makes `wrap` search successes too. Regorus would take a backtrace for each body that is not JSON.
    environment = os.environ | {"SHOP_API_KEY": os.urandom(16).hex(), "RUST_LIB_BACKTRACE": "0"}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def exchange(command: tuple[str, ...], line: bytes) -> bytes:
    process = started(*command)
    assert process.stdin and process.stdout
    process.stdin.write(line + b"\n")
    process.stdin.flush()
    return process.stdout.readline() or sys.exit(f"error: {' '.join(command)} gave no answer")


def in_runner(name: str, runner: str, side: str, policy: str = "default", judges: bool = True) -> Side:
    def run(calls: Path) -> Pass:
        # The first pass wins back the processor's caches from the other side.
        request = {"side": side, "policy": policy, "calls": str(calls), "passes": 2}
        answer = json.loads(exchange(RUNNERS[runner], json.dumps(request).encode()))
        return Pass(answer["micros"], answer["failed"] if judges else None)

    return Side(name, run)


def process(name: str, *command: str, exit_code: int = 0) -> Side:
    """A whole process, from its start to its exit, with the file as its last argument."""

    def run(calls: Path) -> Pass:
        with open("output", "wb") as output:
            start = time.perf_counter()
            ended = subprocess.run([*command, calls], stdout=output, check=False)
            micros = (time.perf_counter() - start) * 1e6
        if ended.returncode != exit_code:
            sys.exit(f"error: {' '.join(command)} exited with {ended.returncode}")
        return Pass([micros])

    return Side(name, run)


def round_trips(name: str, *wrapper: str) -> Side:
    """Tool calls, one at a time, to a stdio server that has the file's replies ready."""

    def run(calls: Path) -> Pass:
        command = (*wrapper, sys.executable, str(BENCHES / "server.py"), str(calls))
        micros, failed = [], 0
        for number in range(calls.read_bytes().count(b"\n")):
            request = b'{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"work"}}' % number
            start = time.perf_counter()
            reply = exchange(command, request)
            micros.append((time.perf_counter() - start) * 1e6)
            failed += json.loads(reply)["result"].get("isError", False)
        return Pass(micros, failed)

    return Side(name, run)
