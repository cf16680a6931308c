"""Drives Envoy as tests/adapters/README.md describes, with one Envoy in front of each upstream that is named."""

import base64
import contextlib
import copy
import functools
import http.client
import json
import sys
from urllib.parse import urlsplit

from proxy import Envoy

running = contextlib.ExitStack()


@functools.cache
def envoy_for(address):
    envoy = Envoy(f"//{address}", {"policy": sys.argv[1]})
    # A client on an internal address may set a deadline.
    envoy.manager["internal_address_config"] = {"cidr_ranges": [{"address_prefix": "127.0.0.1", "prefix_len": 32}]}
    keyed = copy.deepcopy(envoy.routes[-1])
    keyed["match"]["headers"] = [{"name": "x-honours-key", "present_match": True}]
    keyed["metadata"]["filter_metadata"]["errwarden"]["idempotency_header"] = "Idempotency-Key"
    envoy.routes.insert(0, keyed)
    return running.enter_context(envoy)


def say(**line):
    print(json.dumps(line), flush=True)


def serve(order):
    url, headers = urlsplit(order["url"]), order["headers"]
    if order["honours_key"]:
        headers["x-honours-key"] = "yes"
    if order["deadline_ms"]:
        headers["x-envoy-upstream-rq-timeout-ms"] = order["deadline_ms"]
    body = order["body"] and order["body"].encode()
    body = iter([body]) if order["one_shot"] else body
    with envoy_for(url.netloc).request(order["method"], f"{url.path or '/'}?{url.query}", headers, body) as reply:
        say(status=reply.status, headers={name.lower(): value for name, value in reply.getheaders()}, decoded=False)
        while data := reply.read1():
            say(data=base64.b64encode(data).decode())


if __name__ == "__main__":
    with running:
        say(ready=True)
        for line in sys.stdin:
            try:
                serve(json.loads(line))
                say(end=True)
            except (ConnectionError, http.client.HTTPException) as error:
                say(error=repr(error))
