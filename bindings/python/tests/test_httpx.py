"""What is particular to httpx. What all adapters share is in tests/adapters."""

import gzip
import importlib
import json
import socket

import errwarden.httpx2
import openai
import pytest


@pytest.fixture(params=["httpx", "httpx2"])
def library(request):
    return importlib.import_module(request.param)


@pytest.fixture
def client(library, policy):
    def make(inner=None, policy=policy, **settings):
        transport = importlib.import_module(f"errwarden.{library.__name__}").Transport(policy, inner, **settings)
        return library.Client(transport=transport, follow_redirects=True)

    return make


def test_a_failed_handshake_proves_that_nothing_was_sent(client, upstream):
    envelope = client().post(upstream.url.replace("http", "https"), json={}).json()["error"]
    assert (envelope["outcome"], upstream.received) == ("failed", [])


def test_so_does_an_unknown_name(client, upstream, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    assert client().post(upstream.url, json={}).json()["error"]["outcome"] == "failed"


def test_a_refusal_after_a_redirect_does_not_clear_the_write(client, upstream):
    upstream.replies = [(303, {"location": "/receipt"}, ""), (429, {}, "")]
    assert client().post(upstream.url, json={}).json()["error"]["outcome"] == "indeterminate"


def test_a_request_that_cannot_be_sent_raises(client, library, upstream):
    with pytest.raises(library.LocalProtocolError):
        client().get(upstream.url, headers={"x-note": "two\nlines"})
    with pytest.raises(ValueError, match="traget"):
        client(describe=lambda _, call: call["failure"].update(source="traget")).post(upstream.url)
    assert not upstream.received


def test_a_tenant_has_its_own_policy(client, engine, upstream):
    tenants, seen = errwarden.Tenants(engine.shipped("default")), []
    tenants.set("acme", engine.shipped("transparent"))
    http = client(policy=lambda r: tenants.get(r.headers["x-tenant"]), observe=lambda _, v: seen.append(v))
    for tenant in ("acme", "other"):
        http.post(upstream.url, headers={"x-tenant": tenant})
    assert [verdict.decided_by.policy for verdict in seen] == ["transparent", "default"]


def test_resends_stay_within_the_budget(client, library):
    sent = []
    http = client(library.MockTransport(lambda request: sent.append(request) or library.Response(503)))
    for _ in range(100):
        http.get("http://orders.test")
    assert 120 <= len(sent) <= 141


def test_only_readable_codings_are_asked_for(client, upstream):
    client().post(upstream.url, headers={"accept-encoding": "br, gzip;q=0.8, zstd"})
    assert upstream.received[0]["accept-encoding"] == "gzip;q=0.8"


def test_a_password_in_a_form_is_hidden(client, upstream, secret):
    upstream.replies = [(400, {}, json.dumps({"message": f"We do not know {secret} here"}))]
    text = client().post(upstream.url, data={"client_secret": secret}).text
    assert "We do not know" in text
    assert secret not in text


def test_an_mcp_caller_gets_a_tool_error_when_no_reply_comes(client, upstream):
    upstream.replies = [None]
    request = {"jsonrpc": "2.0", "id": 2**70, "method": "tools/call", "params": {"name": "pay"}}
    reply = client().post(upstream.url, json=request).json()
    assert (reply["id"], reply["result"]["isError"]) == (2**70, True)


@pytest.mark.parametrize("body", [b"[" * 5000 + b"]" * 5000, rb'"\ud800"', b"1e999", b"null", b'"\xff"'], ids=len)
def test_any_body_can_be_the_arguments(client, upstream, body):
    upstream.replies = [(200, {}, "{}")]
    assert client().post(upstream.url, content=body).text == "{}"


def test_a_body_of_several_gzip_members_is_read_whole(client, library):
    body = gzip.compress(b'{"message": "No such') + gzip.compress(b' order"}')
    reply = library.Response(404, headers={"content-encoding": "gzip"}, stream=library.ByteStream(body))
    assert "No such order" in client(library.MockTransport(lambda _: reply)).get("http://orders.test").text


def chat(policy, upstream, secret, **options):
    http = openai.DefaultHttpxClient(transport=errwarden.httpx2.Transport(policy))
    client = openai.OpenAI(base_url=upstream.url, api_key=secret, http_client=http)
    return client.chat.completions.create(model="any", messages=[], **options)


@pytest.mark.parametrize("name", ["default", "transparent"])
@pytest.mark.parametrize("reply", [None, (500, {}, "panic at 10.2.3.4"), (503, {"x-should-retry": "true"}, "")])
def test_openai_raises_and_does_not_repeat_an_uncertain_write(engine, upstream, secret, name, reply):
    upstream.replies = [reply]
    with pytest.raises(openai.APIStatusError) as failure:
        chat(engine.shipped(name), upstream, secret)
    assert len(upstream.received) == 1
    assert "10.2.3.4" not in str(failure.value)


def test_openai_raises_on_an_error_inside_a_200(policy, upstream, secret):
    upstream.replies = [(200, {}, json.dumps({"error": {"code": "invalid_api_key", "message": f"Bad key {secret}"}}))]
    with pytest.raises(openai.APIStatusError) as failure:
        chat(policy, upstream, secret)
    assert secret not in str(failure.value)


def test_openai_raises_on_an_error_inside_a_stream(policy, upstream, secret):
    events = 'data: {"id": "first", "choices": []}\n\ndata: {"error": {"message": "10.2.3.4 is down"}}\n\n'
    upstream.replies = [(200, {"content-type": "text/event-stream"}, events)]
    stream = chat(policy, upstream, secret, stream=True)
    assert next(stream).id == "first"
    with pytest.raises(openai.APIError) as failure:
        next(stream)
    assert "10.2.3.4" not in str(failure.value.body)


def test_openai_still_repeats_a_refused_write(policy, upstream, secret):
    upstream.replies = [(429, {"retry-after-ms": "1"}, ""), (200, {}, '{"id": "second", "choices": []}')]
    assert chat(policy, upstream, secret).id == "second"
