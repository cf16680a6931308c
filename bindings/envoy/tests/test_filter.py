"""What is particular to Envoy: its routes, metadata, dynamic configuration, buffers and own replies."""

import copy
import json
import subprocess
import threading
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from proxy import ROOT, Envoy, wait_until
from scenario import SECRET

TRANSPARENT = 'version = 1\nextend = "transparent"\n'
NOT_FOUND = {"status": 404, "body": '{"message": "No such order"}'}
LAST_RESORT = json.loads(json.loads((ROOT / "dist/last-resort.json").read_text())["response"]["body"])


def typed(name, **fields):
    return {"@type": f"type.googleapis.com/envoy.extensions.{name}", **fields}


def add_route(envoy, name, metadata=None, **action):
    """Copies the route for writes, for requests whose path starts with the name."""
    route = copy.deepcopy(envoy.routes[-1]) | {"match": {"prefix": f"/{name}/"}}
    route["metadata"] = {"filter_metadata": {"errwarden": metadata or {}}}
    route["route"] |= action
    envoy.routes.insert(0, route)
    return route


@pytest.fixture(scope="module")
def envoy(upstream):
    envoy = Envoy(upstream.url, {"tenants": {"acme": TRANSPARENT}})
    add_route(envoy, "acme", {"tenant": "acme"})
    add_route(envoy, "unflagged", {"upstream": "unflagged"})
    add_route(envoy, "hasty", timeout="0.7s")
    add_route(envoy, "eager", retry_policy={"retry_on": "reset", "num_retries": 1})
    signer = "filters.http.header_mutation.v3.HeaderMutation"
    envoy.manager["http_filters"].insert(0, {"name": "signer", "typed_config": typed(signer)})
    mutations = {"request_mutations": [{"append": {"header": {"key": "x-api-key", "value": SECRET}}}]}
    add_route(envoy, "signed")["typed_per_filter_config"] = {"signer": typed(f"{signer}PerRoute", mutations=mutations)}
    http1 = {"explicit_http_config": {"http_protocol_options": {"enable_trailers": True}}}
    options = "upstreams.http.v3.HttpProtocolOptions"
    envoy.cluster["typed_extension_protocol_options"] = {f"envoy.extensions.{options}": typed(options, **http1)}
    envoy.routes.insert(0, {"match": {"prefix": "/barred/"}, "direct_response": {"status": 403}})
    with envoy:
        yield envoy


def call(envoy, upstream, replies, method="POST", route="", headers=None, body=None):
    """The reply with its whole `body`, and how many requests reached the upstream."""
    with upstream.playing(replies) as (script, path), envoy.request(method, route + path, headers, body) as reply:
        reply.body = reply.read().decode()
    return reply, len(script.received)


def envelope(reply):
    return json.loads(reply.body)["error"]


def shape(reply):
    """Tells the transparent policy from the default."""
    return {"application/json": "kept", "application/problem+json": "wrapped"}[reply.headers["content-type"]]


def assert_closed(reply):
    assert (reply.status, json.loads(reply.body)) == (500, LAST_RESORT)
    assert reply.headers["content-type"] == "application/problem+json"
    assert reply.headers["x-should-retry"] == reply.headers["stripe-should-retry"] == "false"


def test_envoy_accepts_the_shipped_file_as_it_is():
    subprocess.run(["envoy", "--mode", "validate", "-c", "bindings/envoy/config/envoy.yaml"], cwd=ROOT, check=True)


def test_the_route_retries_a_read_that_got_no_reply(envoy, upstream):
    reply, sent = call(envoy, upstream, [{"end": "cut"}, {"status": 200, "body": "{}"}], "GET")
    assert (reply.status, reply.body, sent) == (200, "{}", 2)


def test_a_caller_learns_that_the_route_has_spent_its_attempts(envoy, upstream):
    reply, sent = call(envoy, upstream, [{"end": "cut"}], "GET")
    assert (envelope(reply)["outcome"], envelope(reply)["attempts_spent"], sent) == ("failed", True, 3)


def test_a_client_cannot_ask_envoy_to_repeat_a_write(envoy, upstream):
    headers = {"x-envoy-retry-on": "5xx", "x-envoy-max-retries": "3"}
    reply, sent = call(envoy, upstream, [{"status": 503}], headers=headers)
    assert (envelope(reply)["action"], sent) == ("verify_first", 1)


def test_doubt_from_a_retry_by_the_route_sticks(envoy, upstream):
    reply, sent = call(envoy, upstream, [{"end": "cut"}, {"status": 429}], route="/eager")
    assert (envelope(reply)["outcome"], sent) == ("indeterminate", 2)


def test_a_credential_that_another_filter_adds_is_hidden(envoy, upstream):
    echo = {"status": 400, "body": json.dumps({"message": f"We do not know {SECRET} here"})}
    reply, _ = call(envoy, upstream, [echo], route="/signed")
    assert "We do not know" in reply.body
    assert SECRET not in reply.body


def test_a_header_that_is_not_utf8_hides_none_of_the_others(envoy, upstream):
    headers = {"x-name": b"Jos\xe9 \xff\xfe", "x-long": "a" * 200, "x-api-key": SECRET}
    reply, _ = call(envoy, upstream, [{"status": 200, "body": json.dumps({"you_sent": SECRET})}], headers=headers)
    assert (reply.status, json.loads(reply.body)) == (200, {"you_sent": "[credential]"})


def test_a_refusal_by_envoy_itself_comes_from_the_gateway(envoy, upstream):
    reply, sent = call(envoy, upstream, [NOT_FOUND], route="/barred")
    assert {"code": "permission_denied", "source": "gateway", "outcome": "failed"}.items() <= envelope(reply).items()
    assert sent == 0


def test_a_failed_handshake_proves_that_nothing_was_sent(upstream):
    envoy = Envoy(upstream.url)
    tls = typed("transport_sockets.tls.v3.UpstreamTlsContext")
    envoy.cluster |= {"transport_socket": {"name": "tls", "typed_config": tls}, "connect_timeout": "1s"}
    with envoy:
        reply, sent = call(envoy, upstream, [NOT_FOUND])
    assert (envelope(reply)["outcome"], sent) == ("failed", 0)


def test_an_mcp_caller_gets_its_id_back_when_the_server_dies(envoy, upstream):
    request = '{"jsonrpc":"2.0","id":"call-7","method":"tools/call","params":{"name":"pay","arguments":{}}}'
    reply, sent = call(envoy, upstream, [{"end": "cut"}], body=request)
    answer = json.loads(reply.body)
    assert (reply.status, answer["id"], answer["result"]["isError"], sent) == (200, "call-7", True, 1)
    assert json.loads(answer["result"]["content"][0]["text"])["error"]["action"] == "verify_first"


def test_a_route_names_the_dialect(envoy, upstream):
    result = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "Error: no such order"}]}}
    replies = [{"status": 200, "body": json.dumps(result)}]
    assert "isError" not in call(envoy, upstream, replies)[0].body
    assert "isError" in call(envoy, upstream, replies, route="/unflagged")[0].body


def test_a_route_names_the_dialect_where_there_are_no_tenants(upstream):
    envoy = Envoy(upstream.url)
    add_route(envoy, "unflagged", {"upstream": "unflagged"})
    replies = [{"status": 200, "type": "text/plain", "body": "Error: no such order"}]
    with envoy:
        assert call(envoy, upstream, replies)[0].status == 200
        assert envelope(call(envoy, upstream, replies, route="/unflagged")[0])["code"] == "not_found"


def test_a_tenants_policy_applies_to_its_successes(upstream):
    envoy = Envoy(upstream.url, {"tenants": {"acme": 'version = 1\nredact.in_successes = "warnings"'}})
    add_route(envoy, "acme", {"tenant": "acme"})
    replies = [{"status": 200, "body": '{"warnings": ["10.2.3.4 is slow"]}'}]
    with envoy:
        assert "10.2.3.4" in call(envoy, upstream, replies)[0].body
        assert "10.2.3.4" not in call(envoy, upstream, replies, route="/acme")[0].body


def test_the_tenant_comes_from_the_route_and_not_from_the_client(envoy, upstream):
    assert shape(call(envoy, upstream, [NOT_FOUND], route="/acme")[0]) == "kept"
    assert shape(call(envoy, upstream, [NOT_FOUND], headers={"x-tenant": "acme"})[0]) == "wrapped"


def test_the_tenant_comes_from_a_header_that_the_operator_names(upstream):
    documented = (ROOT / "docs/envoy.md").read_text(encoding="utf-8").split("```toml")[1].split("```")[0]
    with Envoy(upstream.url, tomllib.loads(documented)) as envoy:
        assert shape(call(envoy, upstream, [NOT_FOUND], headers={"x-tenant": "acme"})[0]) == "kept"
        assert shape(call(envoy, upstream, [NOT_FOUND], headers={"x-tenant": "other"})[0]) == "wrapped"


@pytest.mark.parametrize(("roles", "shown"), [(["ops", "staff"], True), ("ops staff", True), (["ops"], False)])
def test_roles_come_from_dynamic_metadata(upstream, roles, shown):
    policy = 'version = 1\n[[wording]]\nwhen = { role = "staff" }\nreveal = ["address"]\n'
    envoy = Envoy(upstream.url, {"policy": policy, "roles_metadata": ["verified", "claims", "roles"]})
    metadata = [{"metadata_namespace": "verified", "value": {"claims": {"roles": roles}}}]
    verifier = {"name": "verifier", "typed_config": typed("filters.http.set_metadata.v3.Config", metadata=metadata)}
    envoy.manager["http_filters"].insert(0, verifier)
    with envoy:
        reply, _ = call(envoy, upstream, [{"status": 404, "body": '{"message": "No order on 10.2.3.4"}'}])
    assert ("10.2.3.4" in reply.body) == shown


def test_policies_change_under_traffic_and_a_bad_one_is_refused(upstream):
    seen, stop = Counter(), threading.Event()

    def traffic():
        while not stop.is_set():
            with envoy.request("GET", path) as reply:
                assert b"No such order" in reply.read()
                seen[reply.status, shape(reply)] += 1

    def keeps_coming(kind):
        before = seen[404, kind]
        wait_until(lambda: seen[404, kind] > before + 20 or running.done())

    with Envoy(upstream.url) as envoy, upstream.playing([NOT_FOUND]) as (_, path), ThreadPoolExecutor() as pool:
        running = pool.submit(traffic)
        try:
            keeps_coming("wrapped")
            envoy.configure({"policy": TRANSPARENT})
            keeps_coming("kept")
            for bad, complaint in [({"tenants": {"acme": "versoin = 1"}}, "tenants.acme:1:"), ({"polcy": ""}, "polcy")]:
                envoy.configure(bad)
                wait_until(lambda complaint=complaint: complaint in envoy.log())
                keeps_coming("kept")
            envoy.configure({})
            keeps_coming("wrapped")
        finally:
            stop.set()
        running.result()
    assert set(seen) == {(404, "wrapped"), (404, "kept")}


@pytest.mark.parametrize("size", [400 << 10, 3 << 20])
def test_a_body_larger_than_envoys_buffer_is_still_inspected(envoy, upstream, size):
    body = json.dumps({"text": "abc " * (size // 4), "you_sent": SECRET})
    replies = [{"status": 200, "headers": {"x-custom": "kept"}, "body": body}]
    reply, _ = call(envoy, upstream, replies)
    assert (reply.status, reply.headers["x-custom"], reply.body == body) == (200, "kept", True)
    assert reply.headers.get_all("content-type") == ["application/json"]
    reply, _ = call(envoy, upstream, replies, route="/signed")
    assert (reply.status, len(reply.body) > size, SECRET in reply.body) == (200, True, False)


def test_a_reply_that_ends_in_trailers_is_judged(envoy, upstream):
    trailers = {"server-timing": "db;dur=5"}
    reply, _ = call(envoy, upstream, [{"status": 200, "parts": ["[1,", "2]"], "trailers": trailers}])
    assert (reply.status, reply.body) == (200, "[1,2]")
    reply, _ = call(envoy, upstream, [{"status": 500, "parts": ["lost 10.2.3.4"], "trailers": trailers}])
    assert (envelope(reply)["source"], "10.2.3.4" in reply.body) == ("server", False)


def test_an_mcp_error_in_a_stream_becomes_an_envelope(envoy, upstream):
    progress = 'data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":1}}\n\n'
    result = {"isError": True, "content": [{"type": "text", "text": "10.2.3.4 timed out"}]}
    failure = f"id: 9\ndata: {json.dumps({'jsonrpc': '2.0', 'id': 7, 'result': result})}\n\n"
    request = '{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"pay"}}'
    reply, _ = call(
        envoy, upstream, [{"status": 200, "type": "text/event-stream", "parts": [progress, failure]}], body=request
    )
    assert reply.body.startswith(progress)
    answer = json.loads(reply.body.split("data: ")[-1])
    error = json.loads(answer["result"]["content"][0]["text"])["error"]
    assert (answer["id"], error["action"], "10.2.3.4" in reply.body) == (7, "verify_first", False)


def test_a_cut_off_body_gets_the_closed_reply(envoy, upstream):
    assert_closed(call(envoy, upstream, [{"status": 200, "body": '{"id":', "end": "cut"}])[0])


def test_a_stalled_body_gets_no_invitation_to_retry(envoy, upstream):
    reply, _ = call(envoy, upstream, [{"status": 200, "body": '{"id":', "end": "stall"}], route="/hasty")
    assert (envelope(reply)["outcome"], reply.headers["x-should-retry"]) == ("indeterminate", "false")


def test_an_overflow_of_envoys_buffer_gets_the_closed_reply(upstream):
    envoy = Envoy(upstream.url)
    envoy.listener["per_connection_buffer_limit_bytes"] = 1024
    with envoy:
        assert_closed(call(envoy, upstream, [{"status": 200, "body": json.dumps(["abc"] * 100_000)}])[0])


def test_a_trap_gets_the_closed_reply(upstream):
    with Envoy(upstream.url, module="trapping") as envoy:
        reply, sent = call(envoy, upstream, [{"status": 200, "body": "{}"}])
    assert_closed(reply)
    assert sent == 1
