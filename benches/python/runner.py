"""Times the Python package, Regorus and the cpex plugins. `benches/sides.py` describes the requests and answers."""

import json
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import Any

import errwarden
import msgspec
import regorus  # type: ignore[import-untyped]
from cpex_pii_filter import PIIDetectorRust  # type: ignore[import-untyped]
from cpex_secrets_detection import py_scan_container  # type: ignore[import-untyped]

Judge = Callable[[Any], bool]
"""Says whether a call is a failure."""


def with_errwarden() -> Judge:
    policy = errwarden.Engine(cache_dir="cache").shipped("default")
    return lambda call: policy.decide(call).failed


def with_regorus() -> Judge:
    # This release goes on to `else` only when a condition is undefined, not when an assignment is.
    source = re.sub(r":= (\w+) if \{ \1 := ([^;}]+) \}", r":= \2 if { \2 }", Path("peer.rego").read_text())
    vm = regorus.Rvm()
    vm.load_program(
        regorus.Program.compile_from_modules("{}", [("peer.rego", source)], ["data.errwarden.peer.verdict"])
    )
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode

    def judge(call: Any) -> bool:
        vm.set_input_json(encode(call).decode())
        return bool(decode(vm.execute())["failed"])

    return judge


def with_cpex() -> Judge:
    """The plugins' native cores, without the framework around them. They scrub, and judge nothing."""
    personal, settings = PIIDetectorRust({}), {"redact": True}

    def scrub(call: Any) -> bool:
        _, text, _ = py_scan_container(call["failure"]["body"], settings)
        personal.process_nested(text, "")
        return False

    return scrub


@cache
def read(file: str) -> list[Any]:
    return [json.loads(line) for line in Path(file).read_bytes().splitlines()]


def one_pass(judge: Judge, calls: list[Any]) -> dict[str, object]:
    micros, failed = [], 0
    for call in calls:
        start = perf_counter()
        failed += judge(call)
        micros.append((perf_counter() - start) * 1e6)
    return {"micros": micros, "failed": failed}


def main() -> None:
    sides = {"errwarden": with_errwarden(), "regorus": with_regorus(), "cpex": with_cpex()}
    for request in map(json.loads, sys.stdin):
        passes = [one_pass(sides[request["side"]], read(request["calls"])) for _ in range(request["passes"])]
        print(json.dumps(passes[-1]), flush=True)


if __name__ == "__main__":
    main()
