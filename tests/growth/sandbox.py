"""Runs calls through the command, and so through the WebAssembly sandbox, under a cap on memory and time."""

import json
import os
import resource
import subprocess
import tempfile
from dataclasses import dataclass

KIB, MIB = 1 << 10, 1 << 20
POLICIES = ["default", "transparent", "cademi"]
# Far more than any call needs. They end a runaway before it takes the machine along.
MOST_MEMORY = 3072 * MIB
MOST_SECONDS = 120


@dataclass
class Run:
    verdicts: list
    errors: str
    exit_code: int
    cpu_seconds: float
    peak_bytes: int


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def decide(policy, *calls):
    command = [os.environ["ERRWARDEN"], "decide", "--jsonl", "--policy", str(policy)]
    with tempfile.NamedTemporaryFile("r") as usage:
        # A child's peak starts at its parent's size, so a small program stands between.
        timed = ["time", "--quiet", "--format=%U %S %M", f"--output={usage.name}", *command]
        lines = "".join(json.dumps(call) + "\n" for call in calls)
        done = subprocess.run(timed, input=lines, capture_output=True, text=True, preexec_fn=cap, check=False)
        user, system, peak_kib = map(float, usage.read().split())
    verdicts = [json.loads(line) for line in done.stdout.split("\n") if line]
    return Run(verdicts, done.stderr, done.returncode, user + system, int(peak_kib) * KIB)
