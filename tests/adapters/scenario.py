"""Reads scenarios.toml, plays a scenario, and checks what it expects."""

import itertools
import re
import tomllib
from pathlib import Path

from upstream import refusing_url

SCENARIOS = tomllib.loads((Path(__file__).parent / "scenarios.toml").read_text(encoding="utf-8"))
# No pattern could recognize it, so it is hidden only if the adapter says that it was sent.
SECRET = "-".join(["plum", "orchard", "lantern", "meadow"])


def fill(value, refused):
    """Replaces the placeholders in every string."""
    if isinstance(value, dict):
        return {key: fill(item, refused) for key, item in value.items()}
    if isinstance(value, list):
        return [fill(item, refused) for item in value]
    if not isinstance(value, str):
        return value
    value = value.replace("<secret>", SECRET).replace("<refused>", refused)
    return re.sub(r"<(\d+) MiB>", lambda size: "abc " * (int(size[1]) << 18), value)


def variants(replies):
    """The replies as written, or once for each way to split a body."""
    if not replies[0].get("split"):
        return [replies]
    body = replies[0]["body"].encode()
    splits = [[body[:at], body[at:]] for at in range(1, len(body))] + [[bytes([byte]) for byte in body]]
    return [[replies[0] | {"parts": parts}] for parts in splits]


def run(scenario, upstream, send):
    """Plays a scenario through `send(request, reply)`, and asserts what it expects."""
    with refusing_url() as refused:
        scenario = fill(scenario, refused)
        for replies in variants(scenario.get("replies", [{"end": "cut"}])):
            if scenario.get("reused_connection"):
                with upstream.playing([{"status": 200, "body": "{}"}]) as (script, path):
                    send({"method": "GET", "url": upstream.url + path}, script.caller)
            with upstream.playing(replies) as (script, path):
                request = {"url": upstream.url + path + scenario.get("query", "")} | scenario["request"]
                send(request, script.caller)
            check_upstream(scenario["expect"], request, script)
            check_caller(scenario["expect"], request, script.caller, replies[-1])


def check_upstream(expect, request, script):
    assert not script.held_back, "the caller did not get this while the upstream waited"
    sent = expect.get("sent", 1)
    assert len(script.received) in (sent if isinstance(sent, list) else [sent])
    for received in script.received:
        assert received.method == request["method"]
        assert received.body == request.get("body", "").encode()
        assert request.get("headers", {}).items() <= received.headers.items()
    for earlier, later in itertools.pairwise(script.received):
        assert (later.at - earlier.at) * 1000 >= expect.get("waits_ms", 0)


def check_caller(expect, request, reply, last):
    assert bool(reply.error) == expect.get("broken", False), reply.error
    if reply.status == expect.get("unless_status", 0):
        return
    text = reply.body.decode()
    for hidden in [SECRET, *expect.get("lacks", [])]:
        assert hidden not in f"{reply.headers} {text[:4096]} {text[-4096:]}"
    for shown in expect.get("contains", []):
        assert shown in text
    assert expect.get("headers", {}).items() <= reply.headers.items()
    if "content-length" in reply.headers and reply.wire_length and not reply.error:
        assert int(reply.headers["content-length"]) == reply.wire_length
    if "status" in expect:
        assert reply.status == expect["status"]
    if "envelope" in expect:
        envelope = reply.envelope()
        assert {key: envelope.get(key) for key in expect["envelope"]} == expect["envelope"], envelope
        assert reply.status >= 400 or "status" in expect
    if expect.get("untouched"):
        body = last.get("body") or "".join(part for part in last.get("parts", []) if isinstance(part, str))
        body = "" if request["method"] == "HEAD" else body
        assert (reply.status, len(text), text[:4096]) == (last["status"], len(body), body[:4096])
        same = text == body  # Apart, or pytest would diff megabytes.
        assert same
        assert last.get("headers", {}).items() <= reply.headers.items()
