"""Large and awkward input gets its verdict in bounded memory, and input past a limit gets a clear one."""

import json

import pytest
from sandbox import KIB, MIB, POLICIES, decide
from shapes import FAILURES, SECRET, SHAPES, call, lawful, tool_result

BODY_LIMIT = 16 * MIB
# The command holds a call and its verdict in several forms, and JSON spells some bytes six times as long.
MOST_BYTES_PER_BYTE = 64


def assert_judged(shape, run):
    [verdict] = run.verdicts
    assert verdict["decided_by"].get("rule") != "closed", run.errors
    assert not verdict["uninspected"]
    assert SECRET not in json.dumps(verdict)
    is_refused = verdict.get("envelope", {}).get("code") == "output_too_large"
    assert verdict["failed"] == (shape in FAILURES) or (is_refused and verdict["decided_by"]["policy"] == "cademi")
    assert "response" in verdict or "secret" not in shape


@pytest.fixture(scope="module")
def idle_bytes():
    decide("default", {})  # The first run may have to compile the engine.
    return decide("default", {}).peak_bytes


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_memory_is_in_proportion(shape, policy, idle_bytes):
    size = 640 * KIB
    run = decide(policy, SHAPES[shape](size))
    assert_judged(shape, run)
    assert run.peak_bytes - idle_bytes < MOST_BYTES_PER_BYTE * size


@pytest.mark.parametrize("shape", ["records that echo a secret", "tiny passwords", "small documents in strings"])
def test_the_largest_lawful_body_is_judged(shape):
    assert_judged(shape, decide("transparent", lawful(shape)))


def of_size(size, start, end):
    return start + "a" * (size - len(start) - len(end)) + end


def of_depth(depth, start, end):
    lists = depth - start.count("{")
    return start + "[" * lists + "]" * lists + end


LIMITS = {
    "size": (lambda over, start, end: of_size(BODY_LIMIT + over, start + '"', '"' + end), str(BODY_LIMIT)),
    "depth": (lambda over, start, end: of_depth(128 + over, start, end), "128"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_json_rpc_reply_past_a_limit_is_refused(limit):
    body, figure = LIMITS[limit]
    calls = [call(200, body(over, '{"jsonrpc":"2.0","id":1,"result":{"a":', "}}")) for over in (0, 1)]
    within, past = decide("default", *calls).verdicts
    assert not within["failed"] and not within["uninspected"]
    assert (past["envelope"]["code"], past["retry"]["automatic"]) == ("output_too_large", False)
    assert figure in past["envelope"]["details"]["limit"]
    assert json.loads(past["response"]["body"])["id"] == 1


@pytest.mark.parametrize("limit", LIMITS)
def test_another_success_past_a_limit_is_forwarded_unread(limit):
    calls = [call(200, LIMITS[limit][0](over, '{"a":', "}")) for over in (0, 1)]
    within, past = decide("default", *calls).verdicts
    assert (within["uninspected"], past["uninspected"]) == (False, True)
    assert not past["failed"] and "response" not in past


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("limit", LIMITS)
def test_another_failure_past_a_limit_is_judged_by_its_head(limit, policy):
    body, figure = LIMITS[limit]
    past = call(503, body(1, f'{{"message":"{SECRET}","a":', "}"), {"retry-after": "9"}, method="GET")
    [verdict] = decide(policy, past).verdicts
    assert (verdict["retry"]["action"], verdict["retry"]["after_ms"]) == ("retry", 9000)
    assert figure in verdict["envelope"]["details"]["limit"]
    assert SECRET not in json.dumps(verdict)


def test_a_million_brackets_exhaust_no_stack():
    brackets = "[" * MIB
    quoted = json.dumps({"error": {"message": brackets}})
    calls = [call(500, brackets), call(500, '{"a":' * MIB), call(500, quoted), tool_result(brackets, True)]
    for policy in POLICIES:
        verdicts = decide(policy, *calls).verdicts
        assert [it["failed"] and it["decided_by"]["rule"] != "closed" for it in verdicts] == [True] * len(calls)


def test_a_policy_is_read_up_to_its_limit(tmp_path):
    rules = "".join(f'[[rule]]\nwhen.upstream_code = "code_{n}"\ncode = "declined"\n' for n in range(17_000))
    policy = tmp_path / "large.toml"
    policy.write_text(of_size(MIB, f"version = 1\n{rules}#", "\n"))
    [verdict] = decide(policy, call(400, '{"code":"code_16999"}')).verdicts
    assert verdict["envelope"]["code"] == "declined"

    policy.write_text(policy.read_text() + "\n")
    run = decide(policy, {})
    assert (run.verdicts, run.exit_code != 0) == ([], True)
    assert "1 MiB" in run.errors
