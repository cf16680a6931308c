"""What is compared with what, and the targets. Each part gives some rows of the table."""

import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inputs import REPEATS
from measure import take_turns
from sides import BENCHES, ERRWARDEN, Side, in_runner, process, round_trips
from table import Comparison, Figure, Row, Target, Throughput

RUST, NODE, GO, PYTHON = (in_runner("errwarden", runner, "errwarden") for runner in ("rust", "node", "go", "python"))
REGORUS = in_runner("Regorus VM", "rust", "regorus")
OPA_WASM = in_runner("OPA Wasm", "node", "opa")
OPA_GO = in_runner("OPA Go", "go", "opa")
REGORUS_PYTHON = in_runner("Regorus VM", "python", "regorus")
CPEX = in_runner("cpex", "python", "cpex", judges=False)
SERDE = in_runner("serde_json", "rust", "serde_json", judges=False)
DECIDE = process("`decide --jsonl`", ERRWARDEN, "decide", "--jsonl")

DIALECTS = ["ekaya", "nfl", "storekit", "cademi", "api-gateway"]


@dataclass(frozen=True)
class Bench:
    seconds: float

    def compare(
        self, work: str, calls: str, *sides: Side, target: Target | None = None, failures: bool = True, bar: str = ""
    ) -> Comparison:
        """The first side, beside the fastest of the others."""
        ours, *peers = take_turns(sides, Path(f"{calls}.jsonl"), failures, self.seconds)
        return Comparison(work, ours, min(peers, key=lambda peer: peer.median, default=None), target, bar)

    def host(self, name: str, ours: Side, peer: Side, target: Target) -> Iterator[Row]:
        yield self.compare(f"{name}: real failure", "failures", ours, peer, target=target, bar=name)
        yield self.compare(f"{name}: generated failure", "generated", ours, peer)
        yield self.compare(f"{name}: real success", "successes", ours, peer, failures=False)


def rust(bench: Bench) -> Iterator[Row]:
    yield from bench.host("Rust", RUST, REGORUS, Target(5, 10))
    yield bench.compare("Rust: real failure, beside parsing and printing it", "failures", RUST, SERDE)


def cli(bench: Bench) -> Iterator[Row]:
    peer = process("OPA Wasm", "node", str(BENCHES / "node/jsonl.js"))
    target = Target(4, 8)
    yield bench.compare("`decide --jsonl`: the cases", "cases", DECIDE, peer, target=target)
    yield bench.compare(f"`decide --jsonl`: the cases {REPEATS} times", "cases-repeated", DECIDE, peer, target=target)


def large(bench: Bench) -> Iterator[Row]:
    target = Target(2, 5)
    for work, calls in {
        "tool result": "large-tool-success",
        "tool result that mentions errors": "large-tool-mention",
        "HTTP success": "large-http-success",
        "HTTP success that mentions errors": "large-http-mention",
    }.items():
        yield bench.compare(f"Rust: 64 KiB {work}", calls, RUST, REGORUS, OPA_WASM, CPEX, target=target, failures=False)
    yield bench.compare("Python: 64 KiB error, a tool's log", "large-log-error", PYTHON, CPEX, target=target)
    yield bench.compare("Python: 64 KiB error, rejected fields", "large-field-error", PYTHON, CPEX, target=target)


def start(bench: Bench) -> Iterator[Row]:
    for policy, name, target in [("default", "`default`", Target(2000, 500)), ("500-rules.toml", "500 rules", None)]:
        side = in_runner("errwarden", "rust", "first-verdict", policy)
        yield bench.compare(f"Instantiate, load {name}, first verdict", "few-failures", side, target=target)


def policies(bench: Bench) -> Iterator[Row]:
    def under(policy: str) -> Side:
        return in_runner(f"`{policy}`", "rust", "errwarden", policy)

    for policy in ["transparent", *DIALECTS]:
        yield bench.compare(f"`{policy}`: generated failure", "generated", under(policy), under("default"))
    yield bench.compare("500 rules: real failure", "failures", under("500-rules.toml"), under("default"))
    work = "Truncation: 256 KiB result to 64 KiB"
    yield bench.compare(work, "oversized-result", under("truncating.toml"), SERDE, failures=False)


def wrap(bench: Bench) -> Iterator[Row]:
    sides = round_trips("errwarden", ERRWARDEN, "wrap", "--"), round_trips("no wrapper")
    yield bench.compare("`wrap`: round trip, failure", "tool-failures", *sides)
    yield bench.compare("`wrap`: round trip, 1 KiB success", "tool-successes", *sides, failures=False)
    yield bench.compare("`wrap`: round trip, 64 KiB success", "large-tool-success", *sides, failures=False)


def diff(bench: Bench) -> Iterator[Row]:
    for changes, policy in [("few", str(BENCHES.parent / "examples/billing.toml")), ("most", "storekit")]:
        side = process("errwarden", ERRWARDEN, "diff", "default", policy, exit_code=1)
        yield bench.compare(f"`diff`: the cases {REPEATS} times, {changes} change", "cases-repeated", side, DECIDE)


def envoy(bench: Bench) -> Iterator[Row]:
    seconds = f"--seconds={max(1, round(bench.seconds / 2))}"
    report = output_of("bindings/envoy/bench", seconds)
    for reply, *rates in re.findall(r"^\| (.+?) \| ([\d,]+) \| ([\d,]+) \|", report, re.MULTILINE):
        empty, ours = (float(rate.replace(",", "")) for rate in rates)
        target = None if "copying" in reply else Target(0.90, 0.97)
        yield Throughput(f"Envoy: requests a second, {reply}", ours, "empty filter", empty, target)


def tenants(_: Bench) -> Iterator[Row]:
    report = output_of("cargo", "bench", "--quiet", "--locked", "--workspace", "--all-features", "--bench=tenants")
    for work, value, unit in re.findall(r"^(.+?) +(\S+) (\S+)$", report, re.MULTILINE):
        yield Figure(f"Tenants: {work}", f"{float(value):.4g} {unit}")


def output_of(*command: str) -> str:
    return subprocess.run(command, cwd=BENCHES.parent, check=True, stdout=subprocess.PIPE, text=True).stdout


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "rust": rust,
    "node": lambda bench: bench.host("Node", NODE, OPA_WASM, Target(2.5, 5)),
    "go": lambda bench: bench.host("Go", GO, OPA_GO, Target(5, 10)),
    "python": lambda bench: bench.host("Python", PYTHON, REGORUS_PYTHON, Target(4, 10)),
    "cli": cli,
    "large": large,
    "start": start,
    "envoy": envoy,
    "policies": policies,
    "wrap": wrap,
    "diff": diff,
    "tenants": tenants,
}
