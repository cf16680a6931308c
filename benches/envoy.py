"""Requests a second through Envoy with the filter, beside an empty proxy-wasm filter. Every reply is a success.

Run it with `bindings/envoy/bench`, which installs Envoy and wrk. The upstream is another Envoy.
"""

import argparse
import contextlib
import json
import re
import subprocess

from proxy import Envoy

BODIES = {
    "small JSON": ("application/json", json.dumps({"id": "order-7", "status": "paid", "amount": 1250, "items": 3})),
    "4 KiB JSON": ("application/json", json.dumps([{"id": n, "name": f"item {n}", "ok": True} for n in range(95)])),
    "4 KiB download": ("application/octet-stream", "x" * 4096),
}
MODULES = ["empty", "errwarden_envoy", "copying"]
# The work, its reply and its filter.
ROWS = [(name, name, "errwarden_envoy") for name in BODIES] + [("small JSON, copying alone", "small JSON", "copying")]
# What an API client sends, so that the filter has a credential to look for.
HEADERS = ["accept: application/json", "accept-encoding: gzip", "authorization: Bearer " + "benchmark-" * 3]


def origin() -> Envoy:
    """An Envoy without filters that answers /N with the Nth body."""
    envoy = Envoy("//127.0.0.1:1")
    del envoy.manager["http_filters"][0], envoy.manager["local_reply_config"]
    envoy.routes[:] = [
        {
            "match": {"path": f"/{number}"},
            "direct_response": {"status": 200, "body": {"inline_string": body}},
            "response_headers_to_add": [
                {"header": {"key": "content-type", "value": kind}, "append_action": "OVERWRITE_IF_EXISTS_OR_ADD"}
            ],
        }
        for number, (kind, body) in enumerate(BODIES.values())
    ]
    return envoy


def rate(url: str, seconds: int) -> float:
    command = ["wrk", "--threads=1", "--connections=32", f"--duration={seconds}s"]
    command += [f"--header={header}" for header in HEADERS]
    report = subprocess.run([*command, url], check=True, capture_output=True, text=True).stdout
    measured = re.search(r"Requests/sec:\s+(\S+)", report)
    if not measured or "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"not every request succeeded:\n{report}")
    return float(measured[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=1, help="length of one round")
    parser.add_argument("--rounds", type=int, default=11, help="the filters take turns, and the median round counts")
    options = parser.parse_args()
    print("| Reply | Empty filter | This filter | Share |\n|---|--:|--:|--:|")
    with contextlib.ExitStack() as stack:
        upstream = stack.enter_context(origin())
        proxies = {module: stack.enter_context(Envoy(upstream.url, module=module)) for module in MODULES}
        for work, reply, module in ROWS:
            urls = [f"{proxies[side].url}/{list(BODIES).index(reply)}" for side in ("empty", module)]
            _warm_up, *rounds = ([rate(url, options.seconds) for url in urls] for _ in range(options.rounds + 1))
            # The machine's speed drifts, so only the two rates of one round can be compared.
            empty, ours = sorted(rounds, key=lambda rates: rates[1] / rates[0])[len(rounds) // 2]
            print(f"| {work} | {empty:,.0f} | {ours:,.0f} | {ours / empty:.0%} |", flush=True)


if __name__ == "__main__":
    main()
