"""Calls of a given size in bytes, ordinary and awkward."""

import json
import random
import string

SECRET = "".join(random.Random(1).choices(string.ascii_letters, k=24))
JSON = {"content-type": "application/json"}
EVENTS = {"content-type": "text/event-stream"}


def repeated(unit, size):
    return unit * (size // len(unit))


def numbered(unit, size, separator=","):
    """As many of `unit` as fit, each with its own number in the place of `#`."""
    count = size // (len(unit) + 6 * unit.count("#") + len(separator))
    return separator.join(unit.replace("#", f"{number:07}") for number in range(count))


def call(status, body, headers=JSON, **context):
    context = {"method": "POST", "attempt": 1, "secrets": [SECRET], "audit": True} | context
    return {"failure": {"status": status, "headers": headers, "body": body}, "context": context}


def error(message, **context):
    return call(400, json.dumps({"error": {"code": "bad_input", "message": f"{SECRET} {message}"}}), **context)


def tool_result(text, is_error):
    result = {"content": [{"type": "text", "text": text}], "isError": is_error}
    return call(200, json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}), rpc={"id": 1})


def records(size):
    return "[" + numbered('{"id":"ord_#","total":19.99,"tags":["new","paid"],"note":"left at the door"}', size) + "]"


def nested_in_strings(size):
    text = json.dumps({"message": SECRET + repeated(" and so on", size - 2000)})
    for _ in range(7):
        text = json.dumps({"message": text})
    return call(400, text)


def many_secrets(size):
    """Half of the size is secrets, and half a text that repeats the start of each."""
    rng = random.Random(2)
    secrets = [rng.randbytes(16).hex() for _ in range(size // 72)]
    return error(" ".join(secret[:-1] + "?" for secret in secrets), secrets=[SECRET, *secrets])


def many_headers(size):
    names = numbered("x-ratelimit-reset-#", size * 3 // 4).split(",")
    return call(429, SECRET, dict.fromkeys(names, "1"))


SUCCESSES = {
    "records": lambda size: call(200, records(size)),
    "records that echo a secret": lambda size: call(200, f'{{"key":"{SECRET}","items":{records(size)}}}'),
    "a tool's records": lambda size: tool_result(records(size * 5 // 6), False),
    "events": lambda size: call(200, numbered('data: {"delta":"word #"}\n', size, "\n") + "\n", EVENTS),
    "numbers that echo a secret": lambda size: call(200, f'{{"key":"{SECRET}","n":[{repeated("0,", size)}0]}}'),
}

FAILURES = {
    "prose": lambda size: error(repeated("the order could not be placed, ", size)),
    "a traceback": lambda size: tool_result(
        SECRET + numbered('\n  File "/srv/app/orders.py", line #, in place\n    charge(order)', size * 9 // 10), True
    ),
    "an HTML page": lambda size: call(502, f"<html><body>{SECRET}{repeated('<p>down &amp; out</p>', size)}", {}),
    "one endless token": lambda size: error(repeated("aB3", size)),
    "one endless credential": lambda size: error("Bearer " + repeated("aB3", size)),
    "near misses of a known secret": lambda size: error(repeated(SECRET[:-1] + " ", size)),
    "near misses of every rule": lambda size: error(
        repeated("ghp_x eyJ.a password 10.0.0 a@b /srv 4111-1111 SELECT at http://: -----BEGIN ", size)
    ),
    "a secret at every step": lambda size: error(repeated(SECRET + " ", size)),
    "escapes on escapes": lambda size: error(repeated("%2525252541&amp;amp;#65;", size)),
    "headers": many_headers,
    "field errors": lambda size: call(422, '{"errors":[' + numbered('{"field":"f#","message":"is bad"}', size) + "]}"),
    "members": lambda size: call(400, '{"error":"bad",' + numbered('"k#":"a@b.co"', size) + "}"),
    "values about a field": lambda size: call(400, '{"error":"bad",' + repeated('"value":"v",', size) + '"a":1}'),
    "tiny passwords": lambda size: call(400, '{"error":"bad","password":[' + repeated("1,", size) + "1]}"),
    "secrets": many_secrets,
    "passwords among the arguments": lambda size: error(
        "bad", arguments=[{"password": word} for word in numbered("Xy#z", size // 2).split(",")][: size // 28]
    ),
    "echoed arguments": lambda size: error(
        numbered("u#@example.com", size // 2, " "), arguments={"to": numbered("v#@example.com", size // 2)}
    ),
    "events before an error": lambda size: call(
        200, numbered('data: {"delta":"word #"}\n', size, "\n") + f"\nevent: error\ndata: {SECRET}\n\n", EVENTS
    ),
    "one event of many lines": lambda size: call(200, "event: error\n" + repeated("data: no\n", size), EVENTS),
    "JSON nested in strings": nested_in_strings,
    "small documents in strings": lambda size: call(400, '{"errors":[' + repeated(r'"{\"a\":{}}",', size) + "1]}"),
    "lists 128 deep": lambda size: call(400, "[" * 128 + repeated('"a",', size) + "1" + "]" * 128),
    "objects 128 deep": lambda size: call(400, '{"error":' * 127 + "[" + repeated("1,", size) + "1]" + "}" * 127),
    "a cut-off body": lambda size: call(500, '{"error":{"message":"' + repeated("\\\\", size)),
    "control characters": lambda size: call(500, repeated("\x01", size), {}),
    "data with errors": lambda size: call(
        200, f'{{"data":{{"orders":{records(size)}}},"errors":[{{"message":"{SECRET}"}}]}}'
    ),
}

SHAPES = SUCCESSES | FAILURES


def lawful(shape):
    """The shape at nearly the largest size of a body."""
    return SHAPES[shape]((16 << 20) - 4096)
