"""The committed engine: fresh, small, and right on every case."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from calls import CASES, call_line, cases
from compare import ERRWARDEN, POLICIES, ROOT, verdicts

DECIDE = [ERRWARDEN, "decide", "--jsonl"]
DIALECTS = ["ekaya", "nfl", "storekit", "cademi", "api-gateway"]
CORE = (ROOT / "dist/engine.core.wasm").read_bytes()


def decide(policy, calls):
    return [json.loads(line) for line in verdicts(DECIDE, policy, [call_line(call) for call in calls])]


def test_it_is_as_new_as_its_sources():
    digest = subprocess.check_output([ROOT / "scripts/build-engine", "--digest"])
    assert (ROOT / "dist/sources.sha256").read_bytes() == digest, "run scripts/build-engine"


def test_its_copies_are_identical():
    assert (ROOT / "bindings/go/engine.wasm").read_bytes() == CORE
    assert (ROOT / "bindings/go/last-resort.json").read_bytes() == (ROOT / "dist/last-resort.json").read_bytes()


def test_it_is_small():
    assert len(CORE) < 1.25 * 2**20
    assert len(gzip.compress(CORE)) < 400 * 2**10


def test_it_has_no_imports():
    # Sections come in the order of their ids: 1 for types, 2 for imports, 3 for functions.
    assert CORE[8] == 1
    size = shift = 0
    for end, byte in enumerate(CORE[9:], start=10):  # noqa: B007
        size, shift = size | (byte & 127) << shift, shift + 7
        if byte < 128:
            break
    assert CORE[end + size] == 3


def test_it_names_no_folder_of_its_builder():
    assert str(Path.home()).encode() + b"/.cargo" not in CORE


@pytest.mark.parametrize("seed", "012")
def test_every_case_is_right(seed):
    command = [sys.executable, CASES / "score", "--run", f"{ERRWARDEN} decide --jsonl", "--seed", seed]
    run = subprocess.run([*command, *CASES.glob("*.jsonl")], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize("policy", POLICIES)
def test_a_shipped_policy_passes_its_own_tests(policy):
    subprocess.run([ERRWARDEN, "test", policy], check=True)


def fed_back(policy, **told):
    """Each failing case, with its verdict and that of a second gateway which receives the response."""
    failing = [(case, it) for case, it in zip(cases(), decide(policy, cases()), strict=True) if it["failed"]]
    replies = [{"failure": it["response"], "context": case.get("context", {}) | told} for case, it in failing]
    assert len(failing) > 400
    return [(*pair, again) for pair, again in zip(failing, decide("default", replies), strict=True)]


def test_two_gateways_in_a_row_agree():
    def gist(verdict):
        return [verdict.get("envelope", {}).get(key) for key in ("code", "outcome", "action")]

    assert [(case["name"], gist(a), gist(b)) for case, a, b in fed_back("default") if gist(a) != gist(b)] == []


@pytest.mark.parametrize("dialect", [*DIALECTS, "transparent"])
def test_an_uncertain_write_is_never_read_back_as_a_retry(dialect):
    def is_repeated(first, second):
        return first["retry"]["action"] == "verify_first" and second.get("envelope", {}).get("retryable")

    def is_plain(case):
        return "idempotency_key" not in case.get("context", {})

    pairs = fed_back(dialect, upstream=dialect, earlier_outcome=None)
    assert [case["name"] for case, first, second in pairs if is_plain(case) and is_repeated(first, second)] == []


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_s_failure_is_read_back_as_one(dialect):
    assert [case["name"] for case, _, second in fed_back(dialect, upstream=dialect) if not second["failed"]] == []
