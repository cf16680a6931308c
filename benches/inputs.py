"""Writes what is measured: files of calls as JSON Lines, each body as the string that a gateway holds."""

import base64
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random
from typing import Any

import generate
from generate import Call

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests/cases"), str(ROOT / "tests/conformance")]
from calls import cases  # type: ignore[import-not-found]  # noqa: E402
from fake_secrets import expand  # type: ignore[import-not-found]  # noqa: E402

KIB = 1024
REPEATS = 40


def held(case: dict[str, Any]) -> Call:
    failure = dict(case["failure"])
    if "body_base64" in failure:
        # Rego has no type for bytes.
        failure["body"] = base64.b64decode(failure.pop("body_base64")).decode(errors="replace")
    if not isinstance(failure.get("body", ""), str):
        failure["body"] = generate.text_of(failure["body"])
    return {"failure": failure, "context": case.get("context", {})}


def write(folder: Path, seed: int) -> None:
    def save(name: str, calls: Iterable[Call]) -> None:
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(held(call)) + "\n" for call in calls))

    def draw(name: str, count: int, make: Callable[[Random], Call]) -> None:
        rng = Random(f"{seed}/{name}")
        save(name, (expand(make(rng), f"{seed}/{name}/{number}") for number in range(count)))

    real = [case for case in cases(seed) if case.get("policy", "default") == "default"]
    failures = [case for case in real if case["expect"]["failed"]]
    save("cases", real)
    save("cases-repeated", real * REPEATS)
    save("failures", failures)
    save("few-failures", Random(seed).sample(failures, 10))
    save("successes", (case for case in real if not case["expect"]["failed"]))

    draw("generated", 500, generate.failure)
    draw("tool-failures", 200, generate.tool_failure)
    draw("tool-successes", 200, lambda rng: generate.tool_success(rng, KIB))
    draw("large-tool-success", 10, lambda rng: generate.tool_success(rng, 64 * KIB))
    draw("large-tool-mention", 10, lambda rng: generate.tool_success(rng, 64 * KIB, generate.job))
    draw("large-http-success", 10, lambda rng: generate.http_success(rng, 64 * KIB))
    draw("large-http-mention", 10, lambda rng: generate.http_success(rng, 64 * KIB, generate.job))
    draw("large-log-error", 10, lambda rng: generate.log_error(rng, 64 * KIB))
    draw("large-field-error", 10, lambda rng: generate.field_error(rng, 64 * KIB))
    draw("oversized-result", 10, lambda rng: generate.tool_success(rng, 256 * KIB))
    (folder / "500-rules.toml").write_text(generate.policy(Random(seed), 500))
    (folder / "truncating.toml").write_text(f"version = 1\nlimits.result_bytes = {64 * KIB}\n")
