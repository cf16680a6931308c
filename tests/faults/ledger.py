"""A service that records every effect, and fails by seed before, during and after its commit."""

import json
import random
import threading
from collections import Counter
from dataclasses import dataclass, field

from upstream import Script, Upstream

FAULT_RATE = 0.3


@dataclass(frozen=True)
class Fault:
    """What a caller sees, and whether the write has been committed behind it."""

    commits: bool
    reply: dict
    weight: float = 1


def error(status, message, headers=None, **fields):
    return {"status": status, "headers": headers or {}, "body": json.dumps({"error": {"message": message, **fields}})}


def page(status, title):
    return {"status": status, "type": "text/html", "body": f"<html><h1>{status} {title}</h1><hr>nginx</html>"}


# Replies that say nothing about the commit, so each one comes both before it and after it.
AMBIGUOUS = {
    "reset": {"end": "cut"},
    "500": error(500, "Something went wrong"),
    "502": page(502, "Bad Gateway"),
    "503": error(503, "Service unavailable, please try again", retryable=True),
    "504": page(504, "Gateway Time-out"),
    "cut-off 503": {"status": 503, "body": '{"error": {"mess', "end": "cut"},
    "cut-off 200": {"status": 200, "body": '{"entr', "end": "cut"},
    "cut-off gzip": {"status": 200, "encoding": "gzip", "parts": ['{"entr'], "end": "cut"},
    "error in a 200": error(200, "The database timed out", code="timeout"),
}
STALLS = {"stall": {"end": "stall"}, "stalled body": {"status": 200, "body": '{"entr', "end": "stall"}}

FAULTS = {
    **{f"{name} before the commit": Fault(False, reply) for name, reply in AMBIGUOUS.items()},
    **{f"{name} after the commit": Fault(True, reply) for name, reply in AMBIGUOUS.items()},
    **{f"{name} before the commit": Fault(False, reply, 0.1) for name, reply in STALLS.items()},
    **{f"{name} after the commit": Fault(True, reply, 0.1) for name, reply in STALLS.items()},
    "429": Fault(False, error(429, "Too many requests", {"retry-after": "0"}), 3),
    "declined": Fault(False, error(402, "The card was declined", code="card_declined")),
    "receipt lost": Fault(True, error(500, "The receipt could not be made", code="internal", outcome="succeeded")),
    "commit under way": Fault(True, error(409, "Still in progress", code="idempotency_key_in_use"), 0),
}
HEALTHY = Fault(True, {"status": 201, "body": '{"entry": "recorded"}'})


@dataclass
class Book:
    """What happened to the writes of one run, by their numbers."""

    effects: Counter = field(default_factory=Counter)
    arrivals: Counter = field(default_factory=Counter)
    faults: dict = field(default_factory=dict)


class Ledger(Upstream):
    """Takes `{"write": N}`, and honours Idempotency-Key. A fault depends only on the seed, N and the attempt."""

    def __init__(self, seed):
        super().__init__()
        self.seed = seed
        self.book = Book()
        self.keys = set()
        self.lock = threading.Lock()
        self.stalls = Script([])

    def __exit__(self, *_):
        self.stalls.over.set()
        super().__exit__()

    def answer(self, handler, request):
        write = json.loads(request.body)["write"]
        key = request.headers.get("idempotency-key")
        with self.lock:
            self.book.arrivals[write] += 1
            is_replay = key in self.keys
            name = self.pick_fault(write, is_replay)
            fault = FAULTS.get(name, HEALTHY)
            self.book.faults.setdefault(write, []).append(name)
            if fault.commits and not is_replay:
                self.book.effects[write] += 1
                self.keys.update([key] if key else [])
        handler.play(fault.reply, self.stalls)

    def pick_fault(self, write, is_replay):
        dice = random.Random(f"{self.seed}/{write}/{self.book.arrivals[write]}")
        if dice.random() >= FAULT_RATE:
            return None
        if is_replay and dice.random() < 0.2:
            return "commit under way"
        name = dice.choices(list(FAULTS), [fault.weight for fault in FAULTS.values()])[0]
        return None if is_replay and name == "declined" else name
