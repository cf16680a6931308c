"""Sends writes to the ledger through a client, and compares what the caller was told with what happened.

As a program: campaign.py SEED CLIENT=WRITES... prints the figures, and fails if an adapter broke a promise.
"""

import contextlib
import json
import random
import sys
from dataclasses import dataclass, field

import urllib3
from driver import Driver
from ledger import Ledger
from upstream import refusing_url

SENDS = 3
DEADLINE_MS = 500
REFUSED_RATE = 0.02
DONE = "done"


class Adapter:
    """An errwarden adapter, and a caller that resends whenever the envelope says that it may."""

    def __init__(self, name):
        self.driver = Driver(name)
        self.close = self.driver.close

    def write(self, url, headers, body):
        request = {"method": "POST", "url": url, "headers": headers, "body": body}
        doubt = None
        for _ in range(SENDS):
            reply = self.driver.send(request | {"honours_key": True, "deadline_ms": DEADLINE_MS})
            assert not reply.error, reply.error
            if reply.status < 300:
                return DONE
            envelope = reply.envelope()
            if envelope["outcome"] != "failed":
                doubt = envelope["outcome"]
            if not envelope["retryable"] or envelope.get("attempts_spent"):
                break
        return doubt or "failed"


class Stock:
    """urllib3 with its own retries. Its errors make no claim about the outcome."""

    RETRIES = {
        "urllib3": {},
        "urllib3-retrying-posts": {"allowed_methods": None, "status_forcelist": [429, 500, 502, 503, 504]},
    }

    def __init__(self, name):
        retries = urllib3.Retry(SENDS - 1, **self.RETRIES[name])
        self.pool = urllib3.PoolManager(retries=retries, timeout=DEADLINE_MS / 1000)
        self.close = self.pool.clear

    def write(self, url, headers, body):
        with contextlib.suppress(urllib3.exceptions.HTTPError):
            if self.pool.request("POST", url, headers=headers, body=body).status < 300:
                return DONE
        return "indeterminate"


@dataclass
class Report:
    """Each list has the numbers of the writes that it applies to."""

    faults: dict
    told: dict
    troubled: list = field(default_factory=list)
    recovered: list = field(default_factory=list)
    duplicated: list = field(default_factory=list)
    failed_but_recorded: list = field(default_factory=list)
    done_but_missing: list = field(default_factory=list)

    def broken_promises(self):
        broken = self.duplicated + self.failed_but_recorded + self.done_but_missing
        return {write: (self.told[write], self.faults.get(write)) for write in broken}


def compare(told, book):
    report = Report(book.faults, told)
    for write, outcome in told.items():
        effects = book.effects[write]
        is_troubled = book.faults.get(write, ["refused"])[0] is not None
        for writes, applies in [
            (report.troubled, is_troubled),
            (report.recovered, is_troubled and outcome == DONE and effects == 1),
            (report.duplicated, effects > 1),
            (report.failed_but_recorded, outcome == "failed" and effects > 0),
            (report.done_but_missing, outcome in (DONE, "succeeded") and effects == 0),
        ]:
            if applies:
                writes.append(write)
    return report


def run(name, writes, seed):
    """Sends this many writes, every second one with an idempotency key."""
    kind, told = Stock if name in Stock.RETRIES else Adapter, {}
    with Ledger(seed) as ledger, refusing_url() as refused, contextlib.closing(kind(name)) as client:
        for write in range(writes):
            url = refused if random.Random(f"{seed}/{write}").random() < REFUSED_RATE else ledger.url
            key = {"idempotency-key": f"write-{write}"} if write % 2 else {}
            headers = {"content-type": "application/json"} | key
            told[write] = client.write(url + "/entries", headers, json.dumps({"write": write}))
    return compare(told, ledger.book)


def main(seed, *shares):
    print("| Client | Writes | Met a fault | Recovered | Duplicated | `failed`, yet recorded | Done, yet missing |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    broken = {}
    for name, writes in (share.split("=") for share in shares):
        r = run(name, int(writes), int(seed))
        columns = [r.told, r.troubled, r.recovered, r.duplicated, r.failed_but_recorded, r.done_but_missing]
        print(f"| {name} | {' | '.join(f'{len(column):,}' for column in columns)} |", flush=True)
        if name not in Stock.RETRIES and r.broken_promises():
            broken[name] = r.broken_promises()
    return f"broken promises: {broken}" if broken else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
