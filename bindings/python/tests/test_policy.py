import json
import pickle
import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from logging.handlers import QueueHandler
from types import MappingProxyType

import errwarden
import msgspec
import pytest

SHIPPED = ["default", "transparent", "api-gateway", "cademi", "ekaya", "nfl", "storekit"]


def not_found(message, **context):
    return {
        "failure": {"status": 404, "body": json.dumps({"message": message})},
        "context": {"method": "GET", **context},
    }


def typed(line):
    """The call as a dict. A body or arguments that are JSON values keep their spelling."""
    call, raw = json.loads(line), msgspec.json.decode(line, type=dict[str, dict[str, msgspec.Raw]])
    for part, key in [("failure", "body"), ("context", "arguments")]:
        if isinstance(call.get(part, {}).get(key), dict | list):
            call[part][key] = raw[part][key]
    return call


@pytest.mark.parametrize("name", SHIPPED)
def test_typed_and_json_entries_agree_on_every_case(engine, root, name):
    policy = engine.shipped(name)
    lines = subprocess.check_output([sys.executable, root / "tests/conformance/calls.py", name]).splitlines()
    assert lines
    for line in lines:
        assert policy.decide(typed(line)) == msgspec.json.decode(policy.decide_json(line), type=errwarden.Verdict)


def test_every_form_of_a_body_means_the_same(policy):
    text = '{"message":"No such café"}'
    forms = [text, text.encode(), bytearray(text.encode()), memoryview(text.encode()), json.loads(text)]
    for body in forms:
        failure = {"status": 404, "headers": MappingProxyType({"X-Request-Id": "r-1"}), "body": body}
        envelope = policy.decide({"failure": failure}).envelope
        assert (envelope.message, envelope.request_id, failure["body"]) == ("No such café", "r-1", body)


def test_a_body_with_surrogates_gets_a_verdict(policy):
    assert policy.decide({"failure": {"status": 404, "body": "no caf\udce9"}}).envelope.code == "not_found"


@pytest.mark.parametrize("number", [123456789012345678901234567890, Decimal("9007199254740993")])
def test_an_id_is_not_rounded(policy, number):
    assert f'"id":{number}' in policy.decide(not_found("No such order", rpc={"id": number})).response.body


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ({"secret": ["x"]}, "secrets"),
        ({"secrets": [b"x"]}, "list of str"),
        ({"earlier_outcome": "maybe"}, "maybe"),
        ({"arguments": {"at": object()}}, "object"),
    ],
)
def test_a_malformed_call_names_its_cause(policy, context, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        policy.decide({"context": context})


def test_a_policy_that_breaks_fails_closed_and_is_logged(cache_dir, caplog):
    policy = errwarden.Engine(cache_dir=cache_dir, memory_limit=0).shipped("default")
    verdict = policy.decide(not_found("upstream-words " * (1 << 20), method="POST", attempt=1))
    assert (verdict.envelope.code, verdict.envelope.outcome) == ("internal", "indeterminate")
    assert not verdict.retry.automatic
    assert "upstream-words" not in repr(verdict)
    assert "failed closed" in caplog.text


def test_mistakes_come_as_diagnostics(engine, tmp_path):
    (tmp_path / "base.toml").write_text("version = 1\n[retry]\nbackof_ms = 1\n")
    (tmp_path / "child.toml").write_text('version = 1\nextend = "base.toml"\n')
    with pytest.raises(errwarden.PolicyError, match=r"base\.toml:3:1.*backoff_ms") as refusal:
        engine.load_file(tmp_path / "child.toml")
    assert [mistake.line for mistake in pickle.loads(pickle.dumps(refusal.value)).diagnostics] == [3]
    with pytest.raises(FileNotFoundError, match=r"absent\.toml"):
        engine.load_file(tmp_path / "absent.toml")


def test_a_component_loads_as_a_policy(root, cache_dir):
    policy = errwarden.Engine(cache_dir=cache_dir).load((root / "dist/engine.wasm").read_bytes())
    assert policy.decide(not_found("No such order")).envelope.code == "not_found"


def test_swapping_under_load_mixes_nothing_up(engine):
    policies = [engine.shipped("default"), engine.shipped("transparent")]
    tenants = errwarden.Tenants(policies[0])

    def call(number):
        tenants.set("acme", policies[number % 2])
        policy, message = tenants.get("acme"), f"No order {number}"
        # Large enough that the GIL is released.
        verdict = policy.decide(not_found(message, arguments={"note": "x" * 8000}))
        return (verdict.decided_by.digest, verdict.envelope.message) == (policy.digest, message)

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(call, range(1000)))
    assert tenants.names() == ["acme"]
    tenants.remove("acme")
    tenants.set_default(policies[1])
    assert (tenants.names(), tenants.get("acme").name) == ([], "transparent")


def test_a_watched_folder_keeps_the_last_good_policy(engine, policy, tmp_path, caplog, monkeypatch):
    records = queue.Queue()
    caplog.set_level("INFO", "errwarden")
    monkeypatch.setattr(caplog.handler, "emit", QueueHandler(records).emit)

    def save(text, *, until):
        (tmp_path / "draft").write_text(text)
        (tmp_path / "draft").replace(tmp_path / "acme.toml")
        while until not in records.get(timeout=60).getMessage():
            pass
        return tenants.get("acme").name

    tenants = errwarden.Tenants(policy)
    tenants.watch(engine, tmp_path)
    assert save('version = 1\nname = "first"', until="loaded") == "first"
    assert save("version = ", until="refused") == "first"
