"""A real gRPC client and server, with Envoy between them."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from proxy import Envoy
from scenario import SECRET

SIGNED = [("authorization", f"Bearer {SECRET}")]
OPTIONS = [("grpc.enable_http_proxy", 0)]


def count_then_end(request, context):
    """Sends as many messages as the request has bytes, then fails or succeeds as the metadata asks."""
    sent = dict(context.invocation_metadata())
    token = sent["authorization"].split()[1]
    if request:
        context.send_initial_metadata([("echo", token)])
    yield from (b"message" for _ in request)
    binary = [("clean-bin", b"\0\xff"), ("echo-bin", b"\0" + token.encode())]
    context.set_trailing_metadata([("x-request-id", "req-7"), ("debug", "10.2.3.4"), *binary])
    if "fail" in sent:
        context.abort(grpc.StatusCode.NOT_FOUND, f"No 注文 for {token} on 10.2.3.4, 100%25")


def in_front_of(port, settings=None):
    envoy = Envoy(f"//127.0.0.1:{port}", settings)
    options = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions"
    http2 = {"@type": f"type.googleapis.com/{options}", "explicit_http_config": {"http2_protocol_options": {}}}
    envoy.cluster["typed_extension_protocol_options"] = {options: http2}
    return envoy


@pytest.fixture(scope="module")
def port():
    methods = {"Count": grpc.unary_stream_rpc_method_handler(count_then_end)}
    server = grpc.server(ThreadPoolExecutor(), [grpc.method_handlers_generic_handler("shop.Orders", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield port
    server.stop(None)


@pytest.fixture(scope="module")
def envoy(port):
    with in_front_of(port) as envoy:
        yield envoy


def call(envoy, messages, metadata):
    """The finished call, and the messages that it brought."""
    with grpc.insecure_channel(f"127.0.0.1:{envoy.port}", OPTIONS) as channel:
        stream = channel.unary_stream("/shop.Orders/Count")(b"x" * messages, metadata=metadata, timeout=60)
        received = []
        try:
            received.extend(stream)
        except grpc.RpcError as error:
            assert error is stream
        return stream, received


@pytest.mark.parametrize("messages", [0, 3])
def test_a_failure_keeps_its_status_and_loses_what_is_sensitive(envoy, messages):
    ended, received = call(envoy, messages, [*SIGNED, ("fail", "yes")])
    assert (ended.code(), received) == (grpc.StatusCode.NOT_FOUND, [b"message"] * messages)
    assert ended.details() == "No 注文 for [credential] on [address], 100%25"
    metadata = dict(ended.trailing_metadata())
    assert (metadata["x-request-id"], "debug" in metadata) == ("req-7", False)


def test_a_success_loses_the_credential_alone(envoy):
    ended, received = call(envoy, 3, SIGNED)
    assert (ended.code(), received) == (grpc.StatusCode.OK, [b"message"] * 3)
    assert dict(ended.initial_metadata())["echo"] == "[credential]"
    assert dict(ended.trailing_metadata()) == {"x-request-id": "req-7", "debug": "10.2.3.4", "clean-bin": b"\0\xff"}


def test_a_policy_lets_more_metadata_pass(port):
    policy = 'version = 1\nextend = "transparent"\nheaders.pass = ["debug", "*-bin"]'
    with in_front_of(port, {"policy": policy}) as envoy:
        ended, _ = call(envoy, 1, [*SIGNED, ("fail", "yes")])
    assert ended.code() == grpc.StatusCode.NOT_FOUND
    assert ended.details() == "No 注文 for [credential] on [address], 100%25"
    metadata = dict(ended.trailing_metadata())
    assert (metadata["debug"], metadata["clean-bin"], "echo-bin" in metadata) == ("10.2.3.4", b"\0\xff", False)


def test_monitor_mode_hides_the_credential_alone(port):
    with in_front_of(port, {"policy": 'version = 1\nmode = "monitor"'}) as envoy:
        ended, _ = call(envoy, 1, [*SIGNED, ("fail", "yes")])
    assert ended.code() == grpc.StatusCode.NOT_FOUND
    assert ended.details() == "No 注文 for [credential] on 10.2.3.4, 100%25"


def test_a_server_that_is_down_is_unavailable():
    with in_front_of(1) as envoy:
        ended, _ = call(envoy, 0, SIGNED)
    assert ended.code() == grpc.StatusCode.UNAVAILABLE
