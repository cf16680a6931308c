"""Writes each fuzz target's first inputs, from the cases and the shipped policies, into the folder given."""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from fake_secrets import expand

ROOT = Path(__file__).parents[2]


def inputs_from_case(case: dict[str, Any], rng: Random) -> Iterator[tuple[str, bytes]]:
    failure, context = case["failure"], case.get("context", {})
    body = failure.get("body", failure.get("exception", {}).get("message", ""))
    text = (body if isinstance(body, str) else json.dumps(body)).encode(errors="replace")
    head = "".join(f"{name}: {value}\n" for name, value in failure.get("headers", {}).items()) or "\n"
    flags = (failure.get("source") == "target") | ("exception" in failure) << 1 | ("rpc" in context) << 2
    yield (
        "readers",
        rng.randbytes(1) + failure.get("status", 0).to_bytes(2) + bytes([flags]) + f"{head}\n".encode() + text,
    )
    yield "scrubber", rng.randbytes(4) + text
    yield "entry", rng.randbytes(1) + json.dumps({"failure": failure, "context": context}).encode()


def inputs() -> Iterator[tuple[str, bytes]]:
    rng = Random(1)
    for file in sorted(ROOT.glob("tests/cases/*.jsonl")):
        for line in file.read_text().splitlines():
            yield from inputs_from_case(expand(json.loads(line), 1), rng)
    for file in sorted(ROOT.glob("policies/**/*.toml")):
        for paragraph in file.read_text().split("\n\n"):
            yield "loader", ("version = 1\n" + paragraph.removeprefix("version = 1\n")).encode()


if __name__ == "__main__":
    for target, data in inputs():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha256(data).hexdigest()[:16]).write_bytes(data)
