"""Lets the scenarios in tests/adapters drive a transport: driver.py LIBRARY sync|async POLICY."""

import asyncio
import base64
import contextlib
import importlib
import json
import os
import sys

import errwarden

library_name, mode, policy_text = sys.argv[1:]
library = importlib.import_module(library_name)
adapters = importlib.import_module(f"errwarden.{library_name}")
policy = errwarden.Engine(cache_dir=os.environ.get("ERRWARDEN_PYTHON_CACHE")).load(policy_text)


def say(**line):
    print(json.dumps(line), flush=True)


def orders():
    """Yields the adapter's settings, the request, and whether its body is read once."""
    say(ready=True)
    for order in map(json.loads, sys.stdin):
        deadline = order["deadline_ms"] and order["deadline_ms"] / 1000
        settings = {"honours_idempotency_key": order["honours_key"], "deadline": deadline}
        request = {key: order[key] for key in ("method", "url", "headers")}
        yield settings, request | {"content": order["body"], "timeout": None}, order["one_shot"]


@contextlib.contextmanager
def reporting():
    try:
        yield
    except library.HTTPError as error:
        say(error=repr(error))
    else:
        say(end=True)


def serve():
    pool = library.HTTPTransport()
    for settings, request, one_shot in orders():
        if one_shot:
            request["content"] = iter([request["content"].encode()])
        client = library.Client(transport=adapters.Transport(policy, pool, **settings), follow_redirects=True)
        with reporting(), client.stream(**request) as response:
            say(status=response.status_code, headers=dict(response.headers), decoded=True)
            for data in response.iter_bytes():
                say(data=base64.b64encode(data).decode())


async def once(text):
    yield text.encode()


async def serve_async():
    pool = library.AsyncHTTPTransport()
    for settings, request, one_shot in orders():
        if one_shot:
            request["content"] = once(request["content"])
        client = library.AsyncClient(transport=adapters.AsyncTransport(policy, pool, **settings), follow_redirects=True)
        with reporting():
            async with client.stream(**request) as response:
                say(status=response.status_code, headers=dict(response.headers), decoded=True)
                async for data in response.aiter_bytes():
                    say(data=base64.b64encode(data).decode())


if mode == "sync":
    serve()
else:
    asyncio.run(serve_async())
