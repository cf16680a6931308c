"""Makes calls and policies from a seed. They share no text with the cases. `{{name}}` stands for a made-up secret."""

import json
from collections.abc import Callable
from random import Random
from typing import Any
from uuid import UUID

Call = dict[str, Any]
Record = Callable[[Random], dict[str, Any]]

NOUNS = "parcel ledger tariff voucher berth manifest roster permit sensor booking quote crate route shift lease".split()
VERBS = "archive approve merge reserve export assign renew dispatch settle inspect".split()
STATES = "open closed pending draft shipped held".split()
STATUSES = [400, 400, 401, 403, 404, 404, 409, 422, 429, 429, 500, 500, 502, 503, 504]
CAUSES = [
    "the {noun} does not exist",
    "its {noun} is locked by another operation",
    "`{noun}_id` must be a positive integer",
    "this account may not change a {noun}",
    "rate limit reached, try again in {number} seconds",
    "the {noun} service timed out after {number} ms",
    "connection refused by the {noun} store",
    "only {number} are left in this {noun}",
]
LEAKS = [
    "Authorization: Bearer {{jwt}}",
    "postgres://app:{{plain_password}}@db-3.prod.internal:5432/main",
    "api_key={{opaque}}",
    "token {{github_pat}}",
    "peer 10.41.7.19:8443",
    "see /var/lib/worker/spool/current.log",
    "owner m.okafor@example.org",
    "in SELECT id, total FROM accounts WHERE region = 'north'",
]


def text_of(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def sentence(rng: Random, leak_chance: float = 0.3) -> str:
    cause = rng.choice(CAUSES).format(noun=rng.choice(NOUNS), number=rng.randrange(2, 30))
    leak = f" ({rng.choice(LEAKS)})" if rng.random() < leak_chance else ""
    return f"Could not {rng.choice(VERBS)} {rng.choice(NOUNS)} {rng.randrange(99999)}: {cause}{leak}."


def trace(rng: Random) -> str:
    frames = (
        f"\n    at {rng.choice(VERBS)} (/srv/api/{rng.choice(NOUNS)}.js:{rng.randrange(900)}:{rng.randrange(80)})"
        for _ in range(rng.randrange(3, 10))
    )
    return f"Error: {sentence(rng)}{''.join(frames)}"


def field(rng: Random) -> dict[str, Any]:
    return {"field": f"{rng.choice(NOUNS)}s[{rng.randrange(999)}].id", "message": sentence(rng, leak_chance=0.05)}


def item(rng: Random) -> dict[str, Any]:
    """A record of ordinary data."""
    return {
        "id": rng.randrange(10**6),
        "title": " ".join(rng.choices(VERBS + NOUNS, k=rng.randrange(3, 12))),
        "state": rng.choice(STATES),
        "price": rng.randrange(10**5) / 100,
        "tags": rng.sample(NOUNS, 2),
    }


def job(rng: Random) -> dict[str, Any]:
    """A record of data that is about errors."""
    has_failed = rng.random() < 0.3
    error = {"code": "step_failed", "message": sentence(rng, leak_chance=0)} if has_failed else None
    return item(rng) | {"ok": not has_failed, "error": error}


def linked(rng: Random) -> dict[str, Any]:
    """A record with long words and escapes, in which a token could hide."""
    key = str(UUID(int=rng.getrandbits(128)))
    link = f"https://api.example.org/v2/{rng.choice(NOUNS)}s/{key}?expand=owner&fields=id%2Ctitle"
    return item(rng) | {
        "id": key,
        "url": link,
        "note": f'Called "{rng.choice(NOUNS)}".\nPlease {rng.choice(VERBS)} it.',
    }


def filling(size: int, make: Callable[[], Any], wrap: Callable[[list[Any]], Call]) -> Call:
    """The call around as many parts as bring its body to this size."""
    parts = [make()]
    while (length := len(wrap(parts)["failure"]["body"])) < size:
        parts += (make() for _ in range(1 + len(parts) * (size - length) // length // 4))
    return wrap(parts)


def over_http(rng: Random, status: int, body: object, kind: str = "application/json") -> Call:
    headers = {"content-type": kind, "date": "Tue, 05 Jan 2027 09:30:00 GMT", "x-request-id": rng.randbytes(8).hex()}
    if status == 429:
        headers["retry-after"] = str(rng.randrange(1, 60))
    failure = {"status": status, "headers": headers, "body": body if isinstance(body, str) else text_of(body)}
    return {"failure": failure, "context": {"method": rng.choice(["GET", "GET", "POST", "PUT"]), "attempt": 1}}


def over_mcp(rng: Random, **reply: object) -> Call:
    number = rng.randrange(1000)
    tool = {"name": f"{rng.choice(VERBS)}_{rng.choice(NOUNS)}", "readOnlyHint": rng.random() < 0.5}
    context = {"tool": tool, "rpc": {"id": number}, "attempt": 1}
    return {"failure": {"body": text_of({"jsonrpc": "2.0", "id": number, **reply})}, "context": context}


def tool_result(rng: Random, text: str, **flags: bool) -> Call:
    return over_mcp(rng, result={"content": [{"type": "text", "text": text}], **flags})


def tool_failure(rng: Random) -> Call:
    text = rng.choice([sentence(rng), sentence(rng), trace(rng), text_of({"error": {"message": sentence(rng)}})])
    return tool_result(rng, text, isError=True)


def failure(rng: Random) -> Call:
    status, message, code = rng.choice(STATUSES), sentence(rng), f"{rng.choice(NOUNS)}_{rng.choice(STATES)}"
    fields = [field(rng) for _ in range(rng.randrange(1, 6))]
    page = f"<html><head><title>Error {status}</title></head><body><h1>Error</h1><p>{message}</p></body></html>"
    thrown = {"type": "Error", "message": message, "stack": trace(rng)}
    shapes = [
        over_http(rng, status, {"error": {"code": code, "message": message}}),
        over_http(rng, status, {"title": code, "status": status, "detail": message}, "application/problem+json"),
        over_http(rng, 422, {"message": "Some fields are not valid.", "errors": fields}),
        over_http(rng, 200, {"data": None, "errors": [{"message": message, "path": rng.sample(NOUNS, 2)}]}),
        over_http(rng, status, message, "text/plain"),
        over_http(rng, status, page, "text/html"),
        over_mcp(rng, error={"code": rng.choice([-32602, -32603, -32000]), "message": message}),
        over_mcp(rng) | {"failure": {"exception": thrown}},
        tool_failure(rng),
        tool_failure(rng),
    ]
    return rng.choice(shapes)


def tool_success(rng: Random, size: int, record: Record = item) -> Call:
    return filling(size, lambda: record(rng), lambda items: tool_result(rng, text_of({"items": items})))


def http_success(rng: Random, size: int, record: Record = item) -> Call:
    return filling(size, lambda: record(rng), lambda items: over_http(rng, 200, {"items": items, "next": None}))


def log_error(rng: Random, size: int) -> Call:
    """A tool that fails with its whole log."""
    return filling(
        size,
        lambda: trace(rng) if rng.random() < 0.05 else sentence(rng, leak_chance=0.05),
        lambda lines: tool_result(rng, "\n".join(lines), isError=True),
    )


def field_error(rng: Random, size: int) -> Call:
    """A bulk upload with every row rejected."""
    return filling(size, lambda: field(rng), lambda rows: over_http(rng, 422, {"message": "Invalid.", "errors": rows}))


def policy(rng: Random, rules: int) -> str:
    """Rules of each kind that seldom match, so that a call has to get past them all."""
    text = "version = 1\n"
    for number in range(rules):
        noun, verb = rng.choice(NOUNS), rng.choice(VERBS)
        conditions = [
            f'upstream_code = "{noun}_{number}"',
            f'status = {rng.choice(STATUSES)}, upstream_code = ["E{number}", "{verb}_{number}"]',
            f'message = "{verb} {noun} in zone {number}"',
            f'pointer."/error/{noun}" = "{verb}-{number}"',
        ]
        code = rng.choice(["conflict", "declined", "not_found", "invalid_input"])
        text += f'\n[[rule]]\nname = "rule-{number}"\nwhen = {{ {rng.choice(conditions)} }}\ncode = "{code}"\n'
    return text
